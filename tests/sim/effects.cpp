#include "geometry/polygon.hpp"
#include "support/box2d_version.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

const Strings solids{
    "shape = 'box', size = [2, 0.6]",
    "shape = 'circle', radius = 0.6",
    "shape = 'capsule', radius = 0.3, length = 1.4",
    "shape = 'polygon', points = [[-1, 0], [1, 0], [0.2, 0.9]]",
    "shape = 'polygon', points = [[-1, -0.5], [1, -0.5], [1, 0.5], [0.5, 0.5], [0.5, 0], [-0.5, 0], [-0.5, 0.5], [-1, "
    "0.5]]",
    "shape = 'mesh', points = [[-1, 0], [0, -0.4], [1, 0], [0, 0.6]], triangles = [[0, 1, 2], [0, 2, 3]]",
    "shape = 'box', size = [1, 0.5], collider = [{shape = 'circle', radius = 0.4, offset = [0.9, 0]}]"};

// By counting points of a fine grid, so that it shares nothing with the clipping under test.
double share_under_water(const Run& run, const std::string& name) {
  constexpr int cells = 120;
  double all = 0;
  double wet = 0;
  for (const Piece& piece : run.world.pieces_of(run.entities.find(name))) {
    const Bounds box = piece.shape.bounds();
    const Vec cell = (box.high - box.low) / cells;
    for (int i = 0; i < cells * cells; ++i) {
      const auto [row, column] = std::div(i, cells);
      const Vec point = box.low + Vec{cell.x * (column + 0.5), cell.y * (row + 0.5)};
      if (gap(piece.shape, Convex::circle(point, 0)).distance > 0) continue;
      all += cell.x * cell.y;
      wet += cell.x * cell.y * std::clamp(0.5 - point.y * run.scene.world.up() / cell.y, 0.0, 1.0);
    }
  }
  return wet / all;
}

std::string pool(const std::string& body, double fluid_density) {
  return fmt::format(
      "frames = 999\nbody = [{{name = 'float', {}}}]\narea = [{{shape = 'box', size = [40, 10], position = [0, -5], "
      "drag = 5, angular_drag = 5, fluid_density = {}}}]\n",
      body, fluid_density);
}

struct Totals {
  double mass = 0;
  Vec moment;  // Mass times centre.
  Vec momentum;
  double spin = 0;  // Angular momentum about the origin.
  double area = 0;
  int bodies = 0;
};

Totals totals_of(const Run& run, const std::string& selector) {
  Totals totals;
  for (const Id id : run.entities.select({selector}, bits(Kind::body))) {
    const BodyInfo body = run.world.body(id);
    totals.mass += body.mass;
    totals.moment += body.center * body.mass;
    totals.momentum += body.velocity * body.mass;
    totals.spin += body.inertia * body.omega + body.mass * cross(body.center, body.velocity);
    for (const Piece& piece : run.world.pieces_of(id)) totals.area += signed_area(piece.shape.polygon());
    ++totals.bodies;
  }
  return totals;
}

std::string crash(const std::string& keys) {
  return "body = [\n{type = 'static', shape = 'plane'},\n{name = 'vase', position = [0, 2], angle = 0.4, "
         "velocity = [3, -12], angular_velocity = 2, restitution = 0.5, " +
         keys + "},\n]\n";
}

}  // namespace

TEST_CASE("A floating body of each shape displaces its own mass, within 2%") {
  for (const std::string& shape : solids) {
    for (std::size_t i = 0; i < viewpoints.size(); ++i) {
      const double fluid_density = std::array{2.0, 1.25, 4.0}[i];
      CAPTURE(shape, fluid_density);
      Play play(pool("position = [0, 1], angle = 0.3, " + shape, fluid_density), viewpoints[i]);
      CHECK(share_under_water(play.to(600).simulation().run(), "float") == Approx(1 / fluid_density).epsilon(0.02));
    }
  }
}

TEST_CASE("A tilted plank rights itself, and a stone sinks at the speed that drag allows") {
  for (const Viewpoint& view : viewpoints) {
    CHECK(Play(pool("angle = 1, shape = 'box', size = [3, 0.3]", 2), view).to(600)("float.angle") == within(0.01, 0));
    Play stone(pool("position = [0, -1], shape = 'circle', radius = 0.3", 0.5), view);
    // Drag comes before gravity in each step, which adds half a step's gain.
    CHECK(stone.to(150)("float.vy") == Approx(-4.905 * (1 / 5.0 + 0.5 / 60 / view.substeps)).epsilon(0.002));
  }
}

TEST_CASE("The pieces of a body have the area, mass, centre and momentum that it would have had") {
  Strings bodies = solids;
  bodies.insert(bodies.end(),
                {"shape = 'circle', radius = 0.5, mass = 9, offset = [0.4, 0]",
                 "shape = 'box', size = [1, 1], density = 7, collider = [{shape = 'capsule', radius = 0.2, "
                 "length = 1, offset = [0.7, 0]}]"});
  for (const std::string& keys : bodies) {
    for (const int pieces : {2, 5, 64}) {
      CAPTURE(keys, pieces);
      const Viewpoint view = viewpoints[static_cast<std::size_t>(pieces == 64 ? 0 : pieces / 2)];
      Play fragile(crash(fmt::format("break_speed = 3, pieces = {}, {}", pieces, keys)), view);
      while (fragile("vase.exists") != 0 && fragile.until(30)) {
      }
      const Totals after = totals_of(fragile.simulation().run(), "vase_piece_*");
      const Totals whole = totals_of(Play(crash(keys), view).to(fragile.frame()).simulation().run(), "vase");
      CHECK(after.bodies == pieces);
      CHECK(after.area == Approx(whole.area).epsilon(box2d_simplifies_polygons ? 1e-2 : 1e-3));
      CHECK(after.mass == Approx(whole.mass).epsilon(1e-5));
      CHECK(length(after.moment - whole.moment) / whole.mass < 1e-3);
      CHECK(length(after.momentum - whole.momentum) / whole.mass < 1e-4);
      // Round outlines become polygons, whose inertia is a little off.
      CHECK(after.spin / whole.mass == within(0.01, whole.spin / whole.mass));
      CHECK(fragile.frames_of(EventType::contact_end, "vase").size() ==
            fragile.frames_of(EventType::contact_begin, "vase").size());
      CHECK(fragile.frames_of(EventType::spawn, "vase_piece_0").empty());
      CHECK(fragile.to(40).frames_of(EventType::body_break, "vase_piece_0").empty());
    }
  }
}

TEST_CASE("Neither an action nor a held force breaks a body that rests on the ground") {
  for (const char* action : {"do = 'impulse', value = [0, 30]", "do = 'force', value = [0, -5000]",
                             "do = 'set', values = {velocity = [30, 0]}", "do = 'set', values = {force = [0, -900]}"}) {
    CAPTURE(action);
    Play play(fmt::format(
        "body = [{{type = 'static', shape = 'plane'}}, {{name = 'vase', position = [0, 0.515], shape = 'box', "
        "size = [1, 1], break_speed = 1}}]\naction = [{{at = 10, target = 'vase', {}}}]",
        action));
    CHECK(play.to(30)("vase.exists") == 1);
  }
}

TEST_CASE("A static sensor is found where it now is, after any change to its body") {
  const std::string change =
      GENERATE(as<std::string>(), "position = [0, 0]", "type = 'kinematic', velocity = [-60, 0]");
  Play play(R"(frames = 30
body = [{name = "ball", shape = "circle", radius = 1, gravity_scale = 0},
        {name = "gate", type = "static", position = [9, 0], shape = "circle", radius = 1, sensor = true},
        {name = "lamp", type = "static", enabled = false, shape = "circle", radius = 1, sensor = true}]
action = [{at = 5, do = "set", target = "gate", values = {)" +
            change + R"(}},
          {at = 9, do = "set", target = "lamp", values = {enabled = true}},
          {at = 19, do = "set", target = "lamp", values = {enabled = false}}]
)");
  play.to(30);
  CHECK(play.frames_of(EventType::sensor_begin, "gate") == Frames{change.starts_with("position") ? 6 : 13});
  CHECK(play.frames_of(EventType::sensor_begin, "lamp") == Frames{10});
  CHECK(play.frames_of(EventType::sensor_end, "lamp") == Frames{20});
}

}  // namespace restep
