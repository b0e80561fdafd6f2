#pragma once

#include <cstdint>
#include <functional>

#include "results/exploration.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

struct SearchOptions {
  int processes = 1;
  bool shortens = true;  // The logs that the outputs hold.
  std::function<void(std::uint64_t frames, std::uint64_t budget)> progress = [](auto... /*counts*/) {};
};

// Searches the scene's inputs for failures, goals and soft locks, by Go-Explore (Ecoffet et al., 2021): keep a state
// for each cell, go back to one that has rarely been seen, and play at random from there. The result depends only on
// the scene. If the caller defers interrupts, one ends the search early.
Exploration explore(const ScenePtr& scene, const SearchOptions& options);

// What it found, a line for each thing.
Strings describe(const Exploration& found);

}  // namespace restep
