#include "scene/properties.hpp"
#include "sim/live_reading.hpp"

namespace restep {

namespace {

using P = Property;

double flag(bool value) { return value ? 1 : 0; }

// Rounded as a trajectory's values are, so that an expression sees what a user sees.
double observed(double metres, const Run& run) { return static_cast<float>(metres * run.scale()); }

double body_property(const Run& run, Id id, Property property) {
  if (property == P::contacts) return static_cast<double>(run.world.touching(id).size());
  const BodyReading body = run.world.body(id);
  switch (property) {
    case P::x: return observed(body.pose.origin.x, run);
    case P::y: return observed(body.pose.origin.y, run);
    case P::angle: return body.angle;
    case P::vx: return observed(body.velocity.x, run);
    case P::vy: return observed(body.velocity.y, run);
    case P::omega: return body.omega;
    case P::speed: return observed(length(body.velocity), run);
    case P::center_x: return observed(body.center.x, run);
    case P::center_y: return observed(body.center.y, run);
    case P::mass: return body.mass;
    case P::inertia: return body.inertia * run.scale() * run.scale();
    case P::awake: return flag(body.awake);
    default: return flag(body.enabled);
  }
}

double character_property(const Run& run, Id id, Property property) {
  const Walker& walker = run.state.walkers.at(id);
  switch (property) {
    case P::grounded: return flag(walker.grounded);
    case P::wall: return walker.wall;
    case P::ceiling: return flag(walker.ceiling);
    case P::ground_normal_x: return walker.ground_normal.x;
    case P::ground_normal_y: return walker.ground_normal.y;
    default: return body_property(run, id, property);
  }
}

double joint_property(const Run& run, Id id, Property property) {
  const JointReading joint = run.world.joint(id);
  switch (property) {
    case P::angle: return joint.angle;
    case P::translation: return joint.translation * run.scale();
    case P::speed: return joint.speed * (joint.turns ? 1 : run.scale());
    case P::length: return joint.length * run.scale();
    case P::force: return joint.force * run.scale();
    case P::torque: return joint.torque * run.scale() * run.scale();
    case P::error: return joint.error * run.scale();
    default: return flag(run.things.get<Joint>(id).enabled);
  }
}

double collider_property(const Run& run, Id id, Property property) {
  if (property == P::enabled) return flag(run.things.get<Collider>(id).enabled);
  return static_cast<double>(
      std::ranges::count(run.world.touching(run.things.owner(id)), id, &std::pair<Id, Id>::first));
}

double area_property(const Run& run, Id id, Property property) {
  const Area& area = run.things.get<Area>(id);
  if (property == P::x || property == P::y) return observed(property == P::x ? area.position.x : area.position.y, run);
  return property == P::angle ? area.angle : flag(area.enabled);
}

double query_property(const Run& run, Id id, Property property) {
  const QueryResult& result = run.state.queries[id - run.first_query()];
  if (!result.has_run) throw MissingSubject(fmt::format("the query `{}` hasn't run yet", run.things.name(id)));
  if (property == P::hit || property == P::count) return property == P::hit ? flag(result.count > 0) : result.count;
  if (result.count == 0)
    throw MissingSubject(fmt::format("the query `{0}` hit nothing; ask `{0}.hit` first", run.things.name(id)));
  const Strings& names = number_names(EventType::query_hit);
  return result.nearest[static_cast<std::size_t>(std::ranges::find(names, word(property)) - names.begin())];
}

double share_of(const BodyReading& body, Property property, Vec gravity, double scale) {
  if (property == P::bodies) return 1;
  if (!body.enabled) return 0;
  const double kinetic = (body.mass * dot(body.velocity, body.velocity) + body.inertia * body.omega * body.omega) / 2;
  switch (property) {
    case P::awake: return flag(body.awake);
    case P::momentum_x: return body.mass * body.velocity.x * scale;
    case P::momentum_y: return body.mass * body.velocity.y * scale;
    case P::kinetic_energy: return kinetic * scale * scale;
    default: return (kinetic - body.mass * body.gravity_scale * dot(gravity, body.center)) * scale * scale;
  }
}

}  // namespace

double property_of(const Run& run, Id id, const std::string& property) {
  const Kind kind = run.things.kind(id);
  const std::optional<Property> known = property_named(property);
  if (!known || !has(kinds_with(property), kind))
    throw ExpressionError(fmt::format("the {} `{}` has no `{}`", word(kind), run.things.name(id), property));
  constexpr std::array readers{body_property,  collider_property, character_property,
                               joint_property, area_property,     query_property};
  return readers[static_cast<std::size_t>(kind)](run, id, *known);
}

double world_property(const Run& run, const std::string& property) {
  const std::optional<Property> known = property_named(property);
  if (!known || std::ranges::count(world_properties(), property) == 0)
    throw ExpressionError(fmt::format("`world` has no `{}`", property));
  const Vec gravity = run.world.gravity();
  switch (*known) {
    case P::contacts: return static_cast<double>(run.world.touching().size());
    case P::gravity_x: return observed(gravity.x, run);
    case P::gravity_y: return observed(gravity.y, run);
    case P::max_penetration: return run.world.max_penetration() * run.scale();
    case P::max_joint_error: return run.world.max_joint_error() * run.scale();
    default: break;
  }
  double total = 0;
  run.world.for_each_body([&](const BodyReading& body) { total += share_of(body, *known, gravity, run.scale()); });
  return total;
}

}  // namespace restep
