#include "scene/fields/tables.hpp"

namespace restep {

Part part_of(Input& input) {
  static const Fields rows{
      field<&Input::values>("values", "The numbers that it may be. It starts at the first."),
      field<&Input::range>("range",
                           "Instead of `values`: the lowest and the highest. It starts at the number nearest to 0."),
      field<&Input::hold>("hold", "With `inputs = \"random\"`: the mean time between its changes.")
          .within({.low = 1})
          .by_default("`\"0.25s\"`"),
      field<&Input::key>("key", "For a [program]: a key by X11's name for it. The input is 1 while that is held.")
          .literal_text(),
      field<&Input::keys>("keys", "For a [program]: keys, each with the value that holds it. At 0, none is held.")
          .holding(ValueType::named_formulas),
      field<&Input::mouse>("mouse",
                           "For a [program]: `x` or `y` in the window's pixels, or the button `left`, `middle`, "
                           "`right`, `wheel_up` or `wheel_down`.")
          .literal_text(),
  };
  return {&rows, &input};
}

Part part_of(Instance& instance) {
  using I = Instance;
  static const Fields rows{
      field<&I::file>("file", "A scene file, relative to this one.").required().literal_text(),
      field<&I::name>("name", "The prefix of its names, and its entities' tag.").by_default("`instance_0`, …"),
      field<&I::position>("position", "Where the file's origin goes."),
      field<&I::angle>("angle", "By which it is turned about that origin."),
      field<&I::params>("params", "Values for the file's own params.").holding(ValueType::named_params),
      field<&I::expect>("expect", "Whether the file's expectations come along."),
  };
  return {&rows, &instance};
}

Part part_of(Schedule& schedule) {
  static const Fields rows{
      field<&Schedule::at>("at", "A time, or a list of times.").essential().instead_of("from to every"),
      field<&Schedule::from>("from", "Instead of `at`: the first time.").essential().by_default("0"),
      field<&Schedule::to>("to", "The last time, included.").essential().by_default("the last frame"),
      field<&Schedule::every>("every", "Counted from `from`.").within({.low = 1}).by_default("1"),
  };
  return {&rows, &schedule};
}

Part part_of(EventFilter& filter) {
  using F = EventFilter;
  static const Fields rows{
      field<&F::type>("event", "The type of event.").required(),
      field<&F::a>("a", "A selector for its first side. Contact and sensor events match in either order.")
          .names_entities()
          .by_default("any"),
      field<&F::b>("b", "A selector for its second side.").essential().names_entities().by_default("any"),
      field<&F::material>("material", "One of its colliders has this material.").by_default("any"),
      field<&F::where>("where", "A condition, which may read `event.speed` and the event's other numbers."),
  };
  return {&rows, &filter};
}

Part part_of(Effect& effect) {
  using enum Verb;
  using E = Effect;
  constexpr unsigned speeds = bits(walk, jump, launch);
  static const Fields rows{
      field<&E::verb>("do", "What it does.").discriminator(),
      field<&E::target>(
          "target",
          "A selector; `\"$a\"` or `\"$b\"` for a side of the `on` event; `\"world\"` to set gravity. Each match "
          "is `it`.")
          .names_entities()
          .required(~(bits(spawn, assign) | step_verbs)),
      field<&E::vector>("value", "A change of momentum.")
          .in_world(WorldValue::vector)
          .in(Unit::impulse)
          .only_for(bits(impulse))
          .required(),
      field<&E::vector>("value", "It lasts for the whole next frame.")
          .in_world(WorldValue::vector)
          .in(Unit::force)
          .only_for(bits(force))
          .required(),
      field<&E::amount>("value", "A change of angular momentum.")
          .in(Unit::angular_impulse)
          .only_for(bits(angular_impulse))
          .required(),
      field<&E::amount>("value", "It lasts for the whole next frame.")
          .in(Unit::torque)
          .only_for(bits(torque))
          .required(),
      field<&E::amount>(
          "value", "A character's speed: along x until changed, upward when next on the ground, or upward at once.")
          .in(Unit::speed, {-1e4, 1e4})
          .only_for(speeds)
          .required(),
      field<&E::vector>("value", "A character's whole velocity, with gravity off until the next `walk`.")
          .in_world(WorldValue::vector)
          .in(Unit::speed, {-1e4, 1e4})
          .only_for(bits(drive))
          .required(),
      field<&E::point>("point", "A world point.")
          .in_world(WorldValue::point)
          .in(Unit::length, coordinate)
          .only_for(bits(impulse, force))
          .by_default("the centre of mass"),
      field<&E::values>("values", "Keys of the target, and their new values.").only_for(bits(set)).required(),
      field<&E::position>("position",
                          "A kinematic body gets there in the next frame, carrying and pushing as it goes. For "
                          "`spawn`: where its `parts` go.")
          .in_world(WorldValue::point)
          .essential()
          .in(Unit::length, coordinate)
          .only_for(bits(move_to, spawn)),
      field<&E::angle>("angle", "Likewise.").in_world(WorldValue::angle).essential().only_for(bits(move_to, spawn)),
      field<&E::body>("body", "A table of a body's keys.").only_for(bits(spawn)),
      field<&E::joint>("joint", "Or of a joint's.").only_for(bits(spawn)),
      field<&E::character>("character", "Or of a character's.").only_for(bits(spawn)),
      field<&E::collider>("collider", "Or of a collider's, to add to each target.").only_for(bits(spawn)),
      field<&E::parts>("parts", "Written by `shrink`, for an `instance`: its entities.")
          .machine_written()
          .only_for(bits(spawn)),
      field<&E::assignments>("values",
                             "Variables of `[vars]`, and their new values. All are evaluated before any is stored.")
          .holding(ValueType::named_formulas)
          .only_for(bits(assign))
          .required(),
      field<&E::other>("other",
                       "A selector. The keys below hold for the next frame, between each target and each of these.")
          .names_entities()
          .machine_written()
          .only_for(bits(contact))
          .required(),
      field<&E::update>("update",
                        "Box2D may update a pair several times in a step. They hold only for this update, from 0.")
          .within({0, 1e9})
          .machine_written()
          .only_for(bits(contact))
          .by_default("all"),
      field<&E::collide>("collide", "The contact filter's answer, which Box2D asks for as the two come near.")
          .machine_written()
          .only_for(bits(contact)),
      field<&E::enabled>("enabled", "If false, they pass through each other.")
          .essential()
          .machine_written()
          .only_for(bits(contact)),
      field<&E::friction>("friction", "Instead of the mix of the two colliders'.")
          .within({0, 1e18})
          .machine_written()
          .only_for(bits(contact)),
      field<&E::restitution>("restitution", "Instead of the larger of the two.")
          .machine_written()
          .only_for(bits(contact)),
      field<&E::restitution_threshold>("restitution_threshold", "Instead of the lower of the two.")
          .in(Unit::speed)
          .machine_written()
          .only_for(bits(contact)),
      field<&E::tangent_speed>("tangent_speed", "Of one surface along the other, as on a conveyor.")
          .in(Unit::speed)
          .machine_written()
          .only_for(bits(contact)),
      field<&E::velocity>("velocity", "The target's body gets it when they touch, in mid-step.")
          .in_world(WorldValue::vector)
          .in(Unit::speed)
          .machine_written()
          .only_for(bits(contact)),
      field<&E::angular_velocity>("angular_velocity", "Likewise.").machine_written().only_for(bits(contact)),
      field<&E::force>("force", "It replaces the force on the target's body when they touch.")
          .in_world(WorldValue::vector)
          .in(Unit::force)
          .machine_written()
          .only_for(bits(contact)),
      field<&E::torque>("torque", "Likewise.").in(Unit::torque).machine_written().only_for(bits(contact)),
  };
  return {&rows, &effect};
}

Part part_of(Action& action) {
  static const Fields rows{
      field<&Action::name>("name", "For `--set`, and to keep its random draws when other actions are added."),
      field<&Action::when>("when", "It fires only while this is true."),
      field<&Action::on_table>("on", "An event filter. It fires once for each matching event of the frame."),
      field<&Action::once>("once", "It fires one time at most."),
      field<&Action::setup>("setup",
                            "It fires once, before frame 0 is recorded. For `spawn`, `set`, `impulse` and `destroy`.")
          .machine_written(),
  };
  return {&rows, &action};
}

Part part_of(QuerySpec& search) {
  using enum QueryType;
  using S = QuerySpec;
  constexpr unsigned casts = bits(ray, circle_cast);
  static const Fields rows{
      field<&S::type>("type", "A ray skips a collider that it starts inside; a circle cast hits it at distance 0.")
          .discriminator(),
      field<&S::origin>("origin", "Where it starts, or its centre.")
          .in_world(WorldValue::point)
          .in(Unit::length, coordinate)
          .required(),
      field<&S::end>("end", "Where it ends.")
          .in_world(WorldValue::point)
          .in(Unit::length, coordinate)
          .only_for(casts)
          .instead_of("direction distance"),
      field<&S::direction>("direction", "Instead of `end`; of any length.")
          .in_world(WorldValue::vector)
          .only_for(casts),
      field<&S::distance>("distance", "With `direction`.").in(Unit::length, reach).only_for(casts),
      field<&S::all>("all", "Every hit, not only the nearest.").only_for(casts),
      field<&S::radius>("radius", "Of the circle.")
          .in(Unit::length, half_extent)
          .only_for(bits(circle_cast, overlap_circle))
          .required(),
      field<&S::size>("size", "Full width and height.").in(Unit::length, extent).only_for(bits(overlap_box)).required(),
      field<&S::angle>("angle", "Of the box.").in_world(WorldValue::angle).only_for(bits(overlap_box)),
      field<&S::layers>("layers", "The layers that it sees.").by_default("all"),
      field<&S::category>("category", "Instead of `layers`: as for a collider.").within(filter_bits).by_default("all"),
      field<&S::mask>("mask", "Likewise.").within(filter_bits).by_default("all"),
      field<&S::ignore>("ignore", "A selector of what it doesn't see.").names_entities(),
      field<&S::sensors>("sensors", "Whether it sees sensors."),
      field<&S::characters>("characters", "Whether it sees characters."),
  };
  return {&rows, &search};
}

Part part_of(Query& query) {
  static const Fields rows{
      field<&Query::name>("name", "Expressions read its latest result by this name.")
          .essential()
          .by_default("`query_0`, …"),
      field<&Query::tags>("tags", "For selectors."),
  };
  return {&rows, &query};
}

Part part_of(Expectation& expectation) {
  using E = Expectation;
  static const Fields rows{
      field<&E::name>("name", "Shown when it fails."),
      field<&E::that>("that", "True at each scheduled frame; by default the last."),
      field<&E::always>("always", "True at each scheduled frame; by default all."),
      field<&E::eventually>("eventually", "True at one scheduled frame or more."),
      field<&E::never>("never", "False at each scheduled frame; by default all."),
      field<&E::duration>(
          "for", "With `never` or `eventually`: the condition counts only once it has held this long without a break."),
      field<&E::each>("each", "A selector. The expression is judged for each match that exists, as `it`.")
          .names_entities(),
      field<&E::optional>("optional", "If the run stops before it is due, it is skipped, and doesn't fail."),
  };
  return {&rows, &expectation};
}

Part counts_of(Expectation& expectation) {
  using E = Expectation;
  constexpr Range whole{.low = 0, .high = 9e15};
  static const Fields rows{
      field<&E::count>("count", "How many events must match.")
          .within(whole)
          .by_default("at least one")
          .instead_of("min_count max_count"),
      field<&E::min_count>("min_count", "Instead of `count`: the fewest.").within(whole),
      field<&E::max_count>("max_count", "The most.").within(whole),
  };
  return {&rows, &expectation};
}

}  // namespace restep
