#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "geometry/vec.hpp"

namespace restep {

// What `explore` adds to a picture, in scene units.
struct ReachMap {
  Points squares;  // Their centres, row by row.
  double square = 0;
  struct Mark {
    Vec place;
    std::string text;
    bool is_failure = true;
  };
  std::vector<Mark> marks;
};

// What a picture shows besides its run, and from where.
struct PictureOptions {
  std::optional<Bounds> view;
  std::string follow;
  std::optional<Vec> size;  // In pixels.
  ReachMap map;

  Strings report;     // The terminal's, for a page about a failure.
  std::string index;  // The address of the list of failures.
};

}  // namespace restep
