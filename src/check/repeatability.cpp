#include "check/repeatability.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>
#include <string_view>

#include "check/hash_log.hpp"
#include "results/explanation.hpp"
#include "run/session_source.hpp"
#include "scene/load/load.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

CheckResult failure_of(Check check, const std::string& headline, const Comparison& comparison,
                       std::string_view expected) {
  CheckResult result{.check = check,
                     .verdict = Verdict::fail(),
                     .details = explain(comparison, expected),
                     .difference = comparison.first};
  result.details.insert(result.details.begin(), headline);
  return result;
}

Comparison compare_after_restore(const ScenePtr& scene, FrameNumber frame, Restore mode,
                                 const CompareOptions& options) {
  Session straight(scene);
  while (straight.number() < frame) straight.advance();
  Writer state;
  straight.save(state);
  Session restored(scene, {.bytes = state.bytes(), .mode = mode});
  SessionSource expected(straight);
  SessionSource actual(restored);
  return compare(expected, actual, options);
}

CheckResult same_hashes(Check check, FrameNumber last_frame) {
  return {.check = check,
          .verdict = Verdict::from(
              {.frames = static_cast<std::uint64_t>(last_frame) + 1, .values = {"hashes"}, .ended_as_planned = true})};
}

// The first run kept only hashes, so both are run again for their values. `frame` is where the hashes part.
CheckResult second_run_failure(const Replayer& replayer, const Replay& plan, const ReplayResult& run,
                               FrameNumber frame) {
  const Check check = plan.restores ? Check::continuation : Check::determinism;
  if (!run.error.empty() && run.frame <= frame) {
    const char* which = plan.restores ? "a run with restores" : "a second run, in a new process,";
    return {.check = check,
            .verdict = Verdict::fail(),
            .details = {fmt::format("{} stopped at frame {}: {}", which, run.frame, run.error)}};
  }
  const ScratchFile first;
  const ScratchFile second;
  replayer.record_replay({.sources = plan.sources, .last_frame = plan.last_frame}, frame, first.descriptor());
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
  if (const auto after = std::ranges::lower_bound(run.restores, frame); after != run.restores.begin()) {
    headline = fmt::format("restored from a snapshot of frame {}, the run has another hash at frame {}",
                           *std::prev(after), frame);
  }
  CheckResult result =
      failure_of(check, headline, comparison, check == Check::determinism ? "another run" : "the unbroken run");
  if (!result.difference) result.difference = {.frame = frame, .field = "hash", .expected = NAN, .actual = NAN};
  return result;
}

// Up to 8 of RestorePicker's frames, since each costs a run.
std::vector<FrameNumber> cold_restore_frames(const ScenePtr& scene) {
  constexpr std::size_t most = 8;
  Session whole(scene);
  while (!whole.at_end()) whole.advance();
  RestorePicker picker(whole.number());
  std::vector<FrameNumber> picked;
  for (Session simulation(scene); !simulation.at_end(); simulation.advance()) {
    if (picker.wants(simulation.number(), simulation.view().events)) picked.push_back(simulation.number());
  }
  if (picked.size() <= most) return picked;
  std::vector<FrameNumber> spread;
  for (std::size_t i = 0; i < most; ++i) spread.push_back(picked[i * (picked.size() - 1) / (most - 1)]);
  return spread;
}

}  // namespace

void Rollback::watch(const Session& simulation) {
  if (failure_) return;
  const auto slot = [&](FrameNumber frame) { return static_cast<std::size_t>(frame) % states_.size(); };
  const FrameNumber now = last_frame_ = simulation.number();
  states_[slot(now)].clear();
  simulation.save(states_[slot(now)]);
  hashes_[slot(now)] = simulation.hash();
  FrameNumber frame = restored_at_ = std::max<FrameNumber>(now + 1 - std::ssize(states_), 0);
  try {
    Session again(simulation.scene(), {.bytes = states_[slot(frame)].bytes()});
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
  if (!failure_) return same_hashes(Check::rollback, last_frame_);
  const FrameNumber from = restored_at_;
  const FrameNumber frame = failure_->frame;
  if (!failure_->error.empty())
    return {.check = Check::rollback,
            .verdict = Verdict::fail(),
            .details = {
                fmt::format("rolled back to frame {}, the run stopped at frame {}: {}", from, frame, failure_->error)}};
  return failure_of(Check::rollback,
                    fmt::format("rolled back to frame {}, the run has another hash at frame {}", from, frame),
                    compare_after_restore(scene, from, Restore::exact, {}), "the unbroken run");
}

void SecondRun::start_early() {
  if (scene_.header.stop_when) return;
  early_.emplace([&](int socket) {
    write_all(socket, to_bytes(replayer_.replay(plan(scene_.last_frame), hashes_.descriptor())));
  });
}

std::vector<CheckResult> SecondRun::compare_with(int first_hashes, FrameNumber last_frame) {
  const Replay asked = plan(last_frame);
  ReplayResult run;
  if (early_) {
    const ProcessResult job = early_->finish();
    if (!job.failure.empty()) break_run("the second run {}", job.failure);
    run = from_bytes<ReplayResult>(job.bytes);
  } else {
    run = replayer_.replay(asked, hashes_.descriptor());
  }
  CheckResult determinism = same_hashes(Check::determinism, last_frame);
  CheckResult continuation = same_hashes(Check::continuation, last_frame);
  const std::optional<FrameNumber> mismatch = first_mismatch(first_hashes, hashes_.descriptor());
  ensure(mismatch || run.error.empty(), "a second run broke, and yet has every hash");
  if (mismatch && !asked.restores) determinism = second_run_failure(replayer_, asked, run, *mismatch);
  if (mismatch && asked.restores) {
    // A run with no restore tells which of the two is at fault.
    const Replay straight{.sources = asked.sources, .last_frame = last_frame};
    const ScratchFile hashes;
    const ReplayResult unrestored = replayer_.replay(straight, hashes.descriptor());
    if (const std::optional<FrameNumber> frame = first_mismatch(first_hashes, hashes.descriptor())) {
      determinism = second_run_failure(replayer_, straight, unrestored, *frame);
      continuation.verdict = has(checks_, Check::determinism) ? Verdict() : Verdict::fail();
      continuation.details = {"the run differs even with no restore, so restoring can't be judged"};
    } else {
      continuation = second_run_failure(replayer_, asked, run, *mismatch);
    }
  }
  std::vector<CheckResult> results{determinism, continuation};
  std::erase_if(results, [&](const CheckResult& result) { return !has(checks_, result.check); });
  return results;
}

CheckResult check_cold_restore(const ScenePtr& scene) {
  // Such a save loses who is asleep and what is touching, so only the motion is compared.
  const CompareOptions options{
      .tolerance = scene->golden.tolerance, .poses_only = true, .fields = ~bits(BodyState::awake)};
  CheckResult result{.check = Check::cold_restore, .verdict = Verdict::skip("the run has no step after a restore")};
  for (const FrameNumber frame : cold_restore_frames(scene)) {
    const Comparison comparison = compare_after_restore(scene, frame, Restore::cold, options);
    if (!comparison.equal())
      return failure_of(Check::cold_restore,
                        fmt::format("with only poses and velocities carried over at frame {}:", frame), comparison,
                        "the unbroken run");
    if (!result.verdict.passed()) result.verdict = verdict_of(comparison);  // The first is the longest.
  }
  return result;
}

CheckResult check_order(const ScenePtr& scene, const LevelReader& read_level) {
  if (!scene->golden.tolerance)
    return {.check = Check::order, .verdict = Verdict::skip("`order` needs a `tolerance` under [golden]")};
  const ScenePtr reversed = load_scene(scene->sources, read_level, Perturbation::reverse_bodies);
  SceneSource expected(scene);
  SceneSource actual(reversed);
  const Comparison comparison = compare(expected, actual, {.tolerance = scene->golden.tolerance});
  if (comparison.equal()) return {.check = Check::order, .verdict = verdict_of(comparison)};
  CheckResult result = failure_of(Check::order, "with the bodies created in reverse order:", comparison, "file order");
  result.details.push_back(coverage(comparison));
  return result;
}

}  // namespace restep
