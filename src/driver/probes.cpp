#include "driver/probes.hpp"

#include <cmath>

#include "base/hash.hpp"
#include "driver/runtime_context.hpp"

namespace restep {

Probes::Probes(RunView& run, const Scene& scene)
    : run_(run), input_count_(scene.inputs.list.size()), is_current_(scene.probes.size(), true) {
  for (const Probe& probe : scene.probes) {
    if (probe.role == ProbeRole::input && probe.input == 0) first_input_ = values_.size();
    ensure(probe.role != ProbeRole::input || first_input_ + probe.input == values_.size(), "the inputs are apart");
    values_.push_back(probe.start);
  }
}

double Probes::value(std::size_t index) {
  const Probe& probe = run_.scene.probes[index];
  if (is_current_[index] || probe.role != ProbeRole::formula) return values_[index];
  RuntimeEvalContext context(run_, {.subject = hash_text(probe.name)});
  try {
    values_[index] = evaluate(*probe.formula.term, context);
  } catch (const MissingSubject&) {
    values_[index] = NAN;
  } catch (const ExpressionError& error) {
    refuse_expression(probe.formula, error);
  }
  is_current_[index] = true;
  return values_[index];
}

void Probes::evaluate_all() {
  for (std::size_t i = 0; i < values_.size(); ++i) value(i);
}

std::vector<std::pair<std::string, double>> final_values(const RunView& view) {
  std::vector<std::pair<std::string, double>> values;
  for (std::size_t i = 0; i < view.scene.probes.size(); ++i) {
    const Probe& probe = view.scene.probes[i];
    if (probe.role != ProbeRole::input) values.emplace_back(probe.name, view.probes.values()[i]);
  }
  return values;
}

}  // namespace restep
