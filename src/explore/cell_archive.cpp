#include "explore/cell_archive.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace restep {

CellArchive::PathPoint CellArchive::begin_path(InputLog rows, FrameNumber frame) {
  ensure(!rows.empty() && rows.front().frame <= frame, "a path has no inputs at its start");
  std::erase_if(rows, [&](const InputRow& row) { return row.frame > frame; });
  segments_.push_back({.rows = std::move(rows)});
  return {.segment = segments_.size() - 1, .frame = frame};
}

// Lower is tried sooner. A score never falls, so the queues may hold old ones and bring them up to date as they go.
double CellArchive::score(const Entry& entry, std::optional<std::size_t> goal) const {
  const double penalty = entry.is_airborne ? tuning_.airborne_penalty : 1;
  if (goal)
    return (entry.distances[*goal] + 0.1) * entry.coin_factor * (4 + entry.picks) *
           (entry.led_to_crash ? tuning_.crash_penalty : penalty);
  std::uint32_t rarest = entry.place_visits.empty() ? entry.visits : UINT32_MAX;
  for (const std::uint32_t* visits : entry.place_visits) rarest = std::min(rarest, *visits);
  return (2.0 + entry.visits + entry.picks) * std::sqrt(2.0 + rarest) * penalty;
}

const CellArchive::Entry* CellArchive::pick(std::optional<std::size_t> goal) {
  if (entries_.empty()) return nullptr;
  Queue& queue = goal ? by_distance_.at(*goal) : by_novelty_;
  while (!queue.empty()) {
    const auto [old_score, index] = queue.top();
    queue.pop();
    Entry& entry = entries_[index];
    if (entry.was_dropped || !is_playable(entry)) continue;
    const bool is_best = score(entry, goal) <= old_score * 1.1;
    if (is_best) ++entry.picks;
    queue.emplace(score(entry, goal), index);
    if (is_best) return &entry;
  }
  return nullptr;
}

std::optional<std::size_t> CellArchive::next_waiter() const {
  std::optional<std::size_t> next;
  for (std::size_t i = 0; i < waiters_.size(); ++i) {
    if (is_playable(waiters_[i].now) && (!next || waiters_[i].waited < waiters_[*next].waited)) next = i;
  }
  return next;
}

void CellArchive::finish_wait(std::size_t index, std::size_t segment, std::optional<Discovery> end) {
  Waiter& waiter = waiters_.at(index);
  if (!end) end = Discovery{.frame = waiter.now.point.frame};
  waiter.waited += end->frame - waiter.now.point.frame;
  if (end->frame >= last_frame_) end->state.clear();
  store(waiter.now, std::move(*end), segment);
}

void CellArchive::store(Entry& entry, Discovery found, std::size_t segment) {
  bytes_ += found.state.size() - entry.state.size();
  entry.key = found.cell.key;
  entry.point = {.segment = segment, .frame = found.frame};
  entry.state.swap(found.state);
  entry.was_dropped = false;
  entry.digest = found.digest;
  entry.position = found.positions.empty() ? Vec{} : found.positions[0];
  entry.world = found.cell.world;
  entry.coin_factor = std::pow(tuning_.coin_factor, static_cast<double>(found.cell.sensors_entered));
  entry.distances = std::move(found.distances);
  entry.is_airborne = found.cell.is_airborne;
  entry.can_go_on = found.can_go_on;
  entry.led_to_crash = found.led_to_crash;
  if (bytes_ > most_bytes_) drop_states();
}

void CellArchive::count_new_cell(const Cell& cell, Entry& entry) {
  constexpr std::uint32_t first_phases = 3;
  bool adds_variety = cell.places.empty();
  for (const std::uint64_t key : cell.places) {
    Place& place = places_[key];
    entry.place_visits.push_back(&place.visits);
    if (++place.cells <= first_phases) adds_variety = true;
  }
  if (cell.is_airborne) return;
  ++ground_count_;
  if (adds_variety) ++variety_;
}

bool CellArchive::keep(Discovery found, std::size_t segment) {
  if (entries_.size() >= most_cells && !index_by_key_.contains(found.cell.key)) return false;
  const auto [slot, is_new] = index_by_key_.try_emplace(found.cell.key, entries_.size());
  const std::size_t index = slot->second;
  Entry& entry = is_new ? entries_.emplace_back() : entries_[index];
  // A state in which the run has ended never replaces one that can go on.
  if (!is_new && (entry.point.frame <= found.frame || (entry.can_go_on && !found.can_go_on))) return false;
  if (is_new) count_new_cell(found.cell, entry);
  new_cells_.emplace_back(found.cell.key, found.frame);
  if (!found.cell.is_airborne && found.can_go_on &&
      waiter_by_region_.try_emplace(found.cell.region, waiters_.size()).second)
    store(waiters_.emplace_back().now, found, segment);

  const bool was_queued = !entry.was_dropped && is_playable(entry);
  store(entry, std::move(found), segment);
  least_.resize(entry.distances.size(), HUGE_VAL);
  for (std::size_t goal = 0; goal < least_.size(); ++goal) least_[goal] = std::min(least_[goal], entry.distances[goal]);
  if (was_queued) return true;
  by_novelty_.emplace(score(entry, std::nullopt), index);
  by_distance_.resize(entry.distances.size());
  for (std::size_t goal = 0; goal < by_distance_.size(); ++goal) by_distance_[goal].emplace(score(entry, goal), index);
  return true;
}

// Those of the waiters, who can replay their way, and of the half of the cells that is least likely to be picked.
void CellArchive::drop_states() {
  const auto drop = [&](Entry& entry) {
    bytes_ -= entry.state.size();
    std::string().swap(entry.state);
    entry.was_dropped = true;
  };
  for (Waiter& waiter : waiters_) drop(waiter.now);
  std::vector<Ranked> order;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (!entries_[i].state.empty()) order.emplace_back(score(entries_[i], std::nullopt), i);
  }
  std::ranges::sort(order);
  for (std::size_t i = (order.size() + 1) / 2; i < order.size(); ++i) drop(entries_[order[i].second]);
}

std::size_t CellArchive::add(PathPoint from, Rollout& rollout) {
  ensure(from.segment < segments_.size(), "a rollout starts from no known path");
  const std::size_t segment = segments_.size();
  bool is_needed = !rollout.arrivals.empty() || rollout.after_wait.has_value();
  for (Discovery& found : rollout.discoveries) {
    ensure(found.frame >= from.frame, "a rollout found a cell before its start");
    if (keep(std::move(found), segment)) is_needed = true;
  }
  for (const std::uint64_t key : rollout.visited) {
    const auto slot = index_by_key_.find(key);
    if (slot == index_by_key_.end()) continue;
    Entry& entry = entries_[slot->second];
    ++entry.visits;
    for (std::uint32_t* visits : entry.place_visits) ++*visits;
  }
  if (!is_needed) return from.segment;
  segments_.push_back({.from = from, .rows = std::move(rollout.rows)});
  return segment;
}

InputLog CellArchive::rows_to(PathPoint point) const {
  InputLog rows;
  for (std::optional<PathPoint> at = point; at; at = segments_.at(at->segment).from) {
    for (const InputRow& row : segments_.at(at->segment).rows | std::views::reverse) {
      if (row.frame <= at->frame) rows.push_back(row);
    }
  }
  std::ranges::reverse(rows);
  return rows;
}

Checkpoint CellArchive::checkpoint(const Entry& entry) const {
  if (entry.state.empty()) return {.frame = entry.point.frame, .log = rows_to(entry.point), .digest = entry.digest};
  for (std::optional<PathPoint> at = entry.point; at; at = segments_.at(at->segment).from) {
    if (const InputRow* row = row_at(segments_.at(at->segment).rows, at->frame))
      return {.frame = entry.point.frame, .log = {*row}, .state = entry.state};
  }
  unreachable();
}

}  // namespace restep
