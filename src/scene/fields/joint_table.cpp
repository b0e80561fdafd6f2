#include "scene/fields/tables.hpp"

namespace restep {

Part part_of(Joint& joint) {
  using enum JointType;
  constexpr unsigned anchored = ~bits(motor, gear);
  // These rows come last, so that a `distance` joint in an older snapshot keeps its layout.
  constexpr unsigned also_sprung = bits(distance, mouse);
  constexpr unsigned turning = bits(revolute, wheel);
  constexpr unsigned sprung = bits(wheel, fixed, spring);
  constexpr unsigned capped = bits(motor, friction);
  static const Fields rows{
      field<&Joint::type>("type", "What it holds, and what it leaves free.").discriminator().immutable(),
      field<&Joint::name>("name", name_doc).essential().immutable().by_default("`joint_0`, …"),
      field<&Joint::tags>("tags", tags_doc).immutable(),
      field<&Joint::a>("a", "The base.").names_entities().only_for(~bits(gear)).immutable().by_default("the world"),
      field<&Joint::b>("b", "The body that moves against it.")
          .names_entities()
          .only_for(~bits(gear))
          .required()
          .immutable(),
      field<&Joint::collide_connected>("collide_connected", "Whether the two bodies still collide."),
      field<&Joint::enabled>("enabled", "A joint enabled later is built from the poses of that moment.").essential(),
      field<&Joint::break_force>("break_force", "It breaks under more than this.")
          .in(Unit::force, not_negative)
          .by_default("never"),
      field<&Joint::break_torque>("break_torque", "Likewise.").in(Unit::torque, not_negative).by_default("never"),
      field<&Joint::anchor>("anchor",
                            "A world point. With no anchor key, `distance`, `rope`, `spring` and `pulley` join the two "
                            "origins, and the others "
                            "sit at `b`'s.")
          .in_world(WorldValue::point)
          .in(Unit::length, coordinate)
          .only_for(anchored)
          .immutable()
          .instead_of("anchor_a anchor_b"),
      field<&Joint::anchor_a>("anchor_a", "Instead of `anchor`: in `a`'s frame.")
          .in_frame_of_a(WorldValue::point)
          .in(Unit::length, coordinate)
          .only_for(anchored & ~bits(mouse))
          .immutable()
          .by_default("its origin"),
      field<&Joint::anchor_b>("anchor_b", "In `b`'s frame.")
          .in(Unit::length, coordinate)
          .only_for(anchored)
          .immutable()
          .by_default("its origin"),
      field<&Joint::reference_angle>("reference_angle", "The angle of `b` less that of `a` that counts as zero.")
          .in_frame_of_a(WorldValue::angle)
          .by_default("as at creation"),
      field<&Joint::axis>("axis", "In `a`'s frame, of any length.")
          .in_frame_of_a(WorldValue::vector)
          .only_for(bits(prismatic, wheel))
          .by_default("`[1, 0]`; a wheel's `[0, 1]`"),
      field<&Joint::limits>("limits", "Lowest and highest angle.").only_for(bits(revolute)),
      field<&Joint::limits>("limits", "Lowest and highest translation.")
          .in(Unit::length)
          .only_for(bits(prismatic, wheel)),
      field<&Joint::motor_speed>("motor_speed", "Of `b` against `a`, in radians a second.").only_for(turning),
      field<&Joint::motor_speed>("motor_speed", "Of `b` along the axis.").in(Unit::speed).only_for(bits(prismatic)),
      field<&Joint::max_motor>("max_motor_torque", "The motor's strength. With no speed it is a brake.")
          .in(Unit::torque, not_negative)
          .only_for(turning)
          .affects(Affects::other_keys),
      field<&Joint::max_motor>("max_motor_force", "Likewise.")
          .in(Unit::force, not_negative)
          .only_for(bits(prismatic))
          .affects(Affects::other_keys),
      field<&Joint::hertz>("hertz", "The spring's frequency, on the pair's reduced mass (inertia, for `fixed`).")
          .within({0, 1e6})
          .only_for(sprung)
          .by_default("a wheel's 4, at a ratio of 0.7")
          .instead_of("stiffness damping")
          .affects(Affects::other_keys),
      field<&Joint::damping_ratio>("damping_ratio", "With `hertz`. 1 is critical.")
          .within({0, 1e6})
          .only_for(sprung)
          .by_default("0")
          .instead_of("stiffness damping"),
      field<&Joint::stiffness>("stiffness", "Instead of `hertz`: force for each unit of stretch.")
          .within(not_negative)
          .only_for(bits(wheel, spring))
          .affects(Affects::other_keys),
      field<&Joint::stiffness>("stiffness", "Instead of `hertz`: torque for each radian.")
          .in(Unit::torque, not_negative)
          .only_for(bits(fixed))
          .affects(Affects::other_keys),
      field<&Joint::damping>("damping", "With `stiffness`: force for each unit of speed.")
          .within(not_negative)
          .only_for(bits(wheel, spring))
          .by_default("0"),
      field<&Joint::damping>("damping", "With `stiffness`: torque for each radian a second.")
          .in(Unit::angular_impulse, not_negative)
          .only_for(bits(fixed))
          .by_default("0"),
      field<&Joint::length>("length", "A rod's length, a rope's greatest, or a spring's at rest.")
          .in(Unit::length, reach)
          .only_for(bits(distance, rope, spring))
          .by_default("as at creation")
          .instead_of("min_length max_length")
          .affects(Affects::other_keys),
      field<&Joint::min_length>(
          "min_length",
          "The shortest that it gets. Without a spring, the joint is slack between this and `max_length`.")
          .in(Unit::length, reach)
          .only_for(bits(distance))
          .affects(Affects::other_keys),
      field<&Joint::max_length>("max_length", "The longest that it gets.")
          .in(Unit::length, reach)
          .only_for(bits(distance))
          .affects(Affects::other_keys),
      field<&Joint::linear_offset>("linear_offset", "Where `b` is steered to, in `a`'s frame.")
          .in_frame_of_a(WorldValue::point)
          .in(Unit::length, {-reach.high, reach.high})
          .only_for(bits(motor))
          .by_default("as at creation"),
      field<&Joint::angular_offset>("angular_offset", "The angle that it is steered to.")
          .in_frame_of_a(WorldValue::angle)
          .only_for(bits(motor))
          .by_default("as at creation"),
      field<&Joint::max_force>("max_force", "The most that it pulls or brakes with.")
          .in(Unit::force, not_negative)
          .only_for(capped),
      field<&Joint::max_torque>("max_torque", "Likewise.").in(Unit::torque, not_negative).only_for(capped),
      field<&Joint::correction>("correction", "The share of the gap closed in each engine step.")
          .within({0, 1})
          .only_for(bits(motor)),
      field<&Joint::hertz>("hertz", "The frequency of a spring that pulls towards `length`, or towards `target`.")
          .within({0, 1e6})
          .only_for(also_sprung)
          .by_default("a mouse joint's 5, at a ratio of 0.7")
          .affects(Affects::other_keys),
      field<&Joint::damping_ratio>("damping_ratio", "With `hertz`. 1 is critical.")
          .within({0, 1e6})
          .only_for(also_sprung)
          .by_default("0"),
      field<&Joint::stiffness>("stiffness", "Instead of `hertz`: force for each unit of stretch.")
          .within(not_negative)
          .only_for(also_sprung)
          .affects(Affects::other_keys),
      field<&Joint::damping>("damping", "With `stiffness`: force for each unit of speed.")
          .within(not_negative)
          .only_for(also_sprung)
          .by_default("0"),
      field<&Joint::target>("target", "The world point that it pulls `b`'s anchor towards.")
          .in_world(WorldValue::point)
          .in(Unit::length, coordinate)
          .only_for(bits(mouse))
          .by_default("the anchor"),
      field<&Joint::max_force>("max_force", "The most that it pulls with.")
          .in(Unit::force, not_negative)
          .only_for(bits(mouse))
          .required(),
      field<&Joint::ground_a>("ground_a", "The world point that `a` hangs from.")
          .in_world(WorldValue::point)
          .in(Unit::length, coordinate)
          .only_for(bits(pulley))
          .required(),
      field<&Joint::ground_b>("ground_b", "The world point that `b` hangs from.")
          .in_world(WorldValue::point)
          .in(Unit::length, coordinate)
          .only_for(bits(pulley))
          .required(),
      field<&Joint::length_a>("length_a", "Of the rope from `ground_a` to `a`.")
          .in(Unit::length, reach)
          .only_for(bits(pulley))
          .by_default("as at creation"),
      field<&Joint::length_b>("length_b", "Of the rope from `ground_b` to `b`.")
          .in(Unit::length, reach)
          .only_for(bits(pulley))
          .by_default("as at creation"),
      field<&Joint::joint_a>("joint_a", "A revolute or prismatic joint. The gear goes when either of its joints does.")
          .names_entities()
          .only_for(bits(gear))
          .required()
          .immutable(),
      field<&Joint::joint_b>("joint_b", "The other one.").names_entities().only_for(bits(gear)).required().immutable(),
      field<&Joint::ratio>("ratio", "The angle or translation of `joint_a` + this × that of `joint_b` stays constant.")
          .within({-1e6, 1e6})
          .only_for(bits(gear)),
      // After the gear's, since `set` is checked at load against the first row that has its key.
      field<&Joint::ratio>("ratio", "`length_a` + this × `length_b` stays constant.")
          .within({1e-6, 1e6})
          .only_for(bits(pulley)),
      field<&Joint::motor_enabled>("motor_enabled", "Switches the motor off and on.")
          .only_for(turning | bits(prismatic)),
      field<&Joint::limits_enabled>("limits_enabled", "Switches the limits off and on.")
          .only_for(turning | bits(prismatic)),
  };
  return {&rows, &joint};
}

}  // namespace restep
