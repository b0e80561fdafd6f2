#pragma once

#include <optional>

#include "scene/lint/known_names.hpp"

namespace restep {

// What an expression may read where it stands.
struct FormulaContext {
  Origin origin;

  unsigned it_kinds = 0;  // None, if there is no `it`.
  Strings it_selector;
  std::optional<EventType> event;
};

// Refuses a name that could never be read there, and adds the formula's calls of initial() and previous() to the scene.
void check_formula(const Formula& formula, const FormulaContext& context, const KnownNames& known, Scene& scene);
// Refuses probes that depend on themselves.
void check_probe_cycles(const Scene& scene);

}  // namespace restep
