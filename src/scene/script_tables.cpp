#include "scene/tables.hpp"

namespace restep {

Part part_of(Schedule& schedule) {
  static const Fields rows{
      {.key = "at", .slot = member<&Schedule::at>, .doc = "A time, or a list of times."},
      {.key = "from", .slot = member<&Schedule::from>, .doc = "Instead of `at`: the first time.", .fallback = "0"},
      {.key = "to", .slot = member<&Schedule::to>, .doc = "The last time, included.", .fallback = "the last frame"},
      {.key = "every",
       .slot = member<&Schedule::every>,
       .doc = "Counted from `from`.",
       .range = {.low = 1},
       .fallback = "1"},
  };
  return {&rows, &schedule};
}

Part part_of(EventFilter& filter) {
  using F = EventFilter;
  static const Fields rows{
      {.key = "event", .slot = member<&F::type>, .doc = "The type of event.", .required = always_required},
      {.key = "a",
       .slot = member<&F::a>,
       .doc = "A selector for its first side. Contact and sensor events match in either order.",
       .fallback = "any"},
      {.key = "b", .slot = member<&F::b>, .doc = "A selector for its second side.", .fallback = "any"},
      {.key = "material",
       .slot = member<&F::material>,
       .doc = "One of its colliders has this material.",
       .fallback = "any"},
      {.key = "where",
       .slot = member<&F::where>,
       .doc = "A condition, which may read `event.speed` and the event's other numbers."},
  };
  return {&rows, &filter};
}

Part part_of(Effect& effect) {
  using enum Verb;
  using E = Effect;
  constexpr unsigned speeds = bits(walk, jump, launch);
  static const Fields rows{
      {.key = "do", .slot = member<&E::verb>, .doc = "What it does.", .required = always_required, .decides = true},
      {.key = "target",
       .slot = member<&E::target>,
       .doc = "A selector; `\"$a\"` or `\"$b\"` for a side of the `on` event; `\"world\"` to set gravity. Each match "
              "is `it`.",
       .required = ~bits(spawn)},
      {.key = "value",
       .slot = member<&E::vector>,
       .doc = "A change of momentum.",
       .unit = Unit::impulse,
       .only = bits(impulse),
       .required = always_required},
      {.key = "value",
       .slot = member<&E::vector>,
       .doc = "It lasts for the whole next frame.",
       .unit = Unit::force,
       .only = bits(force),
       .required = always_required},
      {.key = "value",
       .slot = member<&E::amount>,
       .doc = "A change of angular momentum.",
       .unit = Unit::angular_impulse,
       .only = bits(angular_impulse),
       .required = always_required},
      {.key = "value",
       .slot = member<&E::amount>,
       .doc = "It lasts for the whole next frame.",
       .unit = Unit::torque,
       .only = bits(torque),
       .required = always_required},
      {.key = "value",
       .slot = member<&E::amount>,
       .doc = "A character's speed: along x until changed, upward when next on the ground, or upward at once.",
       .unit = Unit::speed,
       .range = {-1e4, 1e4},
       .only = speeds,
       .required = always_required},
      {.key = "value",
       .slot = member<&E::vector>,
       .doc = "A character's whole velocity, with gravity off until the next `walk`.",
       .unit = Unit::speed,
       .range = {-1e4, 1e4},
       .only = bits(drive),
       .required = always_required},
      {.key = "point",
       .slot = member<&E::point>,
       .doc = "A world point.",
       .unit = Unit::length,
       .range = coordinate,
       .only = bits(impulse, force),
       .fallback = "the centre of mass"},
      {.key = "values",
       .slot = member<&E::values>,
       .doc = "Keys of the target, and their new values.",
       .only = bits(set),
       .required = always_required},
      {.key = "position",
       .slot = member<&E::position>,
       .doc = "A kinematic body gets there in the next frame, carrying and pushing as it goes.",
       .unit = Unit::length,
       .range = coordinate,
       .only = bits(move_to)},
      {.key = "angle", .slot = member<&E::angle>, .doc = "Likewise.", .only = bits(move_to)},
      {.key = "body", .slot = member<&E::body>, .doc = "A table of a body's keys.", .only = bits(spawn)},
      {.key = "joint", .slot = member<&E::joint>, .doc = "Or of a joint's.", .only = bits(spawn)},
      {.key = "character", .slot = member<&E::character>, .doc = "Or of a character's.", .only = bits(spawn)},
      {.key = "collider",
       .slot = member<&E::collider>,
       .doc = "Or of a collider's, to add to each target.",
       .only = bits(spawn)},
  };
  return {&rows, &effect};
}

Part part_of(Action& action) {
  static const Fields rows{
      {.key = "name",
       .slot = member<&Action::name>,
       .doc = "For `--set`, and to keep its random draws when other actions are added."},
      {.key = "when", .slot = member<&Action::when>, .doc = "It fires only while this is true."},
      {.key = "on",
       .slot = member<&Action::on_table>,
       .doc = "An event filter. It fires once for each matching event of the frame."},
      {.key = "once", .slot = member<&Action::once>, .doc = "It fires one time at most."},
  };
  return {&rows, &action};
}

Part part_of(Search& search) {
  using enum QueryType;
  using S = Search;
  constexpr unsigned casts = bits(ray, circle_cast);
  static const Fields rows{
      {.key = "type",
       .slot = member<&S::type>,
       .doc = "A ray skips a collider that it starts inside; a circle cast hits it at distance 0.",
       .required = always_required,
       .decides = true},
      {.key = "origin",
       .slot = member<&S::origin>,
       .doc = "Where it starts, or its centre.",
       .unit = Unit::length,
       .range = coordinate,
       .required = always_required},
      {.key = "end",
       .slot = member<&S::end>,
       .doc = "Where it ends.",
       .unit = Unit::length,
       .range = coordinate,
       .only = casts},
      {.key = "direction", .slot = member<&S::direction>, .doc = "Instead of `end`; of any length.", .only = casts},
      {.key = "distance",
       .slot = member<&S::distance>,
       .doc = "With `direction`.",
       .unit = Unit::length,
       .range = reach,
       .only = casts},
      {.key = "all", .slot = member<&S::all>, .doc = "Every hit, not only the nearest.", .only = casts},
      {.key = "radius",
       .slot = member<&S::radius>,
       .doc = "Of the circle.",
       .unit = Unit::length,
       .range = half_extent,
       .only = bits(circle_cast, overlap_circle),
       .required = always_required},
      {.key = "size",
       .slot = member<&S::size>,
       .doc = "Full width and height.",
       .unit = Unit::length,
       .range = extent,
       .only = bits(overlap_box),
       .required = always_required},
      {.key = "angle", .slot = member<&S::angle>, .doc = "Of the box.", .only = bits(overlap_box)},
      {.key = "layers", .slot = member<&S::layers>, .doc = "The layers that it sees.", .fallback = "all"},
      {.key = "category",
       .slot = member<&S::category>,
       .doc = "Instead of `layers`: as for a collider.",
       .range = filter_bits,
       .fallback = "all"},
      {.key = "mask", .slot = member<&S::mask>, .doc = "Likewise.", .range = filter_bits, .fallback = "all"},
      {.key = "ignore", .slot = member<&S::ignore>, .doc = "A selector of what it doesn't see."},
      {.key = "sensors", .slot = member<&S::sensors>, .doc = "Whether it sees sensors."},
      {.key = "characters", .slot = member<&S::characters>, .doc = "Whether it sees characters."},
  };
  return {&rows, &search};
}

Part part_of(Query& query) {
  static const Fields rows{
      {.key = "name",
       .slot = member<&Query::name>,
       .doc = "Expressions read its latest result by this name.",
       .fallback = "`query_0`, …"},
      {.key = "tags", .slot = member<&Query::tags>, .doc = "For selectors."},
  };
  return {&rows, &query};
}

Part part_of(Expectation& expectation) {
  using E = Expectation;
  static const Fields rows{
      {.key = "name", .slot = member<&E::name>, .doc = "Shown when it fails."},
      {.key = "that", .slot = member<&E::that>, .doc = "True at each scheduled frame; by default the last."},
      {.key = "always", .slot = member<&E::always>, .doc = "True at each scheduled frame; by default all."},
      {.key = "eventually", .slot = member<&E::eventually>, .doc = "True at one scheduled frame or more."},
      {.key = "each",
       .slot = member<&E::each>,
       .doc = "A selector. The expression is judged for each match that exists, as `it`."},
  };
  return {&rows, &expectation};
}

Part counts_of(Expectation& expectation) {
  using E = Expectation;
  constexpr Range whole{.low = 0, .high = 9e15};
  static const Fields rows{
      {.key = "count",
       .slot = member<&E::count>,
       .doc = "How many events must match.",
       .range = whole,
       .fallback = "at least one"},
      {.key = "min_count", .slot = member<&E::min_count>, .doc = "Instead of `count`: the fewest.", .range = whole},
      {.key = "max_count", .slot = member<&E::max_count>, .doc = "The most.", .range = whole},
  };
  return {&rows, &expectation};
}

}  // namespace restep
