#pragma once

#include <optional>
#include <string>

#include "trace/frame.hpp"

namespace restep {

// Turns places and outlines in the world into an SVG's pixels and path data.
class SvgPen {
 public:
  // With no `size`, it chooses one that suits the view.
  SvgPen(const Bounds& view, bool y_down, std::optional<Vec> size);

  void look_at(Vec centre) { centre_ = centre; }

  Vec size() const { return size_; }
  double pixels(double length) const { return length * scale_; }
  Vec pixel(Vec world) const;
  // "12.5 40"
  std::string point(Vec world) const;
  std::string line(const Points& points, const Pose& pose = {}) const;
  std::string path(const Outline& outline, const Pose& pose) const;

 private:
  std::string round(const Outline& outline, const Pose& pose) const;
  std::string plane(const Outline& outline, const Pose& pose) const;

  Vec centre_;
  double y_sign_;
  double scale_ = 1;
  Vec size_;
};

}  // namespace restep
