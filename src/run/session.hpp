#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/archive.hpp"
#include "driver/input_source.hpp"
#include "results/expectation_results.hpp"
#include "run/drivers.hpp"
#include "sim/run.hpp"

namespace restep {

// What may differ between two runs of one Scene, and changes none of their frames.
struct RunOptions {
  std::optional<FrameNumber> last_frame;  // By default the scene's own.
  bool judges_expectations = true;
  ProgramOptions program;
  // The one exception: where the inputs come from, instead of the scene's log or seed. It must outlive the run.
  InputSource* inputs = nullptr;
};

// The bytes that Session::save wrote.
struct SavedState {
  std::string_view bytes;
  Restore mode = Restore::exact;
  std::string path;  // Of the snapshot that held them, if any. State that makes no sense is blamed on that file.
  std::uint32_t version = format_version;
};

// The one frame loop. It asks a Driver for each frame, and then sets the inputs, evaluates the probes, hashes the frame
// and judges the expectations. Every command runs one, and they differ only in who receives its frames.
class Session {
 public:
  // At frame 0, whose queries, probes and expectations have been evaluated.
  explicit Session(ScenePtr scene, const RunOptions& options = {});
  // At the frame where the state was saved.
  Session(ScenePtr scene, const SavedState& saved, const RunOptions& options = {});

  FrameNumber number() const { return view_->frame; }
  // As planned. `stop_when` may end the run sooner.
  FrameNumber last_frame() const { return options_.last_frame.value_or(scene_->last_frame); }
  bool at_end() const { return number() >= last_frame() || view_->has_stopped; }
  // Goes to the next frame. Throws an Error that names the frame if an action
  // is wrong or the run breaks; after that only `summary`, `judgement` and `warnings` may be called.
  void advance();
  // Writes a checkpoint, which needs Ability::save. It doesn't change the run.
  void save(Writer& writer) const;

  // The current poses, events and probes, in scene units. The reference is valid until `advance`.
  const Frame& frame();
  // The same with the descriptions of the entities that changed in this frame, or of all of them.
  Frame& describe_frame(bool everything);
  // Of the current frame.
  std::uint64_t hash() const { return tally_->hash; }
  // Of all frames so far.
  std::uint64_t digest() const { return tally_->digest; }

  const ScenePtr& scene() const { return scene_; }
  const RunView& view() const { return *view_; }
  const Expectations& expectations() const { return tally_->expectations; }
  // The subsystems and the engine behind the view. It needs Ability::edit.
  const Run& run() const { return dynamic_cast<const Run&>(*view_); }
  // At the current frame. Nothing if what it reads doesn't exist now.
  std::optional<double> value_of(const Term& term, const Origin& origin = {}, Id it = no_id);
  // As of the last frame that was recorded in full.
  RunEnd summary() const { return summary_; }
  ExpectationResults judgement() const;
  // Whether it was `stop_when` that ended the run.
  bool has_met_stop_condition() const { return view_->has_stopped && !view_->has_quit; }
  std::vector<Diagnostic> warnings() const { return driver_->warnings(); }

 private:
  friend class SessionSource;

  void attach(std::unique_ptr<Driver> driver);
  template <class Work>
  void blaming_snapshot(const Work& work) const;
  void forget_setup();
  bool meets_stop_condition() const;
  void preview(InputSource& source);
  void record();
  std::uint64_t frame_hash();

  ScenePtr scene_;
  RunOptions options_;
  std::string snapshot_path_;
  std::unique_ptr<Driver> driver_;
  RunView* view_ = nullptr;  // The driver's.
  std::unique_ptr<RunTally> tally_;
  std::unique_ptr<InputSource> own_inputs_;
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
