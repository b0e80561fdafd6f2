#include "explore/cell_archive.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace restep {

CellArchive::CellArchive(Discovery start, std::vector<double> inputs) {
  legs_.push_back({.rows = {{.frame = 0, .values = std::move(inputs)}}});
  keep(std::move(start), 0);
}

// Lower is tried sooner. A score never falls, so the queues may hold old ones and bring them up to date as they go.
double CellArchive::score(const Entry& entry, bool for_goal) {
  constexpr double airborne_penalty = 200;
  const double penalty = entry.is_airborne ? airborne_penalty : 1;
  if (for_goal) return (entry.distance + 0.1) * (4 + entry.picks) * penalty;
  std::uint32_t rarest = entry.place_visits.empty() ? entry.visits : UINT32_MAX;
  for (const std::uint32_t* visits : entry.place_visits) rarest = std::min(rarest, *visits);
  return (2.0 + entry.visits + entry.picks) * std::sqrt(2.0 + rarest) * penalty;
}

const CellArchive::Entry* CellArchive::pick(bool for_goal) {
  for (Queue& queue = for_goal ? by_distance_ : by_novelty_; !queue.empty();) {
    const auto [old_score, index] = queue.top();
    queue.pop();
    Entry& entry = entries_[index];
    if (entry.state.empty()) continue;
    const bool is_best = score(entry, for_goal) <= old_score * 1.1;
    if (is_best) ++entry.picks;
    queue.emplace(score(entry, for_goal), index);
    if (is_best) return &entry;
  }
  return nullptr;
}

bool CellArchive::keep(Discovery found, std::size_t leg) {
  if (entries_.size() >= most_cells && !places_.contains(found.cell.key)) return false;
  const auto [place, is_new] = places_.try_emplace(found.cell.key, entries_.size());
  Entry& entry = is_new ? entries_.emplace_back() : entries_[place->second];
  if (!is_new && entry.spot.frame <= found.frame) return false;
  const bool was_queued = !entry.state.empty();
  state_bytes_ += found.state.size() - entry.state.size();
  entry.spot = {.leg = leg, .frame = found.frame};
  entry.distance = found.distance;
  entry.position = found.positions.empty() ? Vec{} : found.positions[0];
  entry.state = std::move(found.state);
  entry.is_airborne = found.cell.is_airborne;
  for (std::size_t i = 0; is_new && i < found.cell.places.size(); ++i)
    entry.place_visits.push_back(&place_visits_[found.cell.places[i]]);
  if (!was_queued) {
    by_novelty_.emplace(score(entry, false), place->second);
    by_distance_.emplace(score(entry, true), place->second);
  }
  if (state_bytes_ > most_state_bytes) drop_states();
  return true;
}

// Those of the half that is least likely to be picked. Their cells stay known.
void CellArchive::drop_states() {
  std::vector<Ranked> order;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (!entries_[i].state.empty()) order.emplace_back(score(entries_[i], false), i);
  }
  std::ranges::sort(order);
  for (std::size_t i = (order.size() + 1) / 2; i < order.size(); ++i) {
    std::string& state = entries_[order[i].second].state;
    state_bytes_ -= state.size();
    std::string().swap(state);
  }
}

std::size_t CellArchive::add(Spot from, Rollout& rollout, std::vector<std::pair<std::uint64_t, FrameNumber>>& news) {
  const std::size_t leg = legs_.size();
  bool is_needed = !rollout.arrivals.empty();
  for (Discovery& found : rollout.discoveries) {
    const std::pair cell(found.cell.key, found.frame);
    if (!keep(std::move(found), leg)) continue;
    news.push_back(cell);
    is_needed = true;
  }
  if (is_needed) legs_.push_back({.from = from, .rows = std::move(rollout.rows)});
  for (const std::uint64_t key : rollout.visited) {
    const auto place = places_.find(key);
    if (place == places_.end()) continue;
    Entry& entry = entries_[place->second];
    ++entry.visits;
    for (std::uint32_t* visits : entry.place_visits) ++*visits;
  }
  return leg;
}

std::vector<InputRow> CellArchive::rows_to(Spot spot) const {
  std::vector<InputRow> rows;
  for (;; spot = legs_[spot.leg].from) {
    for (const InputRow& row : legs_[spot.leg].rows | std::views::reverse) {
      if (row.frame <= spot.frame) rows.push_back(row);
    }
    if (spot.leg == 0) break;
  }
  std::ranges::reverse(rows);
  return rows;
}

std::vector<double> CellArchive::inputs_at(Spot spot) const {
  for (;; spot = legs_[spot.leg].from) {
    for (const InputRow& row : legs_[spot.leg].rows | std::views::reverse) {
      if (row.frame <= spot.frame) return row.values;
    }
  }
}

}  // namespace restep
