#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/archive.hpp"
#include "results/judgement.hpp"
#include "sim/run.hpp"

namespace restep {

// The one frame loop. Every command drives it, and they differ only in who receives its frames.
class Simulation {
 public:
  // At frame 0.
  explicit Simulation(ScenePtr scene);
  // At the frame where `state` was saved. `source` names the bytes in messages.
  Simulation(ScenePtr scene, std::string_view state, Restore mode = Restore::exact, const std::string& source = {},
             std::uint32_t version = format_version);

  FrameNumber number() const { return run_.state.frame; }
  bool at_end() const { return number() >= scene_->last_frame; }
  // To the next frame. Throws an Error that names the frame if an action is wrong or the run breaks; after that only
  // the summaries below may be asked for.
  void advance();
  void save(Writer& writer) const;

  // It has no figures; `describe_frame` adds them.
  const Frame& frame();
  const Frame& describe_frame(bool everything);
  std::uint64_t hash() const { return run_.state.hash; }
  std::uint64_t digest() const { return run_.state.digest; }

  const ScenePtr& scene() const { return scene_; }
  // For `world_property` and the like.
  const Run& run() const { return run_; }
  RunEnd summary() const;
  Judgement judgement() const;
  // Of actions that never fired, and of the speed cap.
  std::vector<Diagnostic> warnings() const;

 private:
  Simulation(ScenePtr scene, Reader&& reader, Restore mode);
  void fit_state();
  void step();
  void record();
  void check_range() const;
  std::uint64_t frame_hash();

  ScenePtr scene_;
  Run run_;
  Frame frame_;
  bool observed_ = false;
  bool copied_ = false;
  RunEnd summary_;
  // The names of the bodies in the frame, hashed again only when those change.
  std::vector<Id> named_ids_;
  std::vector<std::uint64_t> name_hashes_;
  std::uint64_t names_hash_ = 0;
};

}  // namespace restep
