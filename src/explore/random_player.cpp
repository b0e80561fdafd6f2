#include "explore/random_player.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/hash.hpp"

namespace restep {

RandomPlayer::RandomPlayer(const SearchSpace& space, std::vector<double> held, std::uint64_t seed, bool is_gentle)
    : space_(space), inputs_(std::move(held)), seed_(seed), chances_(inputs_.size()) {
  constexpr std::array holds{0.15, 0.4, 1.0, 3.0};  // Seconds, on average.
  constexpr double fresh_chance = 0.7;
  constexpr double waiting_chance = 0.1;
  constexpr double longest_wait = 3;  // Seconds.
  for (const std::size_t input : space.varied) {
    chances_[input] = 1 / (holds.at(pick(holds.size())) * space.scene->solver.rate);
    if (uniform() < fresh_chance) draw(input);
    if (is_gentle && uniform() < 0.5) {
      inputs_[input] = space.scene->inputs.list[input].start();
      chances_[input] = 0;
    }
  }
  if (uniform() < waiting_chance) {
    waiting_ = space.frames(longest_wait * uniform());
    inputs_ = space.scene->inputs.starting_values();
  }
}

void RandomPlayer::next_frame() {
  const bool has_waited = waiting_ == 1;
  if (waiting_ > 0) --waiting_;
  if (waiting_ > 0) return;
  for (const std::size_t input : space_.varied) {
    if (has_waited || uniform() < chances_[input]) draw(input);
  }
}

double RandomPlayer::uniform() { return static_cast<double>(hash_mix(seed_, draws_++) >> 11U) * 0x1p-53; }

// A range gets round numbers, which a person can read, and its ends and its resting value more often.
void RandomPlayer::draw(std::size_t input) {
  const Input& spec = space_.scene->inputs.list[input];
  if (!spec.range) {
    inputs_[input] = spec.values[pick(spec.values.size())];
    return;
  }
  const auto [low, high] = *spec.range;
  const double any = low + (high - low) * static_cast<double>(pick(21)) / 20;
  const double round = std::clamp(parse_number(fmt::format("{:.4g}", any)).value_or(any), low, high);
  inputs_[input] = std::array{low, high, spec.start(), round, round, round}.at(pick(6)) + 0.0;
}

}  // namespace restep
