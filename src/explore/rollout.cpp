#include "explore/rollout.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/hash.hpp"
#include "explore/random_player.hpp"
#include "process/interrupts.hpp"

namespace restep {

namespace {

constexpr std::size_t most_rollout_bytes = std::size_t{8} << 20;  // Of saved states.
constexpr std::size_t most_idle_frames = 1'000'000;               // That are kept for comparison.

class RolloutRun {
 public:
  RolloutRun(RolloutPlayer& player, const RolloutTask& task, const KnownCells& known)
      : player_(player),
        space_(player.space),
        mapper_(player.mapper),
        tuning_(player.mapper.tuning()),
        task_(task),
        known_(known),
        playhead_(player.space, task.start),
        has_arrived_(player.goals.size()) {}

  Rollout play() {
    mapper_.restart(playhead_);
    switch (task_.kind) {
      case RolloutKind::random:
      case RolloutKind::gentle: play_at_random(); break;
      case RolloutKind::wait: wait(); break;
      case RolloutKind::scripted:
      case RolloutKind::survey: follow_log(); break;
    }
    const FrameNumber last = task_.start.frame + static_cast<FrameNumber>(result_.frames);
    for (const InputRow& row : playhead_.log()) {
      if (row.frame > task_.start.frame && row.frame <= last) result_.rows.push_back(row);
    }
    mark_crash();
    note_what_ran();
    return std::move(result_);
  }

 private:
  bool can_go_on() const { return !has_failed_ && !playhead_.has_stopped() && playhead_.frame() < task_.last_frame; }

  void play_at_random() {
    const bool is_gentle = task_.kind == RolloutKind::gentle;
    RandomPlayer player(space_, task_.start.log.back().values, task_.seed, is_gentle);
    const FrameNumber latest = task_.start.frame + space_.frames(tuning_.longest_rollout);
    FrameNumber end = task_.start.frame + player.waiting() +
                      space_.frames(tuning_.shortest_rollout + tuning_.rollout_spread * player.uniform());
    // Cells in the air have no phase and no place among the footsteps, so there only the landing tells what a jump did.
    const bool sees_jumps_through = !tuning_.is_vehicle && (space_.settings.never_stuck || mapper_.has_mover_near());
    begin_at_known_cell();
    for (FrameNumber planned = playhead_.frame(); can_go_on() && playhead_.frame() < end;) {
      for (; planned < std::min(end, task_.last_frame); player.next_frame()) playhead_.hold(player.inputs(), ++planned);
      playhead_.settle(planned);
      const bool is_new = step();
      FrameNumber wanted = 0;
      if (is_new && !is_gentle) wanted = space_.frames(tuning_.new_cell_bonus);
      if (mapper_.cell().is_airborne && sees_jumps_through) wanted = std::max<FrameNumber>(wanted, 1);
      end = std::max(end, std::min(latest, playhead_.frame() + wanted));
      if (!result_.left_idle_path) result_.left_idle_path = is_off_idle_path();
    }
  }

  void wait() {
    begin_at_known_cell();
    playhead_.hold(space_.scene->inputs.starting_values(), playhead_.frame() + 1);
    playhead_.settle(task_.last_frame);
    while (can_go_on()) {
      step();
      watch_for_change();
    }
    if (!has_failed_) result_.after_wait = discover();
  }

  void follow_log() {
    playhead_.settle(task_.last_frame);
    examine(playhead_.failure());
    while (can_go_on() && !was_interrupted()) {
      step();
      if (task_.kind != RolloutKind::survey || has_failed_) continue;
      watch_for_change();
      mapper_.learn_from_idle_frame(playhead_.session().view());
      if (player_.idle_path.size() < most_idle_frames) player_.idle_path.push_back(hash_of_positions());
    }
  }

  // What the last input set in motion has two seconds to settle.
  void watch_for_change() {
    if (result_.saw_change || has_failed_) return;
    const std::uint64_t now = mapper_.surroundings(playhead_.session().view());
    result_.saw_change = playhead_.frame() > task_.start.frame + space_.frames(2) && now != surroundings_;
    surroundings_ = now;
  }

  std::uint64_t hash_of_positions() const { return hash_text(bytes_of<Vec>(mapper_.positions())); }

  // A run that outlasts the idle one has left it too.
  bool is_off_idle_path() const {
    const auto index = static_cast<std::size_t>(playhead_.frame() - space_.first_frame - 1);
    if (index >= player_.idle_path.size()) return !has_failed_ && player_.idle_path.size() < most_idle_frames;
    return !has_failed_ && player_.idle_path[index] != hash_of_positions();
  }

  void begin_at_known_cell() {
    key_ = task_.start_key;
    if (task_.starts_on_ground) result_.footsteps.push_back(task_.start_key);
    look_for_goals();
  }

  // Returns whether it came to a cell that no rollout has seen.
  bool step() {
    ++result_.frames;
    std::optional<Failure> failure = playhead_.advance();
    if (!failure || failure->kind != FailureKind::run_broke) mapper_.advance(playhead_);
    return examine(std::move(failure));
  }

  bool examine(std::optional<Failure> failure) {
    if (failure) {
      has_failed_ = true;
      const FrameNumber frame = failure->frame;
      result_.arrivals.push_back({.failure = std::move(failure),
                                  .frame = frame,
                                  .position = mapper_.position(),
                                  .world = mapper_.cell().world,
                                  .digest = playhead_.session().digest()});
      // A later failure isn't reported, so it must not excuse a soft lock.
      if (frame <= space_.scene->last_frame) note_exit();
      return false;
    }
    const bool is_new = task_.kind != RolloutKind::survey && key_ != mapper_.cell().key && enter_cell();
    look_for_goals();
    if (playhead_.has_stopped()) note_exit();
    return is_new;
  }

  void note_exit() { result_.footsteps_to_exit = result_.footsteps.size(); }

  bool enter_cell() {
    const Cell& cell = mapper_.cell();
    key_ = cell.key;
    if (!cell.is_airborne) result_.footsteps.push_back(cell.key);
    if (!visited_.insert(cell.key).second) return false;
    result_.visited.push_back(cell.key);
    const auto old = known_.find(cell.key);
    const FrameNumber elapsed = playhead_.frame() - space_.first_frame;
    // A way that is only a little quicker isn't worth a save.
    const bool is_worth_keeping = old == known_.end() || playhead_.frame() + elapsed / 16 + 2 < old->second;
    if (is_worth_keeping && saved_bytes_ < most_rollout_bytes) result_.discoveries.push_back(discover());
    return old == known_.end();
  }

  Discovery discover() {
    Discovery found{.cell = mapper_.cell(),
                    .frame = playhead_.frame(),
                    .positions = mapper_.positions(),
                    .can_go_on = !playhead_.has_stopped(),
                    .digest = playhead_.session().digest()};
    for (std::size_t goal = 0; goal < space_.settings.goals.size(); ++goal)
      found.distances.push_back(player_.goals[goal].distance(playhead_.session(), mapper_));
    if (found.can_go_on) found.state = playhead_.save();
    saved_bytes_ += found.state.size();
    return found;
  }

  // A coin in a pit is no way out of it, unless there are no other goals.
  void look_for_goals() {
    const std::size_t conditions = space_.settings.goals.size();
    for (std::size_t goal = 0; goal < player_.goals.size(); ++goal) {
      const bool is_exit = space_.settings.never_stuck && (goal < conditions || conditions == 0);
      if (!is_exit && (player_.is_visited[goal] != 0 || has_arrived_[goal])) continue;
      if (!player_.goals[goal].is_reached(playhead_.session(), mapper_)) continue;
      if (is_exit) note_exit();
      if (!has_arrived_[goal])
        result_.arrivals.push_back({.goal = goal,
                                    .frame = playhead_.frame(),
                                    .position = mapper_.position(),
                                    .world = mapper_.cell().world,
                                    .digest = playhead_.session().digest()});
      has_arrived_[goal] = true;
    }
  }

  void mark_crash() {
    const bool has_ended = has_failed_ || playhead_.has_stopped();
    if (!has_ended || std::ranges::count(has_arrived_, true) != 0) return;
    for (Discovery& found : result_.discoveries)
      found.led_to_crash = playhead_.frame() - found.frame < space_.frames(tuning_.crash_span);
  }

  void note_what_ran() {
    const Session& session = playhead_.session();
    for (const std::size_t index : space_.invariants) {
      const Expectation& expectation = space_.scene->expectations[index];
      const FrameNumber due = expectation.schedule.first() + expectation.duration.value_or(Time{}).frame;
      // Those before `from` were of the log alone.
      const bool was_evaluated = session.expectations().evaluations_of(index) > player_.evaluations_at_start[index];
      const bool was_judged = playhead_.frame() >= due && (expectation.event || was_evaluated);
      result_.judged.push_back(was_judged ? 1 : 0);
    }
    for (std::size_t action = 0; action < space_.scene->actions.size(); ++action)
      result_.fired.push_back(session.view().has_fired(action) ? 1 : 0);
  }

  RolloutPlayer& player_;
  const SearchSpace& space_;
  CellMapper& mapper_;
  const Tuning& tuning_;
  const RolloutTask& task_;
  const KnownCells& known_;
  Playhead playhead_;
  Rollout result_;
  std::optional<std::uint64_t> key_;  // Of the cell that it is in.
  std::unordered_set<std::uint64_t> visited_;
  std::vector<bool> has_arrived_;
  std::uint64_t surroundings_ = 0;
  std::size_t saved_bytes_ = 0;
  bool has_failed_ = false;
};

}  // namespace

Rollout RolloutPlayer::play(const RolloutTask& task, const KnownCells& known) {
  return RolloutRun(*this, task, known).play();
}

}  // namespace restep
