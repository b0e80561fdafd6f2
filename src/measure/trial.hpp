#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "process/worker_pool.hpp"
#include "run/drivers.hpp"
#include "scene/load/load.hpp"

namespace restep {

// One scene under one set of overrides.
struct Trial {
  std::string path;
  Strings overrides;
};

// Runs trials in processes of their own, so that one that blows up or hangs costs only its own result.
struct TrialRunner {
  LevelReader read_level;
  double timeout = 0;
  std::function<void()> ran;  // After each run.

  // `work(index, scene)` runs in the child, and `done(index, attempt)` in the parent.
  template <class Work, class Done>
  void run(const std::vector<Trial>& trials, int processes, const Work& work, const Done& done) const {
    attempt_jobs(
        trials.size(), {.processes = processes, .timeout = timeout},
        [&](std::size_t index) {
          const ScenePtr scene = load_scene(trials[index].path, trials[index].overrides, read_level);
          require(*scene, Ability::edit, "be measured");
          return work(index, scene);
        },
        [&](std::size_t index, auto attempt) {
          if (attempt.breakdown) blame_file(*attempt.breakdown, trials[index].path);
          done(index, std::move(attempt));
          ran();
          return true;
        });
  }
};

}  // namespace restep
