#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/archive.hpp"
#include "base/diagnostic.hpp"

namespace restep {

constexpr double default_timeout = 300;  // Seconds, for each scene, seed or timed run.

// Why a job has no result: it threw an Error, crashed or timed out.
struct JobFailure {
  Exit exit = Exit::broke;
  std::vector<Diagnostic> errors;
};

template <class Result>
struct Attempt {
  Result result;
  std::optional<JobFailure> breakdown;
  double seconds = 0;
};

template <class Archive>
void transfer(Archive& archive, JobFailure& failure) {
  archive(failure.exit, failure.errors);
}
template <class Archive, class Result>
void transfer(Archive& archive, Attempt<Result>& attempt) {
  archive(attempt.result, attempt.breakdown);
}

struct PoolOptions {
  int processes = 1;
  double timeout = 0;  // Seconds for each job; 0 is no limit. A job may set another with `limit_job_time`.
  // Whether a worker goes on to further jobs, for those that would cost less than a fork. Otherwise each job has a new
  // process, which no earlier job can have harmed.
  bool keeps_workers = false;
  std::function<void()> before_exit;  // In each kept worker, once the pool has no more work for it.
};

// Runs numbered jobs in forked processes, so that a crash or a hang costs only that job's result.
class WorkerPool {
 public:
  using Work = std::function<std::string(std::size_t job)>;
  using Prepare = std::function<void(std::string_view request)>;
  // Returning false starts no more jobs.
  using Done = std::function<bool(std::size_t job, Attempt<std::string>)>;

  // `work` and `prepare` run in the workers. A kept worker calls `prepare` at the start of each round.
  WorkerPool(const PoolOptions& options, Work work, Prepare prepare = {});
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  // One round, of jobs 0 to `count` - 1. It calls `done` as they end. SIGINT or SIGTERM ends the round and its workers,
  // and then takes its course.
  void run(std::size_t count, const Done& done, const std::string& request = {});

 private:
  struct Worker;

  void serve(int socket);
  void give_first_job(Worker& worker, std::size_t count, const std::string& request);
  bool receive(Worker& worker, std::size_t count, const Done& done);

  PoolOptions options_;
  Work work_;
  Prepare prepare_;
  std::atomic<std::size_t>* next_job_;  // In memory that all the processes share.
  std::list<Worker> workers_;
};

// One round, for a `work(job)` that returns a typed result or throws an Error. `done(job, attempt)` is as above.
template <class Work, class Done>
void attempt_jobs(std::size_t count, const PoolOptions& options, const Work& work, const Done& done) {
  using Typed = Attempt<std::invoke_result_t<Work, std::size_t>>;
  WorkerPool pool(options, [&](std::size_t job) {
    try {
      return to_bytes(Typed{.result = work(job)});
    } catch (const Error& error) {
      return to_bytes(Typed{.breakdown = JobFailure{.exit = error.exit, .errors = error.diagnostics}});
    }
  });
  pool.run(count, [&](std::size_t job, const Attempt<std::string>& raw) {
    Typed attempt = raw.breakdown ? Typed{.breakdown = raw.breakdown} : from_bytes<Typed>(raw.result);
    attempt.seconds = raw.seconds;
    return done(job, std::move(attempt));
  });
}

// Names the file in those of its errors that have none, as in "a.toml: error: the run timed out after 5 s".
void blame_file(JobFailure& failure, const std::string& path);

}  // namespace restep
