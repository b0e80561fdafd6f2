#include "sim/script/probes.hpp"

#include <cmath>

#include "base/hash.hpp"
#include "sim/script/runtime_context.hpp"

namespace restep {

double Probes::value(std::size_t index) {
  if (is_current_[index]) return values_[index];
  const Probe& probe = run_.scene.probes[index];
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
