#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "results/verdict.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

struct ShrinkOptions {
  std::optional<Check> check;
  Strings keep;               // A selector.
  Strings passes_with;        // KEY=VALUE
  std::string output_folder;  // A program's paths are written from there.
  int processes = 1;
  std::optional<double> timeout;
  std::function<void(std::uint64_t done, std::uint64_t total)> progress = [](auto... /*counts*/) {};
};

struct SceneSize {
  std::size_t bodies = 0;  // Characters too.
  std::size_t joints = 0;
  std::size_t actions = 0;
  FrameNumber frames = 0;
  std::optional<std::size_t> rows;  // Of a program's log, in place of the first three.
};

struct Shrunk {
  std::string text;     // The scene.
  std::string failure;  // The original's.
  SceneSize before;
  SceneSize after;
  std::uint64_t runs = 0;  // Of smaller scenes that were tried.
  bool is_cut_short = false;
};

// The smallest scene that it can find that fails in the same way. Refuses a scene that doesn't fail. If the caller
// defers interrupts, one ends it with the best scene so far.
Shrunk shrink(const ScenePtr& scene, const ShrinkOptions& options);

}  // namespace restep
