#include "report/picture/svg_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/words.hpp"

namespace restep {

namespace {

constexpr const char* map_style =
    "<style>.rock{fill:#d9dee6}.reached{fill:#2fbf8f;fill-opacity:.25}.trapped{fill:#f7a8b1}"
    "circle{fill:none;stroke-width:2.5}circle.good{stroke:#12966a}circle.bad{stroke:#dc2f45}"
    "circle.neutral{stroke:#33404f}.label{font-weight:600}text.good,tspan.good{fill:#0b7a55}"
    "text.bad,tspan.bad{fill:#c21f35}text.neutral{fill:#33404f}.plate{fill:#fbfcfd;fill-opacity:.85}</style>\n";

// A box for each unbroken stretch of squares in a row.
std::string squares_path(const Points& squares, double size, const SvgPen& pen) {
  std::string data;
  for (std::size_t first = 0, last = 0; first < squares.size(); first = ++last) {
    while (last + 1 < squares.size() && length(squares[last + 1] - squares[last] - Vec{size, 0}) < size / 2) ++last;
    const Vec low = squares[first] - Vec{size, size} / 2;
    const Vec high = squares[last] + Vec{size, size} / 2;
    data += pen.line({low, {high.x, low.y}, high, {low.x, high.y}}) + "Z";
  }
  return data;
}

// Inside the picture, and below any of `taken` that it would cover.
std::string label_at(Vec corner, const std::string& text, ReachMap::MarkKind kind, Vec picture,
                     std::vector<Bounds>& taken) {
  const Vec size{7.5 * static_cast<double>(text.size()) + 8, 16};
  corner = {std::max(0.0, std::min(corner.x, picture.x - size.x)),
            std::max(0.0, std::min(corner.y, picture.y - size.y))};
  const auto is_covered = [&](const Bounds& box) { return box.overlaps({.low = corner, .high = corner + size}); };
  while (std::ranges::any_of(taken, is_covered)) corner.y += size.y + 1;
  taken.push_back({.low = corner, .high = corner + size});
  return fmt::format(
      "<rect class=\"plate\" x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"16\" rx=\"3\"/>"
      "<text class=\"label {}\" x=\"{:.1f}\" y=\"{:.1f}\">{}</text>\n",
      corner.x, corner.y, size.x, word(kind), corner.x + 4, corner.y + 12, escape_markup(text));
}

}  // namespace

std::string map_ground(const ReachMap& map, const SvgPen& pen) {
  if (map.routes.empty()) return "";
  std::string rock;
  for (const Points& outline : map.rock) rock += pen.line(outline) + "Z";
  return fmt::format(
      "{}<path class=\"rock\" d=\"{}\"/>\n<path class=\"reached\" d=\"{}\"/>\n<path class=\"trapped\" d=\"{}\"/>\n",
      map_style, rock, squares_path(map.squares, map.square, pen), squares_path(map.trapped, map.square, pen));
}

std::string map_marks(const ReachMap& map, const SvgPen& pen) {
  using enum ReachMap::MarkKind;
  if (map.routes.empty()) return "";
  std::vector<Bounds> taken;
  std::string rings;
  std::string labels = label_at({6, 6}, map.passed ? "PASS" : "FAIL", map.passed ? good : bad, pen.size(), taken);
  for (const ReachMap::Mark& mark : map.marks) {
    const Vec at = pen.pixel(mark.place);
    rings += fmt::format("<circle class=\"{}\" cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"8\"><title>{}</title></circle>\n",
                         word(mark.kind), at.x, at.y, escape_markup(mark.text));
    if (mark.has_label) labels += label_at(at + Vec{10, -24}, mark.text, mark.kind, pen.size(), taken);
  }
  return rings + labels;
}

std::string map_legend(const ReachMap& map, double y) {
  if (map.routes.empty()) return "";
  return fmt::format(
      "<text x=\"10\" y=\"{}\"><tspan class=\"good\">green: where the hero's centre has been</tspan>{}  ·  route: "
      "{}</text>\n",
      y, map.trapped.empty() ? "" : "  ·  <tspan class=\"bad\">red: soft lock</tspan>",
      escape_markup(map.routes[0].label));
}

}  // namespace restep
