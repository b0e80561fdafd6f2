#include "sim/script/probes.hpp"

#include <cmath>

#include "base/hash.hpp"
#include "sim/script/runtime_context.hpp"

namespace restep {

Probes::Probes(Run& run, const Scene& scene) : run_(run), inputs_(scene), is_current_(scene.probes.size(), true) {
  for (const Probe& probe : scene.probes) values_.push_back(probe.start);
}

void Probes::read_inputs() {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const Probe& probe = run_.scene.probes[i];
    if (probe.role == ProbeRole::input)
      values_[i] = steering_ != nullptr ? (*steering_)[probe.input] : inputs_.value(probe.input, run_.frame);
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

}  // namespace restep
