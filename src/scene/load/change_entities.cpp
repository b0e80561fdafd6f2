// What is checked across an entity's keys, and what `set` does to the keys that it doesn't name.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "scene/fields/tables.hpp"
#include "scene/load/read_entities.hpp"
#include "scene/spec/shapes.hpp"

namespace restep {

namespace {

bool gives(const Table& table, std::string_view key) { return table.find(key) != nullptr; }

void check_spring(const Joint& joint, const Table& table) {
  table.either("hertz", "stiffness");
  table.either("damping_ratio", "damping");
  const bool by_frequency =
      joint.hertz || ((joint.type == JointType::wheel || joint.type == JointType::mouse) && !joint.stiffness);
  if (joint.damping_ratio && !by_frequency)
    refuse(table.place_of("damping_ratio"), "`damping_ratio` goes with `hertz`; `stiffness` takes `damping`");
  if (joint.damping && !joint.stiffness)
    refuse(table.place_of("damping"), "`damping` goes with `stiffness`; `hertz` takes `damping_ratio`");
  if (joint.type == JointType::spring && !joint.hertz && !joint.stiffness)
    refuse(table.at, "a spring needs `hertz` or `stiffness`");
}

void check_joint(Joint& joint, const Table& table) {
  if (joint.b == "world") refuse(table.place_of("b"), "`b` is the body that moves; for the world, leave out `a`");
  if (joint.type == JointType::gear && joint.joint_a == joint.joint_b && !table.is_computed("joint_b"))
    refuse(table.place_of("joint_b"), "a gear needs two joints, and both of these are `{}`", joint.joint_a);
  if (joint.type != JointType::gear && joint.a == joint.b && !table.is_computed("b"))
    refuse(table.place_of("b"), "a joint needs two bodies, and both of these are `{}`", joint.b);
  check_spring(joint, table);
  table.refuse_rivals(part_of(joint));
  if (joint.axis && length(*joint.axis) < 1e-30) refuse(table.place_of("axis"), "`axis` has no length");
  if (joint.limits && joint.limits->x > joint.limits->y)
    refuse(table.place_of("limits"), "`limits` are [low, high], and this low is above its high");
  if (joint.min_length && joint.max_length && *joint.min_length > *joint.max_length)
    refuse(table.place_of("min_length"), "`min_length` is above `max_length`");
  if (joint.motor_speed != 0 && !joint.max_motor) {
    refuse(table.place_of("motor_speed"), "`motor_speed` does nothing without `{}`",
           joint.type == JointType::prismatic ? "max_motor_force" : "max_motor_torque");
  }
}

}  // namespace

void check_geared_joint(const Joint& joint, const Body* a, const Body* b, const Location& at) {
  if (joint.type != JointType::revolute && joint.type != JointType::prismatic)
    refuse(at, "a gear needs revolute or prismatic joints, and `{}` is a {} joint", joint.name, word(joint.type));
  if (!joint.enabled)
    refuse(at, "`{}` is disabled, so it can't have a gear; spawn the gear once it is enabled", joint.name);
  if (b != nullptr && b->type != Motion::dynamic)
    refuse(at, "a gear turns the `b` of each joint, so `{}` must be dynamic", b->name);
  if (a != nullptr && !a->enabled)
    refuse(at, "`{}` is disabled, so its joint `{}` can't have a gear", a->name, joint.name);
}

void EntityReader::finish(Collider& collider, const Table& table) {
  if (!table.computed.empty() && effects_of(table.computed, parts_of(collider)) != 0) mass_is_known_ = false;
  if (context_.failed) return;
  context_.attempt([&] {
    table.refuse_rivals(part_of(collider));
    check_layers({collider.layer}, table, "layer", context_.scene);
    check_material(collider.material, table, context_.scene);
    if (std::ranges::any_of(table.entries, is_shape_key, &Node::key)) {
      pieces += check_shape(collider.shape, table);
      check_shape_under_rules(collider.shape, table, context_.scene.world.rules);
      if (!context_.first_thin_shape && table.computed.empty() && is_thin(collider.shape))
        context_.first_thin_shape = table.at;
    }
    if (pieces > limit::entities)
      refuse(table.at, "the colliders need more than the limit of {} engine pieces", limit::entities);
  });
}

void EntityReader::finish(Joint& joint, const Table& table) {
  if (joint.a == "world") joint.a.clear();
  if (!context_.failed) context_.attempt([&] { check_joint(joint, table); });
}

void EntityReader::finish(Area& area, const Table& table) {
  if (context_.failed) return;
  context_.attempt([&] {
    if (is_terrain(area.shape.type) || area.shape.type == ShapeType::mesh)
      refuse(table.place_of("shape"), "an area's `shape` is a box, circle, capsule or polygon");
    pieces += check_shape(area.shape, table);
    if (pieces > limit::entities) refuse(table.at, "the areas need more than the limit of {} pieces", limit::entities);
    check_layers(area.layers, table, "layers", context_.scene);
  });
}

void EntityReader::finish(Character& character, const Table& table) {
  if (!context_.failed) context_.attempt([&] { check_layers({character.layer}, table, "layer", context_.scene); });
}

void EntityReader::change(Body& body, Table& values) {
  if (const Node* entry = values.find("template")) refuse(entry->key_at, "`set` can't change the `template` of a body");
  Collider for_hints;
  read_table(values, parts_of(body, for_hints), context_, Purpose::change);
}

void EntityReader::change(Collider& collider, Table& values) {
  if (gives(values, "shape")) collider.shape = {};
  if (gives(values, "layer")) collider.category = collider.mask = std::nullopt;
  const Material before = std::exchange(collider.own, {});
  read_table(values, parts_of(collider), context_, Purpose::change);
  // A material that is set now wins over keys that were given earlier, or setting it might do nothing.
  const std::uint32_t number = gives(values, "material") ? material_number(collider.material, context_.scene) : 0;
  const Material material = number != 0 ? context_.scene.materials[number - 1].second : Material{};
  for (const auto key :
       {&Material::density, &Material::friction, &Material::restitution, &Material::restitution_threshold}) {
    if (!(collider.own.*key) && !(material.*key)) collider.own.*key = before.*key;
  }
  finish(collider, values);
}

void EntityReader::change(Joint& joint, Table& values) {
  if (gives(values, "hertz")) joint.stiffness = joint.damping = std::nullopt;
  if (gives(values, "stiffness")) joint.hertz = joint.damping_ratio = std::nullopt;
  // On a plain rod, a length and limits replace each other.
  const bool is_rod = !joint.hertz && !joint.stiffness && !gives(values, "hertz") && !gives(values, "stiffness") &&
                      !(joint.length && (joint.min_length || joint.max_length));
  if (is_rod && gives(values, "length")) joint.min_length = joint.max_length = std::nullopt;
  if (is_rod && (gives(values, "min_length") || gives(values, "max_length"))) joint.length = std::nullopt;
  read_table(values, parts_of(joint), context_, Purpose::change);
  finish(joint, values);
}

void EntityReader::change(Area& area, Table& values) {
  if (gives(values, "shape")) area.shape = {};
  read_table(values, parts_of(area), context_, Purpose::change);
  finish(area, values);
}

void EntityReader::change(Character& character, Table& values) {
  read_table(values, parts_of(character), context_, Purpose::change);
  finish(character, values);
}

}  // namespace restep
