#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "driver/run_view.hpp"
#include "scene/fields/eval_context.hpp"

namespace restep {

// Reads values and expressions against the run as it stands.
class RuntimeEvalContext : public EvalContext {
 public:
  RuntimeEvalContext(RunView& run, const Origin& origin);

  double look_up(const Term& name) override;
  double call(const Term& call) override;
  // Refuses with the line, where `evaluate` would throw an ExpressionError.
  double value_of(const Formula& formula);
  // "ball.y = 1.7, t = 0.5"
  std::string values_in(const Formula& formula);

  Id it = no_id;
  const Event* event = nullptr;
  std::uint64_t firings = 0;
  // Set it where the run doesn't change between one `it` and the next: `most` and the like are then computed once.
  std::map<const Term*, double>* known_calls = nullptr;

 private:
  void find_meaning(const Term& name) const;
  double compute_call(const Term& call);
  double history_value(const Term& call);
  double fold(const Term& call);
  std::vector<Id> selected(const Term& selector, unsigned kinds) const;
  bool touching(const Term& call) const;

  RunView& run_;
};

// In scene units.
// A property's place among all of them, for the second `property_of`.
std::uint32_t property_number(const std::string& property);
double property_of(const RunView& run, Id id, std::uint32_t property);
double property_of(const RunView& run, Id id, const std::string& property);
double world_property(const RunView& run, const std::string& property);

// The event's sides in the order that the filter names them, if it matches.
std::optional<std::pair<Id, Id>> match_event(const EventFilter& filter, const Event& event, RunView& run,
                                             RuntimeEvalContext& context);

}  // namespace restep
