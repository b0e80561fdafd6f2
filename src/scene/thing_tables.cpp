#include "scene/tables.hpp"

namespace restep {

Part part_of(Shape& shape) {
  using enum ShapeType;
  constexpr unsigned round = bits(circle, capsule);
  constexpr unsigned pointed = bits(polygon, mesh, segment, polyline);
  static const Fields rows{
      {.key = "shape",
       .slot = member<&Shape::type>,
       .doc = "The last four go on static and kinematic bodies only. A plane is solid below the body's x axis.",
       .required = always_required,
       .decides = true},
      {.key = "size",
       .slot = member<&Shape::size>,
       .doc = "Full width and height.",
       .unit = Unit::length,
       .range = extent,
       .only = bits(box),
       .required = bits(box)},
      {.key = "radius",
       .slot = member<&Shape::radius>,
       .doc = "Of the circle, or of the caps.",
       .unit = Unit::length,
       .range = half_extent,
       .only = round,
       .required = round},
      {.key = "length",
       .slot = member<&Shape::length>,
       .doc = "Between the caps' centres, along y.",
       .unit = Unit::length,
       .range = reach,
       .only = bits(capsule),
       .required = bits(capsule)},
      {.key = "points",
       .slot = member<&Shape::points>,
       .doc = "A polygon may be concave and of either winding. Lines are solid on both sides.",
       .unit = Unit::length,
       .range = coordinate,
       .only = pointed,
       .required = pointed},
      {.key = "hull", .slot = member<&Shape::hull>, .doc = "Take the points' convex hull.", .only = bits(polygon)},
      {.key = "loop", .slot = member<&Shape::loop>, .doc = "Join the last point to the first.", .only = bits(polyline)},
      {.key = "triangles",
       .slot = member<&Shape::triangles>,
       .doc = "Triples of places in `points`, from 0.",
       .range = {0, limit::points},
       .only = bits(mesh),
       .required = bits(mesh)},
      {.key = "heights",
       .slot = member<&Shape::heights>,
       .doc = "Evenly spaced, and measured upward.",
       .unit = Unit::length,
       .range = coordinate,
       .only = bits(heightfield),
       .required = bits(heightfield)},
      {.key = "width",
       .slot = member<&Shape::width>,
       .doc = "Centred on the origin.",
       .unit = Unit::length,
       .range = extent,
       .only = bits(heightfield),
       .required = bits(heightfield)},
      {.key = "holes",
       .slot = member<&Shape::holes>,
       .doc = "Open cells, from 0.",
       .range = {0, limit::points},
       .only = bits(heightfield)},
  };
  return {&rows, &shape};
}

Part part_of(Body& body) {
  static const Fields rows{
      {.key = "name", .slot = member<&Body::name>, .doc = name_doc, .frozen = true, .fallback = "`body_0`, …"},
      {.key = "tags", .slot = member<&Body::tags>, .doc = tags_doc, .frozen = true},
      {.key = "type", .slot = member<&Body::type>, .doc = "A kinematic body moves only as it is told."},
      {.key = "position",
       .slot = member<&Body::position>,
       .doc = "Of its origin. Setting it teleports the body and keeps its velocity.",
       .unit = Unit::length,
       .range = coordinate},
      {.key = "angle", .slot = member<&Body::angle>, .doc = "From +x towards +y, in radians."},
      {.key = "velocity", .slot = member<&Body::velocity>, .doc = "Of its centre of mass.", .unit = Unit::speed},
      {.key = "angular_velocity", .slot = member<&Body::angular_velocity>, .doc = "In radians a second."},
      {.key = "mass",
       .slot = member<&Body::mass>,
       .doc = "In kg. 0 derives it from the colliders; otherwise the inertia is scaled to match.",
       .range = not_negative},
      {.key = "center_of_mass",
       .slot = member<&Body::center_of_mass>,
       .doc = "In the body's frame.",
       .unit = Unit::length,
       .range = coordinate,
       .fallback = "derived"},
      {.key = "inertia",
       .slot = member<&Body::inertia>,
       .doc = "About the centre of mass. At 0 nothing turns the body.",
       .unit = Unit::inertia,
       .range = not_negative,
       .fallback = "derived"},
      {.key = "linear_damping",
       .slot = member<&Body::linear_damping>,
       .doc = "Each engine step of h seconds divides the velocity by 1 + h × this.",
       .range = not_negative},
      {.key = "angular_damping",
       .slot = member<&Body::angular_damping>,
       .doc = "Likewise for spin.",
       .range = not_negative},
      {.key = "gravity_scale", .slot = member<&Body::gravity_scale>, .doc = "Multiplies gravity."},
      {.key = "fixed_rotation", .slot = member<&Body::fixed_rotation>, .doc = "Nothing turns it."},
      {.key = "bullet", .slot = member<&Body::bullet>, .doc = "Sweep it against dynamic bodies too."},
      {.key = "can_sleep", .slot = member<&Body::can_sleep>, .doc = "Whether it may fall asleep."},
      {.key = "awake", .slot = member<&Body::awake>, .doc = "A sleeping body stays put until something wakes it."},
      {.key = "enabled",
       .slot = member<&Body::enabled>,
       .doc = "A disabled body keeps its pose and velocity, outside the simulation."},
      {.key = "force",
       .slot = member<&Body::force>,
       .doc = "Held at every step until set again. The body stays awake.",
       .unit = Unit::force},
      {.key = "torque", .slot = member<&Body::torque>, .doc = "Held likewise.", .unit = Unit::torque},
      {.key = "break_speed",
       .slot = member<&Body::break_speed>,
       .doc = "It breaks when contacts change its velocity by more than this in one frame.",
       .unit = Unit::speed,
       .range = not_negative,
       .fallback = "never"},
      {.key = "pieces",
       .slot = member<&Body::pieces>,
       .doc = "How many it breaks into: `NAME_piece_0`, ….",
       .range = {2, 64}},
  };
  return {&rows, &body};
}

Part naming_of(Collider& collider) {
  static const Fields rows{
      {.key = "name", .slot = member<&Collider::name>, .doc = name_doc, .frozen = true, .fallback = "its body's"},
      {.key = "tags", .slot = member<&Collider::tags>, .doc = tags_doc, .frozen = true},
      {.key = "enabled",
       .slot = member<&Collider::enabled>,
       .doc = "A disabled collider touches nothing and has no mass."},
  };
  return {&rows, &collider};
}

Part part_of(Collider& collider) {
  using C = Collider;
  static const Fields rows{
      {.key = "offset",
       .slot = member<&C::offset>,
       .doc = "In the body's frame.",
       .unit = Unit::length,
       .range = coordinate},
      {.key = "offset_angle", .slot = member<&C::offset_angle>, .doc = "In the body's frame."},
      {.key = "material",
       .slot = member<&C::material>,
       .doc = "A `[material.NAME]`. The collider's own keys win over it."},
      {.key = "layer", .slot = member<&C::layer>, .doc = "One of `[layers]`.", .fallback = "the first"},
      {.key = "category",
       .slot = member<&C::category>,
       .doc = "32 bits, instead of `layer`.",
       .range = filter_bits,
       .fallback = "1"},
      {.key = "mask",
       .slot = member<&C::mask>,
       .doc = "Two colliders meet only if each one's mask has the other's category.",
       .range = filter_bits,
       .fallback = "all"},
      {.key = "group",
       .slot = member<&C::group>,
       .doc = "Colliders that share a positive group always meet; a negative one, never.",
       .range = {-0x1p31, 0x1p31 - 1}},
      {.key = "sensor",
       .slot = member<&C::sensor>,
       .doc = "Reports overlap with moving bodies and characters. It blocks nothing, wakes nothing and has no mass."},
      {.key = "one_way",
       .slot = member<&C::one_way>,
       .doc = "Solid only from its upper side, which turns with the body."},
      {.key = "surface_speed",
       .slot = member<&C::surface_speed>,
       .doc = "A conveyor: positive carries what is on top towards the body's +x.",
       .unit = Unit::speed},
      {.key = "force_threshold",
       .slot = member<&C::force_threshold>,
       .doc = "Report `contact_force` on each frame in which a contact's force is above this.",
       .unit = Unit::force,
       .range = not_negative},
  };
  return {&rows, &collider};
}

Part part_of(Area& area) {
  static const Fields rows{
      {.key = "name", .slot = member<&Area::name>, .doc = name_doc, .frozen = true, .fallback = "`area_0`, …"},
      {.key = "tags", .slot = member<&Area::tags>, .doc = tags_doc, .frozen = true},
      {.key = "enabled", .slot = member<&Area::enabled>, .doc = "Whether it acts."},
      {.key = "position",
       .slot = member<&Area::position>,
       .doc = "Of its shape's origin.",
       .unit = Unit::length,
       .range = coordinate},
      {.key = "angle", .slot = member<&Area::angle>, .doc = "Turns its shape, but not its force."},
      {.key = "layers", .slot = member<&Area::layers>, .doc = "The layers that it acts on.", .fallback = "all"},
      {.key = "force",
       .slot = member<&Area::force>,
       .doc = "A steady push, in full on each dynamic body that overlaps it.",
       .unit = Unit::force},
      {.key = "attract",
       .slot = member<&Area::attract>,
       .doc = "A force of this size towards its position, at any distance. Negative repels.",
       .unit = Unit::force},
      {.key = "drag",
       .slot = member<&Area::drag>,
       .doc = "dv/dt = −drag × the share of the body inside × v.",
       .range = not_negative},
      {.key = "angular_drag", .slot = member<&Area::angular_drag>, .doc = "Likewise for spin.", .range = not_negative},
      {.key = "fluid_density",
       .slot = member<&Area::fluid_density>,
       .doc = "In kg/m². Buoyancy acts at the centroid of what is submerged.",
       .range = not_negative},
  };
  return {&rows, &area};
}

Part part_of(Character& character) {
  using C = Character;
  static const Fields rows{
      {.key = "name", .slot = member<&C::name>, .doc = name_doc, .frozen = true, .fallback = "`character_0`, …"},
      {.key = "tags", .slot = member<&C::tags>, .doc = tags_doc, .frozen = true},
      {.key = "layer", .slot = member<&C::layer>, .doc = "One of `[layers]`.", .fallback = "the first"},
      {.key = "position",
       .slot = member<&C::position>,
       .doc = "Of its centre.",
       .unit = Unit::length,
       .range = coordinate},
      {.key = "radius",
       .slot = member<&C::radius>,
       .doc = "Of its capsule.",
       .unit = Unit::length,
       .range = half_extent},
      {.key = "length",
       .slot = member<&C::length>,
       .doc = "Between the caps' centres.",
       .unit = Unit::length,
       .range = reach},
      {.key = "max_slope",
       .slot = member<&C::max_slope>,
       .doc = "The steepest ground that it stands on, in radians.",
       .range = {0, pi / 2},
       .fallback = "`\"deg(50)\"`"},
      {.key = "step_up",
       .slot = member<&C::step_up>,
       .doc = "The highest step that it takes in its stride.",
       .unit = Unit::length,
       .range = reach},
      {.key = "step_down",
       .slot = member<&C::step_down>,
       .doc = "The deepest drop over which it keeps to the ground.",
       .unit = Unit::length,
       .range = reach},
      {.key = "mass",
       .slot = member<&C::mass>,
       .doc = "In kg. It weighs on a dynamic body under it.",
       .range = {0, 1e15}},
      {.key = "max_strength",
       .slot = member<&C::max_strength>,
       .doc = "The most force with which it pushes bodies.",
       .unit = Unit::force,
       .range = not_negative},
      {.key = "gravity_scale", .slot = member<&C::gravity_scale>, .doc = "Multiplies gravity."},
  };
  return {&rows, &character};
}

bool has_key(const Part& part, std::string_view key) {
  return std::ranges::find(*part.fields, key, &Field::key) != part.fields->end();
}

bool is_shape_key(std::string_view key) {
  static Shape any;
  return has_key(part_of(any), key);
}

bool is_surface_key(std::string_view key) {
  static Collider any;
  return !key.starts_with("offset") && (has_key(part_of(any), key) || has_key(part_of(any.own), key));
}

}  // namespace restep
