#include "report/picture/recording.hpp"

#include <string_view>

namespace restep {

Recording::Recording(const RunInfo& info, const Thinning& thinning)
    : writer_(
          info, [this](std::string_view bytes) { file_.write(bytes); }, thinning),
      first_frame_(info.first_frame),
      next_frame_(info.first_frame) {}

void Recording::add(const Frame& frame, const EntityTable& entities) {
  for (; next_frame_ < frame.number; ++next_frame_)
    writer_.add({.number = next_frame_, .has_poses = false, .has_events = false}, entities);
  writer_.add(frame, entities);
  ++next_frame_;
}

void Recording::finish(const RunEnd& end) {
  if (next_frame_ == first_frame_) add({.number = first_frame_, .has_poses = false, .has_events = false}, {});
  RunEnd as_recorded = end;
  as_recorded.last_frame = next_frame_ - 1;
  writer_.finish(as_recorded);
  TraceReader run = play();
  while (const Frame* frame = run.next()) {
    if (!frame->has_poses) continue;
    ++frames_;
    poses_ += frame->ids.size();
    last_frame_ = frame->number;
  }
}

void Recording::take(FrameSource& source) {
  RunEnd end;
  try {
    while (const Frame* frame = source.next()) add(*frame, source.entities());
    end = source.end();
  } catch (const Error& error) {
    end.failure = error.what();
  }
  finish(end);
}

}  // namespace restep
