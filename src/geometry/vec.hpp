#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace restep {

constexpr double pi = std::numbers::pi;

struct Vec {
  double x = 0;
  double y = 0;

  bool operator==(const Vec&) const = default;
  Vec operator-() const { return {-x, -y}; }
  Vec operator+(Vec other) const { return {x + other.x, y + other.y}; }
  Vec operator-(Vec other) const { return {x - other.x, y - other.y}; }
  Vec operator*(double factor) const { return {x * factor, y * factor}; }
  Vec operator/(double divisor) const { return {x / divisor, y / divisor}; }
  Vec& operator+=(Vec other) { return *this = *this + other; }
  Vec& operator-=(Vec other) { return *this = *this - other; }
};

using Points = std::vector<Vec>;

template <class Archive>
void transfer(Archive& archive, Vec& v) {
  archive(v.x, v.y);
}

inline double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y; }
inline double cross(Vec a, Vec b) { return a.x * b.y - a.y * b.x; }
inline double length(Vec v) { return std::sqrt(dot(v, v)); }
// A quarter turn from +x towards +y.
inline Vec perpendicular(Vec v) { return {-v.y, v.x}; }
// Zero stays zero.
inline Vec normalized(Vec v) {
  const double size = length(v);
  return size > 0 ? v / size : Vec{};
}
class Segment {
 public:
  Segment(Vec from, Vec to) : from_(from), along_(to - from), squared_length_(dot(along_, along_)) {}
  Vec nearest_to(Vec point) const {
    return squared_length_ > 0 ? from_ + along_ * std::clamp(dot(point - from_, along_) / squared_length_, 0.0, 1.0)
                               : from_;
  }

 private:
  Vec from_;
  Vec along_;
  double squared_length_;
};
inline Vec nearest_on_segment(Vec point, Vec a, Vec b) { return Segment(a, b).nearest_to(point); }

// A turn and then a shift.
struct Pose {
  Vec origin;
  Vec x_axis{1, 0};

  // In float, as the engine turns its bodies; the C library's double functions differ between processors more often.
  static Pose at(Vec origin, double angle) {
    const auto narrow = static_cast<float>(angle);
    return {.origin = origin, .x_axis = {std::cos(narrow), std::sin(narrow)}};
  }
  Vec turn(Vec v) const { return x_axis * v.x + perpendicular(x_axis) * v.y; }
  Vec turn_back(Vec v) const { return {dot(v, x_axis), cross(x_axis, v)}; }
  Vec to_world(Vec local) const { return origin + turn(local); }
  Vec to_local(Vec world) const { return turn_back(world - origin); }
};

struct Bounds {
  Vec low{HUGE_VAL, HUGE_VAL};
  Vec high{-HUGE_VAL, -HUGE_VAL};

  void add(Vec point, double margin = 0) {
    low = {std::min(low.x, point.x - margin), std::min(low.y, point.y - margin)};
    high = {std::max(high.x, point.x + margin), std::max(high.y, point.y + margin)};
  }
  void add(const Bounds& other) {
    if (other.empty()) return;
    add(other.low);
    add(other.high);
  }
  bool empty() const { return low.x > high.x; }
  Bounds grown(double margin) const { return {.low = low - Vec{margin, margin}, .high = high + Vec{margin, margin}}; }
  bool overlaps(const Bounds& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y;
  }
};

}  // namespace restep
