#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/limits.hpp"
#include "scene/spec/script.hpp"

namespace restep {

// One row a key. Reading, `--set`, the `set` action, snapshots, "changed since golden", the JSON Schema and the
// reference page are all functions over these rows.

// An enum, by its words.
struct Choice {
  std::uint8_t* value;
  const Strings* words;
};

using Slot =
    std::variant<bool*, double*, std::optional<double>*, std::int64_t*, std::optional<std::int64_t>*, Vec*,
                 std::optional<Vec>*, Points*, std::vector<double>*, std::vector<std::int64_t>*, std::vector<Triangle>*,
                 std::string*, Strings*, Choice, std::optional<Time>*, std::vector<Time>*, Formula*, const Node**>;

// What a key's value looks like in a file.
enum class ValueType : std::uint8_t {
  flag,
  number,
  whole,
  pair,
  points,
  numbers,
  wholes,
  whole_or_wholes,
  triangles,
  text,
  texts,
  word,
  time,
  times,
  formula,
  formula_or_named,
  counts,
  layer_pairs,
  log,
  named_formulas,
  named_params,
  varied_keys,
  named_texts,
  table,
  tables,
  named_tables,
};

// What the texts in a key's value are.
enum class Role : std::uint8_t {
  expression,
  time,     // An expression in frames, or in seconds with an `s`.
  word,     // Text in which only {braces} hold expressions.
  entity,   // A word that names or selects entities.
  literal,  // Text in which braces are just braces.
};

// What a value in world coordinates is, for an instance that is moved or turned.
enum class WorldValue : std::uint8_t { none, point, vector, angle };

enum class Unit : std::uint8_t { none, length, speed, acceleration, force, impulse, torque, angular_impulse, inertia };

// How many times a length enters the unit: 1 for a force, 2 for a torque.
inline int length_power(Unit unit) {
  switch (unit) {
    case Unit::none: return 0;
    case Unit::length:
    case Unit::speed:
    case Unit::acceleration:
    case Unit::force:
    case Unit::impulse: return 1;
    case Unit::torque:
    case Unit::angular_impulse:
    case Unit::inertia: return 2;
  }
  unreachable();
}

// How many of the scene's units make one SI unit.
inline double scale_of(Unit unit, double units_per_meter) {
  double scale = 1;
  for (int power = length_power(unit); power > 0; --power) scale *= units_per_meter;
  return scale;
}

// What must be done again when the `set` action changes a key.
enum class Affects : std::uint8_t {
  mass,        // The body's mass is computed again.
  geometry,    // The collider is rebuilt.
  solidity,    // It is rebuilt if the value differs.
  placement,   // What is around the body wakes.
  motion,      // A `move_to` under way is cancelled.
  other_keys,  // It decides which values of other keys are valid.
};

// In metres, both ends included.
struct Range {
  double low = -3e38;
  double high = 3e38;

  // The range of a length in a world that reaches `extent` metres each way.
  Range in_world(double extent) const {
    const auto scaled = [&](double bound) {
      const bool follows_world = std::abs(bound) == limit::coordinate || std::abs(bound) == 2 * limit::coordinate;
      return follows_world ? bound * (extent / limit::coordinate) : bound;
    };
    return {.low = scaled(low), .high = scaled(high)};
  }
};

constexpr unsigned all_variants = ~0U;

// One key of a TOML table. A table's "discriminator" is the key that says which others exist, as `shape` or a joint's
// `type` does, and each of its values is a "variant". Rows are written as
//   field<&Shape::radius>("radius", "Of the circle.").in(Unit::length, half_extent).only_for(bits(circle)).required()
struct Field {
  std::string_view key;
  Slot (*slot)(void* object) = nullptr;
  const char* doc = "";
  Role role = Role::expression;
  ValueType node_type = ValueType::table;  // If its member is a Node, which the loader reads by hand.
  WorldValue world_value = WorldValue::none;
  bool is_in_frame_of_a = false;  // Of a joint. That is the world's frame only if it has no `a`.
  Unit unit = Unit::none;
  Range range;
  unsigned variants = all_variants;  // Those that have this key.
  unsigned required_for = 0;
  bool is_discriminator = false;  // Only a table's first row may be.
  bool is_immutable = false;      // `set` may not change it.
  bool is_inherited = true;       // From an included file.
  bool is_essential = false;      // Without it a scene might still fail, but for another reason, so `shrink` keeps it.
  bool is_machine_written = false;  // By `record` or `shrink`. The reference lists it apart.
  const char* fallback = nullptr;   // In words, for the reference, where the default isn't a value.
  const char* rivals = "";          // Keys, between spaces, that say the same thing in another way.
  unsigned effects = 0;             // Of Affects.

  Field in(Unit value, Range limits = {}) const { return with(&Field::unit, value).within(limits); }
  Field within(Range limits) const { return with(&Field::range, limits); }
  Field only_for(unsigned set) const { return with(&Field::variants, set); }
  Field required(unsigned set = all_variants) const { return with(&Field::required_for, set); }
  Field discriminator() const { return with(&Field::is_discriminator, true).required(); }
  Field immutable() const { return with(&Field::is_immutable, true); }
  Field literal_text() const { return with(&Field::role, Role::literal); }
  Field names_entities() const { return with(&Field::role, Role::entity); }
  Field holding(ValueType type) const { return with(&Field::node_type, type); }
  Field not_inherited() const { return with(&Field::is_inherited, false); }
  Field in_world(WorldValue what) const { return with(&Field::world_value, what); }
  Field in_frame_of_a(WorldValue what) const { return in_world(what).with(&Field::is_in_frame_of_a, true); }
  Field essential() const { return with(&Field::is_essential, true); }
  Field machine_written() const { return with(&Field::is_machine_written, true); }
  Field by_default(const char* words) const { return with(&Field::fallback, words); }
  Field instead_of(const char* keys) const { return with(&Field::rivals, keys); }
  Field affects(std::same_as<Affects> auto... what) const { return with(&Field::effects, bits(what...)); }

 private:
  template <class T>
  Field with(T Field::* setting, T value) const {
    Field copy = *this;
    copy.*setting = value;
    return copy;
  }
};

using Fields = std::vector<Field>;

template <class Object, class Value>
Object* owner_of(Value Object::*);

// A member of a base class is found at the same address, since a spec has at most one base.
template <auto Member>
Slot member(void* object) {
  auto& value = static_cast<decltype(owner_of(Member))>(object)->*Member;
  using Value = std::remove_reference_t<decltype(value)>;
  if constexpr (std::is_enum_v<Value>) {
    return Choice{.value = reinterpret_cast<std::uint8_t*>(&value), .words = &words<Value>()};
  } else {
    return &value;
  }
}

template <class Object, class Value>
constexpr Role usual_role(Value Object::* /*member*/) {
  if (std::is_same_v<Value, std::optional<Time>> || std::is_same_v<Value, std::vector<Time>>) return Role::time;
  if (std::is_same_v<Value, std::string> || std::is_same_v<Value, Strings> || std::is_enum_v<Value>) return Role::word;
  return Role::expression;
}

template <auto Member>
Field field(std::string_view key, const char* doc) {
  return {.key = key, .slot = member<Member>, .doc = doc, .role = usual_role(Member)};
}

constexpr Range not_negative{.low = 0};
constexpr Range coordinate{.low = -limit::coordinate, .high = limit::coordinate};
constexpr Range reach{.low = 0, .high = 2 * limit::coordinate};
constexpr Range extent{.low = limit::extent, .high = 2 * limit::coordinate};
constexpr Range half_extent{.low = limit::extent / 2, .high = limit::coordinate};
constexpr Range shape_extent{.low = limit::thinnest, .high = 2 * limit::coordinate};
constexpr Range shape_radius{.low = limit::thinnest / 2, .high = limit::coordinate};
constexpr Range filter_bits{.low = 0, .high = 0xffffffff};

// Rows and the struct that they describe. A TOML table is one or more of these.
struct Part {
  const Fields* fields;
  void* object;

  // The value of the deciding key as a set of one; all, if there is no such key.
  unsigned variant() const {
    return fields->front().is_discriminator ? bits(*std::get<Choice>(fields->front().slot(object)).value) : ~0U;
  }
};

using Parts = std::vector<Part>;

}  // namespace restep
