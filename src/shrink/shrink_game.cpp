#include "shrink/shrink_game.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <utility>

#include "process/interrupts.hpp"
#include "program/launch.hpp"
#include "run/session.hpp"
#include "scene/load/document.hpp"
#include "scene/load/input_log.hpp"

namespace restep {

namespace {

// The first failure of a fresh run.
std::optional<Failure> failure_under(const ScenePtr& scene, Steering& steering) {
  Session session(scene, {.program = steered(steering)});
  try {
    while (!session.at_end() && session.expectations().just_failed().empty()) session.advance();
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    return Failure::of_error(error, session.number() + 1);
  }
  const std::vector<std::size_t>& failed = session.expectations().just_failed();
  if (!failed.empty()) return session.expectations().failure(failed[0]);
  const std::vector<Failure> failures = session.judgement().failures;
  return failures.empty() ? std::nullopt : std::optional(failures[0]);
}

bool is_same_failure(const Failure& a, const Failure& b) {
  return a.kind == b.kind && a.expectation == b.expectation && a.error_kind == b.error_kind;
}

std::string written(const Scene& scene, const InputLog& log, FrameNumber last_frame, const std::string& folder) {
  Node root = *scene.root;
  for (const char* key : {"include", "explore", "test"}) root.erase(key);
  if (last_frame < scene.last_frame) {
    std::string stop = fmt::format("frame >= {}", last_frame);
    if (scene.header.stop_when) stop = fmt::format("({}) || ({})", stop, scene.header.stop_when.text);
    root.set("stop_when", stop);
    root.set("invariants_only", true);
  }
  root.set("inputs", log_rows(log, scene.inputs, true));
  root.set("program", program_table_in(folder, scene));
  return "# Written by `restep shrink`.\n" + compact_scene_toml(root);
}

}  // namespace

Shrunk shrink_game(const ScenePtr& scene, const ShrinkOptions& options) {
  const Location at{.file = &scene->files->front()};
  require(*scene, Ability::lockstep, "be shrunk through its table");
  if (scene->inputs.list.empty()) require(*scene, Ability::edit, "be shrunk without inputs");
  if (options.check || !options.keep.empty() || !options.passes_with.empty())
    refuse(at, "only a program's log is shrunk, so --check, --keep and --passes-with don't apply");
  Steering own;
  std::optional<Failure> failure = failure_under(scene, own);
  if (!failure) refuse(at, "there is nothing to shrink: this scene doesn't fail; add an [[expect]] that does");
  Shrunk shrunk{.failure = failure->diagnostic.message,
                .before = {.frames = std::min(scene->last_frame, failure->frame), .rows = own.given.size()}};

  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(options.timeout.value_or(1e9));
  InputLog log = std::move(own.given);
  minimize_log(log, [&](InputLog& tried, std::size_t /*first_changed*/) {
    shrunk.is_cut_short = was_interrupted() || std::chrono::steady_clock::now() > deadline;
    if (shrunk.is_cut_short) return false;
    ++shrunk.runs;
    Steering steering = Steering::replaying(tried, scene->inputs);
    std::optional<Failure> found;
    // Without the rows that leave its menu, a game records nothing.
    if (!Problems().attempt([&] { found = failure_under(scene, steering); })) return false;
    if (!found || !is_same_failure(*found, *failure) || was_interrupted()) return false;
    failure = std::move(found);
    std::erase_if(tried, [&](const InputRow& row) { return row.frame > steering.given.back().frame; });
    return true;
  });
  // It runs on a little, so that a fix that only delays the failure doesn't pass.
  const bool fails_for_good =
      failure->kind == FailureKind::run_broke || failure->kind == FailureKind::too_many ||
      (failure->kind == FailureKind::wrong_value && !scene->expectations[*failure->expectation].that);
  const FrameNumber last = fails_for_good ? failure->frame + std::llround(scene->solver.rate / 2) : scene->last_frame;
  shrunk.text = written(*scene, log, last, options.output_folder);
  shrunk.after = {.frames = failure->frame, .rows = log.size()};
  return shrunk;
}

}  // namespace restep
