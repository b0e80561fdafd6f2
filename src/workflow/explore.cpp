#include "workflow/explore.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/io/output_file.hpp"
#include "base/toml.hpp"
#include "explore/search.hpp"
#include "report/picture/html.hpp"
#include "report/picture/svg.hpp"
#include "run/session_source.hpp"
#include "scene/load/document.hpp"
#include "scene/load/input_log.hpp"
#include "scene/load/overrides.hpp"

namespace restep {

namespace {

// `--set` of a param or a setting, as the scene's own key.
void add_overrides(const Scene& scene, Node& root) {
  std::deque<SourceFile> files;
  std::deque<Node> documents;
  Overrides(scene.sources.overrides, files, documents).copy_patched(*scene.root, root);
  root.erase("explore");
}

std::string regression_scene(const std::string& path, const Exploration& found, const Scene& scene) {
  const Route& route = found.route();
  const std::string folder = folder_of(path).empty() ? "." : folder_of(path);
  Node root = Node::table({{"include", relative_path(scene.paths.at(0), folder)}});
  add_overrides(scene, root);
  const bool shows_goal = found.failures.empty() && found.has_goal;
  const std::string goal = scene.explore.value_or(ExploreSettings{}).goal.text;
  // It runs on for half a second, so that a fix that only delays the failure doesn't pass.
  std::string stop = shows_goal && found.to_goal
                         ? goal
                         : fmt::format("frame >= {}", route.frame + std::llround(scene.solver.rate / 2));
  if (scene.header.stop_when) stop = fmt::format("({}) || ({})", stop, scene.header.stop_when.text);
  root.set("stop_when", stop);
  root.set("test", Node::table({{"checks", Node::list({"expect", "golden", "determinism", "continuation"})}}));
  root.set("inputs", log_rows(route.rows, scene.inputs));
  if (shows_goal)
    root.set("expect", Node::list({Node::table({{"name", "the goal is reached"}, {"eventually", goal}})}));
  const char* what = !found.failures.empty() ? "Inputs that lead to a failure"
                     : found.to_goal         ? "A way to the goal"
                                             : "The furthest way";
  return fmt::format("# {}, found by `restep explore`.\n{}", what, compact_scene_toml(root));
}

std::string draw_map(bool as_page, const Exploration& found, const ScenePtr& scene) {
  const Route& route = found.route();
  std::vector<double> inputs = route.rows.at(0).values;
  HeldInputs held(inputs);
  Session simulation(scene, {.last_frame = route.frame, .inputs = &held});
  SessionSource source(simulation);
  Recording recording(source.info());
  for (std::size_t next = 0; const Frame* frame = source.next();) {
    recording.add(*frame, source.entities());
    for (; next < route.rows.size() && route.rows[next].frame <= frame->number + 1; ++next)
      inputs = route.rows[next].values;
  }
  recording.finish(source.end());
  PictureOptions options{.map = {.squares = found.reached, .square = found.square}, .report = describe(found)};
  for (const Route& failure : found.failures)
    options.map.marks.push_back({.place = failure.place, .text = failure.failure.message});
  if (found.to_goal)
    options.map.marks.push_back({.place = found.to_goal->place, .text = "The goal", .is_failure = false});
  return as_page ? draw_page(recording, options) : draw_svg(recording, options);
}

}  // namespace

void check_explore_outputs(const Strings& outputs, const std::string& json, const Scene& scene) {
  std::deque<SourceFile> files;
  std::deque<Node> documents;
  for (const std::string& path : outputs) {
    if (path != "-" && std::ranges::count(split(".csv .toml .html .svg", ' '), extension_of(path)) == 0)
      refuse_file(path, "`explore` writes a log (.csv), a scene (.toml) or a map (.html or .svg)");
    if (extension_of(path) == ".toml" && Overrides(scene.sources.overrides, files, documents).names_entities())
      refuse_file(
          path, "a scene that includes the level can't repeat a --set of one of its entities; write the log, as .csv");
  }
  Strings all = outputs;
  all.push_back(json);
  check_outputs(all, scene.paths);
}

void write_explore_output(const std::string& path, const Exploration& found, const ScenePtr& scene) {
  const std::string ending = extension_of(path);
  if (ending == ".html" || ending == ".svg") return write_file(path, draw_map(ending == ".html", found, scene));
  write_file(path, ending == ".toml" ? regression_scene(path, found, *scene)
                                     : log_csv(scene->inputs.names(), found.route().rows));
}

}  // namespace restep
