// Each key that `set` may change is tried three ways: left alone, set by an action, and written in the scene. The
// last two must agree with each other, and differ from the first.
#include "scene/fields/tables.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

// Keys are parted by semicolons. The first key of `change` is the one on trial.
struct Trial {
  std::string change;
  std::string before;
  std::string instead_of_static;  // For a key that does nothing on the bench's static body.
};

// A scene with `@` where the keys of the thing called `x` go.
struct Bench {
  std::string scene;
  std::string usual;
  Parts parts;
  std::vector<Trial> trials;
};

using Keys = std::map<std::string, std::string>;

std::string key_of(const std::string& entry) { return std::string(trim(entry.substr(0, entry.find('=')))); }

Keys keys_of(const Strings& layers) {
  Keys keys;
  for (const std::string& entry : split(join(layers, ";"), ';')) {
    if (key_of(entry) == "shape") std::erase_if(keys, [](const auto& old) { return is_shape_key(old.first); });
    if (entry == "type = 'gear'") keys.clear();  // It has no `a` or `b`.
    if (!entry.empty()) keys[key_of(entry)] = entry;
  }
  return keys;
}

std::string inline_keys(const Keys& keys) {
  Strings entries;
  for (const auto& entry : keys) entries.push_back(entry.second);
  return join(entries, ",");
}

// Every body's state at the end, and how many events of each type there were.
std::vector<double> outcome_of(const std::string& scene, const Strings& layers, const std::string& change = "") {
  std::string text = "material.ice.friction = 0\n" + replace_all(scene, "@", inline_keys(keys_of(layers)));
  if (!change.empty())
    text += "\n[[action]]\ndo = 'set'\ntarget = 'x'\nvalues = {" + inline_keys(keys_of({change})) + "}";
  Play play(text);
  std::vector<double> outcome(words<EventType>().size());
  while (play.until(50)) {
    for (const Event& event : play.simulation().frame().events) ++outcome[static_cast<std::size_t>(event.type)];
  }
  for (const BodyState& state : play.simulation().frame().states)
    outcome.insert(outcome.end(), state.values.begin(), state.values.end());
  // A body that is put to sleep reports it, and one that starts asleep doesn't.
  outcome[static_cast<std::size_t>(EventType::sleep)] = 0;
  return outcome;
}

bool alike(const std::vector<double>& a, const std::vector<double>& b) {
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) < 1e-3; });
}

bool covers(const Bench& bench, const Trial& trial, const Fields& rows, const Field& row) {
  if (key_of(trial.change) != row.key) return false;
  if (row.variants == ~0U) return true;
  const Strings& variants = rows[0].key == "shape" ? words<ShapeType>() : words<JointType>();
  const std::string given = keys_of({bench.usual, trial.before}).at(std::string(rows[0].key));
  const auto named = std::ranges::find(variants, split(given, '\'')[1]);
  return (row.variants >> (named - variants.begin()) & 1U) != 0;
}

void check_bench(const Bench& bench) {
  for (const Part& part : bench.parts) {
    for (const Field& row : *part.fields) {
      if (row.key == "normals") continue;  // Only recordings have it, and test_record.py replays those.
      INFO("the row `" << row.key << "` needs a trial");
      CHECK((row.is_immutable ||
             std::ranges::any_of(bench.trials, [&](const Trial& t) { return covers(bench, t, *part.fields, row); })));
    }
  }
  for (const Trial& trial : bench.trials) {
    CAPTURE(trial.change, trial.before);
    const auto& [change, before, type] = trial;
    const std::string scene = type.empty() ? bench.scene : replace_all(bench.scene, "type = 'static'", type);
    const std::vector<double> set = outcome_of(scene, {bench.usual, before}, change);
    CHECK_FALSE(alike(set, outcome_of(scene, {bench.usual, before})));
    CHECK(alike(set, outcome_of(scene, {bench.usual, before, change})));
  }
}

}  // namespace

TEST_CASE("Each settable key of a body reaches the engine") {
  Body body;
  check_bench({.scene = "body = [{type = 'static', shape = 'plane'}, {name = 'x', @},"
                        "{position = [20, 20], shape = 'box', size = [0.1, 4], gravity_scale = 0}]",
               .usual = "shape = 'box'; size = [1, 1]; position = [0, 1]; velocity = [2, -3]; angular_velocity = 1",
               .parts = parts_of(body),
               .trials = {{"type = 'kinematic'"},
                          {"type = 'dynamic'", "type = 'kinematic'"},
                          {"position = [1, 2]"},
                          {"angle = 0.5"},
                          {"velocity = [0, 3]"},
                          {"angular_velocity = -4"},
                          {"mass = 5", "force = [3, 0]"},
                          {"center_of_mass = [0.3, 0]"},
                          {"inertia = 3"},
                          {"linear_damping = 2"},
                          {"angular_damping = 9"},
                          {"gravity_scale = -1"},
                          {"fixed_rotation = true", "angular_velocity = 0; angle = 0.4"},
                          {"bullet = true", "position = [13, 20]; velocity = [115, 0]; size = [0.1, 0.1]"},
                          {"can_sleep = false", "position = [0, 0.515]; velocity = [0, 0]; angular_velocity = 0"},
                          {"awake = false", "velocity = [0, 0]; angular_velocity = 0"},
                          {"enabled = false"},
                          {"enabled = true", "enabled = false"},
                          {"force = [9, 0]"},
                          {"torque = 4"},
                          {"break_speed = 1"},
                          {"pieces = 2", "break_speed = 1"}}});
}

TEST_CASE("Each settable key of a collider reaches the engine") {
  Collider collider;
  const std::string ramp = "points = [[-3, 1], [0, -1], [3, 0], [0, 0]]";
  const std::string field = "shape = 'heightfield'; width = 6; heights = [1, 0, 0]";
  const std::string ledge =
      "shape = 'chain'; points = [[-0.8, 0.2], [-0.81, 0.2]]; before = [9, 0.2]; after = [-9, 0.2]";
  const std::string mesh = "shape = 'mesh'; triangles = [[1, 2, 3]];" + ramp;
  check_bench({.scene = "layers = {names = ['a', 'b'], ignore = [['a', 'b']]}\n"
                        "body = [{collider = [{name = 'x', @}], type = 'static'},"
                        "{shape = 'circle', radius = 0.3, position = [-1, 1.5], velocity = [1, -3], group = -2, "
                        "restitution_threshold = 20}]",
               .usual = "shape = 'box'; size = [6, 1]",
               .parts = parts_of(collider),
               .trials = {{"enabled = false"},
                          {"shape = 'circle'; radius = 1"},
                          {"size = [6, 0.5]"},
                          {"radius = 0.8", "shape = 'circle'; radius = 1"},
                          {"length = 0.2", "shape = 'capsule'; radius = 0.8; length = 1"},
                          {ramp, "shape = 'polyline'; points = [[-3, 0], [3, 0]]"},
                          {"hull = true", "shape = 'polygon';" + ramp},
                          {"loop = true", "shape = 'polyline';" + ramp},
                          {"triangles = [[0, 1, 3]]", mesh},
                          {"heights = [0, 0, 0]", field},
                          {"width = 3", field},
                          {"holes = [0]", field},
                          {"before = [-0.2, -9]", ledge},
                          {"after = [-0.6, -9]", ledge + "; points = [[-0.5, 0.2], [-0.55, 0.2]]"},
                          {"offset = [0, -1]"},
                          {"offset_angle = 0.3"},
                          {"material = 'ice'"},
                          {"layer = 'b'"},
                          {"category = 2"},
                          {"mask = 2"},
                          {"group = -2"},
                          {"sensor = true"},
                          {"sensor = false", "sensor = true"},
                          {"one_way = true", "size = [0.5, 9]"},
                          {"surface_speed = -3"},
                          {"force_threshold = 0"},
                          {"friction = 0"},
                          {"restitution = 0.8"},
                          {"restitution_threshold = 20", "restitution = 0.8"},
                          {"density = 3", "", "type = 'dynamic', gravity_scale = 0"}}});
}

TEST_CASE("Each settable key of a joint reaches the engine") {
  Joint joint;
  const std::string slider = "type = 'prismatic'; axis = [1, 1]";
  const std::string spring = "type = 'spring'; stiffness = 20";
  const std::string weld = "type = 'fixed'; stiffness = 20";
  const std::string mouse = "type = 'mouse'; max_force = 90";
  const std::string pulley = "type = 'pulley'; ground_a = [0, 5]; ground_b = [1, 5]";
  const std::string motor = "type = 'motor'; max_force = 90; max_torque = 90";
  check_bench({.scene = "body = [{name = 'base', type = 'static', shape = 'box', size = [1, 1], offset = [1, -1.2]},"
                        "{name = 'arm', shape = 'box', size = [1, 1], position = [1, 0], offset = [0.3, 0]},"
                        "{name = 'cog', repeat = 2, shape = 'circle', radius = 1, position = ['9 + 3 * i', 0], "
                        "angular_velocity = 1}]\n"
                        "joint = [{name = 'axle', repeat = 2, type = 'revolute', b = 'cog_{i}'}, {name = 'x', @}]",
               .usual = "type = 'revolute'; a = 'base'; b = 'arm'",
               .parts = parts_of(joint),
               .trials = {{"collide_connected = true"},
                          {"enabled = false"},
                          {"enabled = true", "enabled = false"},
                          {"break_force = 1"},
                          {"break_torque = 1", "type = 'fixed'"},
                          {"reference_angle = 0.5", "type = 'fixed'"},
                          {"axis = [0, 1]", slider},
                          {"limits = [-0.2, 0.2]"},
                          {"limits = [-0.2, 0.2]", slider},
                          {"motor_speed = 2", "max_motor_torque = 50"},
                          {"motor_speed = 2", slider + "; max_motor_force = 50"},
                          {"motor_enabled = false", "max_motor_torque = 50"},
                          {"limits_enabled = false", "limits = [-0.2, 0.2]"},
                          {"max_motor_torque = 1"},
                          {"max_motor_force = 3", slider},
                          {"hertz = 1", "type = 'wheel'"},
                          {"damping_ratio = 1", "type = 'spring'; hertz = 1"},
                          {"stiffness = 90", spring},
                          {"stiffness = 5", weld},
                          {"damping = 5", spring},
                          {"damping = 5", weld},
                          {"length = 2", "type = 'rope'"},
                          {"min_length = 1.5", "type = 'distance'; max_length = 9"},
                          {"max_length = 2", "type = 'distance'"},
                          {"linear_offset = [2, 1]", motor},
                          {"angular_offset = 1", motor},
                          {"max_force = 5", "type = 'friction'"},
                          {"max_torque = 0.1", motor},
                          {"hertz = 1", "type = 'distance'"},
                          {"damping_ratio = 1", "type = 'distance'; hertz = 1"},
                          {"stiffness = 9", mouse},
                          {"damping = 5", mouse + "; stiffness = 9"},
                          {"ratio = -3", "type = 'gear'; joint_a = 'axle_0'; joint_b = 'axle_1'"},
                          {"target = [2, 2]", mouse},
                          {"max_force = 1", mouse},
                          {"ground_a = [0, 9]", pulley + "; length_a = 5"},
                          {"ground_b = [3, 5]", pulley + "; length_b = 5"},
                          {"length_a = 4", pulley},
                          {"length_b = 4", pulley},
                          {"ratio = 2", pulley + "; length_a = 4"},
                          {"correction = 0.01", motor + "; linear_offset = [2, 1]"}}});
}

TEST_CASE("Each settable key of an area reaches the engine") {
  Area area;
  check_bench({.scene = "layers.names = ['a', 'b']\narea = [{name = 'x', @}]\n"
                        "body = [{shape = 'box', size = [1, 1], position = [2, 0], angular_velocity = 3}]",
               .usual = "shape = 'box'; size = [9, 2]; force = [1, 0]",
               .parts = {part_of(area)},
               .trials = {{"enabled = false"},
                          {"position = [0, -9]"},
                          {"angle = 1.5"},
                          {"layers = ['b']"},
                          {"force = [0, 5]"},
                          {"attract = 5"},
                          {"drag = 3"},
                          {"angular_drag = 3"},
                          {"fluid_density = 2"},
                          {"size = [9, 9]"},
                          {"shape = 'circle'; radius = 9"}}});
}

TEST_CASE("Each settable key of a character reaches the engine") {
  Character character;
  check_bench({.scene = "layers = {names = ['a', 'b'], ignore = [['a', 'b']]}\ncharacter = [{name = 'x', @}]\n"
                        "body = [{type = 'static', shape = 'plane'},"
                        "{type = 'static', shape = 'polyline', points = [[1, 0], [1, 0.3], [2.1, 0.3], [2.1, 0]]},"
                        "{type = 'static', shape = 'segment', points = [[11, 0], [15, 3]]},"
                        "{shape = 'box', size = [2, 1], position = [22, 0.515], mass = 20},"
                        "{shape = 'box', size = [9, 1], position = [40, 5], mass = 200, gravity_scale = 0}]\n"
                        "[[action]]\ndo = 'walk'\ntarget = 'x'\nvalue = 3",
               .usual = "position = [0, 0.915]",
               .parts = parts_of(character),
               .trials = {{"layer = 'b'"},
                          {"position = [10, 3]"},
                          {"radius = 0.2", "position = [20, 1.5]"},
                          {"length = 0.3", "position = [20, 1.5]"},
                          {"max_slope = 0.3", "position = [10, 0.915]"},
                          {"step_up = 0.1"},
                          {"step_down = 0"},
                          {"mass = 5", "position = [40, 6.415]"},
                          {"max_strength = 10", "position = [20, 0.915]"},
                          {"gravity_scale = 0.1", "position = [0, 5]"}}});
}

}  // namespace restep
