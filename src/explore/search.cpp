#include "explore/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/hash.hpp"
#include "explore/cell_archive.hpp"
#include "explore/shorten.hpp"
#include "process/interrupts.hpp"
#include "process/worker_pool.hpp"

namespace restep {

namespace {

// A round's tasks are all chosen before any runs, and merged in order, so the number of processes changes nothing.
constexpr std::size_t tasks_in_round = 32;
constexpr std::size_t most_failures = 10;
constexpr double distinct_failures_apart = 8;  // Metres.

struct Round {
  std::vector<std::pair<std::uint64_t, FrameNumber>> news;  // Cells that the last round added.
  std::vector<RolloutTask> tasks;
};

template <class Archive>
void transfer(Archive& archive, Round& round) {
  archive(round.news, round.tasks);
}

class Search {
 public:
  Search(const ScenePtr& scene, const SearchOptions& options) : scene_(scene), options_(options), watcher_(*scene) {}

  Exploration run() {
    std::vector<double> inputs;
    for (const Input& input : scene_->inputs.list) inputs.push_back(input.start());
    HeldInputs held(inputs);
    Session first(scene_, {.inputs = &held});
    const std::optional<Arrival> at_once = next_arrival(first, watcher_, false);
    CellArchive archive(discover(first, watcher_), inputs);
    note_squares(watcher_.positions());
    if (at_once) arrive(*at_once, archive, 0);
    if (failures_.empty()) search(archive);
    return sum_up(archive);
  }

 private:
  using Found = std::pair<Arrival, std::vector<InputRow>>;

  void search(CellArchive& archive) {
    const auto budget = static_cast<std::uint64_t>(scene_->explore.value_or(ExploreSettings{}).budget);
    Round heard;  // In a worker.
    WorkerPool pool(
        {.processes = std::min(options_.processes, static_cast<int>(tasks_in_round)), .keeps_workers = true},
        [&](std::size_t task) { return to_bytes(roll_out(scene_, watcher_, known_, heard.tasks[task])); },
        [&](std::string_view request) {
          heard = from_bytes<Round>(request);
          for (const auto& [key, frame] : heard.news) known_[key] = frame;
        });
    Round round;
    for (std::uint64_t tries = 0; result_.frames < budget && (!goal_ || watcher_.could_fail());) {
      if ((result_.was_interrupted = was_interrupted())) return;
      std::vector<CellArchive::Spot> starts;
      round.tasks.clear();
      // The goal's distance misleads a character, who must often turn away from it, more than it does a vehicle.
      const std::size_t for_goal =
          !watcher_.has_goal() || goal_ ? 0 : tasks_in_round * (watcher_.follows_characters() ? 1 : 6) / 8;
      for (std::size_t i = 0; i < tasks_in_round; ++i) {
        const CellArchive::Entry* entry = options_.is_random_play ? &archive.entries()[0] : archive.pick(i < for_goal);
        if (entry == nullptr || entry->state.empty()) return;
        starts.push_back(entry->spot);
        round.tasks.push_back(
            {.state = entry->state,
             .inputs = archive.inputs_at(entry->spot),
             .seed = hash_mix(static_cast<std::uint64_t>(scene_->header.seed), tries++),
             .keeps_states = !options_.is_random_play,
             .is_careful = i < for_goal && !watcher_.follows_characters() && !options_.is_random_play});
      }
      std::vector<Rollout> done(tasks_in_round);
      const auto keep = [&](std::size_t task, const Attempt<std::string>& attempt) {
        if (attempt.breakdown) throw Error(attempt.breakdown->exit, attempt.breakdown->errors);
        done[task] = from_bytes<Rollout>(attempt.result);
        return true;
      };
      pool.run(tasks_in_round, keep, to_bytes(round));
      if (was_interrupted()) continue;
      round.news.clear();
      for (std::size_t i = 0; i < done.size() && result_.frames < budget; ++i)
        merge(done[i], starts[i], archive, round, budget);
      options_.progress(result_.frames, budget);
    }
  }

  void merge(Rollout& rollout, CellArchive::Spot from, CellArchive& archive, Round& round, std::uint64_t budget) {
    // What lies beyond the budget doesn't count.
    rollout.frames = std::min(rollout.frames, budget - result_.frames);
    const auto is_late = [&](const auto& item) {
      return item.frame > from.frame + static_cast<FrameNumber>(rollout.frames);
    };
    std::erase_if(rollout.arrivals, is_late);
    std::erase_if(rollout.discoveries, is_late);
    result_.frames += rollout.frames;
    for (const Discovery& found : rollout.discoveries) note_squares(found.positions);
    const std::size_t before = archive.entries().size();
    const std::size_t leg = archive.add(from, rollout, round.news);
    if (archive.entries().size() > before) result_.frames_to_last_state = result_.frames;
    for (const Arrival& arrival : rollout.arrivals) arrive(arrival, archive, leg);
  }

  void note_squares(const Points& positions) {
    for (const Vec& at : positions) {
      if (squares_.size() < CellArchive::most_cells)
        squares_.emplace(std::floor(at.y / SearchWatcher::square), std::floor(at.x / SearchWatcher::square));
    }
  }

  void arrive(const Arrival& arrival, const CellArchive& archive, std::size_t leg) {
    const auto found = [&] { return Found(arrival, archive.rows_to({.leg = leg, .frame = arrival.frame})); };
    if (arrival.what == Arrival::goal) {
      if (!goal_) result_.frames_to_goal = result_.frames;
      if (!goal_ || arrival.frame < goal_->first.frame) goal_ = found();
      return;
    }
    const auto same = std::ranges::find_if(failures_, [&](const Found& other) {
      return other.first.what == arrival.what &&
             (arrival.what == Arrival::broken_run ||
              length(other.first.position - arrival.position) < distinct_failures_apart);
    });
    const bool is_new_kind =
        std::ranges::none_of(failures_, [&](const Found& other) { return other.first.what == arrival.what; });
    if (same == failures_.end() && (failures_.size() < most_failures || is_new_kind)) {
      failures_.push_back(found());
    } else if (same != failures_.end() && arrival.frame < same->first.frame) {
      *same = found();
    }
  }

  Route route_of(Found found, bool is_shown) {
    auto& [arrival, rows] = found;
    if (is_shown && options_.shortens) shorten(scene_, watcher_, rows, arrival);
    return {.rows = std::move(rows),
            .frame = arrival.frame,
            .place = arrival.position * scene_->world.units_per_meter,
            .failure = arrival.failure,
            .breaks = arrival.what == Arrival::broken_run};
  }

  Exploration sum_up(const CellArchive& archive) {
    for (Found& failure : failures_) result_.failures.push_back(route_of(std::move(failure), result_.failures.empty()));
    result_.watched = watcher_.watched_count();
    result_.unwatched = scene_->expectations.size() - result_.watched;
    result_.has_goal = watcher_.has_goal();
    if (goal_) result_.to_goal = route_of(std::move(*goal_), result_.failures.empty());
    const CellArchive::Entry& best =
        *std::ranges::min_element(archive.entries(), {}, [&](const CellArchive::Entry& entry) {
          return std::pair(entry.distance, watcher_.has_goal() ? entry.spot.frame : -entry.spot.frame);
        });
    result_.furthest =
        route_of({{.frame = best.spot.frame, .position = best.position}, archive.rows_to(best.spot)}, false);
    result_.states = archive.entries().size();
    result_.square = SearchWatcher::square * scene_->world.units_per_meter;
    for (const auto& [row, column] : squares_) result_.reached.push_back(Vec{column + 0.5, row + 0.5} * result_.square);
    return std::move(result_);
  }

  const ScenePtr& scene_;
  const SearchOptions& options_;
  SearchWatcher watcher_;
  KnownCells known_;  // Each process keeps its own copy up to date.
  std::set<std::pair<double, double>> squares_;
  std::vector<Found> failures_;
  std::optional<Found> goal_;
  Exploration result_;
};

// "2,000,000"
std::string with_commas(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

}  // namespace

Exploration explore(const ScenePtr& scene, const SearchOptions& options) { return Search(scene, options).run(); }

Strings describe(const Exploration& found) {
  const auto where = [](const Route& route) {
    return fmt::format("frame {}, at [{:.4g}, {:.4g}]", route.frame, route.place.x, route.place.y);
  };
  const std::string frames = with_commas(found.frames);
  Strings lines;
  if (found.was_interrupted) lines.emplace_back("the search was interrupted");
  for (const Route& route : found.failures) {
    lines.push_back(fmt::format("failure at {}", where(route)));
    for (const std::string& line : split(trim(to_text(route.failure)), '\n')) lines.push_back("  " + line);
  }
  if (found.failures.empty())
    lines.push_back(found.watched > 0
                        ? fmt::format("failure: not found in {} frames", frames)
                        : "failure: not looked for, since no [[expect]] has `always`, `never` or a greatest count");
  if (found.unwatched > 0)
    lines.push_back(fmt::format("not judged: {} with `that`, `eventually` or a least count",
                                counted(found.unwatched, "expectation")));
  if (found.to_goal) {
    lines.push_back(fmt::format("goal: reached at {}; found after {} frames", where(*found.to_goal),
                                with_commas(found.frames_to_goal)));
  } else if (found.has_goal) {
    lines.push_back(fmt::format("goal: not found in {} frames; the nearest was {}", frames, where(found.furthest)));
  }
  const bool is_growing = found.frames_to_last_state > found.frames - found.frames / 10;
  lines.push_back(fmt::format(
      "covered {} states in {} squares; {}", with_commas(found.states), with_commas(found.reached.size()),
      is_growing ? "it was still finding new ones, so a larger budget may find more"
                 : fmt::format("the last new one came after {} frames", with_commas(found.frames_to_last_state))));
  return lines;
}

}  // namespace restep
