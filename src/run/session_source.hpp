#pragma once

#include <optional>
#include <utility>

#include "run/session.hpp"
#include "trace/stream.hpp"

namespace restep {

RunInfo run_info(const Scene& scene, FrameNumber first_frame);

// A session's frames, from the one that it is at. If the run breaks they end there, and `failure` says why.
class SessionSource : public FrameSource {
 public:
  explicit SessionSource(Session& session, bool lists_contacts = false);

  const RunInfo& info() const override { return info_; }
  const Frame* next() override;
  const Frame* next_past_end() override;
  const EntityTable& entities() const override { return entities_; }
  RunEnd end() const override;

  std::optional<Error> failure;

 private:
  Session& session_;
  RunInfo info_;
  EntityTable entities_;
  bool started_ = false;
  std::optional<RunEnd> end_;  // Set once the run goes past it.
};

// A new run of a scene, as a source.
class SceneSource : private Session, public SessionSource {
 public:
  explicit SceneSource(ScenePtr scene, const RunOptions& options = {})
      : Session(std::move(scene), options), SessionSource(static_cast<Session&>(*this)) {}
};

}  // namespace restep
