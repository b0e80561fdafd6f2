#include "process/worker_pool.hpp"

#include <unistd.h>

#include <map>
#include <set>
#include <string>

#include "support/catch.hpp"

namespace restep {

TEST_CASE("A job that throws, dies or hangs costs only its own result") {
  const bool keeps_workers = GENERATE(false, true);
  std::map<std::size_t, Attempt<std::string>> results;
  const auto work = [](std::size_t job) {
    if (job == 1) refuse("no good");
    if (job == 2) _exit(9);
    if (job == 3) sleep(60);
    if (job == 4) _exit(0);
    return std::string(job * 100'000, 'x');
  };
  attempt_jobs(
      8, {.processes = 2, .timeout = 2, .keeps_workers = keeps_workers}, work,
      [&](std::size_t job, const Attempt<std::string>& attempt) { return results.emplace(job, attempt).second; });
  for (const std::size_t job : {0U, 5U, 6U, 7U}) {
    CHECK(!results.at(job).breakdown);
    CHECK(results.at(job).result.size() == job * 100'000);
  }
  CHECK(results.at(1).breakdown.value().exit == Exit::bad_input);
  CHECK(results.at(2).breakdown.value().exit == Exit::broke);
  CHECK(results.at(3).breakdown.value().errors.at(0).message.starts_with("the run timed out"));
  CHECK(results.at(4).breakdown.value().exit == Exit::broke);
}

TEST_CASE("Each job has a process of its own, unless the pool keeps its workers") {
  const bool keeps_workers = GENERATE(false, true);
  std::set<pid_t> workers;
  attempt_jobs(
      20, {.processes = 2, .keeps_workers = keeps_workers}, [](std::size_t /*job*/) { return getpid(); },
      [&](std::size_t /*job*/, const Attempt<pid_t>& attempt) {
        workers.insert(attempt.result);
        return true;
      });
  CHECK(!workers.contains(getpid()));
  CHECK((keeps_workers ? workers.size() <= 2 : workers.size() == 20));
}

TEST_CASE("A kept worker hears every round's request, even one that has no job for it") {
  std::string heard;
  WorkerPool pool(
      {.processes = 3, .keeps_workers = true}, [&](std::size_t /*job*/) { return heard; },
      [&](std::string_view request) { heard += request; });
  std::string sent;
  for (const std::size_t count : {30U, 1U, 0U, 30U}) {
    const std::string request = std::to_string(count) + ";";
    sent += request;
    std::set<std::size_t> jobs;
    const auto done = [&](std::size_t job, const Attempt<std::string>& attempt) {
      CHECK(attempt.result == sent);
      return jobs.insert(job).second;
    };
    pool.run(count, done, request);
    CHECK(jobs.size() == count);
  }
}

}  // namespace restep
