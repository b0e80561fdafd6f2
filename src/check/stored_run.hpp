#pragma once

#include <memory>
#include <optional>
#include <string>

#include "run/session.hpp"
#include "scene/spec/scene.hpp"
#include "scene/spec/source.hpp"
#include "trace/stream.hpp"

namespace restep {

// A trace, and the scene that it holds. Where that scene still gives the trace's hashes, running it again supplies
// every value that the trace was too small to keep.
class StoredRun {
 public:
  StoredRun(std::string path, const LevelReader& read_level);

  // From its first frame; each call starts afresh. If `tolerance` lets events be late, it can go on past its end too.
  std::unique_ptr<FrameSource> open(const std::optional<Tolerance>& tolerance = {}) const;
  // The trace lacks values, and its scene gives other hashes here, so `open` can't supply them. This runs the scene as
  // it behaves here. Null if `open` is complete, or the scene no longer loads.
  std::unique_ptr<FrameSource> open_as_run_here() const;
  // Report lines on why another run differs from it: an edit to the scene, or else the platform.
  Strings blame(const RunInfo& other, const Scene* other_scene) const;

  const RunInfo& info() const { return info_; }

 private:
  bool reproduces() const;

  std::string path_;
  RunInfo info_;
  RunOptions options_;
  ScenePtr scene_;  // Null if it can't be loaded.
  bool is_thinned_ = false;
  mutable std::optional<bool> reproduces_;  // Found when first needed, since it costs a run.
};

}  // namespace restep
