#include "driver/inputs.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/hash.hpp"
#include "driver/run_view.hpp"

namespace restep {

std::span<const double> InputPlayer::values_at(RunView& view) {
  if (view.frame != frame_) seek(view.frame);
  return values_;
}

void InputPlayer::seek(FrameNumber frame) {
  const Inputs& inputs = scene_.inputs;
  const bool is_next = std::exchange(frame_, frame) == frame - 1;
  if (!is_next || row_ == nullptr) {
    row_ = row_at(inputs.log, frame);
  } else if (row_ != &inputs.log.back() && row_[1].frame == frame) {
    ++row_;
  }
  for (std::size_t i = 0; i < values_.size(); ++i)
    values_[i] = inputs.is_random ? random_value(i, frame, is_next) : inputs.value_in(row_, i);
}

// At each frame a new value is drawn with a fixed chance, so the value is that of the latest such frame.
double InputPlayer::random_value(std::size_t index, FrameNumber frame, bool is_next) const {
  constexpr double usual_hold = 0.25;  // Seconds.
  const Input& input = scene_.inputs.list[index];
  const std::uint64_t stream = hash_mix(hash_text(input.name), static_cast<std::uint64_t>(scene_.header.seed));
  const auto uniform = [&](FrameNumber at, std::uint64_t purpose) {
    return static_cast<double>(hash_mix(stream, 2 * static_cast<std::uint64_t>(at) + purpose) >> 11U) * 0x1p-53;
  };
  const double hold = input.hold ? static_cast<double>(input.hold->frame) : usual_hold * scene_.solver.rate;
  // A draw from a list may give the same value again, which isn't a change.
  const auto choices = static_cast<double>(input.values.size());
  const double chance = (choices > 1 ? choices / (choices - 1) : 1) / hold;
  for (; frame > 0 && uniform(frame, 0) >= chance; --frame) {
    if (is_next) return values_[index];
  }
  const double share = uniform(frame, 1);
  if (!input.range) return input.values[static_cast<std::size_t>(share * choices)];
  return std::min(input.range->x + (input.range->y - input.range->x) * share, input.range->y) + 0.0;
}

}  // namespace restep
