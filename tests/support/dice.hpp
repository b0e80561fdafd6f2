#pragma once

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <string>

#include "geometry/vec.hpp"

namespace restep {

// How many seeds a property is tried on. RESTEP_SEEDS raises it.
inline int seed_count(int usual) {
  const char* wanted = std::getenv("RESTEP_SEEDS");
  return wanted != nullptr ? std::max(usual, std::stoi(wanted)) : usual;
}

// SplitMix64, since the standard's distributions differ between libraries.
class Dice {
 public:
  explicit Dice(int seed) : state_(static_cast<std::uint64_t>(seed)) {}

  double between(double low, double high) { return low + (high - low) * static_cast<double>(next() >> 11U) * 0x1p-53; }
  int below(int count) { return static_cast<int>(next() % static_cast<std::uint64_t>(count)); }
  bool one_in(int count) { return below(count) == 0; }
  Vec point(double reach) { return {between(-reach, reach), between(-reach, reach)}; }
  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[next() % options.size()];
  }
  // A simple polygon around the origin, most often concave, of either winding.
  Points star(int corners, double reach) {
    Points points;
    for (int i = 0; i < corners; ++i) {
      const double angle = 2 * pi * (i + between(0, 0.4)) / corners;
      points.push_back(Pose::at({}, angle).x_axis * between(0.4 * reach, reach));
    }
    if (one_in(2)) std::ranges::reverse(points);
    return points;
  }

 private:
  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30U) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27U) * 0x94d049bb133111eb;
    return z ^ z >> 31U;
  }

  std::uint64_t state_;
};

}  // namespace restep
