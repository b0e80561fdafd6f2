#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/archive.hpp"
#include "program/program_run.hpp"
#include "results/expectation_results.hpp"
#include "sim/run.hpp"

namespace restep {

// What may differ between two runs of one Scene, and changes none of their frames.
struct RunOptions {
  std::optional<FrameNumber> last_frame;  // By default the scene's own.
  bool judges_expectations = true;
  ProgramOptions program;
  // The one exception: the inputs' values, instead of the scene's log. The caller changes them between frames.
  const std::vector<double>* steering = nullptr;
};

// The bytes that Simulation::save wrote.
struct SavedState {
  std::string_view bytes;
  Restore mode = Restore::exact;
  std::string path;  // Of the snapshot that held them, if any. State that makes no sense is blamed on that file.
  std::uint32_t version = format_version;
};

class ProgramMirror;

// The one frame loop. Every command drives it, and they differ only in who receives its frames.
class Simulation {
 public:
  // At frame 0, whose queries, probes and expectations have been evaluated.
  explicit Simulation(ScenePtr scene, const RunOptions& options = {});
  // At the frame where the state was saved.
  Simulation(ScenePtr scene, const SavedState& saved, const RunOptions& options = {});

  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  FrameNumber number() const { return run_->frame; }
  // As planned. `stop_when` may end the run sooner.
  FrameNumber last_frame() const { return options_.last_frame.value_or(scene_->last_frame); }
  bool at_end() const { return number() >= last_frame() || run_->has_stopped; }
  // Fires the actions, steps the world and records the next frame. Throws an Error that names the frame if an action
  // is wrong or the run breaks; after that only `summary`, `judgement` and `warnings` may be called.
  void advance();
  // Writes all that the run needs to go on exactly. It doesn't change the run.
  void save(Writer& writer) const;

  // The current poses, events and probes, in scene units. The reference is valid until `advance`.
  const Frame& frame();
  // The same with the descriptions of the entities that changed in this frame, or of all of them.
  Frame& describe_frame(bool everything);
  // Of the current frame.
  std::uint64_t hash() const { return hash_; }
  // Of all frames so far.
  std::uint64_t digest() const { return digest_; }

  const ScenePtr& scene() const { return scene_; }
  // For `world_property` and the like.
  const Run& run() const { return *run_; }
  // At the current frame. Nothing if what it reads doesn't exist now.
  std::optional<double> value_of(const Term& term);
  // As of the last frame that was recorded in full.
  RunEnd summary() const { return summary_; }
  ExpectationResults judgement() const;
  // Whether it was `stop_when` that ended the run.
  bool has_met_stop_condition() const;
  // Of actions that never fired, and of the speed cap.
  std::vector<Diagnostic> warnings() const;

 private:
  template <class Self, class Archive>
  static void transfer_state(Self& self, Archive& archive);
  template <class Work>
  void blaming_snapshot(const Work& work) const;
  void step();
  void forget_setup();
  void record();
  void check_range() const;
  std::uint64_t frame_hash();

  ScenePtr scene_;
  RunOptions options_;
  std::string snapshot_path_;
  std::unique_ptr<Run> run_;
  std::unique_ptr<ProgramMirror> mirror_;  // For a [program].
  std::uint64_t hash_ = 0;
  std::uint64_t digest_ = 0;
  std::uint64_t event_count_ = 0;
  std::string speed_capped_body_;  // The first that met the engine's speed cap.
  Frame frame_;
  bool has_poses_ = false;  // Whether `frame_` has the current frame's poses,
  bool is_filled_ = false;  // and whether it has all the rest.
  RunEnd summary_;
  // The names of the bodies in the frame, hashed again only when those change.
  std::vector<Id> named_ids_;
  std::vector<std::uint64_t> name_hashes_;
  std::uint64_t names_hash_ = 0;
};

}  // namespace restep
