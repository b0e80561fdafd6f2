#pragma once

#include "base/archive.hpp"
#include "base/process_pool.hpp"
#include "scene/load.hpp"

namespace restep {

// One scene under one set of overrides.
struct Trial {
  std::string path;
  Strings overrides;
};

// Why a trial has no result.
struct Breakdown {
  Exit exit = Exit::broke;
  std::vector<Diagnostic> errors;
};

template <class Archive>
void transfer(Archive& archive, Breakdown& b) {
  archive(b.exit, b.errors);
}

template <class Result>
struct Attempt {
  Result result;
  std::optional<Breakdown> breakdown;
};

template <class Archive, class Result>
void transfer(Archive& archive, Attempt<Result>& a) {
  archive(a.result, a.breakdown);
}

// Runs trials in processes of their own, so that one that blows up or hangs costs only its own result.
struct TrialRunner {
  LevelReader read_level;
  double timeout = 0;
  std::function<void()> ran;  // After each run.

  // `work(index, scene)` runs in the child, and `done(index, attempt)` in the parent.
  template <class Work, class Done>
  void run(const std::vector<Trial>& trials, int processes, const Work& work, const Done& done) const {
    using Outcome = Attempt<std::invoke_result_t<Work, std::size_t, std::shared_ptr<Scene>>>;
    const auto in_child = [&](std::size_t index) {
      try {
        return to_bytes(
            Outcome{.result = work(index, load_scene(trials[index].path, trials[index].overrides, read_level))});
      } catch (const Error& error) {
        return to_bytes(Outcome{.breakdown = Breakdown{.exit = error.exit, .errors = error.diagnostics}});
      }
    };
    const auto in_parent = [&](std::size_t index, const JobResult& job) {
      const Breakdown lost{.errors = {{.path = trials[index].path, .message = "the run " + job.failure}}};
      done(index, job.failure.empty() ? from_bytes<Outcome>(job.bytes) : Outcome{.breakdown = lost});
      ran();
      return true;
    };
    run_jobs(trials.size(), {.processes = processes, .timeout = timeout, .work = in_child, .done = in_parent});
  }
};

}  // namespace restep
