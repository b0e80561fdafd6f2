// The search here works from the scene's own descriptions by signed distances and small steps, so it shares no
// decomposition, broad phase or cast with the queries.
#include "geometry/polygon.hpp"
#include "scene/spec/shapes.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"
#include "support/random_scene.hpp"

namespace restep {
namespace {

// A collider as lines, all that is within `radius` of them, and what they enclose if they are closed.
struct Sketch {
  Id collider = no_id;
  Points points;
  double radius = 0;
  bool closed = false;
  std::vector<std::int64_t> gaps;

  double distance_to(Vec point) const {
    double nearest = HUGE_VAL;
    bool inside = false;
    for (std::size_t i = 0; i + 1 < points.size(); ++i) {
      if (std::ranges::count(gaps, static_cast<std::int64_t>(i)) != 0) continue;
      const Vec a = points[i];
      const Vec b = points[i + 1];
      nearest = std::min(nearest, length(point - nearest_on_segment(point, a, b)));
      if ((a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y))
        inside = !inside;
    }
    return (closed && inside ? -nearest : nearest) - radius;
  }
};

Sketch sketch_of(const BodyPlan& plan, Id collider) {
  const Shape& shape = plan.colliders[0].shape;
  Sketch sketch{.collider = collider, .points = shape.points, .radius = shape.radius, .gaps = shape.holes};
  if (shape.hull) sketch.points = convex_hull(shape.points);
  if (shape.type == ShapeType::box) sketch.points = box_points(shape.size);
  if (shape.radius > 0) sketch.points = {{0, -shape.length / 2}, {0, shape.length / 2}};
  for (double i = 0; const double height : shape.heights)
    sketch.points.push_back({shape.width * (i++ / static_cast<double>(shape.heights.size() - 1) - 0.5), height});
  sketch.closed = shape.radius == 0 && !is_terrain(shape.type);
  if (sketch.closed || shape.loop) sketch.points.push_back(sketch.points[0]);
  for (Vec& point : sketch.points)
    point = Pose::at(plan.body.position, plan.body.angle).to_world(pose_of(plan.colliders[0]).to_world(point));
  return sketch;
}

// Each step is as long as the distance to the sketch, so none can pass it.
std::optional<double> march(const Sketch& sketch, Vec from, Vec motion, double radius) {
  for (double travel = 0; travel <= length(motion);) {
    const double free = sketch.distance_to(from + normalized(motion) * travel) - radius;
    if (free < 1e-7) return travel;
    travel += free;
  }
  return std::nullopt;
}

bool meets_box(const Sketch& sketch, const QuerySpec& search) {
  const Pose pose = Pose::at(search.origin, search.angle);
  const Points corners = box_points(search.size, pose);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (march(sketch, corners[i], corners[(i + 1) % corners.size()] - corners[i], 0)) return true;
  }
  return std::ranges::any_of(sketch.points, [&](Vec point) {
    return std::abs(pose.to_local(point).x) < search.size.x / 2 && std::abs(pose.to_local(point).y) < search.size.y / 2;
  });
}

std::optional<double> distance_by_force(const Sketch& sketch, const QuerySpec& search) {
  const double from_origin = sketch.distance_to(search.origin);
  if (search.type == QueryType::ray && from_origin < 0) return std::nullopt;
  if (search.is_cast()) return march(sketch, search.origin, search.motion(), search.radius);
  const bool meets = search.type == QueryType::overlap_box ? meets_box(sketch, search) : from_origin <= search.radius;
  return meets ? std::optional(std::max(from_origin, 0.0)) : std::nullopt;
}

std::string strewn_field(Dice& dice) {
  std::string text = "body = [\n";
  for (int i = 0; i < 15; ++i) {
    const std::string shape = dice.one_in(4) ? random_line(dice, 2) : random_solid(dice, 2);
    const Points places{dice.point(6), dice.point(1)};
    const Vec angles = dice.point(3);
    text += fmt::format("{{type = 'static', position = {}, offset = {}, angle = {}, offset_angle = {}, {}}},\n",
                        toml_of(places[0]), toml_of(places[1]), angles.x, angles.y, shape);
  }
  text += "]\nquery = [\n";
  for (int i = 0; i < 21; ++i) {
    const std::string end = "end = " + toml_of(dice.point(9));
    const std::array<std::string, 7> kinds{"'ray', " + end,
                                           "'ray', all = true, " + end,
                                           "'circle_cast', radius = 0.4, " + end,
                                           "'circle_cast', radius = 0.7, all = true, " + end,
                                           "'overlap_point'",
                                           "'overlap_circle', radius = 1.5",
                                           "'overlap_box', size = [4, 1], angle = 0.6"};
    text += fmt::format("{{name = 'q{}', origin = {}, type = {}}},\n", i, toml_of(dice.point(7)),
                        kinds[static_cast<std::size_t>(i % 7)]);
  }
  return text + "]\n";
}

// Returns how many hits there were.
std::size_t check_query(const Run& run, Id query, const std::vector<Sketch>& sketches) {
  const QuerySpec& search = run.entities.query(query).search;
  std::vector<std::pair<double, const Sketch*>> wanted;
  for (const Sketch& sketch : sketches) {
    if (const auto distance = distance_by_force(sketch, search)) wanted.emplace_back(*distance, &sketch);
  }
  std::ranges::sort(wanted);
  if (search.is_cast() && !search.all && !wanted.empty()) wanted.resize(1);
  std::vector<Event> hits = run.events;
  std::erase_if(hits, [&](const Event& event) { return event.a != query; });
  CAPTURE(run.entities.name(query));
  REQUIRE(hits.size() == wanted.size());
  for (std::size_t i = 0; i < hits.size(); ++i) {
    const auto& [x, y, normal_x, normal_y, distance, fraction] = hits[i].numbers;
    const auto own =
        std::ranges::find(wanted, hits[i].collider_b, [](const auto& hit) { return hit.second->collider; });
    REQUIRE(own != wanted.end());
    CHECK(distance == within(1e-3, own->first));
    CHECK(distance == within(1e-3, wanted[i].first));
    if (distance == 0) continue;
    CHECK(own->second->distance_to({x, y}) == within(1e-4, 0));
    if (search.is_cast()) CHECK(dot({normal_x, normal_y}, search.motion()) < 0);
  }
  return hits.size();
}

}  // namespace

TEST_CASE("Queries agree with a brute-force search", "[property]") {
  for (int seed = 0; seed < seed_count(25); ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Session simulation(scene_from(strewn_field(dice)));
    const Run& run = simulation.run();
    std::vector<Sketch> sketches;
    for (const BodyPlan& plan : run.scene.bodies)
      sketches.push_back(sketch_of(plan, run.entities.colliders_of(run.entities.find(plan.body.name))[0]));
    std::size_t hits = 0;
    for (Id query = first_query_id(run.scene); query <= run.scene.entries.size(); ++query)
      hits += check_query(run, query, sketches);
    CHECK(hits > 5);
  }
}

TEST_CASE("A query hits the inside of a solid outline, but not a cave in it") {
  const double up = GENERATE(1, -1);
  const auto [x, y, hits] = GENERATE(table<double, double, int>(
      {{1, 1, 1}, {5, 1, 1}, {4, 1, 1}, {5, 9, 1}, {5, 5, 0}, {5, -1, 0}, {5, 11, 0}, {-1, 5, 0}, {8.5, 8.5, 2}}));
  const auto line = [&](Points points, bool loop) {
    for (Vec& point : points) point.y *= up;
    return fmt::format("{{type = 'static', shape = 'polyline', solid_inside = true, loop = {}, points = {}}},\n", loop,
                       toml_of(points));
  };
  // The rock's outline is cut in two, as where its material changes, and a second layer overlaps one corner.
  const std::string rock = line({{0, 0}, {0, 10}, {10, 10}}, false) + line({{10, 10}, {10, 0}, {0, 0}}, false) +
                           line({{4, 4}, {6, 4}, {6, 6}, {4, 6}}, true) + line({{8, 8}, {8, 9}, {9, 9}, {9, 8}}, true);
  for (const char* type : {"'overlap_point'", "'overlap_circle', radius = 0.2", "'overlap_box', size = [0.2, 0.2]"}) {
    CAPTURE(up, x, y, type);
    const Play play(
        fmt::format("world.y_axis = '{}'\nbody = [\n{}]\nquery = [{{name = 'q', origin = {}, type = {}}}]\n",
                    up > 0 ? "up" : "down", rock, toml_of(Vec{x, y * up}), type));
    CHECK(play("q.count") == hits);
  }
}

}  // namespace restep
