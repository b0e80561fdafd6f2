#include "workflow/explore.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/io/output_file.hpp"
#include "base/toml.hpp"
#include "report/picture/film.hpp"
#include "scene/load/document.hpp"
#include "scene/load/input_log.hpp"
#include "scene/load/overrides.hpp"
#include "workflow/explore_map.hpp"

namespace restep {

namespace {

void replay_route(const Exploration& found, const Scene& scene, Node& root) {
  const ExploreSettings settings = scene.explore.value_or(ExploreSettings{});
  const bool shows_goal = found.failures.empty() && !settings.goals.empty();
  // It runs on for half a second, so that a fix that only delays the failure doesn't pass.
  std::string stop = fmt::format("frame >= {}", found.route().frame + std::llround(scene.solver.rate / 2));
  if (shows_goal && found.goals[0].is_reached) stop = settings.goals[0].condition.text;
  if (scene.header.stop_when) stop = fmt::format("({}) || ({})", stop, scene.header.stop_when.text);
  root.erase("explore");
  root.set("stop_when", stop);
  root.set("test", Node::table({{"checks", Node::list({"expect", "golden", "determinism", "continuation"})}}));
  if (!shows_goal) return;
  const Node expectation =
      Node::table({{"name", "the goal is reached"}, {"eventually", settings.goals[0].condition.text}});
  root.set("expect", Node::list({expectation}));
}

std::string regression_scene(const std::string& path, const Exploration& found, const Scene& scene) {
  const std::string folder = folder_of(path).empty() ? "." : folder_of(path);
  Node root = Node::table({{"include", relative_path(scene.paths.at(0), folder)}, {"invariants_only", true}});
  // `--set` of a param or a setting becomes the scene's own key.
  std::deque<SourceFile> files;
  std::deque<Node> documents;
  Overrides(scene.sources.overrides, files, documents).copy_patched(*scene.root, root);
  root.set("inputs", log_rows(found.route().rows, scene.inputs, found.route().goes_by_clock));
  const char* what = "The furthest way";
  if (found.failures.empty() && !found.soft_locks.empty()) {
    what = "A way into a soft lock";
    // The search always plays the scene's own log, so it meets this soft lock again on any seed.
    root.set("test", Node::table({{"checks", Node::list({"explore"})}}));
  } else {
    if (!found.goals.empty() && found.goals[0].is_reached) what = "A way to the goal";
    if (!found.failures.empty()) what = "Inputs that lead to a failure";
    replay_route(found, scene, root);
  }
  return fmt::format("# {}, found by `restep explore`.\n{}", what, compact_scene_toml(root));
}

Node points_node(const Points& points) {
  Node list = Node::list();
  for (const Vec point : points) list.items.push_back(Node::list({point.x, point.y}));
  return list;
}

Node route_node(const Route& route, const Scene& scene) {
  return Node::table({{"frame", route.frame},
                      {"x", route.place.x},
                      {"y", route.place.y},
                      {"inputs", log_rows(route.rows, scene.inputs, route.goes_by_clock)}});
}

}  // namespace

void check_explore_outputs(const Strings& outputs, const std::string& json, const Scene& scene) {
  std::deque<SourceFile> files;
  std::deque<Node> documents;
  for (const std::string& path : outputs) {
    if (path != "-" && std::ranges::count(split(".csv .toml .html .svg .png", ' '), extension_of(path)) == 0)
      refuse_file(path, "`explore` writes a log (.csv), a scene (.toml) or a map (.html, .svg or .png)");
    if (extension_of(path) == ".png") require_ffmpeg(path);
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
  if (ending == ".html" || ending == ".svg" || ending == ".png") return write_map(path, found, scene);
  write_file(path, ending == ".toml" ? regression_scene(path, found, *scene)
                                     : log_csv(scene->inputs.names(), found.route().rows, found.route().goes_by_clock));
}

Node exploration_node(const Exploration& found, const Scene& scene) {
  Node failures = Node::list();
  for (const auto& [route, failure] : found.failures) {
    Node& item = failures.items.emplace_back(route_node(route, scene));
    item.set("message", failure.diagnostic.message);
    item.set("file", failure.diagnostic.path);
    item.set("line", failure.diagnostic.line);
  }
  Node soft_locks = Node::list();
  for (const SoftLock& lock : found.soft_locks)
    soft_locks.items.emplace_back(route_node(lock.route, scene)).set("squares", points_node(lock.squares));
  Node undecided = Node::list();
  for (const Route& route : found.undecided) undecided.items.push_back(route_node(route, scene));
  Node goals = Node::list();
  for (const GoalResult& goal : found.goals) {
    Node& item =
        goals.items.emplace_back(Node::table({{"name", goal.name}, {"reached", goal.is_reached}, {"frame", Node()}}));
    if (!goal.route) continue;
    if (goal.is_reached) {
      item.set("frame", goal.route->frame);
      item.set("inputs", log_rows(goal.route->rows, scene.inputs, goal.route->goes_by_clock));
    } else {
      item.set("nearest", route_node(*goal.route, scene));
    }
  }
  const bool has_goal = !found.goals.empty();
  return Node::table(
      {{"passed", found.verdict.passed()},
       {"goal_reached", has_goal ? Node(std::ranges::all_of(found.goals, &GoalResult::is_reached)) : Node()},
       {"goal_frame", has_goal ? goals.items[0]["frame"] : Node()},
       {"goals", goals},
       {"failures", failures},
       {"soft_locks", soft_locks},
       {"undecided", undecided},
       {"objections", Node::list({found.objections.begin(), found.objections.end()})},
       {"left_out", Node::list({found.verdict.evidence().left_out.begin(), found.verdict.evidence().left_out.end()})},
       {"frames", found.frames},
       {"states", found.states},
       {"square", found.square},
       {"squares", points_node(found.reached)}});
}

}  // namespace restep
