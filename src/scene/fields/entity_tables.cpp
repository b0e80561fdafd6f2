#include "scene/fields/tables.hpp"

namespace restep {

Part part_of(Shape& shape) {
  using enum ShapeType;
  constexpr unsigned round = bits(circle, capsule);
  constexpr unsigned pointed = bits(polygon, mesh, segment, polyline, chain);
  static const Fields rows{
      field<&Shape::type>(
          "shape", "The last five go on static and kinematic bodies only. A plane is solid below the body's x axis.")
          .discriminator()
          .affects(Affects::geometry),
      field<&Shape::size>("size", "Full width and height.")
          .in(Unit::length, shape_extent)
          .only_for(bits(box))
          .required()
          .affects(Affects::geometry),
      field<&Shape::radius>("radius", "Of the circle, or of the caps.")
          .in(Unit::length, shape_radius)
          .only_for(round)
          .required()
          .affects(Affects::geometry),
      field<&Shape::length>("length", "Between the caps' centres, along y.")
          .in(Unit::length, reach)
          .only_for(bits(capsule))
          .required()
          .affects(Affects::geometry),
      field<&Shape::points>("points",
                            "A polygon may be concave and of either winding. Lines are solid on both sides, and a "
                            "chain only on the right of its direction.")
          .in(Unit::length, coordinate)
          .only_for(pointed)
          .required()
          .affects(Affects::geometry),
      field<&Shape::hull>("hull", "Take the points' convex hull.").only_for(bits(polygon)).affects(Affects::geometry),
      field<&Shape::loop>("loop", "Join the last point to the first.")
          .only_for(bits(polyline, chain))
          .affects(Affects::geometry),
      field<&Shape::triangles>("triangles", "Triples of places in `points`, from 0.")
          .within({0, limit::points})
          .only_for(bits(mesh))
          .required()
          .affects(Affects::geometry),
      field<&Shape::heights>("heights", "Evenly spaced, and measured upward.")
          .in(Unit::length, coordinate)
          .only_for(bits(heightfield))
          .required()
          .affects(Affects::geometry),
      field<&Shape::width>("width", "Centred on the origin.")
          .in(Unit::length, extent)
          .only_for(bits(heightfield))
          .required()
          .affects(Affects::geometry),
      field<&Shape::holes>("holes", "Open cells, from 0.")
          .within({0, limit::points})
          .only_for(bits(heightfield))
          .affects(Affects::geometry),
      field<&Shape::before>("before", "The ghost vertex before the first point, where the chain meets another.")
          .in(Unit::length, coordinate)
          .only_for(bits(chain))
          .by_default("the first edge continued")
          .affects(Affects::geometry),
      field<&Shape::after>("after", "The ghost vertex after the last point.")
          .in(Unit::length, coordinate)
          .only_for(bits(chain))
          .by_default("the last edge continued")
          .affects(Affects::geometry),
      field<&Shape::normals>("normals",
                             "Only under `rules = \"box2d\"`: each edge's unit normal, exactly as a program had it.")
          .machine_written()
          .within({-1.001, 1.001})
          .only_for(bits(polygon))
          .by_default("computed")
          .affects(Affects::geometry),
      field<&Shape::solid_inside>("solid_inside",
                                  "Lines with this key join into outlines that run clockwise, as a picture shows "
                                  "them, around something solid. Queries hit its inside.")
          .only_for(bits(segment, polyline))
          .immutable(),
  };
  return {&rows, &shape};
}

Part part_of(Body& body) {
  static const Fields rows{
      field<&Body::name>("name", name_doc).essential().immutable().by_default("`body_0`, …"),
      field<&Body::tags>("tags", tags_doc).immutable(),
      field<&Body::type>("type", "A kinematic body moves only as it is told.")
          .essential()
          .affects(Affects::placement, Affects::mass, Affects::motion),
      field<&Body::position>("position", "Of its origin. Setting it teleports the body and keeps its velocity.")
          .in_world(WorldValue::point)
          .essential()
          .in(Unit::length, coordinate)
          .affects(Affects::placement, Affects::motion),
      field<&Body::angle>("angle", "From +x towards +y, in radians.")
          .in_world(WorldValue::angle)
          .essential()
          .affects(Affects::placement, Affects::motion),
      field<&Body::velocity>("velocity", "Of its centre of mass.")
          .in_world(WorldValue::vector)
          .in(Unit::speed)
          .affects(Affects::motion),
      field<&Body::angular_velocity>("angular_velocity", "In radians a second.").affects(Affects::motion),
      field<&Body::mass>("mass", "In kg. 0 derives it from the colliders; otherwise the inertia is scaled to match.")
          .within(not_negative)
          .affects(Affects::mass),
      field<&Body::center_of_mass>("center_of_mass", "In the body's frame.")
          .in(Unit::length, coordinate)
          .by_default("derived")
          .affects(Affects::mass),
      field<&Body::inertia>("inertia", "About the centre of mass. At 0 nothing turns the body.")
          .in(Unit::inertia, not_negative)
          .by_default("derived")
          .affects(Affects::mass),
      field<&Body::linear_damping>("linear_damping",
                                   "Each engine step of h seconds divides the velocity by 1 + h × this.")
          .within(not_negative),
      field<&Body::angular_damping>("angular_damping", "Likewise for spin.").within(not_negative),
      field<&Body::gravity_scale>("gravity_scale", "Multiplies gravity."),
      field<&Body::fixed_rotation>("fixed_rotation", "Nothing turns it.").affects(Affects::mass),
      field<&Body::bullet>("bullet", "Sweep it against dynamic bodies too.").essential(),
      field<&Body::can_sleep>("can_sleep", "Whether it may fall asleep."),
      field<&Body::awake>("awake", "A sleeping body stays put until something wakes it."),
      field<&Body::enabled>("enabled", "A disabled body keeps its pose and velocity, outside the simulation.")
          .essential()
          .affects(Affects::placement, Affects::mass),
      field<&Body::force>("force", "Held at every step until set again. The body stays awake.")
          .in_world(WorldValue::vector)
          .in(Unit::force),
      field<&Body::torque>("torque", "Held likewise.").in(Unit::torque),
      field<&Body::break_speed>("break_speed",
                                "It breaks when contacts change its velocity by more than this in one frame.")
          .in(Unit::speed, not_negative)
          .by_default("never"),
      field<&Body::pieces>("pieces", "How many it breaks into: `NAME_piece_0`, ….").within({2, 64}),
  };
  return {&rows, &body};
}

Part naming_of(Collider& collider) {
  static const Fields rows{
      field<&Collider::name>("name", name_doc).essential().immutable().by_default("its body's"),
      field<&Collider::tags>("tags", tags_doc).immutable(),
      field<&Collider::enabled>("enabled", "A disabled collider touches nothing and has no mass.")
          .essential()
          .affects(Affects::solidity),
  };
  return {&rows, &collider};
}

Part part_of(Collider& collider) {
  using C = Collider;
  static const Fields rows{
      field<&C::offset>("offset", "In the body's frame.")
          .essential()
          .in(Unit::length, coordinate)
          .affects(Affects::geometry),
      field<&C::offset_angle>("offset_angle", "In the body's frame.").affects(Affects::geometry),
      field<&C::material>("material", "A `[material.NAME]`. The collider's own keys win over it.")
          .affects(Affects::mass),
      field<&C::layer>("layer", "One of `[layers]`.").essential().by_default("the first").instead_of("category mask"),
      field<&C::category>("category", "32 bits, instead of `layer`.").essential().within(filter_bits).by_default("1"),
      field<&C::mask>("mask", "Two colliders meet only if each one's mask has the other's category.")
          .essential()
          .within(filter_bits)
          .by_default("all"),
      field<&C::group>("group", "Colliders that share a positive group always meet; a negative one, never.")
          .essential()
          .within({-0x1p31, 0x1p31 - 1}),
      field<&C::sensor>(
          "sensor",
          "Reports overlap with moving bodies and characters. It blocks nothing, wakes nothing and has no mass.")
          .essential()
          .affects(Affects::solidity),
      field<&C::one_way>("one_way", "Solid only from its upper side, which turns with the body.").essential(),
      field<&C::surface_speed>("surface_speed", "A conveyor: positive carries what is on top towards the body's +x.")
          .in(Unit::speed),
      field<&C::force_threshold>("force_threshold",
                                 "Report `contact_force` on each frame in which a contact's force is above this.")
          .in(Unit::force, not_negative),
  };
  return {&rows, &collider};
}

Part part_of(Area& area) {
  static const Fields rows{
      field<&Area::name>("name", name_doc).essential().immutable().by_default("`area_0`, …"),
      field<&Area::tags>("tags", tags_doc).immutable(),
      field<&Area::enabled>("enabled", "Whether it acts."),
      field<&Area::position>("position", "Of its shape's origin.")
          .in_world(WorldValue::point)
          .essential()
          .in(Unit::length, coordinate),
      field<&Area::angle>("angle", "Turns its shape, but not its force.").in_world(WorldValue::angle).essential(),
      field<&Area::layers>("layers", "The layers that it acts on.").by_default("all"),
      field<&Area::force>("force", "A steady push, in full on each dynamic body that overlaps it.")
          .in_world(WorldValue::vector)
          .in(Unit::force),
      field<&Area::attract>("attract", "A force of this size towards its position, at any distance. Negative repels.")
          .in(Unit::force),
      field<&Area::drag>("drag", "dv/dt = −drag × the share of the body inside × v.").within(not_negative),
      field<&Area::angular_drag>("angular_drag", "Likewise for spin.").within(not_negative),
      field<&Area::fluid_density>("fluid_density", "In kg/m². Buoyancy acts at the centroid of what is submerged.")
          .within(not_negative),
  };
  return {&rows, &area};
}

Part part_of(Character& character) {
  using C = Character;
  static const Fields rows{
      field<&C::name>("name", name_doc).essential().immutable().by_default("`character_0`, …"),
      field<&C::tags>("tags", tags_doc).immutable(),
      field<&C::layer>("layer", "One of `[layers]`.").by_default("the first"),
      field<&C::position>("position", "Of its centre.")
          .in_world(WorldValue::point)
          .essential()
          .in(Unit::length, coordinate),
      field<&C::radius>("radius", "Of its capsule.")
          .essential()
          .in(Unit::length, half_extent)
          .affects(Affects::geometry),
      field<&C::length>("length", "Between the caps' centres.")
          .essential()
          .in(Unit::length, reach)
          .affects(Affects::geometry),
      field<&C::max_slope>("max_slope", "The steepest ground that it stands on, in radians.")
          .within({0, pi / 2})
          .by_default("`\"deg(50)\"`"),
      field<&C::step_up>("step_up", "The highest step that it takes in its stride.").in(Unit::length, reach),
      field<&C::step_down>("step_down", "The deepest drop over which it keeps to the ground.").in(Unit::length, reach),
      field<&C::mass>("mass", "In kg. It weighs on a dynamic body under it.").within({0, 1e15}).affects(Affects::mass),
      field<&C::max_strength>("max_strength", "The most force with which it pushes bodies.")
          .in(Unit::force, not_negative),
      field<&C::gravity_scale>("gravity_scale", "Multiplies gravity.").affects(Affects::mass),
  };
  return {&rows, &character};
}

}  // namespace restep
