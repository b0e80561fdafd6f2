#include "workflow/explore_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "base/io/output_file.hpp"
#include "explore/search.hpp"
#include "process/interrupts.hpp"
#include "report/picture/film.hpp"
#include "report/picture/html.hpp"
#include "report/picture/svg.hpp"
#include "run/session_source.hpp"
#include "scene/spec/shapes.hpp"

namespace restep {

namespace {

class RouteInputs final : public InputSource {
 public:
  explicit RouteInputs(const Route& route) : route_(route) {}
  std::span<const double> values_at(RunView& view) override { return row_at(route_.rows, view.frame)->values; }

 private:
  const Route& route_;
};

void record_route(const Route& route, const ScenePtr& scene, std::deque<Recording>& recordings) {
  ensure(route.goes_by_clock || (!route.rows.empty() && route.rows[0].frame == 0), "a route doesn't start at frame 0");
  RouteInputs inputs(route);
  Steering steering = Steering::replaying(route.rows, scene->inputs);
  RunOptions options{.last_frame = route.frame, .inputs = &inputs};
  if (route.goes_by_clock)
    options = {.last_frame = route.frame - (route.leaves_world ? 1 : 0), .program = steered(steering)};
  const InterruptSetAside finishing;
  Session session(scene, options);
  while (session.view().world_number < route.world && !session.at_end()) session.advance();
  SessionSource source(session);
  recordings.emplace_back(source.info()).take(source);
}

struct LabelledRoute {
  std::string label;
  const Route* route;
};

// A map shows one world. Marks each finding in it, and returns the routes to them.
std::vector<LabelledRoute> add_marks(const Exploration& found, ReachMap& map) {
  using enum ReachMap::MarkKind;
  std::vector<LabelledRoute> routes;
  const auto is_shown = [&](const Route& route) { return route.world == found.route().world; };
  const auto add = [&](const std::string& label, const Route& route, ReachMap::MarkKind kind) {
    if (!is_shown(route)) return;
    map.marks.push_back({.place = route.place, .text = label, .kind = kind});
    routes.push_back({.label = label, .route = &route});
  };
  const auto numbered = [](const char* what, std::size_t index, std::size_t count) {
    return count > 1 ? fmt::format("{} {}", what, index + 1) : what;
  };
  for (std::size_t i = 0; i < found.failures.size(); ++i)
    add(numbered("failure", i, found.failures.size()), found.failures[i].route, bad);
  for (std::size_t i = 0; i < found.soft_locks.size(); ++i) {
    if (!is_shown(found.soft_locks[i].route)) continue;
    add(numbered("soft lock", i, found.soft_locks.size()), found.soft_locks[i].route, bad);
    map.trapped.insert(map.trapped.end(), found.soft_locks[i].squares.begin(), found.soft_locks[i].squares.end());
  }
  for (std::size_t i = 0; i < found.undecided.size(); ++i)
    add(numbered("undecided", i, found.undecided.size()), found.undecided[i], neutral);
  for (const GoalResult& goal : found.goals) {
    if (!goal.is_reached && goal.target)
      map.marks.push_back({.place = *goal.target, .text = goal.name + ": not reached", .kind = bad});
    if (!goal.route || !is_shown(*goal.route)) continue;
    add(goal.is_reached ? goal.name : "nearest to " + goal.name, *goal.route, goal.is_reached ? good : neutral);
    if (!goal.is_reached || !goal.is_visit) continue;
    // A label on each coin would hide the level.
    map.marks.back().place = goal.target.value_or(goal.route->place);
    map.marks.back().has_label = false;
  }
  return routes;
}

}  // namespace

void write_map(const std::string& path, const Exploration& found, const ScenePtr& scene) {
  constexpr std::size_t most_routes = 24;
  PictureOptions options{.report = describe(found)};
  ReachMap& map = options.map;
  map = {.squares = found.reached,
         .square = found.square,
         .rock = solid_outlines(*scene),
         .passed = found.verdict.passed()};
  for (Points& outline : map.rock) {
    for (Vec& point : outline) point = point * scene->world.units_per_meter;
    // Outlines are cut where the material changes. Closed through one common point, they fill as their loops would.
    outline.push_back(map.rock[0][0]);
  }
  std::vector<LabelledRoute> routes = add_marks(found, map);
  std::ranges::stable_partition(routes, [&](const LabelledRoute& one) { return one.route == &found.route(); });
  if (routes.empty()) routes.push_back({.label = "the longest play", .route = &found.longest});

  const std::string ending = extension_of(path);
  routes.resize(std::min(routes.size(), ending == ".html" ? most_routes : 1));
  std::deque<Recording> recordings;
  for (const auto& [label, route] : routes) {
    record_route(*route, scene, recordings);
    map.routes.push_back({.label = label, .recording = &recordings.back()});
  }
  if (ending == ".png") return write_film(path, recordings[0], nullptr, options, std::nullopt);
  write_file(path, ending == ".html" ? draw_page(recordings[0], options) : draw_svg(recordings[0], options));
}

}  // namespace restep
