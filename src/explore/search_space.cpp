#include "explore/search_space.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "driver/inputs.hpp"
#include "run/session.hpp"

namespace restep {

namespace {

void append_if_changed(InputLog& log, FrameNumber frame, const std::vector<double>& values) {
  if (log.empty() || log.back().values != values) log.push_back({.frame = frame, .values = values});
}

}  // namespace

SearchSpace::SearchSpace(ScenePtr source)
    : scene(std::move(source)),
      settings(scene->explore.value_or(ExploreSettings{})),
      at(settings.at.file != nullptr ? settings.at : Location{.file = &scene->files->front()}),
      first_frame(settings.from.value_or(Time{}).frame),
      horizon(scene->last_frame) {
  if (settings.never_stuck) horizon = std::min<FrameNumber>(2 * scene->last_frame + frames(30), limit::frames);
  for (std::size_t i = 0; i < scene->inputs.list.size(); ++i) {
    if (settings.inputs.empty() || std::ranges::count(settings.inputs, scene->inputs.list[i].name) != 0)
      varied.push_back(i);
  }
  for (std::size_t i = 0; i < scene->expectations.size(); ++i) {
    const Expectation& e = scene->expectations[i];
    if (e.always || e.never || (e.event && (e.count || e.max_count))) invariants.push_back(i);
  }

  if (!can(*scene, Ability::save)) {
    if (!can(*scene, Ability::lockstep)) require(*scene, Ability::save, "be explored through its table");
    if (!scene->header.frames) refuse(at, "a search of a [program] needs `frames`, to know how long a play may be");
    // A program reads the inputs of its first steps before restep sees a frame.
    first_frame = std::max<FrameNumber>(first_frame, 2);
    game = std::make_unique<GameRuns>(scene, horizon);
  }
  if (varied.empty())
    refuse(at,
           "there are no inputs to search over; add one, such as [input.jump] with `values = [0, 1]`, and an action "
           "that reads it");
  const bool spawns_character =
      std::ranges::any_of(scene->actions, [](const Action& a) { return a.effect.character != nullptr; });
  if (settings.follow.empty() && scene->characters.empty() && !spawns_character)
    refuse(at,
           "there is nothing to follow; add a [[character]], or name a body, as in `follow = \"car\"` under [explore]");
  const bool has_goal = !settings.goals.empty() || !settings.visit.empty();
  if (settings.never_stuck && !has_goal && !scene->header.stop_when)
    refuse(at, "`never_stuck` needs a way out to look for; add a `goal` under [explore], or `stop_when`");
  if (invariants.empty() && !has_goal && !settings.never_stuck)
    refuse(at,
           "there is nothing to find; add a `goal` under [explore], or an [[expect]] with `always`, `never` or "
           "`max_count`");
  if (settings.from && first_frame >= scene->last_frame)
    refuse(at, "`from` is frame {}, which leaves nothing to search: the scene's last frame is {}", first_frame,
           scene->last_frame);
  own_log = find_own_log();
}

InputLog SearchSpace::idle_log() const { return {{.frame = first_frame, .values = scene->inputs.starting_values()}}; }

InputLog SearchSpace::find_own_log() const {
  InputLog log;
  std::vector<double> values = scene->inputs.starting_values();
  if (game) {
    // Its log may go by its clock, and only a run shows which frames those are. A frame records the inputs of its step.
    Steering none{.settled = scene->last_frame};
    Session run(scene, {.judges_expectations = false, .program = steered(none)});
    while (!run.at_end() && Problems().attempt([&] { run.advance(); })) {
      for (const std::size_t input : varied) values[input] = run.view().probes.inputs()[input];
      if (run.number() > first_frame) append_if_changed(log, run.number() - 1, values);
    }
    return log.empty() ? idle_log() : log;
  }
  InputPlayer player(*scene);
  for (FrameNumber frame = first_frame; frame <= scene->last_frame; ++frame) {
    for (const std::size_t input : varied) values[input] = player.value(input, frame);
    append_if_changed(log, frame, values);
  }
  return log;
}

InputLog SearchSpace::complete(const InputLog& log, FrameNumber last) const {
  InputPlayer player(*scene);
  InputLog whole;
  std::vector<double> values(scene->inputs.list.size());
  for (FrameNumber frame = 0; frame <= last; ++frame) {
    for (std::size_t input = 0; input < values.size(); ++input) values[input] = player.value(input, frame);
    if (const InputRow* row = row_at(log, frame)) {
      for (const std::size_t input : varied) values[input] = row->values[input];
    }
    append_if_changed(whole, frame, values);
  }
  return whole;
}

}  // namespace restep
