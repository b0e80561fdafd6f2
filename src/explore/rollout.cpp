#include "explore/rollout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/hash.hpp"

namespace restep {

namespace {

// A player who holds each input for a while.
class RandomPlayer {
 public:
  RandomPlayer(const Scene& scene, const RolloutTask& task) : inputs(task.inputs), scene_(scene), seed_(task.seed) {
    constexpr std::array holds{0.15, 0.4, 1.0, 3.0};  // Seconds, on average.
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      chances_.push_back(1 / (holds.at(pick(holds.size())) * scene.solver.rate));
      if (share() < 0.7) draw(i);
      if (!task.is_careful || share() > 0.5) continue;
      inputs[i] = scene.inputs.list[i].start();
      chances_[i] = 0;
    }
    // Some of the time it waits first, as for a lift.
    if (share() > 0.1) return;
    waiting = frames(3 * share());
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = scene.inputs.list[i].start();
  }

  void next_frame() {
    for (std::size_t i = 0; i < inputs.size() && waiting <= 1; ++i) {
      if (waiting == 1 || share() < chances_[i]) draw(i);
    }
    waiting = std::max<FrameNumber>(waiting - 1, 0);
  }

  double share() { return static_cast<double>(hash_mix(seed_, draws_++) >> 11U) * 0x1p-53; }
  FrameNumber frames(double seconds) const { return std::llround(seconds * scene_.solver.rate); }

  std::vector<double> inputs;
  FrameNumber waiting = 0;

 private:
  std::size_t pick(std::size_t count) { return static_cast<std::size_t>(share() * static_cast<double>(count)); }

  // A range gets round numbers, which a person can read, and its ends and its resting value more often.
  void draw(std::size_t i) {
    const Input& input = scene_.inputs.list[i];
    if (!input.range) {
      inputs[i] = input.values[pick(input.values.size())];
      return;
    }
    const auto [low, high] = *input.range;
    const double any = low + (high - low) * static_cast<double>(pick(21)) / 20;
    const double round = std::clamp(parse_number(fmt::format("{:.4g}", any)).value_or(any), low, high);
    inputs[i] = std::array{low, high, input.start(), round, round, round}.at(pick(6)) + 0.0;
  }

  const Scene& scene_;
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
  std::vector<double> chances_;
};

}  // namespace

Discovery discover(Session& simulation, const SearchWatcher& watcher) {
  Discovery found{.cell = watcher.cell(),
                  .frame = simulation.number(),
                  .distance = watcher.distance_to_goal(simulation),
                  .positions = watcher.positions()};
  if (simulation.at_end()) return found;
  Writer state;
  simulation.save(state);
  found.state = state.bytes();
  return found;
}

std::optional<Arrival> next_arrival(Session& simulation, SearchWatcher& watcher, bool advances) {
  const FrameNumber frame = simulation.number() + (advances ? 1 : 0);
  const auto arrival = [&](std::int64_t what, Diagnostic failure) {
    return Arrival{.what = what,
                   .frame = frame,
                   .position = watcher.positions().empty() ? Vec{} : watcher.positions()[0],
                   .failure = std::move(failure)};
  };
  try {
    if (advances) simulation.advance();
  } catch (const Error& error) {
    return arrival(Arrival::broken_run, error.diagnostics[0]);
  }
  advances ? watcher.advance(simulation) : watcher.restart(simulation);
  if (const std::optional<std::size_t> failed = watcher.failed_expectation(simulation))
    return arrival(static_cast<std::int64_t>(*failed), simulation.expectations().failure_message(*failed));
  return watcher.is_at_goal(simulation) ? std::optional(arrival(Arrival::goal, {})) : std::nullopt;
}

Rollout roll_out(const ScenePtr& scene, SearchWatcher& watcher, const KnownCells& known, const RolloutTask& task) {
  RandomPlayer player(*scene, task);
  HeldInputs held(player.inputs);
  Session simulation(scene, {.bytes = task.state}, {.inputs = &held});
  watcher.restart(simulation);
  Rollout rollout;
  const FrameNumber start = simulation.number();
  // It goes on for as long as it keeps finding new cells.
  FrameNumber end = task.keeps_states ? start + player.waiting + player.frames(0.5 + player.share()) : limit::frames;
  // A vehicle finds new cells all the time, so its tries are cut short sooner.
  const FrameNumber latest_end = start + player.frames(watcher.follows_characters() ? 10 : 2);
  for (std::uint64_t key = watcher.cell().key; simulation.number() < end && !simulation.at_end(); player.next_frame()) {
    if (player.inputs != (rollout.rows.empty() ? task.inputs : rollout.rows.back().values))
      rollout.rows.push_back({.frame = simulation.number() + 1, .values = player.inputs});
    ++rollout.frames;
    if (std::optional<Arrival> arrival = next_arrival(simulation, watcher, true)) {
      const bool has_failed = arrival->what != Arrival::goal;
      if (has_failed || rollout.arrivals.empty()) rollout.arrivals.push_back(std::move(*arrival));
      if (has_failed) break;
    }
    if (std::exchange(key, watcher.cell().key) == watcher.cell().key || !task.keeps_states ||
        std::ranges::find(rollout.visited, key) != rollout.visited.end())
      continue;
    rollout.visited.push_back(key);
    const auto old = known.find(key);
    if (old == known.end() && !task.is_careful)
      end = std::min(latest_end, std::max(end, simulation.number() + player.frames(0.25)));
    // A way that is only a little quicker isn't worth a save.
    if (old == known.end() || simulation.number() + simulation.number() / 16 + 2 < old->second)
      rollout.discoveries.push_back(discover(simulation, watcher));
  }
  return rollout;
}

}  // namespace restep
