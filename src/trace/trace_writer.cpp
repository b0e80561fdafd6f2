#include "trace/trace_writer.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "model/selector.hpp"

namespace restep {

TraceWriter::TraceWriter(RunInfo info, ByteSink sink, Thinning thinning, int compression_level)
    : blocks_(trace_format, std::move(sink), compression_level),
      thinning_(std::move(thinning)),
      last_frame_(info.last_frame) {
  thinning_.from = std::max(thinning_.from, info.first_frame);
  if (!thinning_.bodies.empty()) info.kept_bodies = thinning_.bodies;
  blocks_.add(to_bytes(info));
}

void TraceWriter::add(const Frame& frame, const EntityTable& entities) {
  const bool in_range = frame.number >= thinning_.from && frame.number <= thinning_.to;
  const bool due = in_range && (frame.number - thinning_.from) % thinning_.every == 0;
  const bool has_poses = frame.has_poses && (due || (thinning_.keep_last && frame.number == last_frame_));
  const bool has_events = frame.has_events && in_range && frame.number <= thinning_.events_to;
  hashes_(frame.hash);
  const bool has_calls = !frame.notes.empty() && frame.notes[0].type == NoteType::calls;
  std::vector<Note> remarks(frame.notes.begin(),
                            has_events ? frame.notes.end() : frame.notes.begin() + (has_calls ? 1 : 0));
  if (frame.number <= thinning_.from) carry_ground_notes(frame, remarks);
  const bool has_notes = !remarks.empty();
  const bool has_shift = frame.time_shift != 0;
  const auto parts = static_cast<std::uint8_t>((has_events ? 1 : 0) | (has_notes ? 2 : 0) | (has_shift ? 4 : 0));
  notes_(frame.entities, frame.gone, parts, has_poses);
  if (has_shift) notes_(frame.time_shift);
  if (has_events) notes_(frame.events);
  if (has_notes) notes_(remarks);
  if (has_poses) {
    notes_(frame.probes, frame.query_shapes);
    add_poses(frame, entities);
  }
  constexpr std::size_t chunk_bytes = std::size_t{1} << 20;
  constexpr std::uint32_t chunk_frames = 1024;
  if (++frames_ == chunk_frames || notes_.bytes().size() + poses_.bytes().size() > chunk_bytes) flush();
}

// What a character stands on is known only from its latest landing, which may be before the first frame that is kept.
void TraceWriter::carry_ground_notes(const Frame& frame, std::vector<Note>& remarks) {
  for (const Id id : frame.gone) ground_notes_.erase(id);
  for (const Note& note : frame.notes) {
    if (note.type != NoteType::landing && note.type != NoteType::takeoff) continue;
    ground_notes_.erase(note.a);
    if (frame.number < thinning_.from) ground_notes_[note.a] = note;
  }
  if (frame.number < thinning_.from || !frame.has_events) return;
  for (const auto& [character, note] : ground_notes_) remarks.push_back(note);
}

void TraceWriter::add_poses(const Frame& frame, const EntityTable& entities) {
  if (thinning_.bodies.empty()) {
    codec_.encode(frame.ids, frame.states, poses_);
    return;
  }
  std::vector<Id> ids;
  std::vector<BodyState> states;
  for (std::size_t i = 0; i < frame.ids.size(); ++i) {
    const EntityInfo& entity = entities[frame.ids[i]];
    if (entity.motion != Motion::fixed && !any_matches(thinning_.bodies, entity.name, entity.tags)) continue;
    ids.push_back(frame.ids[i]);
    states.push_back(frame.states[i]);
  }
  codec_.encode(ids, states, poses_);
}

void TraceWriter::flush() {
  if (frames_ == 0) return;
  std::string chunk;
  for (Writer* part : {&hashes_, &notes_, &poses_}) {
    chunk.append(to_bytes(static_cast<std::uint32_t>(part->bytes().size()))).append(part->bytes());
    part->clear();
  }
  blocks_.add(chunk);
  frames_ = 0;
}

void TraceWriter::finish(const RunEnd& end) {
  flush();
  blocks_.add_last(to_bytes(end));
}

}  // namespace restep
