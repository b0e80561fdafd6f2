#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "explore/state/game_runs.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// What a scene asks of a search.
struct SearchSpace {
  // Refuses a scene that has no inputs, nothing to follow, or nothing to find.
  explicit SearchSpace(ScenePtr source);

  FrameNumber frames(double seconds) const { return std::llround(seconds * scene->solver.rate); }
  // Every input at rest, from `first_frame` on.
  InputLog idle_log() const;
  // A search's log holds only for the varied inputs, and from `first_frame`. This fills in the rest, up to `last`.
  InputLog complete(const InputLog& log, FrameNumber last) const;

  ScenePtr scene;
  std::unique_ptr<GameRuns> game;  // Null if the scene's runs can be saved.
  ExploreSettings settings;
  Location at;                          // To blame.
  FrameNumber first_frame = 0;          // `from`
  FrameNumber horizon = 0;              // A search for a way out of a soft lock may go on beyond the last frame.
  std::vector<std::size_t> varied;      // Places in the scene's inputs.
  std::vector<std::size_t> invariants;  // Places of the expectations that must hold in any play.
  InputLog own_log;                     // What the scene's own log or seed does with the varied inputs.

 private:
  InputLog find_own_log() const;
};

}  // namespace restep
