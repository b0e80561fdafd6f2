#include "explore/findings.hpp"

#include <algorithm>
#include <cmath>

namespace restep {

Square square_at(std::int32_t world, Vec position, const Tuning& tuning) {
  return {
      .world = world, .row = std::floor(position.y / tuning.square), .column = std::floor(position.x / tuning.square)};
}

double distance_between(const Arrival& a, const Arrival& b) {
  return a.world == b.world ? length(a.position - b.position) : HUGE_VAL;
}

Way way_to(const CellArchive::Entry& entry, const CellArchive& archive) {
  Way way;
  way.arrival.frame = entry.point.frame;
  way.arrival.position = entry.position;
  way.arrival.world = entry.world;
  way.arrival.digest = entry.digest;
  way.log = archive.rows_to(entry.point);
  return way;
}

Findings::Findings(const RolloutPlayer& player)
    : space(player.space),
      tuning(player.mapper.tuning()),
      goals(player.goals.size()),
      frames_to_goals(goals.size()),
      judged(space.invariants.size()),
      fired(space.scene->actions.size()) {}

void Findings::add_observations(const Rollout& rollout) {
  ensure(rollout.judged.size() == judged.size() && rollout.fired.size() == fired.size(),
         "a rollout is of another scene");
  for (std::size_t i = 0; i < judged.size(); ++i) judged[i] = judged[i] || rollout.judged[i] != 0;
  for (std::size_t i = 0; i < fired.size(); ++i) fired[i] = fired[i] || rollout.fired[i] != 0;
  has_seen_change = has_seen_change || rollout.saw_change;
  has_left_idle_path = has_left_idle_path || rollout.left_idle_path;
  for (const Discovery& found : rollout.discoveries) {
    for (const Vec position : found.positions) {
      if (found.frame <= space.scene->last_frame && squares.size() < CellArchive::most_cells)
        squares.insert(square_at(found.cell.world, position, tuning));
    }
  }
  if (!space.settings.never_stuck) return;
  escapes.add_path(rollout.footsteps);
  if (!rollout.footsteps_to_exit) return;
  has_found_exit = true;
  if (*rollout.footsteps_to_exit > 0) escapes.settle(rollout.footsteps.at(*rollout.footsteps_to_exit - 1));
}

void Findings::add_arrival(const Arrival& arrival, const CellArchive& archive, std::size_t segment) {
  constexpr std::size_t most_failures = 10;
  constexpr double distinct_failures_apart = 8;  // Metres.
  if (arrival.frame > space.scene->last_frame) return;
  const auto way = [&] {
    const FrameNumber frame = std::max(arrival.frame, space.first_frame);
    return Way{.arrival = arrival, .log = archive.rows_to({.segment = segment, .frame = frame})};
  };
  if (!arrival.failure) {
    std::optional<Way>& best = goals.at(arrival.goal);
    if (!best) frames_to_goals[arrival.goal] = frames;
    if (!best || arrival.frame < best->arrival.frame) best = way();
    return;
  }
  // A broken run has no expectation, and is reported once wherever it breaks.
  const std::optional<std::uint32_t> expectation = arrival.failure->expectation;
  const auto is_same_kind = [&](const Way& other) {
    return other.arrival.failure && other.arrival.failure->expectation == expectation;
  };
  const auto same = std::ranges::find_if(failures, [&](const Way& other) {
    return is_same_kind(other) && (!expectation || distance_between(other.arrival, arrival) < distinct_failures_apart);
  });
  if (same != failures.end()) {
    if (arrival.frame < same->arrival.frame) *same = way();
  } else if (failures.size() < most_failures || std::ranges::none_of(failures, is_same_kind)) {
    failures.push_back(way());
  }
}

bool Findings::has_found_hang() const {
  return std::ranges::any_of(failures, [](const Way& way) { return way.arrival.failure->error_kind == hang_kind; });
}

bool Findings::has_reached_all() const {
  return std::ranges::all_of(goals, [](const std::optional<Way>& way) { return way.has_value(); });
}

}  // namespace restep
