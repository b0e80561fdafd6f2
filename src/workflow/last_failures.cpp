#include "workflow/last_failures.hpp"

#include <cstdlib>

#include "base/hash.hpp"
#include "base/io/output_file.hpp"

namespace restep {

namespace {

std::string failures_path() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const std::string folder =
      cache != nullptr && *cache == '/' ? cache : join_path(home != nullptr ? home : "/nonexistent", ".cache");
  return join_path(folder, "restep/failed-" + hex(hash_text(real_path("."))));
}

}  // namespace

std::set<std::string> read_last_failures() {
  Strings paths;
  if (const std::string path = failures_path(); path_exists(path))
    Problems().attempt([&] { paths = split(read_file(path), '\0'); });
  return {paths.begin(), paths.end()};
}

void update_last_failures(const SuiteResult& suite) {
  const std::set<std::string> before = read_last_failures();
  if (before.empty() && suite.failed() == 0) return;
  std::set<std::string> failed = before;
  for (const SceneResult& result : suite.scenes) {
    failed.erase(absolute_path(result.scene));
    if (result.exit != Exit::ok) failed.insert(absolute_path(result.scene));
  }
  if (failed == before) return;
  Problems().attempt([&] {
    failed.empty() ? remove_file(failures_path())
                   : write_file(failures_path(), join({failed.begin(), failed.end()}, {"\0", 1}));
  });
}

}  // namespace restep
