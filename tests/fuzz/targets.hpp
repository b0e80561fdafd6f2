#pragma once

#include <span>

#include "base/text.hpp"

namespace restep {

struct FuzzTarget {
  std::string_view name;
  // May throw an Error. Anything else that goes wrong is a finding.
  void (*run)(std::string_view input);
  // Inputs made from a scene, a trace or a level on disk.
  Strings (*seeds_from)(const std::string& path);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace restep
