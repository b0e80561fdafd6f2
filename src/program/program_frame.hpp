#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/body_state.hpp"
#include "scene/spec/script.hpp"
#include "tap/stream.hpp"

namespace restep {

using ProgramKey = restep_tap::Key;

// One thing that a program did to its world, as the action that would repeat it.
struct ProgramCall {
  // How its place among the frame's other calls matters.
  enum class Order : std::uint8_t {
    between,    // It comes before some later call on the same body.
    last,       // It was found at the start of the step, after all the calls below.
    teleport,   // It changes the broad phase, whose layout depends on the order.
    structure,  // So does this.
  };

  Verb verb = Verb::set;
  Order order = Order::between;
  ProgramKey key = 0;  // 0 is the world.
  // A collider's body; a joint's two bodies, and a gear's two joints; or the other collider of a contact.
  std::array<ProgramKey, 4> others{};
  // The whole entity after the call. A new one has its name, and a joint leaves the names in `others` empty.
  std::variant<std::monostate, Body, Collider, Joint> spec;
  // For `set` the keys that changed, which is none if Box2D only weighed the body again. For `contact` a list of
  // tables, which replace the pair's earlier ones. For the other verbs, `value`.
  Node values;
  bool is_filter = false;  // Of a `contact`.
  std::uint64_t digest = 0;
};

// What a program did from one frame to the next, and what came of it.
struct ProgramFrame {
  std::vector<ProgramCall> calls;
  std::optional<restep_tap::StepSettings> step;  // None for frame 0, and for a table.
  std::vector<restep_tap::TouchChange> touches;
  std::vector<BodyState> states;         // Oldest body first.
  Strings troubles;                      // What it did that no scene can repeat.
  std::vector<double> inputs;            // The values of the scene's inputs.
  std::map<std::string, double> probes;  // Those that it set with `restep_probe`.
  bool is_blank = false;                 // A table that starts later than frame 0 says nothing of this frame.
};

}  // namespace restep
