#include "check/scene_files.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/files.hpp"

namespace restep {

namespace {

void walk(const std::string& folder, std::string_view extension, bool scenes_only, std::set<std::string>& seen,
          Strings& found) {
  if (!is_folder(folder) || !seen.insert(real_path(folder)).second) return;  // Links may form a loop.
  for (const std::string& name : list_folder(folder)) {
    if (name.starts_with('.') || (scenes_only && name.starts_with('_'))) continue;
    const std::string path = normal_path(join_path(folder, name));
    if (is_folder(path)) {
      walk(path, extension, scenes_only, seen, found);
    } else if (extension_of(name) == extension) {
      found.push_back(path);
    }
  }
}

// The nearest folder named `scenes` that is or holds `folder`, whatever the working folder.
std::string scenes_root(const std::string& folder) {
  for (std::string above = absolute_path(folder); above != "/" && !above.empty(); above = folder_of(above)) {
    if (name_of(above) == "scenes") return above;
  }
  return {};
}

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

}  // namespace

std::string SceneFile::golden() const { return normal_path(join_path(golden_folder, key + ".trace")); }

std::string SceneFile::long_key() const { return join_path(name_of(folder_of(absolute_path(golden_folder))), key); }

Strings files_below(const std::string& folder, std::string_view extension) {
  std::set<std::string> seen;
  Strings found;
  walk(folder, extension, false, seen, found);
  return found;
}

Strings find_scenes(Strings paths) {
  if (paths.empty() && !path_exists("scenes"))
    refuse("there is no folder `scenes` here; name a scene or a folder, or start one with `restep init`");
  if (paths.empty()) paths = {"scenes"};
  Strings found;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    if (!path_exists(path)) refuse_file(path, "there is no such scene or folder");
    if (is_folder(path)) {
      walk(path, ".toml", true, seen, found);
    } else if (paths.size() == 1 || !name_of(path).starts_with('_')) {  // A shell's `*.toml` brings the includes too.
      found.push_back(normal_path(path));
    }
  }
  std::ranges::sort(found);
  std::set<std::string> distinct;
  std::erase_if(found, [&](const std::string& path) { return !distinct.insert(absolute_path(path)).second; });
  if (found.empty()) refuse("there is no scene in {}", join(paths, ", "));
  return found;
}

std::vector<SceneFile> locate_goldens(const Strings& scenes, const std::string& golden_folder) {
  std::vector<SceneFile> files;
  std::map<std::string, std::string> owners;
  for (const std::string& path : scenes) {
    const std::string golden = files.emplace_back(locate(path, golden_folder)).golden();
    const auto [owner, is_new] = owners.try_emplace(absolute_path(golden), path);
    if (!is_new) refuse("{} and {} would share the golden {}; rename one", owner->second, path, golden);
  }
  return files;
}

Strings find_orphans(Strings paths, const std::string& golden_folder, const std::vector<SceneFile>& scenes) {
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
  std::set<std::string> owned;
  for (const SceneFile& scene : scenes) owned.insert(absolute_path(scene.golden()));
  Strings orphans;
  std::ranges::copy_if(goldens, std::back_inserter(orphans), [&](const std::string& golden) {
    return !owned.contains(absolute_path(golden)) && !name_of(golden).starts_with('_');
  });
  return orphans;
}

}  // namespace restep
