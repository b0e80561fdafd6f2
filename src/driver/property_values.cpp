// The value of each property in scene/spec/properties.cpp.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "driver/entity_info.hpp"
#include "driver/runtime_context.hpp"
#include "scene/spec/properties.hpp"

namespace restep {

namespace {

// One entity of a run.
struct Subject {
  const RunView& run;
  Id id;

  BodyInfo body() const { return run.body(id); }
  JointInfo joint() const { return run.joint(id); }
  Footing character() const { return run.footing(id); }
  const Area& area() const { return run.entities.get<Area>(id); }
  // Rounded as a trajectory's values are, so that an expression sees what a user sees.
  double observed(double metres) const { return static_cast<float>(metres * run.scale()); }

  // Of the box around a body's colliders, along the body's own axes. A plane has none.
  Vec size() const {
    Bounds bounds;
    for (const Id collider : run.entities.colliders_of(id)) {
      for (const Outline& outline : entity_info(run, collider).outlines) {
        if (outline.form == Outline::Form::plane) continue;
        for (const Vec point : outline.points) bounds.add(point, outline.radius);
      }
    }
    return bounds.empty() ? Vec{} : bounds.high - bounds.low;
  }

  const QueryResult& query() const {
    if (!run.query_result(id).has_run)
      throw MissingSubject(fmt::format("the query `{}` hasn't run yet", run.entities.name(id)));
    return run.query_result(id);
  }
  double nearest_hit(std::size_t number) const {
    if (query().count == 0)
      throw MissingSubject(fmt::format("the query `{0}` hit nothing; ask `{0}.hit` first", run.entities.name(id)));
    return query().nearest.at(number);
  }
  // Over the enabled bodies that aren't static.
  template <class Share>
  double total(const Share& share) const {
    double sum = 0;
    run.for_each_body([&](const BodyInfo& each) { sum += each.enabled ? share(each) : 0; });
    return sum;
  }
  double energy(Vec gravity) const {
    return total([&](const BodyInfo& b) {
      const double kinetic = (b.mass * dot(b.velocity, b.velocity) + b.inertia * b.omega * b.omega) / 2;
      return (kinetic - b.mass * b.gravity_scale * dot(gravity, b.center)) * run.scale() * run.scale();
    });
  }
};

using Getters = std::unordered_map<std::string_view, double (*)(Subject)>;

double flag(bool value) { return value ? 1 : 0; }

// A character is a body to the engine.
const Getters& body_getters() {
  static const Getters getters{
      {"x", [](Subject s) { return s.observed(s.run.position(s.id).x); }},
      {"y", [](Subject s) { return s.observed(s.run.position(s.id).y); }},
      {"angle", [](Subject s) { return s.body().angle; }},
      {"vx", [](Subject s) { return s.observed(s.body().velocity.x); }},
      {"vy", [](Subject s) { return s.observed(s.body().velocity.y); }},
      {"omega", [](Subject s) { return s.body().omega; }},
      {"speed", [](Subject s) { return s.observed(length(s.body().velocity)); }},
      {"center_x", [](Subject s) { return s.observed(s.body().center.x); }},
      {"center_y", [](Subject s) { return s.observed(s.body().center.y); }},
      {"mass", [](Subject s) { return s.body().mass; }},
      {"inertia", [](Subject s) { return s.body().inertia * s.run.scale() * s.run.scale(); }},
      {"width", [](Subject s) { return s.size().x; }},
      {"height", [](Subject s) { return s.size().y; }},
      {"fixed_rotation", [](Subject s) { return flag(s.run.entities.get<Body>(s.id).fixed_rotation); }},
      {"bullet", [](Subject s) { return flag(s.run.entities.get<Body>(s.id).bullet); }},
      {"awake", [](Subject s) { return flag(s.body().awake); }},
      {"enabled", [](Subject s) { return flag(s.body().enabled); }},
      {"contacts", [](Subject s) { return static_cast<double>(s.run.touching(s.id).size()); }},
      {"grounded", [](Subject s) { return flag(s.character().grounded); }},
      {"wall", [](Subject s) { return static_cast<double>(s.character().wall); }},
      {"ceiling", [](Subject s) { return flag(s.character().ceiling); }},
      {"crushed", [](Subject s) { return flag(s.run.is_crushed(s.id)); }},
      {"ground_normal_x", [](Subject s) { return s.character().ground_normal.x; }},
      {"ground_normal_y", [](Subject s) { return s.character().ground_normal.y; }},
  };
  return getters;
}

const Getters& getters_of(Kind kind) {
  static const Getters collider{
      {"enabled", [](Subject s) { return flag(s.run.entities.get<Collider>(s.id).enabled); }},
      {"contacts",
       [](Subject s) {
         return static_cast<double>(
             std::ranges::count(s.run.touching(s.run.entities.owner(s.id)), s.id, &std::pair<Id, Id>::first));
       }},
  };
  static const Getters joint{
      {"enabled", [](Subject s) { return flag(s.run.entities.get<Joint>(s.id).enabled); }},
      {"angle", [](Subject s) { return s.joint().angle; }},
      {"translation", [](Subject s) { return s.joint().translation * s.run.scale(); }},
      {"speed", [](Subject s) { return s.joint().speed * (s.joint().turns ? 1 : s.run.scale()); }},
      {"length", [](Subject s) { return s.joint().length * s.run.scale(); }},
      {"force", [](Subject s) { return s.joint().force * s.run.scale(); }},
      {"torque", [](Subject s) { return s.joint().torque * s.run.scale() * s.run.scale(); }},
      {"error", [](Subject s) { return s.joint().error * s.run.scale(); }},
  };
  static const Getters area{
      {"enabled", [](Subject s) { return flag(s.area().enabled); }},
      {"x", [](Subject s) { return s.observed(s.area().position.x); }},
      {"y", [](Subject s) { return s.observed(s.area().position.y); }},
      {"angle", [](Subject s) { return s.area().angle; }},
  };
  static const Getters query{
      {"hit", [](Subject s) { return flag(s.query().count > 0); }},
      {"count", [](Subject s) { return static_cast<double>(s.query().count); }},
      {"x", [](Subject s) { return s.nearest_hit(0); }},
      {"y", [](Subject s) { return s.nearest_hit(1); }},
      {"normal_x", [](Subject s) { return s.nearest_hit(2); }},
      {"normal_y", [](Subject s) { return s.nearest_hit(3); }},
      {"distance", [](Subject s) { return s.nearest_hit(4); }},
      {"fraction", [](Subject s) { return s.nearest_hit(5); }},
  };
  switch (kind) {
    case Kind::body:
    case Kind::character: return body_getters();
    case Kind::collider: return collider;
    case Kind::joint: return joint;
    case Kind::area: return area;
    case Kind::query: return query;
  }
  unreachable();
}

const Getters& world_getters() {
  using B = const BodyInfo&;
  static const Getters getters{
      {"bodies",
       [](Subject s) {
         double count = 0;
         s.run.for_each_body([&](B) { ++count; });
         return count;
       }},
      {"awake", [](Subject s) { return s.total([](B b) { return flag(b.awake); }); }},
      {"contacts", [](Subject s) { return static_cast<double>(s.run.touching(no_id).size()); }},
      {"number", [](Subject s) { return static_cast<double>(s.run.world_number); }},
      {"gravity_x", [](Subject s) { return s.observed(s.run.gravity().x); }},
      {"gravity_y", [](Subject s) { return s.observed(s.run.gravity().y); }},
      {"momentum_x", [](Subject s) { return s.total([&](B b) { return b.mass * b.velocity.x * s.run.scale(); }); }},
      {"momentum_y", [](Subject s) { return s.total([&](B b) { return b.mass * b.velocity.y * s.run.scale(); }); }},
      {"kinetic_energy", [](Subject s) { return s.energy({}); }},
      {"energy", [](Subject s) { return s.energy(s.run.gravity()); }},
      {"max_penetration", [](Subject s) { return s.run.max_penetration() * s.run.scale(); }},
      {"max_joint_error", [](Subject s) { return s.run.max_joint_error() * s.run.scale(); }},
  };
  return getters;
}

double get_property(const Getters& getters, const std::string& property, Subject subject) {
  const auto found = getters.find(property);
  ensure(found != getters.end(), "a property has no getter");
  return found->second(subject);
}

// A property's getter for each kind of entity that has it.
struct PropertyRow {
  std::string name;
  std::array<double (*)(Subject), static_cast<std::size_t>(Kind::query) + 1> getters{};
};

const std::vector<PropertyRow>& property_rows() {
  static const std::vector<PropertyRow> rows = [] {
    std::vector<PropertyRow> list;
    for (std::size_t kind = 0; kind < words<Kind>().size(); ++kind) {
      for (const auto& [name, getter] : getters_of(static_cast<Kind>(kind))) {
        auto row = std::ranges::find(list, name, &PropertyRow::name);
        if (row == list.end()) row = list.insert(row, {.name = std::string(name)});
        if (has(kinds_with(row->name), kind)) row->getters.at(kind) = getter;
      }
    }
    return list;
  }();
  return rows;
}

[[noreturn]] void refuse_property(const RunView& run, Id id, const std::string& property) {
  throw ExpressionError(
      fmt::format("the {} `{}` has no `{}`", word(run.entities.kind(id)), run.entities.name(id), property));
}

}  // namespace

std::uint32_t property_number(const std::string& property) {
  const auto row = std::ranges::find(property_rows(), property, &PropertyRow::name);
  ensure(row != property_rows().end(), "a property has no getter");
  return static_cast<std::uint32_t>(row - property_rows().begin());
}

double property_of(const RunView& run, Id id, std::uint32_t property) {
  const PropertyRow& row = property_rows()[property];
  const auto getter = row.getters[static_cast<std::size_t>(run.entities.kind(id))];
  if (getter == nullptr) refuse_property(run, id, row.name);
  if (run.missing_fields != 0) {
    const auto field = from_word<BodyState::Field>(row.name);
    const unsigned needed = field ? bits(*field) : row.name == "speed" ? bits(BodyState::vx, BodyState::vy) : 0;
    if ((needed & run.missing_fields) != 0)
      throw ExpressionError(fmt::format("the program's table has no column for `{}`", row.name));
  }
  return getter({.run = run, .id = id});
}

double property_of(const RunView& run, Id id, const std::string& property) {
  if (!has(kinds_with(property), run.entities.kind(id))) refuse_property(run, id, property);
  return property_of(run, id, property_number(property));
}

double world_property(const RunView& run, const std::string& property) {
  if (std::ranges::count(world_properties(), property) == 0)
    throw ExpressionError(fmt::format("`world` has no `{}`", property));
  return get_property(world_getters(), property, {.run = run, .id = no_id});
}

}  // namespace restep
