#pragma once

#include "scene/scene.hpp"
#include "scene/source.hpp"
#include "trace/stream.hpp"

namespace restep {

// A trace, and the scene that it holds. Where that scene still gives the trace's hashes, running it again supplies
// every value that the trace was too small to keep.
class StoredRun {
 public:
  StoredRun(std::string path, const LevelReader& read_level);

  // From its first frame; each call starts afresh.
  std::unique_ptr<FrameSource> open() const;
  // Report lines on why another run differs from it: an edit to the scene, or else the platform.
  Strings blame(const RunInfo& other, const Scene* other_scene) const;

 private:
  bool reproduces() const;

  std::string path_;
  RunInfo info_;
  std::shared_ptr<Scene> scene_;  // Null if it can't be loaded.
  bool is_thinned_ = false;
  mutable std::optional<bool> reproduces_;  // Found when first needed, since it costs a run.
};

}  // namespace restep
