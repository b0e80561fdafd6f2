#include "check/stored_run.hpp"

#include "results/explanation.hpp"
#include "scene/changes.hpp"
#include "scene/load.hpp"
#include "sim/platform.hpp"
#include "sim/simulation_source.hpp"
#include "trace/summary.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

std::optional<FrameNumber> first_departure(const std::string& trace, const ScenePtr& scene) {
  TraceReader reader(trace);
  Simulation simulation(scene);
  while (const Frame* frame = reader.next()) {
    while (simulation.number() < frame->number && !simulation.at_end()) simulation.advance();
    if (simulation.number() != frame->number || simulation.hash() != frame->hash) return frame->number;
  }
  return simulation.at_end() ? std::nullopt : std::optional(simulation.number() + 1);
}

StoredRun::StoredRun(std::string path, const LevelReader& read_level) : path_(std::move(path)) {
  TraceReader reader(path_);
  info_ = reader.info();
  is_thinned_ = !info_.kept_bodies.empty();
  while (const Frame* frame = reader.next()) is_thinned_ = is_thinned_ || !frame->has_poses || !frame->has_events;
  try {
    scene_ = load_scene(info_.recipe, read_level);
    scene_->last_frame = reader.end().last_frame;
  } catch (const Error&) {
    return;  // The values that it holds are still good.
  }
  try {
    reproduces_ = is_thinned_ && info_.first_frame == 0 && !first_departure(path_, scene_);
  } catch (const Error&) {
    reproduces_ = false;
  }
}

std::unique_ptr<FrameSource> StoredRun::open() const {
  if (reproduces_) return std::make_unique<SceneSource>(scene_);
  return std::make_unique<TraceReader>(path_);
}

Strings StoredRun::blame(const RunInfo& other, const Scene* other_scene) const {
  Strings lines;
  const Strings changes = scene_ && other_scene != nullptr ? changes_between(*scene_, *other_scene) : Strings();
  if (!changes.empty()) lines.push_back(labelled("changed since golden", first_few(changes, 4)));
  const Platform& then = info_.platform;
  if (other.platform.arithmetic != this_platform().arithmetic || then.arithmetic != this_platform().arithmetic ||
      info_.first_frame != 0) {
    if (then.arithmetic == other.platform.arithmetic) return lines;
    if (reproduces_ || (scene_ && !changes.empty() && still_runs())) return lines;
    lines.push_back(
        labelled("cause", "the engine's arithmetic differs: another processor, C library or build of Box2D"));
    lines.push_back(labelled("  golden", describe(then)));
    lines.push_back(labelled("  this run", describe(other.platform)));
  } else if (!reproduces_ && !still_runs()) {
    const std::string program =
        then.program != other.platform.program
            ? fmt::format("restep {} made it, and this is {}", then.program, other.platform.program)
            : "restep has changed, or the run isn't deterministic";
    lines.push_back(labelled(
        "cause", fmt::format("the golden's own scene no longer gives its hashes: {}",
                             then.engine != other.platform.engine
                                 ? fmt::format("{} made it, and this is {}", then.engine, other.platform.engine)
                                 : program)));
  } else if (changes.empty() && other_scene != nullptr && info_.recipe != other.recipe) {
    lines.push_back(labelled("changed since golden", "the scene's files, in a seed or a name that random() draws on"));
  }
  return lines;
}

bool StoredRun::still_runs() const {
  try {
    return scene_ && !is_thinned_ && !first_departure(path_, scene_);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace restep
