#include "sim/history.hpp"

#include <fmt/format.h>

#include <iterator>

#include "scene/properties.hpp"
#include "sim/live_reading.hpp"

namespace restep {

// Copies of one expression under one set of indices share a slot.
std::uint32_t History::slot_of(const Term& call, const Indices& indices) {
  if (slots_.empty()) {
    for (std::uint32_t slot = 0; const Memory& memory : calls_)
      slots_.try_emplace({memory.call, memory.origin.indices.values}, slot++);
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
    Remembered& value = next->second;
    if (calls_[next->first.first].call->name == "previous" || run_.frame == 1) value = {.earlier = value.latest};
    next = value.earlier ? std::next(next) : values_.erase(next);
  }
}

void History::record() {
  for (const Memory& memory : calls_) {
    if (memory.call->name == "initial" && run_.frame != 0) continue;
    LiveReading reading(run_, memory.origin);
    const std::uint32_t slot = slot_of(*memory.call, reading.indices);
    for (const Id id :
         memory.each.empty() ? std::vector{no_id} : run_.things.select(memory.each, kinds_of_it(*memory.call))) {
      reading.it = id;
      try {
        const double value = evaluate(memory.call->arguments[0], reading);
        values_[{slot, id}].latest = value;
      } catch (const ExpressionError&) {
        continue;  // An error only for whoever asks for it later.
      }
    }
  }
}

}  // namespace restep
