#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/body_state.hpp"
#include "scene/spec/script.hpp"
#include "tap/box2d2/calls.hpp"
#include "trace/frame.hpp"

namespace restep {

using ProgramKey = restep_tap::Key;

// Something that came, went or changed in a program's world.
struct EntityChange {
  enum class Type : std::uint8_t { created, changed, reshaped, teleported, destroyed };

  Type type = Type::changed;
  ProgramKey key = 0;
  // A collider's body; or a joint's two bodies, and a gear's two joints.
  std::array<ProgramKey, 4> others{};
  // The whole entity afterwards. A new one has a name that no other has had in this run.
  std::variant<std::monostate, Body, Collider, Joint> spec;
  std::string given_name;            // What `restep_name` asked for.
  bool hides_sensor_events = false;  // Of a collider whose overlaps the engine may not report.
};

// A call that a program made, as the action that would repeat it in Box2D 2.4.
struct ReplayCall {
  // How its place among the frame's other calls matters.
  enum class Order : std::uint8_t {
    between,    // It comes before some later call on the same body.
    last,       // It was found at the start of the step, after all of those and of the next two kinds.
    teleport,   // It changes the broad phase, whose layout depends on the order.
    structure,  // So does this.
    callback,   // A callback made it, perhaps after the `last` ones.
  };

  Verb verb = Verb::set;
  Order order = Order::between;
  ProgramKey key = 0;                 // 0 is the world.
  std::optional<std::size_t> change;  // Its place in the frame's `changes`.
  // For `set` the keys that changed. For `contact` a list of tables, which replace the pair's earlier ones. For the
  // other verbs, `value`.
  Node values;
  ProgramKey other = 0;    // The second collider of a `contact`,
  bool is_filter = false;  // and whether the contact filter gave those answers.
};

// What a program did from one frame to the next, and what came of it.
struct ProgramFrame {
  // What any engine shows. The driver reads only these.
  std::int32_t world = 0;  // Its number. Keys start afresh in each.
  std::optional<std::array<std::int32_t, 3>> box2d3_version;
  std::vector<EntityChange> changes;
  std::optional<Vec> gravity;
  std::optional<float> time_step;  // None for frame 0, and for a table.
  std::vector<restep_tap::TouchChange> touches;
  std::vector<BodyState> states;         // Oldest body first.
  std::vector<double> inputs;            // The values of the scene's inputs.
  std::map<std::string, double> probes;  // Those that it set with `restep_probe`.
  std::uint64_t calls_digest = 0;
  std::vector<std::pair<ProgramKey, Note>> call_notes;  // The first few calls, for reports, with what each is about.
  bool is_blank = false;        // A table that starts later than frame 0 says nothing of this frame.
  bool has_usual_heap = false;  // Though it was to have another.

  // Box2D 2.4's calls, from which a Playthrough makes a scene.
  std::vector<ReplayCall> calls;
  std::optional<restep_tap::StepSettings> step;
  Strings unreplayable;  // What it did that no scene can repeat.
};

}  // namespace restep
