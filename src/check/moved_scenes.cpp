#include "check/moved_scenes.hpp"

#include <cstdint>
#include <functional>

#include "base/io/files.hpp"
#include "check/golden_file.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

std::map<std::string, std::string> find_moved_scenes(const std::vector<SceneFile>& scenes, Strings& orphans) {
  using Describe = std::function<std::string(const std::string& path)>;
  std::map<std::string, std::string> moved;
  // Only a match that is alone on both sides counts.
  const auto match = [&](const Describe& of_scene, const Describe& of_golden) {
    std::map<std::string, std::pair<Strings, Strings>> groups;
    for (const std::string& golden : orphans)
      Problems().attempt([&] { groups[of_golden(golden)].second.push_back(golden); });
    for (const SceneFile& scene : orphans.empty() ? std::vector<SceneFile>() : scenes) {
      if (!moved.contains(scene.path) && !path_exists(scene.golden()))
        Problems().attempt([&] { groups[of_scene(scene.path)].first.push_back(scene.path); });
    }
    for (const auto& [key, group] : groups) {
      if (group.first.size() == 1 && group.second.size() == 1)
        std::erase(orphans, moved[group.first[0]] = group.second[0]);
    }
  };
  match([](const std::string& path) { return read_text_file(path).text; },
        [](const std::string& path) {
          const TraceReader golden(path);
          return golden.info().sources.files.empty() ? "" : golden.info().sources.files[0].second;
        });
  const auto stem = [](const std::string& path) { return without_extension(name_of(path)); };
  match(stem, stem);
  return moved;
}

void move_golden(const std::string& from, const std::string& to) {
  install_golden(to, read_file(from, SIZE_MAX));
  remove_golden(from);
}

void remove_golden(const std::string& golden) {
  for (const std::string& path : {golden, summary_path(golden), golden + ".new"}) remove_file(path);
}

}  // namespace restep
