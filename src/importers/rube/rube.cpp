#include "importers/rube/rube.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/toml.hpp"
#include "importers/colliders.hpp"
#include "importers/names.hpp"
#include "scene/write/spec_tables.hpp"

namespace restep {

namespace {

void read_rube_settings(const Node& source, Node& document, LevelWarnings& warnings) {
  Node world = table_at(source.at);
  if (const Vec gravity = rube_vec(source["gravity"]); gravity != Vec{0, -9.81})
    put(world, "gravity", vec_node(gravity), source["gravity"]);
  put(document, "world", std::move(world));

  Node solver = table_at(source.at);
  // These are the editor's, and a file that a program wrote has none.
  const auto copy_count = [&](std::string_view key, const Node& value, double usual) {
    if (rube_float(value) != 0) copy_float(solver, key, value, usual);
  };
  copy_count("rate", source["stepsPerSecond"], 60);
  copy_count("velocity_iterations", source["velocityIterations"], 8);
  copy_count("position_iterations", source["positionIterations"], 3);
  copy_flag(solver, "warm_starting", source["warmStarting"], true);
  copy_flag(solver, "continuous", source["continuousPhysics"], true);
  copy_flag(solver, "sleep", source["allowSleep"], true);
  put(document, "solver", std::move(solver));
  if (flag_of(source, "subStepping"))
    warnings.add(source["subStepping"].at, "`subStepping`, Box2D's aid for debugging impacts, is left off");
}

// Makes the line that a chain became solid on one side. The file's ghost vertices are kept.
void make_one_sided(const Node& fixture, Node& collider) {
  const Node& chain = fixture[fixture["chain"].is_null() ? "loop" : "chain"];
  const std::string& shape = collider["shape"].text;
  if (chain.is_null() || (shape != "segment" && shape != "polyline")) return;
  put(collider, "shape", "chain");
  if (!collider["loop"].is_null()) return;
  if (flag_of(chain, "hasPrevVertex"))
    put(collider, "before", vec_node(rube_vec(chain["prevVertex"])), chain["prevVertex"]);
  if (flag_of(chain, "hasNextVertex"))
    put(collider, "after", vec_node(rube_vec(chain["nextVertex"])), chain["nextVertex"]);
}

std::vector<Node> fixture_shapes(const Node& fixture, const ColliderMaker& make) {
  if (const Node& circle = table_of(fixture, "circle"); !circle.is_null())
    return make.circle(rube_vec(circle["center"]), rube_float(circle["radius"]));
  if (const Node& edge = table_of(fixture, "edge"); !edge.is_null())
    return make.line({rube_vec(edge["vertex1"]), rube_vec(edge["vertex2"])}, false);
  if (const Node& loop = table_of(fixture, "loop"); !loop.is_null()) return make.line(rube_vertices(loop), true);
  if (const Node& chain = table_of(fixture, "chain"); !chain.is_null()) return make.line(rube_vertices(chain), false);
  if (const Node& polygon = table_of(fixture, "polygon"); !polygon.is_null()) {
    const Points points = rube_vertices(polygon);
    return points.size() == 2 ? make.line(points, false) : make.hull(points);
  }
  refuse(fixture.at, "this fixture has no shape: it needs a `circle`, `polygon`, `chain`, `loop` or `edge`");
}

void copy_filter(const Node& fixture, Node& collider) {
  constexpr std::int64_t all = 0xffff;
  const auto copy_bits = [&](std::string_view key, const Node& value, std::int64_t usual) {
    // Java has no unsigned short, and so writes the top bit as a sign.
    const std::int64_t bits = value.is_null() ? usual : whole_in(value, -0x8000, all) & all;
    if (bits != usual) put(collider, key, bits, value);
  };
  copy_bits("category", fixture["filter-categoryBits"], 1);
  copy_bits("mask", fixture["filter-maskBits"], all);
  const Node& group = fixture["filter-groupIndex"];
  if (!group.is_null() && whole_in(group, -0x8000, 0x7fff) != 0) put(collider, "group", number_in(group), group);
}

// Returns what identifies the shapes. A collider's name is still the file's.
std::string read_fixtures(const Node& source, Node& body, bool dynamic, bool one_sided_chains,
                          LevelWarnings& warnings) {
  std::string shapes;
  for (const Node& fixture : tables_of(source, "fixture")) {
    const ColliderMaker make{.at = fixture.at, .units_per_meter = 1, .dynamic = dynamic, .warnings = warnings};
    const std::string name = text_of(fixture, "name");
    for (Node& collider : fixture_shapes(fixture, make)) {
      shapes += toml_value(collider);
      if (one_sided_chains) make_one_sided(fixture, collider);
      if (!trim(name).empty()) put(collider, "name", name, fixture["name"]);
      copy_float(collider, "density", fixture["density"], 1);
      copy_float(collider, "friction", fixture["friction"], 0.6);
      copy_float(collider, "restitution", fixture["restitution"]);
      copy_filter(fixture, collider);
      copy_flag(collider, "sensor", fixture["sensor"]);
      append(body, "collider", std::move(collider));
    }
  }
  return shapes;
}

void read_mass_data(const Node& source, Node& body) {
  const double given = rube_float(source["massData-mass"]);
  if (given <= 0 && has_dense_collider(body)) return;
  const auto mass = static_cast<float>(given > 0 ? given : 1);  // The editor's Box2D gives a massless body 1 kg.
  const Vec center = rube_vec(source["massData-center"]);
  put(body, "mass", mass, source["massData-mass"]);
  put(body, "center_of_mass", vec_node(center), source["massData-center"]);

  const Node& value = source["massData-I"];
  const auto about_origin = static_cast<float>(rube_float(value));
  if (about_origin <= 0) put(body, "fixed_rotation", true);  // Box2D can't turn a body that has no inertia.
  if (!body["fixed_rotation"].is_null()) return;
  // In float and in Box2D's order, so that the engine ends up with the same bits.
  const auto x = static_cast<float>(center.x);
  const auto y = static_cast<float>(center.y);
  const float inertia = about_origin - mass * (x * x + y * y);
  if (!(inertia > 0))
    refuse(value.at,
           "`massData-I` is about the body's origin, so it must be above mass times the centre's distance squared");
  put(body, "inertia", inertia, value);
}

// Loaders set the velocity before the mass, and Box2D then keeps the velocity of the origin.
void read_velocity(const Node& source, Node& body) {
  Vec velocity = rube_vec(source["linearVelocity"]);
  const double spin = rube_float(source["angularVelocity"]);
  if (spin != 0 && !body["mass"].is_null()) {
    const Pose turn = Pose::at({}, body["angle"].number);
    const Vec moved = velocity + perpendicular(turn.turn(rube_vec(source["massData-center"]))) * spin;
    velocity = {widen(static_cast<float>(moved.x)), widen(static_cast<float>(moved.y))};
  }
  if (velocity != Vec{}) put(body, "velocity", vec_node(velocity), source["linearVelocity"]);
  copy_float(body, "angular_velocity", source["angularVelocity"]);
}

void read_motion(const Node& source, Node& body, bool dynamic) {
  copy_flag(body, "fixed_rotation", source["fixedRotation"]);
  if (dynamic) read_mass_data(source, body);
  read_velocity(source, body);
  copy_float(body, "linear_damping", source["linearDamping"]);
  copy_float(body, "angular_damping", source["angularDamping"]);
  if (!source["gravityScale"].is_null()) copy_float(body, "gravity_scale", source["gravityScale"], 1);
  copy_flag(body, "bullet", source["bullet"]);
  if (!flag_of(source, "allowSleep", true)) put(body, "can_sleep", false);
  copy_flag(body, "awake", source["awake"], true);
}

NameRequest read_rube_body(const Node& source, Node& body, bool one_sided_chains, LevelWarnings& warnings) {
  enum { fixed, kinematic, dynamic };
  const std::int64_t type = source["type"].is_null() ? 0 : whole_in(source["type"], fixed, dynamic);
  if (type != dynamic) put(body, "type", type == fixed ? "static" : "kinematic", source["type"]);
  copy_vec(body, "position", source["position"]);
  copy_float(body, "angle", source["angle"]);
  const std::string placed = toml_value(body);
  const std::string shapes = read_fixtures(source, body, type == dynamic, one_sided_chains, warnings);
  if (type != fixed) read_motion(source, body, type == dynamic);
  if (!flag_of(source, "active", true)) put(body, "enabled", false);
  return {.name = text_of(source, "name"), .kind = "body", .mark = mark_of(placed + shapes)};
}

// Gives a gear the names of its two joints. Returns false if Box2D couldn't build it.
bool connect_gear(const Node& source, Node& gear, const std::vector<Node>& joints, const Node& bodies) {
  Strings moved;
  for (const auto& [ours, theirs] : {std::pair("joint_a", "joint1"), std::pair("joint_b", "joint2")}) {
    const Node& index = required(source, theirs);
    const Node& joint = joints[static_cast<std::size_t>(whole_in(index, 0, std::ssize(joints) - 1))];
    const auto body = [&](const char* key) {
      return std::ranges::find(bodies.items, joint[key].text, [](const Node& each) { return each["name"].text; });
    };
    if (joint["type"].text != "revolute" && joint["type"].text != "prismatic") return false;
    if (!(*body("b"))["type"].is_null() || !(*body("a"))["enabled"].is_null()) return false;
    moved.push_back(joint["b"].text);
    put(gear, ours, joint["name"].text, index);
  }
  return moved[0] != moved[1];
}

void read_rube_joints(const Node& source, Node& document, const OldRules& old, LevelNames& names,
                      LevelWarnings& warnings) {
  std::vector<Node> joints;
  std::vector<const Node*> entries;
  std::vector<NameRequest> requests;
  for (const Node& entry : tables_of(source, "joint")) {
    std::optional<Node> joint = rube_joint(entry, document["body"].items, old);
    if (!joint) continue;
    std::string identity;
    for (const char* key : {"type", "a", "b", "anchor_a", "anchor_b"}) identity += toml_value((*joint)[key]);
    requests.push_back({.name = text_of(entry, "name"), .kind = (*joint)["type"].text, .mark = mark_of(identity)});
    joints.push_back(std::move(*joint));
    entries.push_back(&entry);
  }
  const Strings granted = names.grant(requests);
  for (std::size_t i = 0; i < joints.size(); ++i) put(joints[i], "name", granted[i]);
  // As in b2dJson's loader, the gears come last.
  for (const Node& joint : joints) {
    if (joint["type"].text != "gear") append(document, "joint", joint);
  }
  for (std::size_t i = 0; i < joints.size(); ++i) {
    if (joints[i]["type"].text != "gear") continue;
    if (connect_gear(*entries[i], joints[i], joints, document["body"])) {
      append(document, "joint", joints[i]);
    } else {
      warnings.add(
          entries[i]->at,
          fmt::format(
              "the gear `{}` is left out: it needs two revolute or prismatic joints that move two dynamic bodies",
              granted[i]));
    }
  }
}

// The editor calls every fixture "fixture12" unless its user says otherwise, and copies keep the number.
bool is_stock_name(std::string_view name) {
  constexpr std::string_view stem = "fixture";
  return name.starts_with(stem) && std::ranges::all_of(name.substr(stem.size()), is_digit);
}

void name_colliders(std::vector<Node>& bodies, LevelNames& names) {
  std::map<std::string, int> uses;
  for (const Node& body : bodies) {
    for (const Node& collider : body["collider"].items) ++uses[collider["name"].text];
  }
  std::vector<Node*> named;
  std::vector<NameRequest> requests;
  for (Node& body : bodies) {
    if (body["collider"].is_null()) continue;
    for (Node& collider : body.find("collider")->items) {
      const std::string name = collider["name"].text;
      if (is_stock_name(name) && uses[name] > 1) collider.erase("name");
      if (collider["name"].is_null()) continue;
      const std::string identity = body["name"].text + toml_value(collider["points"]) + toml_value(collider["offset"]);
      requests.push_back({.name = name, .kind = "collider", .mark = mark_of(identity)});
      named.push_back(collider.find("name"));
    }
  }
  const Strings granted = names.grant(requests);
  for (std::size_t i = 0; i < named.size(); ++i) named[i]->text = granted[i];
}

}  // namespace

Level read_rube(const Node& world, const LevelRequest& request) {
  Node document = table_at(world.at);
  LevelWarnings warnings;
  read_rube_settings(world, document, warnings);

  std::vector<Node> bodies;
  std::vector<NameRequest> requests;
  for (const Node& source : tables_of(world, "body"))
    requests.push_back(
        read_rube_body(source, bodies.emplace_back(table_at(source.at)), request.one_sided_chains, warnings));
  if (bodies.empty()) refuse(world.at, "this R.U.B.E. scene has no bodies");
  LevelNames names;
  const Strings granted = names.grant(requests);
  for (std::size_t i = 0; i < bodies.size(); ++i) put(bodies[i], "name", granted[i]);
  put(document, "body", Node::list(std::move(bodies)));

  read_rube_joints(world, document, request.old, names, warnings);
  name_colliders(document.find("body")->items, names);
  for (Node& body : document.find("body")->items) inline_lone_collider(body);
  return {.document = std::move(document), .taken = {}, .warnings = warnings.list()};
}

}  // namespace restep
