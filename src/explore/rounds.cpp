#include "explore/rounds.hpp"

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "process/interrupts.hpp"

namespace restep {

Rounds::Rounds(RolloutPlayer& player, Findings& findings, const SearchOptions& options)
    : player_(player),
      findings_(findings),
      options_(options),
      pool_(
          {.processes = std::min(options.processes, static_cast<int>(player.mapper.tuning().round_size)),
           .keeps_workers = true},
          [this](std::size_t task) { return work(task); }, [this](std::string_view bytes) { prepare(bytes); }) {}

Expedition Rounds::set_out(const Checkpoint& start, FrameNumber last_frame) {
  Expedition expedition{.archive = {player_.mapper.tuning(), last_frame, side_state_bytes},
                        .number = ++expedition_count_};
  play_log(expedition, RolloutKind::scripted, start, start.frame);
  return expedition;
}

void Rounds::play_log(Expedition& expedition, RolloutKind kind, const Checkpoint& start, FrameNumber last_frame) {
  Rollout rollout = player_.play({.kind = kind, .start = start, .last_frame = last_frame}, {});
  merge(expedition, {.point = expedition.archive.begin_path(start.log, start.frame)}, rollout);
}

RolloutTask Rounds::task_from(const CellArchive& archive, const CellArchive::Entry& entry, RolloutKind kind) {
  return {.kind = kind,
          .start = archive.checkpoint(entry),
          .start_key = entry.key,
          .starts_on_ground = !entry.is_airborne,
          .last_frame = archive.last_frame(),
          .seed = hash_mix(static_cast<std::uint64_t>(player_.space.scene->header.seed), task_count_++)};
}

bool Rounds::play(Expedition& expedition, const RoundPlan& plan) {
  if (frames_left() == 0 || was_interrupted() || findings_.has_found_hang()) return false;
  const Tuning& tuning = player_.mapper.tuning();
  CellArchive& archive = expedition.archive;
  Request request{.expedition = expedition.number};
  std::vector<Start> starts;
  // The longest task comes first, so that no process is left to finish it alone.
  if (const std::optional<std::size_t> index = plan.waits ? archive.next_waiter() : std::nullopt) {
    const CellArchive::Waiter& waiter = archive.waiter(*index);
    const FrameNumber stretch = std::clamp(waiter.waited, player_.space.frames(tuning.shortest_wait),
                                           player_.space.frames(tuning.longest_wait));
    RolloutTask& task = request.tasks.emplace_back(task_from(archive, waiter.now, RolloutKind::wait));
    task.last_frame = std::min(task.last_frame, task.start.frame + std::max<FrameNumber>(stretch, 1));
    starts.push_back({.point = waiter.now.point, .waiter = index});
  }
  for (std::size_t i = 0; i < plan.rollouts; ++i) {
    const bool heads_for_goal = plan.goal && i < tuning.goal_rollouts;
    const CellArchive::Entry* entry = archive.pick(heads_for_goal ? plan.goal : std::nullopt);
    if (entry == nullptr) continue;
    const bool is_gentle = heads_for_goal && tuning.is_vehicle;
    request.tasks.push_back(task_from(archive, *entry, is_gentle ? RolloutKind::gentle : RolloutKind::random));
    starts.push_back({.point = entry->point});
  }
  if (starts.empty()) return false;
  request.new_cells = archive.take_new_cells();
  for (std::size_t goal = 0; goal < player_.goals.size(); ++goal)
    request.is_visited.push_back(findings_.goals[goal] && player_.goals[goal].condition == nullptr ? 1 : 0);

  std::vector<Rollout> done = run(request);
  if (was_interrupted()) return false;
  for (std::size_t i = 0; i < done.size() && frames_left() > 0; ++i) {
    Rollout& rollout = done[i];
    // What lies beyond the budget doesn't count.
    if (rollout.frames > frames_left()) {
      rollout.frames = frames_left();
      const FrameNumber last = starts[i].point.frame + static_cast<FrameNumber>(rollout.frames);
      std::erase_if(rollout.arrivals, [&](const Arrival& arrival) { return arrival.frame > last; });
      std::erase_if(rollout.discoveries, [&](const Discovery& found) { return found.frame > last; });
    }
    findings_.frames += rollout.frames;
    expedition.frames += rollout.frames;
    if (starts[i].waiter) expedition.frames_waited += rollout.frames;
    merge(expedition, starts[i], rollout);
  }
  options_.progress(findings_.frames, budget());
  return true;
}

std::vector<Rollout> Rounds::run(const Request& request) {
  std::vector<Rollout> done(request.tasks.size());
  const auto keep = [&](std::size_t task, const Attempt<std::string>& attempt) {
    if (was_interrupted()) return false;
    if (attempt.breakdown) throw Error(attempt.breakdown->exit, attempt.breakdown->errors);
    done.at(task) = from_bytes<Rollout>(attempt.result);
    if (const std::optional<FrameNumber> frame = done[task].unrepeatable_by) throw Unrepeatable(*frame);
    return true;
  };
  pool_.run(done.size(), keep, to_bytes(request));
  return done;
}

void Rounds::prepare(std::string_view bytes) {
  request_ = from_bytes<Request>(bytes);
  if (request_.expedition != 0 && request_.expedition != other_number_) {
    known_to_other_.clear();
    other_number_ = request_.expedition;
  }
  KnownCells& known = request_.expedition == 0 ? known_to_main_ : known_to_other_;
  for (const auto& [key, frame] : request_.new_cells) known[key] = frame;
  player_.is_visited = request_.is_visited;
}

std::string Rounds::work(std::size_t task) {
  try {
    return to_bytes(player_.play(request_.tasks.at(task), request_.expedition == 0 ? known_to_main_ : known_to_other_));
  } catch (const Unrepeatable& error) {
    return to_bytes(Rollout{.unrepeatable_by = error.frame});
  }
}

void Rounds::merge(Expedition& expedition, const Start& start, Rollout& rollout) {
  const auto is_settled = [&](std::uint64_t key) { return findings_.escapes.is_settled(key); };
  if (rollout.footsteps_to_exit || std::ranges::any_of(rollout.footsteps, is_settled)) expedition.has_escaped = true;
  findings_.add_observations(rollout);
  const std::size_t segment = expedition.archive.add(start.point, rollout);
  for (const Arrival& arrival : rollout.arrivals) findings_.add_arrival(arrival, expedition.archive, segment);
  if (start.waiter) expedition.archive.finish_wait(*start.waiter, segment, std::move(rollout.after_wait));
}

}  // namespace restep
