#include "explore/soft_locks.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "process/interrupts.hpp"

namespace restep {

namespace {

// The frames for which a search must find nothing new before it has seen all that there is. A larger place needs more,
// since any of its cells may be the one from which a hard jump gets out.
std::uint64_t patience(const CellArchive& archive, std::uint64_t budget) {
  const std::uint64_t least = std::clamp<std::uint64_t>(budget / 40, 6'000, 30'000);
  return least + std::min<std::uint64_t>(300 * archive.ground_count(), 3 * least);
}

}  // namespace

void SoftLockFinder::examine(const CellArchive& cells) {
  const SearchSpace& space = findings_.space;
  // The newest cells are the likeliest to be dead ends, and settling one settles all that lead to it.
  for (const CellArchive::Entry& entry : cells.entries() | std::views::reverse) {
    if (entry.is_airborne || !entry.can_go_on || findings_.escapes.is_settled(entry.key)) continue;
    if (is_in_known_trap(entry.world, entry.position)) continue;
    if (rounds_.frames_left() == 0 || was_interrupted()) {
      add_undecided(way_to(entry, cells));
      return;
    }
    // It has as long as the whole scene, so that running out of `frames` is no soft lock.
    const FrameNumber last_frame =
        std::min(space.horizon, entry.point.frame + std::max(space.scene->last_frame, space.frames(30)));
    Expedition expedition = rounds_.set_out(
        {.frame = entry.point.frame, .log = cells.rows_to(entry.point), .state = entry.state}, last_frame);
    const Result result = search_for_exit(expedition);
    if (result == Result::trapped) add_trap(expedition.archive, cells, entry);
    if (result == Result::undecided) add_undecided(way_to(entry, cells));
    findings_.escapes.settle(entry.key);
  }
}

SoftLockFinder::Result SoftLockFinder::search_for_exit(Expedition& expedition) {
  const CellArchive& archive = expedition.archive;
  const std::uint64_t most_frames = rounds_.budget() / 3;
  std::size_t variety = 0;
  std::uint64_t frames_to_last_growth = 0;
  // Most cells get out at the first try, so the rounds start small.
  for (std::size_t size = 1; !expedition.has_escaped; size = std::min(2 * size, findings_.tuning.round_size)) {
    if (archive.variety() > variety) frames_to_last_growth = expedition.frames;
    variety = archive.variety();
    const bool is_exhausted = expedition.frames - frames_to_last_growth >= patience(archive, rounds_.budget());
    const bool must_wait = !has_waited_enough(archive);
    if (is_exhausted && !must_wait) return Result::trapped;
    const RoundPlan plan{.rollouts = is_exhausted ? 0 : size, .waits = must_wait && size > 2};
    if (expedition.frames >= most_frames || !rounds_.play(expedition, plan)) return Result::undecided;
  }
  return Result::escaped;
}

// Where nothing changes by itself, one wait to the end shows that it never will.
bool SoftLockFinder::has_waited_enough(const CellArchive& archive) const {
  const std::optional<std::size_t> next = archive.next_waiter();
  if (!next) return true;
  if (findings_.has_seen_change || archive.waiter(*next).waited == 0) return false;
  return archive.waiter(0).now.point.frame >= archive.last_frame();
}

bool SoftLockFinder::is_in_known_trap(std::int32_t world, Vec position) const {
  const Square square = square_at(world, position, findings_.tuning);
  return std::ranges::any_of(traps, [&](const Trap& trap) { return trap.squares.contains(square); });
}

void SoftLockFinder::add_trap(const CellArchive& inside, const CellArchive& cells, const CellArchive::Entry& root) {
  Trap trap{.keys = {root.key}};
  bool is_known = false;
  for (const CellArchive::Entry& entry : inside.entries()) {
    trap.squares.insert(square_at(entry.world, entry.position, findings_.tuning));
    if (entry.is_airborne) continue;
    trap.keys.insert(entry.key);
    findings_.escapes.settle(entry.key);
    is_known = is_known || is_in_known_trap(entry.world, entry.position);
  }
  if (is_known) return;
  const CellArchive::Entry* first = &root;
  for (const CellArchive::Entry& entry : cells.entries()) {
    if (entry.point.frame < first->point.frame && trap.keys.contains(entry.key)) first = &entry;
  }
  trap.way_in = way_to(*first, cells);
  traps.push_back(std::move(trap));
  std::erase_if(undecided, [&](const Way& way) { return is_in_known_trap(way.arrival.world, way.arrival.position); });
}

void SoftLockFinder::add_undecided(Way way) {
  const auto is_near = [&](const Way& other) {
    return distance_between(other.arrival, way.arrival) < 2 * findings_.tuning.region;
  };
  if (std::ranges::none_of(undecided, is_near)) undecided.push_back(std::move(way));
}

}  // namespace restep
