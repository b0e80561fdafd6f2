#include "check/scene_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "base/io/files.hpp"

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
      if (is_folder(path)) {
        is_link(path) ? links_.push_back(path) : enter(path);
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

// Whether a scene file lies where this golden's would, be it hidden, an include or behind a link.
bool has_scene_in_usual_place(const std::string& golden) {
  const std::string path = absolute_path(golden);
  for (std::string folder = folder_of(path); folder != "/" && !folder.empty(); folder = folder_of(folder)) {
    if (name_of(folder) != "golden") continue;
    const std::string name = without_extension(relative_path(path, folder)) + ".toml";
    for (const std::string& scene :
         {join_path(folder_of(folder), "scenes/" + name), join_path(folder_of(folder), name)}) {
      if (path_exists(scene) && place_of(locate(scene, "").golden()) == place_of(golden)) return true;
    }
  }
  return false;
}

}  // namespace

std::string SceneFile::golden() const { return normal_path(join_path(golden_folder, key + ".trace")); }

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

std::vector<SceneFile> locate_goldens(const Strings& scenes, const std::string& golden_folder) {
  std::vector<SceneFile> files;
  std::map<std::string, std::string> owners;
  for (const std::string& path : scenes) {
    const std::string golden = files.emplace_back(locate(path, golden_folder)).golden();
    const auto [owner, is_new] = owners.try_emplace(place_of(golden), path);
    if (!is_new) refuse("{} and {} would share the golden {}; rename one", owner->second, path, golden);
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
    for (const std::string& scene : scenes) owned.insert(place_of(locate(scene, golden_folder).golden()));
    std::erase_if(goldens, [&](const std::string& golden) { return owned.contains(place_of(golden)); });
  };
  for (const std::string& path : paths) {
    if (!goldens.empty())
      succeeds([&] { drop_goldens_of(is_folder(path) ? files_below(path, ".toml") : Strings{path}); });
  }
  if (golden_folder.empty()) {
    std::erase_if(goldens, has_scene_in_usual_place);
  } else if (!goldens.empty()) {
    // Scenes outside `paths` may share a folder that was named with --golden.
    succeeds([&] { drop_goldens_of(files_below(".", ".toml")); });
  }
  return {goldens.begin(), goldens.end()};
}

}  // namespace restep
