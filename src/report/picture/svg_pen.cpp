#include "report/picture/svg_pen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace restep {

namespace {

std::string pixel_text(double value) { return shortest(std::round(value * 10) / 10 + 0.0); }

}  // namespace

SvgPen::SvgPen(const Bounds& view, bool y_down, std::optional<Vec> size)
    : centre_((view.low + view.high) / 2), y_sign_(y_down ? 1 : -1) {
  const Vec largest = size.value_or(Vec{880, 560});
  constexpr Vec smallest{440, 160};
  const Vec extent = view.high - view.low;
  scale_ = std::min(largest.x / extent.x, largest.y / extent.y);
  size_ = size.value_or(
      Vec{std::round(std::max(extent.x * scale_, smallest.x)), std::round(std::max(extent.y * scale_, smallest.y))});
}

Vec SvgPen::pixel(Vec world) const {
  const Vec offset = (world - centre_) * scale_;
  return {size_.x / 2 + offset.x, size_.y / 2 + y_sign_ * offset.y};
}

std::string SvgPen::point(Vec world) const {
  const Vec at = pixel(world);
  return pixel_text(at.x) + " " + pixel_text(at.y);
}

std::string SvgPen::line(const Points& points, const Pose& pose) const {
  std::string data;
  for (const Vec local : points) data += (data.empty() ? "M" : "L") + point(pose.to_world(local));
  return data;
}

std::string SvgPen::path(const Outline& outline, const Pose& pose) const {
  switch (outline.form) {
    case Outline::Form::polygon: return line(outline.points, pose) + "Z";
    case Outline::Form::round: return round(outline, pose);
    case Outline::Form::plane: return plane(outline, pose);
    case Outline::Form::line: return line(outline.points, pose);
  }
  unreachable();
}

// Two half circles and the lines between them. A circle gets a spoke, to show how it has turned.
std::string SvgPen::round(const Outline& outline, const Pose& pose) const {
  const Vec a = pose.to_world(outline.points.front());
  const Vec b = pose.to_world(outline.points.back());
  const Vec side = (a == b ? pose.x_axis : perpendicular(normalized(b - a))) * outline.radius;
  // A radius that is too short grows to fit, so the halves stay true however their ends were rounded.
  const std::string arc = fmt::format("A.2 .2 0 0 {} ", y_sign_ > 0 ? 1 : 0);
  return fmt::format("M{}{}{}L{}{}{}Z{}", point(a + side), arc, point(a - side), point(b - side), arc, point(b + side),
                     a == b ? "L" + point(a) : "");
}

std::string SvgPen::plane(const Outline& outline, const Pose& pose) const {
  const Vec normal = normalized(pose.turn(outline.points[1] - outline.points[0]));
  const double height = dot(centre_ - pose.to_world(outline.points[0]), normal);
  const double reach = length(size_) / scale_;
  const Vec middle = centre_ - normal * height;
  const Vec along = perpendicular(normal) * reach;
  const Vec down = normal * -(reach + std::abs(height));
  return line({middle - along, middle + along, middle + along + down, middle - along + down}) + "Z";
}

}  // namespace restep
