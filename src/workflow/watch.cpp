#include "workflow/watch.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <thread>
#include <tuple>
#include <utility>

#include "base/io/files.hpp"

namespace restep {

namespace {

// Files are looked at by name, again and again. Unlike a subscription to changes, that survives an editor's
// save-by-rename, a deleted folder and a network drive.
using Stamp = std::tuple<std::int64_t, std::int64_t, std::uint64_t>;  // Time of change in nanoseconds, size and inode.

Stamp stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec, status.st_size, status.st_ino};
}

class SuiteWatcher {
 public:
  SuiteWatcher(const SuiteRequest& given, const Observer& observer) : given_(given), observer_(observer) {}

  // Returns how many scenes it tested, or nothing if nothing changed.
  std::optional<std::size_t> update() {
    const auto changed = [&](std::map<std::string, Stamp>& stamps) {
      std::set<std::string> paths;
      for (auto& [path, stamp] : stamps) {
        if (const Stamp now = stamp_of(path); std::exchange(stamp, now) != now) paths.insert(path);
      }
      return paths;
    };
    const std::set<std::string> files = changed(files_);
    const bool may_have_new_files = !changed(folders_).empty() || results_.empty();
    const std::size_t known = results_.size();
    std::set<std::string> due = may_have_new_files ? list_again() : std::set<std::string>();
    if (files.empty() && !may_have_new_files) return std::nullopt;
    for (const auto& [name, result] : results_) {
      // A scene in error may have been waiting for a file that has now appeared.
      if (std::ranges::any_of(result.files, [&](const std::string& file) { return files.contains(file); }) ||
          (may_have_new_files && result.exit == Exit::bad_input))
        due.insert(result.path);
    }
    std::erase_if(due, [](const std::string& scene) { return !path_exists(scene); });
    if (!due.empty()) test(due);
    return due.empty() && results_.size() == known ? std::nullopt : std::optional(due.size());
  }

  SuiteResult all() const {
    SuiteResult suite{.review = suggest(Suggestion::review, given_, given_.paths),
                      .accept = suggest(Suggestion::accept, given_, given_.paths)};
    for (const auto& entry : results_) suite.scenes.push_back(entry.second);
    return suite;
  }

 private:
  using Results = std::map<std::string, SceneResult>;

  void watch_folder(const std::string& folder) {
    if (!folders_.try_emplace(folder, stamp_of(folder)).second || !is_folder(folder)) return;
    succeeds([&] {
      for (const std::string& name : list_folder(folder)) {
        const std::string path = join_path(folder, name);
        if (extension_of(name) != ".toml" && !name.starts_with('.') && name != "golden" && is_folder(path) &&
            !is_link(path))
          watch_folder(path);
      }
    });
  }

  // Forgets the scenes that have gone, and returns the new ones.
  std::set<std::string> list_again() {
    folders_.clear();
    std::set<std::string> found;
    for (const std::string& path : given_.paths.empty() ? Strings{"scenes"} : given_.paths) {
      watch_folder(path);
      succeeds([&] {
        for (std::string& scene : find_scenes({path})) found.insert(std::move(scene));
      });
    }
    std::erase_if(results_, [&](const auto& entry) { return !found.contains(entry.second.path); });
    for (const auto& entry : results_) found.erase(entry.second.path);
    std::erase_if(found, [&](const std::string& scene) { return unselected_.contains(scene); });
    return found;
  }

  void test(const std::set<std::string>& scenes) {
    SuiteRequest request = given_;
    request.paths.assign(scenes.begin(), scenes.end());
    const auto began = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    try {
      Suite suite(request, observer_);
      unselected_.insert(scenes.begin(), scenes.end());
      const SuiteResult& done = suite.run([](const SceneResult& /*result*/) {});
      // A scene may have other cases now.
      std::erase_if(results_, [&](const auto& entry) { return scenes.contains(entry.second.path); });
      for (std::size_t i = 0; i < done.scenes.size(); ++i) {
        SceneResult& result = results_[done.scenes[i].scene] = done.scenes[i];
        unselected_.erase(result.path);
        result.files.push_back(result.path);
        // A file that changed while it was being tested is tested again.
        for (const std::string& file : result.files)
          files_.try_emplace(file, std::get<0>(stamp_of(file)) < began ? stamp_of(file) : Stamp(-1, 0, 0));
        const std::string& golden = result.files.emplace_back(suite.scenes()[i].golden());
        files_[golden] = stamp_of(golden);
      }
    } catch (const Error& error) {
      observer_.warn(error.diagnostics);
      unselected_.insert(scenes.begin(), scenes.end());
    }
  }

  const SuiteRequest& given_;
  const Observer& observer_;
  Results results_;
  std::set<std::string> unselected_;  // By --filter or --tag.
  std::map<std::string, Stamp> files_;
  std::map<std::string, Stamp> folders_;
};

}  // namespace

void watch_suite(const SuiteRequest& given, const Observer& observer,
                 const std::function<void(const SuiteResult&, std::size_t)>& show) {
  constexpr std::chrono::milliseconds pause(50);
  for (SuiteWatcher watcher(given, observer);; std::this_thread::sleep_for(pause)) {
    if (const std::optional<std::size_t> rerun = watcher.update()) show(watcher.all(), *rerun);
  }
}

}  // namespace restep
