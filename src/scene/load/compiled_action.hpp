#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "scene/load/expand.hpp"

namespace restep {

// The values of a `set` action, as each kind of target takes them.
struct SetTables {
  explicit SetTables(const Node& values);

  Table whole;            // For any target but a body.
  Table body;             // A body's own keys,
  Table first_collider;   // those for its first collider,
  Table other_colliders;  // and those that all its colliders take.
};

// What the loader prepares so that a firing has only to evaluate the action's expressions and check the result:
// templates are merged, keys are bound to their rows, and constants are converted to SI units.
struct CompiledAction {
  Table target;  // If it depends on the run. It is evaluated first, since the other values may depend on it.
  Table effect;  // The other keys of the Effect that depend on the run.
  std::optional<SetTables> set;
  std::vector<ExpandedTable> spawn;                          // Merged, and not yet named.
  std::vector<std::pair<std::size_t, Formula>> assignments;  // Each with its variable's place in the scene's probes.
  bool when_reads_it = false;
  Id only_target = no_id;  // If `target` is just the name of one of the scene's own entities.
};

// What a `spawn` makes, in order: one entity, or an instance's parts. They are merged, and not yet named.
std::vector<ExpandedTable> spawned_tables(const Effect& effect, EvalContext& context);

// `context` has the action's repeat indices.
std::shared_ptr<const CompiledAction> compile_action(const Action& action, EvalContext& context);

}  // namespace restep
