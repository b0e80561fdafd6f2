#include <unistd.h>

#include <map>
#include <string>

#include "base/io/attempt.hpp"
#include "support/catch.hpp"

namespace restep {

TEST_CASE("A job that throws, dies or hangs costs only its own result") {
  std::map<std::size_t, Attempt<std::string>> results;
  const auto work = [](std::size_t index) {
    if (index == 1) refuse("no good");
    if (index == 2) _exit(9);
    if (index == 3) sleep(60);
    return std::string("fine");
  };
  attempt_jobs(
      4, 4, 2, work, [](std::size_t /*index*/, const std::string& reason) { return lost_run("a.toml", reason); },
      [&](std::size_t index, const Attempt<std::string>& attempt) { return results.emplace(index, attempt).second; });
  CHECK((results.at(0).result == "fine" && !results.at(0).breakdown));
  CHECK(results.at(1).breakdown.value().exit == Exit::bad_input);
  CHECK(results.at(2).breakdown.value().exit == Exit::broke);
  CHECK(results.at(3).breakdown.value().errors.at(0).message.starts_with("the run timed out"));
}

}  // namespace restep
