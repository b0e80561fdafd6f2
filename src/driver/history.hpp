#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "scene/spec/scene.hpp"

namespace restep {

class RunView;

struct HistoryValue {
  std::optional<double> earlier;  // At frame 0 for initial(); at the frame before for previous().
  std::optional<double> latest;
};

template <class Archive>
void transfer(Archive& archive, HistoryValue& r) {
  archive(r.earlier, r.latest);
}

// Keeps the earlier values that `initial()` and `previous()` return.
class History {
 public:
  History(RunView& run, const Scene& scene) : run_(run), calls_(scene.history_calls) {}

  // In each frame: the first before the queries run, and the second after.
  void begin_frame();
  void record();
  // Nothing if the call's argument had no value then.
  std::optional<double> earlier(const Term& call, const Indices& indices, Id it);

  template <class Archive>
  friend void transfer(Archive& archive, History& history) {
    archive(history.values_);
    archive.require(history.values_.empty() || history.values_.rbegin()->first.first < history.calls_.size(),
                    "its state doesn't fit its scene");
  }

 private:
  std::uint32_t slot_of(const Term& call, const Indices& indices);

  RunView& run_;
  const std::vector<HistoryCall>& calls_;
  std::map<std::pair<std::uint32_t, Id>, HistoryValue> values_;  // By place in `calls_`, and by `it`.
  std::map<std::pair<const Term*, std::array<std::int64_t, 3>>, std::uint32_t> slots_;  // Filled when first needed.
};

}  // namespace restep
