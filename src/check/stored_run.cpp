#include "check/stored_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "results/explanation.hpp"
#include "run/platform.hpp"
#include "run/session_source.hpp"
#include "scene/describe/changes.hpp"
#include "scene/load/load.hpp"
#include "scene/load/overrides.hpp"
#include "trace/summary.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

bool gives_hashes_of(const std::string& trace, const ScenePtr& scene) {
  TraceReader reader(trace);
  Session simulation(scene);
  while (const Frame* frame = reader.next()) {
    while (simulation.number() < frame->number) simulation.advance();
    if (simulation.hash() != frame->hash) return false;
  }
  return true;
}

}  // namespace

StoredRun::StoredRun(std::string path, const LevelReader& read_level) : path_(std::move(path)) {
  TraceReader reader(path_);
  info_ = reader.info();
  is_thinned_ = !info_.kept_bodies.empty();
  while (const Frame* frame = reader.next()) is_thinned_ = is_thinned_ || !frame->has_poses || !frame->has_events;
  try {
    scene_ = load_scene(info_.sources, read_level);
    options_.last_frame = reader.end().last_frame;
  } catch (const Error&) {
    scene_ = nullptr;  // The values that it holds are still good.
  }
}

bool StoredRun::reproduces() const {
  try {
    if (!reproduces_) reproduces_ = scene_ && can(*scene_, Ability::rerun) && gives_hashes_of(path_, scene_);
  } catch (const Error&) {
    reproduces_ = false;
  }
  return *reproduces_;
}

std::unique_ptr<FrameSource> StoredRun::open_as_run_here() const {
  return is_thinned_ && scene_ && can(*scene_, Ability::rerun) && !reproduces()
             ? std::make_unique<SceneSource>(scene_, options_)
             : nullptr;
}

std::unique_ptr<FrameSource> StoredRun::open(const std::optional<Tolerance>& tolerance) const {
  const bool may_go_on = tolerance && tolerance->event_frames > 0;
  if ((is_thinned_ || may_go_on) && info_.first_frame == 0 && reproduces())
    return std::make_unique<SceneSource>(scene_, options_);
  return std::make_unique<TraceReader>(path_);
}

Strings StoredRun::blame(const RunInfo& other, const Scene* other_scene) const {
  Strings lines;
  const Strings changes = scene_ && other_scene != nullptr ? changes_between(*scene_, *other_scene) : Strings();
  constexpr std::size_t in_a_line = 4;
  for (std::size_t i = 0; i < changes.size(); i += in_a_line)
    lines.push_back(
        labelled(i == 0 ? "changed since golden" : "",
                 join({changes.data() + i, changes.data() + std::min(i + in_a_line, changes.size())}, "; ")));
  if (info_.clock_version != 0 && other.clock_version != 0 && info_.clock_version != other.clock_version)
    lines.push_back(labelled("cause", fmt::format("the golden was made with version {} of the virtual clock, and this "
                                                  "is version {}; play the game again",
                                                  info_.clock_version, other.clock_version)));
  if (info_.recorded_fields || other.recorded_fields) return lines;  // See blame_program.
  // A run that took another log in mid-course can't be repeated from frame 0.
  if (info_.first_frame > 0 && inputs_override(info_.sources.overrides)) return lines;
  const Platform& then = info_.platform;
  const Platform& now = other.platform;
  // Running the stored scene says something only of this machine.
  const bool made_here = now.computes_like(this_platform());
  if (made_here ? reproduces() : then.computes_like(now)) return lines;
  if (!then.computes_like(now)) {
    lines.push_back(
        labelled("cause", then.arithmetic != now.arithmetic
                              ? "the engine's arithmetic differs: another processor, C library or build of Box2D"
                              : "the engine differs: this is another version or build of Box2D"));
    lines.push_back(labelled("  golden", describe(then)));
    lines.push_back(labelled("  this run", describe(now)));
    if (then.architecture != now.architecture)
      lines.push_back(labelled("  to share goldens",
                               "use restep's archive on each machine, or on Arm build it with RESTEP_BOX2D=portable"));
    return lines;
  }
  std::string reason = "restep has changed, or the run isn't deterministic";
  if (then.engine_build == 0)
    reason += ", or the engine differs (the golden has format 1, which doesn't identify the build of Box2D)";
  if (then.program != now.program) reason = fmt::format("restep {} made it, and this is {}", then.program, now.program);
  if (then.engine != now.engine) reason = fmt::format("{} made it, and this is {}", then.engine, now.engine);
  lines.push_back(labelled("cause", "the golden's own scene no longer gives its hashes: " + reason));
  return lines;
}

}  // namespace restep
