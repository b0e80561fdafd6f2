#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/archive.hpp"
#include "base/diagnostic.hpp"
#include "base/io/process_pool.hpp"

namespace restep {

// Why a job has no result: it threw an Error, crashed or timed out.
struct JobFailure {
  Exit exit = Exit::broke;
  std::vector<Diagnostic> errors;
};

template <class Archive>
void transfer(Archive& archive, JobFailure& b) {
  archive(b.exit, b.errors);
}

template <class Result>
struct Attempt {
  Result result;
  std::optional<JobFailure> breakdown;
  double seconds = 0;
};

template <class Archive, class Result>
void transfer(Archive& archive, Attempt<Result>& a) {
  archive(a.result, a.breakdown);
}

// Runs `work(index)` for each index in a process of its own, so that a crash or a hang costs only that result. In the
// parent, `lost(index, reason)` gives the Diagnostic for such a job, and `done(index, attempt)` returns whether to go
// on.
template <class Work, class Lost, class Done>
void attempt_jobs(std::size_t count, int processes, double timeout, const Work& work, const Lost& lost,
                  const Done& done) {
  using Outcome = Attempt<std::invoke_result_t<Work, std::size_t>>;
  const auto in_child = [&](std::size_t index) {
    try {
      return to_bytes(Outcome{.result = work(index)});
    } catch (const Error& error) {
      return to_bytes(Outcome{.breakdown = JobFailure{.exit = error.exit, .errors = error.diagnostics}});
    }
  };
  const auto in_parent = [&](std::size_t index, const JobResult& job) {
    Outcome outcome = job.failure.empty() ? from_bytes<Outcome>(job.bytes)
                                          : Outcome{.breakdown = JobFailure{.errors = {lost(index, job.failure)}}};
    outcome.seconds = job.seconds;
    return done(index, std::move(outcome));
  };
  run_jobs(count, {.processes = processes, .timeout = timeout, .work = in_child, .done = in_parent});
}

// "scene.toml: error: the run timed out after 5 s"
inline Diagnostic lost_run(const std::string& path, const std::string& reason) {
  return {.path = path, .message = "the run " + reason};
}

}  // namespace restep
