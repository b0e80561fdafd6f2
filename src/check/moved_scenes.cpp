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
      succeeds([&] { groups[of_golden(golden) + case_part_of(golden)].second.push_back(golden); });
    if (orphans.empty()) return;
    for (const SceneFile& scene : scenes) {
      if (!moved.contains(scene.name()) && !path_exists(scene.golden()))
        succeeds([&] { groups[of_scene(scene.path) + case_part_of(scene.golden())].first.push_back(scene.name()); });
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
  const auto stem = [](const std::string& path) {
    const std::string name = without_extension(name_of(path));
    return name.substr(0, name.size() - case_part_of(path).size());
  };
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
