#include "program/program_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "process/interrupts.hpp"
#include "program/diagnosis.hpp"
#include "program/paused_game.hpp"

namespace restep {

namespace {

constexpr double longest_silence = 300;  // Seconds. A player may sit in a menu for a while.
constexpr double short_silence = 5;

bool takes_time(const ProgramFrame& frame) { return frame.time_step > 0; }

const ProgramSpec& program_of(const Scene& scene) {
  if (!scene.program) unreachable();
  return *scene.program;
}

}  // namespace

double rate_of(float time_step) {
  for (int digits = 1; digits < 17; ++digits) {
    const double rate = parse_number(fmt::format("{:.{}g}", 1.0 / time_step, digits)).value_or(1);
    if (static_cast<float>(1 / rate) == time_step) return rate;
  }
  return 1.0 / time_step;
}

ProgramOptions steered(Steering& steering, PausedGame* origin) {
  return {.launch = {.is_quiet = true}, .harness = {.steering = &steering}, .patience = hang_seconds, .origin = origin};
}

ProgramRun::ProgramRun(const Scene& scene, ProgramOptions options)
    : scene_(scene),
      spec_(program_of(scene)),
      options_(std::move(options)),
      harness_(scene, options_.harness, options_.origin != nullptr ? &options_.origin->harness() : nullptr),
      process_(scene, options_.launch, {.harness_name = harness_.socket_name(), .folder = harness_.folder()},
               options_.origin),
      rate_(scene.solver.rate) {
  if (options_.origin != nullptr) inherited_ = options_.origin->stream();
  if (spec_.table) read_table();
  wait_for(1);
  if (frames_.empty() && failure_) throw Error(*failure_);
  if (frames_.empty() && was_idle_) {
    refuse(spec_.at,
           "nothing was recorded: the program took no step in a Box2D that restep can see, and {}. If it waits in a "
           "menu, give it inputs that leave the menu. {}",
           harness_.activity(), advice_for_unseen_engine(spec_));
  }
  if (frames_.empty()) {
    refuse(spec_.at, "nothing was recorded: {}. {}",
           spec_.world ? fmt::format("the program's world {} never stepped", *spec_.world)
                       : "the program never called b2World::Step in a shared Box2D 2.4",
           advice_for_unseen_engine(spec_));
  }
  find_rate();
}

void ProgramRun::find_rate() {
  constexpr std::size_t longest_pause = 10'000;
  for (std::size_t i = 1; !spec_.table && !time_step_ && i < longest_pause; ++i) {
    wait_for(i + 1);
    if (frames_.size() <= i) return;
    if (takes_time(frames_[i])) time_step_ = frames_[i].time_step;
  }
  if (!time_step_) return;
  constexpr double highest_rate = 1e6;  // That a trace holds.
  rate_ = std::clamp(rate_of(*time_step_), 1.0, highest_rate);
  if (scene_.first_time_in_seconds && rate_ != scene_.solver.rate) {
    refuse(
        *scene_.first_time_in_seconds,
        "this time was read at {} frames a second, and the program steps {} times a second; set `rate` under [solver]",
        shortest(scene_.solver.rate), shortest(rate_));
  }
}

void ProgramRun::fail(Exit exit, const std::string& message, const std::string& kind) {
  if (failure_) return;
  failure_.emplace(exit, std::vector{error_at(spec_.at, message)});
  failure_->kind = kind;
}

// The tap ends it at its next step, or the harness when it next asks something, with its files written.
void ProgramRun::end_program() {
  constexpr double time_to_flush = 2;
  harness_.hang_up();
  process_.stop(time_to_flush);
}

// Returns false when there is no more to read.
bool ProgramRun::read_more() {
  if (is_over_) return false;
  if (!inherited_.empty()) {
    const std::string_view piece = inherited_.substr(0, std::size_t{16} << 10);
    bytes_ += piece;
    inherited_.remove_prefix(piece.size());
    return true;
  }
  const auto seconds_since = [](Clock::time_point then) {
    return std::chrono::duration<double>(Clock::now() - then).count();
  };
  if (was_interrupted()) {
    process_.stop(0);
  } else if (options_.timeout && seconds_since(started_) > *options_.timeout) {
    fail(Exit::broke, fmt::format("the program timed out after {} s, and was ended", *options_.timeout));
  } else if (options_.has_failed != nullptr && *options_.has_failed && seconds_since(last_progress_) > short_silence) {
    fail(Exit::failed, fmt::format("the program then took no step for {} s, and was ended", short_silence));
  } else if (options_.patience && (time_step_ || options_.origin != nullptr) &&
             seconds_since(last_progress_) > *options_.patience) {
    fail(Exit::broke, fmt::format("the program hangs: it took no step for {} s, and was ended", *options_.patience),
         hang_kind);
  } else if (!options_.timeout && seconds_since(last_progress_) > longest_silence) {
    fail(Exit::broke,
         fmt::format("the program took no step for {} s, and was ended; it may hang, or be paused", longest_silence));
  }
  if (failure_) process_.stop(0);
  harness_.serve(std::max<FrameNumber>(number_ + std::ssize(frames_) - 1, 0));
  if (harness_.is_idle() && !was_idle_) {
    was_idle_ = true;
    end_program();
  }
  if (process_.read(bytes_, harness_.descriptors())) return true;
  is_over_ = true;
  if (!process_.failure().empty() && !was_interrupted())
    fail(Exit::broke, "the program " + process_.failure(), process_.failure());
  if (decoder_.is_cut_off() && !was_idle_ && !was_interrupted()) {
    fail(Exit::broke,
         "the recording was cut off before the program exited; it crashed or was killed under a launcher, or it closed "
         "the tap's socket");
  }
  if (was_idle_)
    warnings_.push_back(
        warning_at(spec_.at, fmt::format("the run ended, since the program took no step for {} s of its "
                                         "clock, and had no input to come",
                                         limit::idle_seconds)));
  if (process_.strays() > 0)
    warnings_.push_back(warning_at(
        spec_.at,
        fmt::format("the program forked, and left {} of its processes running; restep ended them", process_.strays())));
  return false;
}

void ProgramRun::read_table() {
  constexpr std::size_t most_bytes = std::size_t{2} << 30;
  bool has_enough = false;
  for (std::size_t size = 0, next_look = 1; !has_enough && read_more(); size = bytes_.size()) {
    if (bytes_.size() > size) last_progress_ = Clock::now();
    if (bytes_.size() > most_bytes) fail(Exit::broke, "the program printed more than 2 GiB, and was ended");
    if (options_.launch.frames == limit::frames || bytes_.size() < next_look) continue;
    next_look = bytes_.size() + bytes_.size() / 2;
    has_enough = TableFrames(bytes_, rate_, true).last_frame() >= options_.launch.frames;
  }
  process_.stop(0);
  is_over_ = true;
  if (bytes_.empty() && !failure_) refuse(spec_.at, "nothing was recorded: the program printed no table");
  table_.emplace(std::move(bytes_), rate_, has_enough || failure_ || was_interrupted());
}

void ProgramRun::wait_for(std::size_t frames) {
  while (table_ && frames_.size() < frames) {
    std::optional<ProgramFrame> frame = table_->next();
    if (!frame && !failure_) failure_ = table_->damage;
    if (!frame) return;
    frames_.push_back(std::move(*frame));
  }
  while (frames_.size() < frames && read_more()) {
    try {
      decoder_.decode(bytes_, frames_);
    } catch (const Error& error) {
      fail(error.exit, error.what());
      process_.stop(0);
      is_over_ = true;
    }
  }
}

void ProgramRun::watch_time_step(const ProgramFrame& frame) {
  if (!frame.time_step) return;
  if (!takes_time(frame)) {
    if (!has_paused_)
      warnings_.push_back(warning_at(
          spec_.at, fmt::format("the program was paused at frame {}, with a time step of 0; such steps count as frames",
                                number_)));
    has_paused_ = true;
    return;
  }
  last_progress_ = Clock::now();
  if (!time_step_) time_step_ = frame.time_step;
  if (frame.time_step == time_step_ || has_varied_ || !scene_.first_time_in_seconds) return;
  has_varied_ = true;
  warnings_.push_back(warning_at(
      *scene_.first_time_in_seconds,
      fmt::format(
          "this time was read as frames of {} s, and the program's step is {} s at frame {}; use `t` in a condition",
          shortest(*time_step_), shortest(*frame.time_step), number_)));
}

ProgramFrame ProgramRun::next() {
  wait_for(1);
  if (frames_.empty() && failure_) throw Error(*failure_);
  if (frames_.empty()) break_run("the program has ended");
  ProgramFrame frame = std::move(frames_.front());
  frames_.pop_front();
  watch_time_step(frame);
  const FrameNumber number = number_++;
  frame.inputs = harness_.inputs_at(number);
  // A frame's probes are those that are set before the next step.
  const bool is_last = number == options_.launch.frames;
  if (!is_last || !harness_.notes().probes_set.empty()) wait_for(1);
  if (is_last) end_program();
  frame.probes = harness_.probes_at(number);
  return frame;
}

std::vector<Diagnostic> ProgramRun::unused_inputs_and_probes() const {
  std::vector<Diagnostic> errors = harness_.unread_inputs();
  const std::set<std::string>& set = harness_.notes().probes_set;
  Strings known(set.begin(), set.end());
  for (const Probe& probe : scene_.probes) {
    if (probe.role != ProbeRole::variable) known.push_back(probe.name);
  }
  for (const Probe& probe : scene_.probes) {
    if (probe.role != ProbeRole::variable || set.contains(probe.name)) continue;
    errors.push_back(
        error_at(probe.formula.at, fmt::format("`{}` is unknown: the program never set it with `restep_probe`{}",
                                               probe.name, did_you_mean(probe.name, known))));
  }
  return errors;
}

bool ProgramRun::has_ended() {
  if (number_ > options_.launch.frames) return false;
  wait_for(1);
  return frames_.empty() && !failure_;
}

}  // namespace restep
