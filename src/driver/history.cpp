#include "driver/history.hpp"

#include <fmt/format.h>

#include <iterator>

#include "driver/runtime_context.hpp"
#include "scene/spec/properties.hpp"

namespace restep {

// Copies of one expression under one set of indices share a slot.
std::uint32_t History::slot_of(const Term& call, const Indices& indices) {
  if (slots_.empty()) {
    for (std::uint32_t slot = 0; const HistoryCall& entry : calls_)
      slots_.try_emplace({entry.call, entry.origin.indices.values}, slot++);
  }
  const auto found = slots_.find({&call, indices.values});
  if (found == slots_.end())
    throw ExpressionError(fmt::format("`{}` can't stand in an expression that has computed braces", call.name),
                          call.offset);
  return found->second;
}

std::optional<double> History::earlier(const Term& call, const Indices& indices, Id it) {
  const auto found = values_.find({slot_of(call, indices), reads_it(call) ? it : no_id});
  return found != values_.end() ? found->second.earlier : std::nullopt;
}

void History::begin_frame() {
  for (auto next = values_.begin(); next != values_.end();) {
    HistoryValue& value = next->second;
    if (calls_[next->first.first].call->name == "previous" || run_.frame == 1) value = {.earlier = value.latest};
    next = value.earlier ? std::next(next) : values_.erase(next);
  }
}

void History::record() {
  for (const HistoryCall& entry : calls_) {
    if (entry.call->name == "initial" && run_.frame != 0) continue;
    RuntimeEvalContext context(run_, entry.origin);
    std::map<const Term*, double> known_calls;
    if (!entry.each.empty()) context.known_calls = &known_calls;
    const std::uint32_t slot = slot_of(*entry.call, context.indices);
    for (const Id id :
         entry.each.empty() ? std::vector{no_id} : run_.entities.select(entry.each, kinds_of_it(*entry.call))) {
      context.it = id;
      try {
        const double value = evaluate(entry.call->arguments[0], context);
        values_[{slot, id}].latest = value;
      } catch (const ExpressionError&) {
        continue;  // An error only for whoever asks for it later.
      }
    }
  }
}

}  // namespace restep
