#include "trace/trace_reader.hpp"

#include <algorithm>
#include <cmath>

namespace restep {

TraceReader::TraceReader(const std::string& path)
    : path_(path),
      blocks_(trace_format, path),
      info_(from_bytes<RunInfo>(blocks_.next(), path, blocks_.version())),
      end_(from_bytes<RunEnd>(blocks_.last(), path)),
      notes_("", path) {
  notes_.require(
      info_.rate >= 1 && info_.rate <= 1e6 && info_.units_per_meter > 0 && std::isfinite(info_.units_per_meter),
      "its units are out of range");
  notes_.require(info_.first_frame >= 0 && info_.first_frame <= end_.last_frame &&
                     end_.last_frame <= info_.last_frame && info_.last_frame <= limit::frames,
                 "its frames are out of range");
  frame_.number = info_.first_frame - 1;
}

const Frame* TraceReader::next() {
  if (hashes_.at_end()) {
    if (blocks_.at_last()) {
      notes_.require(frame_.number == end_.last_frame, "frames are missing");
      return nullptr;
    }
    chunk_ = blocks_.next();
    Reader parts(chunk_, path_);
    for (Reader* part : {&hashes_, &notes_, &poses_})
      *part = Reader(parts.take(parts.count()), path_, blocks_.version());
  }
  ++frame_.number;
  hashes_(frame_.hash);
  std::uint8_t lists = 0;
  notes_(frame_.entities, frame_.gone, lists, frame_.has_poses);
  frame_.has_events = (lists & 1U) != 0;
  frame_.time_shift = 0;
  if ((lists & 4U) != 0) notes_(frame_.time_shift);
  notes_.require(std::isfinite(frame_.time_shift), "a time isn't finite");
  frame_.notes.clear();
  frame_.events.clear();
  if (frame_.has_events) notes_(frame_.events);
  if ((lists & 2U) != 0) notes_(frame_.notes);
  if (frame_.has_poses) {
    notes_(frame_.probes, frame_.query_shapes);
    codec_.decode(poses_, frame_.ids, frame_.states);
  } else {
    frame_.ids.clear();
    frame_.states.clear();
    frame_.probes.clear();
    frame_.query_shapes.clear();
  }
  check_frame();
  entities_.advance(frame_);
  return &frame_;
}

void TraceReader::check_frame() const {
  notes_.require(frame_.number <= end_.last_frame, "frames follow the last");
  notes_.require(!frame_.has_poses || frame_.probes.size() == info_.probes.size(), "probes are missing");
  for (const Event& event : frame_.events) {
    notes_.require(std::max(event.material_a, event.material_b) <= info_.materials.size(), "a material is unknown");
  }
}

}  // namespace restep
