#pragma once

#include <span>
#include <variant>

#include "base/limits.hpp"
#include "scene/script.hpp"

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

enum class Unit : std::uint8_t { none, length, speed, acceleration, force, impulse, torque, angular_impulse, inertia };

// How many scene units make one of ours.
inline double scale_of(Unit unit, double units_per_meter) {
  if (unit == Unit::none) return 1;
  return unit >= Unit::torque ? units_per_meter * units_per_meter : units_per_meter;
}

// In metres, both ends included.
struct Range {
  double low = -3e38;
  double high = 3e38;
};

struct Field {
  std::string_view key;
  Slot (*slot)(void* object);
  const char* doc;
  Unit unit = Unit::none;
  Range range;
  unsigned only = ~0U;             // The values of the table's `decides` key for which this one exists.
  unsigned required = 0;           // Likewise, those for which it must be given.
  bool decides = false;            // Only a table's first row may.
  bool frozen = false;             // `set` may not change it.
  bool plain = false;              // Braces in its text are just braces.
  const char* fallback = nullptr;  // In words, for the reference, where the default isn't a value.
};

using Fields = std::vector<Field>;

template <class Object, class Value>
Object* owner_of(Value Object::*);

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

constexpr unsigned always_required = ~0U;
constexpr Range not_negative{.low = 0};
constexpr Range coordinate{.low = -limit::coordinate, .high = limit::coordinate};
constexpr Range reach{.low = 0, .high = 2 * limit::coordinate};
constexpr Range extent{.low = limit::extent, .high = 2 * limit::coordinate};
constexpr Range half_extent{.low = limit::extent / 2, .high = limit::coordinate};
constexpr Range filter_bits{.low = 0, .high = 0xffffffff};

// Rows and the struct that they describe. A TOML table is one or more of these.
struct Part {
  const Fields* fields;
  void* object;

  // The value of the deciding key as a set of one; all, if there is no such key.
  unsigned variant() const {
    return fields->front().decides ? bits(*std::get<Choice>(fields->front().slot(object)).value) : ~0U;
  }
};

using Parts = std::vector<Part>;

}  // namespace restep
