#include "check/repeatability.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <string>
#include <string_view>

#include "results/explanation.hpp"
#include "scene/load/load.hpp"
#include "sim/simulation_source.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

CheckResult failure_of(Check check, const std::string& headline, const Comparison& comparison,
                       std::string_view expected) {
  CheckResult result{.check = check,
                     .outcome = Outcome::fail,
                     .details = explain(comparison, expected),
                     .difference = comparison.first};
  result.details.insert(result.details.begin(), headline);
  return result;
}

Comparison compare_after_restore(const ScenePtr& scene, FrameNumber frame, Restore mode,
                                 const CompareOptions& options) {
  Simulation straight(scene);
  while (straight.number() < frame) straight.advance();
  Writer state;
  straight.save(state);
  Simulation restored(scene, {.bytes = state.bytes(), .mode = mode});
  SimulationSource expected(straight);
  SimulationSource actual(restored);
  return compare(expected, actual, options);
}

// The first run kept only hashes, so both are run again for their values.
CheckResult second_run_failure(const Replayer& replayer, Check check, const Replay& plan,
                               const Divergence& divergence) {
  const FrameNumber frame = divergence.frame;
  if (!divergence.error.empty()) {
    const char* run = check == Check::determinism ? "a second run, in a new process," : "a run with restores";
    return {.check = check,
            .outcome = Outcome::fail,
            .details = {fmt::format("{} stopped at frame {}: {}", run, frame, divergence.error)}};
  }
  const ScratchFile first;
  const ScratchFile second;
  replayer.record_replay({.sources = plan.sources, .hashes = plan.hashes}, frame, first.descriptor());
  replayer.record_replay(plan, frame, second.descriptor());
  Comparison comparison;
  try {
    TraceReader expected(first.path());
    TraceReader actual(second.path());
    comparison = compare(expected, actual, {});
  } catch (const Error&) {
    comparison = {};  // One of them broke before it got there.
  }
  std::string headline = fmt::format("a second run, in a new process, has another hash at frame {}", frame);
  if (const auto after = std::ranges::lower_bound(plan.restores, frame); after != plan.restores.begin()) {
    headline = fmt::format("restored from a snapshot of frame {}, the run has another hash at frame {}",
                           *std::prev(after), frame);
  }
  CheckResult result =
      failure_of(check, headline, comparison, check == Check::determinism ? "another run" : "the unbroken run");
  if (!result.difference) result.difference = {.frame = frame, .field = "hash", .expected = NAN, .actual = NAN};
  return result;
}

}  // namespace

void RestoreFrames::watch(FrameNumber frame, const std::vector<Event>& events) {
  for (const Event& event : events) firsts_.try_emplace(event.type, frame);
  if (events.size() <= most_events_ || frame <= 1) return;
  most_events_ = events.size();
  busiest_ = frame;
}

std::vector<FrameNumber> RestoreFrames::pick(FrameNumber last_frame) const {
  constexpr std::size_t most = 8;
  std::set<FrameNumber> frames;
  const auto offer = [&](FrameNumber frame) {
    if (frames.size() < most)
      frames.insert(std::clamp<FrameNumber>(frame, 0, std::max<FrameNumber>(last_frame - 1, 0)));
  };
  for (const FrameNumber frame : {busiest_, last_frame / 2, last_frame * 3 / 4}) offer(frame);
  using enum EventType;
  for (const EventType type : {contact_begin, spawn, body_break, destroy, joint_break, sensor_begin, wake, sleep}) {
    if (const auto first = firsts_.find(type); first != firsts_.end()) offer(first->second);
  }
  for (const FrameNumber eighths : {2, 0, 7, 1, 5, 3}) offer(last_frame * eighths / 8);
  return {frames.begin(), frames.end()};
}

void Rollback::watch(const Simulation& simulation) {
  if (failure_) return;
  const auto slot = [&](FrameNumber frame) { return static_cast<std::size_t>(frame) % states_.size(); };
  const FrameNumber now = simulation.number();
  states_[slot(now)].clear();
  simulation.save(states_[slot(now)]);
  hashes_[slot(now)] = simulation.hash();
  FrameNumber frame = restored_at_ = std::max<FrameNumber>(now + 1 - std::ssize(states_), 0);
  try {
    Simulation again(simulation.scene(), {.bytes = states_[slot(frame)].bytes()});
    while (frame < now && !failure_) {
      ++frame;
      again.advance();
      if (again.hash() != hashes_[slot(frame)]) failure_ = {.frame = frame};
    }
  } catch (const Error& error) {
    failure_ = {.frame = frame, .error = error.what()};
  }
}

CheckResult Rollback::result(const ScenePtr& scene) const {
  if (!failure_) return {.check = Check::rollback};
  const FrameNumber from = restored_at_;
  const auto& [frame, error] = *failure_;
  if (!error.empty())
    return {.check = Check::rollback,
            .outcome = Outcome::fail,
            .details = {fmt::format("rolled back to frame {}, the run stopped at frame {}: {}", from, frame, error)}};
  return failure_of(Check::rollback,
                    fmt::format("rolled back to frame {}, the run has another hash at frame {}", from, frame),
                    compare_after_restore(scene, from, Restore::exact, {}), "the unbroken run");
}

std::vector<CheckResult> check_second_run(const Replayer& replayer, unsigned checks, const Replay& plan) {
  const Replay straight{.sources = plan.sources, .hashes = plan.hashes};
  const bool continues = has(checks, Check::continuation);
  CheckResult determinism{.check = Check::determinism};
  CheckResult continuation{.check = Check::continuation};
  if (const std::optional<Divergence> mismatch = replayer.replay(continues ? plan : straight)) {
    if (const std::optional<Divergence> unrestored = continues ? replayer.replay(straight) : mismatch) {
      determinism = second_run_failure(replayer, Check::determinism, straight, *unrestored);
      continuation.outcome = has(checks, Check::determinism) ? Outcome::skip : Outcome::fail;
      continuation.details = {"the run differs even with no restore, so restoring can't be judged"};
    } else {
      continuation = second_run_failure(replayer, Check::continuation, plan, *mismatch);
    }
  }
  std::vector<CheckResult> results{determinism, continuation};
  std::erase_if(results, [&](const CheckResult& result) { return !has(checks, result.check); });
  return results;
}

CheckResult check_cold_restore(const ScenePtr& scene, const std::vector<FrameNumber>& frames) {
  // Such a save loses who is asleep and what is touching, so only the motion is compared.
  const CompareOptions options{
      .tolerance = scene->golden.tolerance, .poses_only = true, .fields = ~bits(BodyState::awake)};
  for (const FrameNumber frame : frames) {
    const Comparison comparison = compare_after_restore(scene, frame, Restore::cold, options);
    if (comparison.equal() && !comparison.why_void.empty())
      return {.check = Check::cold_restore,
              .outcome = Outcome::skip,
              .details = {"the scene's tolerance covers no pose or velocity"}};
    if (!comparison.equal())
      return failure_of(Check::cold_restore,
                        fmt::format("with only poses and velocities carried over at frame {}:", frame), comparison,
                        "the unbroken run");
  }
  return {.check = Check::cold_restore};
}

CheckResult check_order(const ScenePtr& scene, const LevelReader& read_level) {
  if (!scene->golden.tolerance)
    return {.check = Check::order, .outcome = Outcome::skip, .details = {"`order` needs a `tolerance` under [golden]"}};
  const ScenePtr reversed = load_scene(scene->sources, read_level, Perturbation::reverse_bodies);
  SceneSource expected(scene);
  SceneSource actual(reversed);
  const Comparison comparison = compare(expected, actual, {.tolerance = scene->golden.tolerance});
  if (comparison.equal() && !comparison.why_void.empty())
    return {
        .check = Check::order, .outcome = Outcome::skip, .details = {"nothing was compared: " + comparison.why_void}};
  if (comparison.equal()) return {.check = Check::order};
  CheckResult result = failure_of(Check::order, "with the bodies created in reverse order:", comparison, "file order");
  result.details.push_back(coverage(comparison));
  return result;
}

}  // namespace restep
