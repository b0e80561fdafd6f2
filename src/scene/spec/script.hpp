#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/node.hpp"
#include "expr/expression.hpp"
#include "model/event.hpp"
#include "scene/spec/specs.hpp"

namespace restep {

// What a scene does and asks as it runs.

// The values of i, j and k in one copy of a repeated table.
struct Indices {
  std::array<std::int64_t, 3> values{};
  std::size_t count = 0;
};

struct Formula {
  std::shared_ptr<const Term> term;  // Null if none was given.
  std::string text;
  Location at;

  explicit operator bool() const { return term != nullptr; }
};

struct Time {
  FrameNumber frame = 0;
  auto operator<=>(const Time&) const = default;
};

struct Schedule {
  std::vector<Time> at;  // Sorted.
  std::optional<Time> from;
  std::optional<Time> to;
  std::optional<Time> every;

  bool given() const { return !at.empty() || from || to || every; }
  FrameNumber first() const { return at.empty() ? from.value_or(Time{}).frame : at.front().frame; }
  // With no key given, every frame is due.
  bool due(FrameNumber frame) const {
    if (!at.empty()) return std::ranges::binary_search(at, Time{frame});
    return frame >= first() && (!to || frame <= to->frame) && (!every || (frame - first()) % every->frame == 0);
  }
  FrameNumber last(FrameNumber end) const {
    if (!at.empty()) return at.back().frame;
    const FrameNumber stop = to ? to->frame : end;
    return every ? stop - (stop - first()) % every->frame : stop;
  }
};

// Where a table came from, and which of its values must be evaluated each time that it fires.
struct Origin {
  Location at;
  Indices indices;
  std::uint64_t subject = 0;         // For random().
  std::size_t place = 0;             // In its list, which `subject` may depend on.
  std::vector<const Node*> entries;  // As expanded.
  std::vector<const Node*> computed;
};

struct EventFilter {
  EventType type = EventType::contact_begin;
  Strings a;
  Strings b;
  std::string material;
  Formula where;
};

enum class Verb : std::uint8_t {
  impulse,
  force,
  angular_impulse,
  torque,
  set,
  move_to,
  spawn,
  destroy,
  walk,
  jump,
  launch,
  drive,
  drop_through,
  assign,
  contact,
  pause,
  skip_block_solver
};
constexpr std::string_view spelling(Verb /*tag*/) {
  return "impulse force angular_impulse torque set move_to spawn destroy walk jump launch drive drop_through assign "
         "contact pause skip_block_solver";
}

// These change how the next frame is stepped, and have no target.
constexpr unsigned step_verbs = bits(Verb::pause, Verb::skip_block_solver);

enum class Collide : std::uint8_t { usual, never, always };
constexpr std::string_view spelling(Collide /*tag*/) { return "usual never always"; }

// What a program's contact filter, BeginContact and PreSolve would do to the contacts of two colliders.
struct ContactRule {
  Strings other;
  std::optional<std::int64_t> update;
  Collide collide = Collide::usual;
  bool enabled = true;
  std::optional<double> friction;
  std::optional<double> restitution;
  std::optional<double> restitution_threshold;
  std::optional<double> tangent_speed;
  // Of the target's body.
  std::optional<Vec> velocity;
  std::optional<double> angular_velocity;
  std::optional<Vec> force;
  std::optional<double> torque;
};

struct Effect : ContactRule {
  Verb verb = Verb::impulse;
  Strings target;
  Vec vector;
  double amount = 0;
  std::optional<Vec> point;
  std::optional<Vec> position;
  std::optional<double> angle;
  const Node* values = nullptr;
  const Node* assignments = nullptr;
  const Node* body = nullptr;
  const Node* joint = nullptr;
  const Node* character = nullptr;
  const Node* collider = nullptr;
  const Node* parts = nullptr;
};

// Another scene file, placed in this one. It is gone once it has been expanded, so it stays in scene units.
struct Instance {
  std::string file;
  std::string name;
  Vec position;
  double angle = 0;
  const Node* params = nullptr;
  bool expect = true;
};

struct CompiledAction;
class Table;

struct Action {
  std::string name;
  Effect effect;
  Formula when;
  const Node* on_table = nullptr;
  std::optional<EventFilter> on;
  bool once = false;
  bool setup = false;
  Schedule schedule;
  Origin origin;
  const Node* table = nullptr;
  unsigned target_kinds = 0;  // The kinds of entity that it can act on.
  FrameNumber start = 0;      // Later than 0 for one added to a snapshot.
  std::shared_ptr<const CompiledAction> compiled;
};

enum class QueryType : std::uint8_t { ray, circle_cast, overlap_point, overlap_circle, overlap_box };
constexpr std::string_view spelling(QueryType /*tag*/) {
  return "ray circle_cast overlap_point overlap_circle overlap_box";
}

struct QuerySpec {
  QueryType type = QueryType::ray;
  Vec origin;
  std::optional<Vec> end;
  std::optional<Vec> direction;
  std::optional<double> distance;
  bool all = false;
  double radius = 0;
  Vec size;
  double angle = 0;
  Strings layers;
  std::optional<std::int64_t> category;
  std::optional<std::int64_t> mask;
  Strings ignore;
  bool sensors = true;
  bool characters = false;

  bool is_cast() const {
    switch (type) {
      case QueryType::ray:
      case QueryType::circle_cast: return true;
      case QueryType::overlap_point:
      case QueryType::overlap_circle:
      case QueryType::overlap_box: return false;
    }
    unreachable();
  }
  Vec motion() const { return end ? *end - origin : normalized(direction.value_or(Vec{})) * distance.value_or(0); }
};

struct Query {
  std::string name;
  Strings tags;
  QuerySpec search;
  std::shared_ptr<const Table> computed;  // The keys of `search` that depend on the run. Null if none does.
  Schedule schedule;
  Origin origin;
};

struct Expectation {
  std::string name;
  Formula that;
  Formula always;
  Formula eventually;
  Formula never;
  std::optional<Time> duration;  // `for`
  Strings each;
  std::optional<EventFilter> event;
  std::optional<std::int64_t> count;
  std::optional<std::int64_t> min_count;
  std::optional<std::int64_t> max_count;
  bool optional = false;
  const Node* table = nullptr;
  Schedule schedule;
  Origin origin;

  const Formula& formula() const {
    if (that) return that;
    if (never) return never;
    return always ? always : eventually;
  }
  // The bounds of its count of events.
  bool has_most_events() const { return count || max_count; }
  std::int64_t least_events() const { return count.value_or(min_count.value_or(has_most_events() ? 0 : 1)); }
  std::int64_t most_events() const { return count.value_or(max_count.value_or(INT64_MAX)); }
};

enum class ProbeRole : std::uint8_t { formula, input, variable };

// A named number that is recorded at each frame. Inputs and variables are recorded and read as probes are.
struct Probe {
  std::string name;
  Formula formula;  // For an input or a variable, a constant.
  ProbeRole role = ProbeRole::formula;
  std::size_t input = 0;  // Its place in the scene's inputs.
  double start = 0;       // A variable's value at frame 0.
};

// A call of initial() or previous(), whose argument must be evaluated before anyone asks for it.
struct HistoryCall {
  Formula formula;  // Keeps `call` alive.
  const Term* call = nullptr;
  Origin origin;
  Strings each;  // What `it` may be, if the argument reads it.
};

}  // namespace restep
