#include "check/scene_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <deque>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "base/io/files.hpp"
#include "base/toml.hpp"
#include "scene/load/overrides.hpp"
#include "scene/load/test_cases.hpp"

namespace restep {

namespace {

// Finds the files with one ending in folders. It enters each real folder once, since links may form a loop.
class FolderWalk {
 public:
  FolderWalk(std::string_view extension, bool skips_includes)
      : extension_(extension), skips_includes_(skips_includes) {}

  // Linked folders come last, so that a file is found under its real path if that is in the walk too.
  void walk(const std::string& folder) {
    if (is_folder(folder)) enter(folder);
    for (; !links_.empty(); links_.pop_front()) enter(links_.front());
  }

  Strings found;
  std::vector<Diagnostic> skipped_links;

 private:
  void enter(const std::string& folder) {
    if (const auto [first, is_new] = entered_.try_emplace(real_path(folder), folder); !is_new) {
      if (is_link(folder))
        skipped_links.push_back(
            {.path = folder,
             .message =
                 fmt::format("this link leads to {}, whose scenes are tested under that name only", first->second),
             .warning = true});
      return;
    }
    for (const std::string& name : list_folder(folder)) {
      if (name.starts_with('.') || (skips_includes_ && name.starts_with('_'))) continue;
      const std::string path = normal_path(join_path(folder, name));
      if (is_folder(path) && is_link(path)) {
        links_.push_back(path);
      } else if (is_folder(path)) {
        enter(path);
      } else if (extension_of(name) == extension_) {
        found.push_back(path);
      } else if (skips_includes_ && !path_exists(path) && errno == EACCES) {
        refuse_file(path, "can't tell whether this link leads to scenes: {}", std::strerror(errno));
      }
    }
  }

  std::string_view extension_;
  bool skips_includes_;
  std::map<std::string, std::string> entered_;  // By real path.
  std::deque<std::string> links_;
};

// The nearest folder named `scenes` that is or holds `folder`, whatever the working folder.
std::string scenes_root(const std::string& folder) {
  for (std::string above = absolute_path(folder); above != "/" && !above.empty(); above = folder_of(above)) {
    if (name_of(above) == "scenes") return above;
  }
  return {};
}

// The same for two paths to one entry of one folder.
std::string place_of(const std::string& golden) { return join_path(real_path(folder_of(golden)), name_of(golden)); }

SceneFile locate(const std::string& path, const std::string& golden_folder) {
  const std::string root = scenes_root(folder_of(path));
  SceneFile file{.path = path,
                 .golden_folder = golden_folder,
                 .key = without_extension(root.empty() ? name_of(path) : relative_path(path, root))};
  if (!golden_folder.empty()) return file;
  file.golden_folder = join_path(root.empty() ? absolute_path(folder_of(path)) : folder_of(root), "golden");
  if (!path.starts_with('/')) file.golden_folder = relative_path(file.golden_folder, ".");
  return file;
}

// A scene whose `vary` can't be read is one test, whose error says why. Nothing is known of its cases then.
struct TestsOfScene {
  std::vector<SceneFile> tests;
  bool are_known = true;
};

TestsOfScene tests_of(const std::string& path, const std::string& golden_folder) {
  const SceneFile scene = locate(path, golden_folder);
  std::vector<Strings> cases;
  const bool are_known = !is_regular_file(path) || succeeds([&] { cases = cases_in_file(path); });
  if (cases.empty()) return {.tests = {scene}, .are_known = are_known};
  TestsOfScene found;
  for (Strings& settings : cases) {
    SceneFile& test = found.tests.emplace_back(scene);
    test.key += "@" + safe_file_name(join(settings, ","));
    test.settings = std::move(settings);
  }
  return found;
}

// The scene files that could own a golden in its usual place, be they hidden, includes or behind a link.
Strings possible_owners(const std::string& golden) {
  const std::string path = absolute_path(golden);
  Strings scenes;
  for (std::string folder = folder_of(path); folder != "/" && !folder.empty(); folder = folder_of(folder)) {
    if (name_of(folder) != "golden") continue;
    const std::string key = without_extension(relative_path(path, folder));
    for (const std::string& name : {key, key.substr(0, key.size() - case_part_of(golden).size())}) {
      for (const char* place : {"scenes/", ""}) scenes.push_back(join_path(folder_of(folder), place + name + ".toml"));
    }
  }
  std::erase_if(scenes, [](const std::string& scene) { return !path_exists(scene); });
  return scenes;
}

}  // namespace

std::string SceneFile::golden() const { return normal_path(join_path(golden_folder, key + ".trace")); }

std::string SceneFile::name() const { return settings.empty() ? path : path + "[" + join(settings, ",") + "]"; }

Strings SceneFile::overrides(const Strings& more) const {
  Strings all = settings;
  // A scene names a log from its own folder, and --set from the working folder.
  for (std::string& setting : all) {
    const std::optional<std::string> log = inputs_override({setting});
    if (log && *log != "random") setting = "inputs=" + toml_value(normal_path(join_path(folder_of(path), *log)));
  }
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

ScenePtr load_case(const SceneFile& file, const Strings& overrides, const LevelReader& read_level) {
  const auto key_of = [](const std::string& setting) { return split_setting(setting, "--set").first; };
  for (const std::string& setting : overrides) {
    if (std::ranges::count(file.settings, key_of(setting), key_of) != 0)
      refuse_file(file.path, "`{}` is given to both --set and [test] vary; name a case instead", key_of(setting));
  }
  try {
    return load_scene(file.path, file.overrides(overrides), read_level);
  } catch (Error& error) {
    for (Diagnostic& diagnostic : error.diagnostics) {
      if (std::ranges::count(file.overrides(), diagnostic.path, override_source) == 0) continue;
      const ScenePtr written = load_scene(file.path, {}, read_level);
      diagnostic = error_at(written->test.vary->at, diagnostic.message);
    }
    throw;
  }
}

std::string golden_of(const std::string& scene) { return locate(scene, "").golden(); }

std::string case_part_of(const std::string& golden) {
  const std::string stem = without_extension(name_of(golden));
  const std::size_t start = stem.rfind('@');
  return start != std::string::npos && stem.find('=', start) != std::string::npos ? stem.substr(start) : "";
}

std::string SceneFile::long_key() const { return join_path(name_of(folder_of(absolute_path(golden_folder))), key); }

Strings files_below(const std::string& folder, std::string_view extension) {
  FolderWalk walk(extension, false);
  walk.walk(folder);
  return std::move(walk.found);
}

Strings find_scenes(Strings paths, std::vector<Diagnostic>* warnings) {
  if (paths.empty() && !path_exists("scenes"))
    refuse("there is no folder `scenes` here; name a scene or a folder, or start one with `restep init`");
  if (paths.empty()) paths = {"scenes"};
  FolderWalk walk(".toml", true);
  Strings& found = walk.found;
  // A shell's `scenes/*` names a link beside the folder that it leads to.
  std::ranges::stable_sort(paths, {}, is_link);
  for (const std::string& path : paths) {
    if (!path_exists(path)) refuse_file(path, "there is no such scene or folder");
    if (is_folder(path)) {
      walk.walk(path);
    } else if (paths.size() == 1 || !name_of(path).starts_with('_')) {  // A shell's `*.toml` brings the includes too.
      found.push_back(normal_path(path));
    }
  }
  std::ranges::sort(found);
  std::set<std::string> distinct;
  std::erase_if(found, [&](const std::string& path) { return !distinct.insert(absolute_path(path)).second; });
  if (found.empty()) refuse("there is no scene in {}", join(paths, ", "));
  if (warnings != nullptr) *warnings = walk.skipped_links;
  return found;
}

std::vector<SceneFile> find_tests(const Strings& paths, const std::string& golden_folder,
                                  std::vector<Diagnostic>* warnings) {
  Strings whole;
  std::map<std::string, std::set<std::string>> named_cases;  // By scene.
  for (const std::string& path : paths) {
    const std::size_t bracket = path.find(".toml[");
    if (bracket == std::string::npos || path_exists(path)) {
      whole.push_back(path);
      continue;
    }
    const std::string scene = normal_path(path.substr(0, bracket) + ".toml");
    named_cases[scene].insert(scene + path.substr(path.find('[', bracket)));
  }
  std::vector<SceneFile> files;
  if (!whole.empty() || paths.empty()) {
    for (const std::string& scene : find_scenes(whole, warnings)) {
      named_cases.erase(scene);
      std::ranges::move(tests_of(scene, golden_folder).tests, std::back_inserter(files));
    }
  }
  for (auto& [scene, names] : named_cases) {
    for (SceneFile& test : tests_of(scene, golden_folder).tests) {
      if (names.erase(test.name()) != 0) files.push_back(std::move(test));
    }
    if (!names.empty()) refuse_file(*names.begin(), "there is no such case; `restep test --list` names them");
  }
  std::map<std::string, std::string> owners;
  for (const SceneFile& file : files) {
    const auto [owner, is_new] = owners.try_emplace(place_of(file.golden()), file.name());
    if (!is_new) refuse("{} and {} would share the golden {}; rename one", owner->second, file.name(), file.golden());
  }
  return files;
}

std::vector<Diagnostic> find_case_clashes(const std::vector<SceneFile>& scenes) {
  std::vector<Diagnostic> warnings;
  std::map<std::string, std::string> owners;
  for (const SceneFile& scene : scenes) {
    const auto [owner, is_new] = owners.try_emplace(lower(scene.golden()), scene.path);
    if (!is_new)
      warnings.push_back({.path = scene.path,
                          .message = fmt::format("this name differs from {} only in case, so Windows and macOS would "
                                                 "keep only one of the two scenes and goldens; rename one",
                                                 owner->second),
                          .warning = true});
  }
  return warnings;
}

Strings find_orphans(Strings paths, const std::string& golden_folder) {
  if (paths.empty()) paths = {"scenes"};
  std::set<std::string> goldens;
  for (const std::string& path : paths) {
    if (!is_folder(path)) continue;
    Strings found = files_below(folder_of(locate(join_path(path, "any.toml"), golden_folder).golden()), ".trace");
    if (golden_folder.empty() && scenes_root(path).empty()) {
      found = files_below(path, ".trace");
      std::erase_if(found, [](const std::string& file) { return ("/" + file).find("/golden/") == std::string::npos; });
    }
    goldens.insert(found.begin(), found.end());
  }
  std::erase_if(goldens, [](const std::string& golden) { return name_of(golden).starts_with('_'); });
  const auto drop_goldens_of = [&](const Strings& scenes) {
    std::set<std::string> owned;
    std::set<std::string> unreadable;  // Any case of these may be a live one.
    for (const std::string& scene : scenes) {
      const TestsOfScene found = tests_of(scene, golden_folder);
      for (const SceneFile& test : found.tests) owned.insert(place_of(test.golden()));
      if (!found.are_known) unreadable.insert(without_extension(place_of(found.tests[0].golden())));
    }
    std::erase_if(goldens, [&](const std::string& golden) {
      const std::string stem = without_extension(place_of(golden));
      return owned.contains(place_of(golden)) ||
             unreadable.contains(stem.substr(0, stem.size() - case_part_of(golden).size()));
    });
  };
  for (const std::string& path : paths) {
    if (!goldens.empty())
      succeeds([&] { drop_goldens_of(is_folder(path) ? files_below(path, ".toml") : Strings{path}); });
  }
  if (golden_folder.empty()) {
    std::set<std::string> scenes;
    for (const std::string& golden : goldens)
      std::ranges::copy(possible_owners(golden), std::inserter(scenes, scenes.end()));
    drop_goldens_of({scenes.begin(), scenes.end()});
  } else if (!goldens.empty()) {
    // Scenes outside `paths` may share a folder that was named with --golden.
    succeeds([&] { drop_goldens_of(files_below(".", ".toml")); });
  }
  return {goldens.begin(), goldens.end()};
}

}  // namespace restep
