#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "geometry/vec.hpp"

namespace restep {

class Recording;

// What `explore` adds to a picture, in scene units.
struct ReachMap {
  enum class MarkKind : std::uint8_t { good, bad, neutral };
  struct Mark {
    Vec place;
    std::string text;
    MarkKind kind = MarkKind::neutral;
    bool has_label = true;
  };
  struct Route {
    std::string label;
    const Recording* recording = nullptr;
  };

  Points squares;  // Their centres, row by row.
  double square = 0;
  Points trapped;            // The squares of soft locks.
  std::vector<Points> rock;  // Filled together, by their winding numbers.
  bool passed = false;
  std::vector<Mark> marks;
  std::vector<Route> routes;  // The first is the picture's own run. None if it is no map.
};

constexpr std::string_view spelling(ReachMap::MarkKind /*tag*/) { return "good bad neutral"; }

// What a picture shows besides its run, and from where.
struct PictureOptions {
  std::optional<Bounds> view;
  std::string follow;
  std::optional<Vec> size;  // In pixels.
  ReachMap map;

  std::string title;  // In place of the scene's name.
  Strings report;     // The terminal's, for a page about a failure.
  std::string index;  // The address of the list of failures.
};

}  // namespace restep
