#include "geometry/polygon.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"
#include "support/random_scene.hpp"

namespace restep {
namespace {

constexpr double water_density = 1000;

std::string pond(const std::string& bodies, double drag) {
  return fmt::format(
      "frames = 999\narea = [\n{{shape = 'box', size = [2000, 200], position = [0, -100], fluid_density = {0}, drag = "
      "{1}, angular_drag = {1}}},\n]\nbody = [\n{2}]\n",
      water_density, drag, bodies);
}

// That of the body's height, and of the water that it has lifted out of the way. For a scene in metres with y up.
double potential_energy(Play& play) {
  const Run& run = play.simulation().run();
  const Id id = run.entities.find("float");
  double energy = run.world.body(id).mass * 9.81 * run.world.body(id).center.y;
  for (const Piece& piece : run.world.pieces_of(id)) {
    const Moments wet = polygon_moments(clip(piece.shape.polygon(), {0, 1}, 0));
    energy -= water_density * 9.81 * wet.area * wet.centroid.y;
  }
  return energy;
}

// Box2D's velocity is that of the step just taken, so it goes with the mean of the potential energies at its two ends.
// Returns the least and the greatest energy.
Vec energy_span(Play& play, FrameNumber last) {
  Vec span{HUGE_VAL, -HUGE_VAL};
  for (double before = potential_energy(play); play.until(last); before = potential_energy(play)) {
    const Run& run = play.simulation().run();
    const BodyInfo body = run.world.body(run.entities.find("float"));
    const double kinetic = (body.mass * dot(body.velocity, body.velocity) + body.inertia * body.omega * body.omega) / 2;
    const double energy = kinetic + (before + potential_energy(play)) / 2;
    span = {std::min(span.x, energy), std::max(span.y, energy)};
  }
  return span;
}

}  // namespace

TEST_CASE("A body in still water never gains energy, at any density", "[property]") {
  for (int seed = 0; seed < seed_count(40); ++seed) {
    Dice dice(seed);
    const double reach = dice.pick({0.05, 0.2, 1.0});
    const double height = dice.between(-1, 3);
    const std::string body = fmt::format(
        "{{name = 'float', {}, density = {:.3f}, position = [0, {:.3f}], angle = {:.3f}, angular_velocity = {}}},\n",
        random_solid(dice, reach), water_density * std::pow(10, dice.between(-3, 0.3)), height, dice.between(-3, 3),
        dice.pick({0, 0, 2}));
    const double drag = dice.pick({0.0, 0.5, 2.0});
    const int substeps = dice.pick({1, 1, 4});
    Play play(pond(body, drag) + fmt::format("solver.rate = {}\n", 60 * substeps));
    const double start = energy_span(play, 1).x;
    const Vec span = energy_span(play, 400);
    const double scale = std::abs(start) + play("float.mass") * 9.81 * reach;
    CAPTURE(seed, body, drag, substeps);
    CHECK(span.y - start < 0.1 * scale);
  }
}

TEST_CASE("A light raft in water with no drag keeps its energy") {
  const double density = GENERATE(1.0, 20.0, 100.0);
  CAPTURE(density);
  Play play(pond(fmt::format("{{name = 'float', shape = 'box', size = [2, 0.2], position = [0, 0.3], density = {}, "
                             "can_sleep = false}},\n",
                             density),
                 0));
  const Vec span = energy_span(play, 300);
  CHECK(span.y - span.x < 0.02 * span.y);
}

TEST_CASE("A very light body floats, and bears a load, as Archimedes says") {
  const Viewpoint view = GENERATE(from_range(viewpoints));
  const std::string raft = "{name = 'float', shape = 'box', size = [2, 0.2], position = [0, 0.5], density = 1},\n";
  CHECK(Play(pond(raft, 2), view).to(200)("float.y") == within(2e-5, 0.1 - 0.2 / 1000));

  // 40 kg of raft and 160 kg of cargo displace half of the raft.
  Play loaded(pond(replace_all(raft, "density = 1", "mass = 40") +
                       "{shape = 'box', size = [1, 0.2], position = [0, 0.72], mass = 160},\n",
                   10),
              view);
  CHECK(loaded.to(900)("float.y") == within(0.002, 0));
  CHECK(loaded("float.angle") == within(0.002, 0));

  Play moored(pond("{name = 'float', shape = 'box', size = [1, 1], position = [0, -2], density = 1},\n", 2) +
                  "joint = [\n{name = 'rope', type = 'rope', b = 'float', anchor_a = [0, -6]},\n]\n",
              view);
  CHECK(moored.to(30)("rope.force") == within(10, (water_density - 1) * 9.81));
}

}  // namespace restep
