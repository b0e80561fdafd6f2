#include "report/picture/page_track.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <map>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/base64.hpp"
#include "base/json.hpp"

namespace restep {

namespace {

// Deflate, since browsers can undo it themselves.
std::string packed_text(std::string_view bytes) {
  constexpr int level = 3;
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                bytes.size(), level) != Z_OK)
    throw std::bad_alloc();
  packed.resize(size);
  return to_base64(packed);
}

Node outline_node(const Outline& outline) {
  Node points = Node::list();
  for (const Vec point : outline.points)
    points.items.push_back(Node::list({static_cast<float>(point.x), static_cast<float>(point.y)}));
  return Node::table(
      {{"form", word(outline.form)}, {"points", points}, {"radius", static_cast<float>(outline.radius)}});
}

Node entity_node(const EntityInfo& entity) {
  Node outlines = Node::list();
  for (const Outline& outline : entity.outlines) outlines.items.push_back(outline_node(outline));
  return Node::table({{"id", entity.id},
                      {"kind", word(entity.kind)},
                      {"name", entity.name},
                      {"tags", Node::list({entity.tags.begin(), entity.tags.end()})},
                      {"motion", word(entity.motion)},
                      {"mass", entity.mass},
                      {"enabled", entity.enabled},
                      {"sensor", entity.sensor},
                      {"oneWay", entity.one_way},
                      {"detail", entity.detail},
                      {"body", entity.body},
                      {"other", entity.other},
                      {"outlines", outlines}});
}

// Clears the lowest byte of each value, which is noise to the compressor.
void round_states(std::vector<BodyState>& states) {
  for (BodyState& state : states) {
    for (float& value : state.values) {
      if (std::isfinite(value)) value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x80U) & ~0xffU);
    }
  }
}

// A line of notes is a table for a kept frame, or a list for an event.
class TrackPacker {
 public:
  explicit TrackPacker(const TrackDetail& detail) : detail_(detail) {}

  void add_changes(const Frame& frame, const EntityTable& entities) {
    for (const EntityInfo& entity : frame.entities) changed_.insert(entity.id);
    for (const Id id : frame.gone) {
      changed_.erase(id);
      if (shown_.erase(id) != 0) gone_.push_back(id);
    }
    for (const Event& event : frame.events) add_event(event, frame.number, entities);
    earlier_calls_ = std::exchange(calls_, {});
    for (const Note& note : frame.notes) add_remark(note, frame.number, entities);
  }

  void keep(const Frame& frame, const EntityTable& entities) {
    Node list = Node::list();
    for (const Id id : changed_) list.items.push_back(entity_node(entities[id]));
    Node query_shapes = Node::list();
    for (const QueryShape& look : frame.query_shapes)
      query_shapes.items.emplace_back(outline_node(look.outline)).set("name", entities[look.query].name);
    add_note(Node::table({{"number", frame.number},
                          {"hasEvents", frame.has_events},
                          {"entities", list},
                          {"gone", Node::list({gone_.begin(), gone_.end()})},
                          {"queryOutlines", query_shapes},
                          {"probes", Node::list({frame.probes.begin(), frame.probes.end()})}}));
    shown_.insert(changed_.begin(), changed_.end());
    changed_.clear();
    gone_.clear();

    std::vector<BodyState> states = frame.states;
    if (detail_.rounded) round_states(states);
    codec_.encode(frame.ids, states, poses_);
    track_.frames.insert(frame.number);
  }

  PackedTrack finish() {
    track_.data = Node::table({{"notes", packed_text(notes_)}, {"poses", packed_text(poses_.bytes())}});
    return std::move(track_);
  }

 private:
  void add_note(const Node& note) { notes_ += to_json(note, false) + "\n"; }

  // Each type has its own allowance, so that a pile's contacts can't crowd out the one joint that broke.
  bool is_allowed(const std::string& type, FrameNumber frame) {
    const std::size_t earlier = event_counts_[type]++;
    if (earlier == detail_.events_per_type) track_.cut_events.push_back(fmt::format("{} after frame {}", type, frame));
    return earlier < detail_.events_per_type;
  }

  // A game may push a body at every frame. Such a call is listed when it begins, and as an `update` when its values
  // change.
  std::string type_of_call(const Note& call) {
    std::string name = fmt::format("{} {}", call.a, call.text);
    for (const auto& argument : call.arguments) name += " " + argument.first;
    const std::string with_values = name + " " + describe(call);
    calls_.insert({name, with_values});
    if (earlier_calls_.contains(with_values)) return "";
    return earlier_calls_.contains(name) ? "update" : "call";
  }

  void add_remark(const Note& note, FrameNumber frame, const EntityTable& entities) {
    const std::string type = note.type == NoteType::call ? type_of_call(note) : word(note.type);
    if (note.type == NoteType::calls || type.empty() || !is_allowed(type, frame)) return;
    // An action or a call is noted with the frame that it leads to. A scene's `at` gives the frame before.
    const bool is_before = (note.type == NoteType::call || note.type == NoteType::action) && !track_.frames.empty();
    add_note(Node::list(
        {is_before ? frame - 1 : frame, type, entities[note.a].name, entities[note.b].name, describe(note)}));
  }

  void add_event(const Event& event, FrameNumber frame, const EntityTable& entities) {
    if (!is_allowed(word(event.type), frame)) return;
    Node note = Node::list({frame, word(event.type), entities[event.a].name, entities[event.b].name});
    note.items.insert(note.items.end(), event.numbers.begin(),
                      event.numbers.begin() + std::ssize(number_names(event.type)));
    add_note(note);
  }

  const TrackDetail& detail_;
  std::map<std::string, std::size_t> event_counts_;
  std::set<std::string> calls_;  // This frame's, each with and without its values.
  std::set<std::string> earlier_calls_;
  std::set<Id> changed_;  // Since the last kept frame.
  std::vector<Id> gone_;
  std::set<Id> shown_;
  std::string notes_;
  Writer poses_;
  PoseCodec codec_;
  PackedTrack track_;
};

}  // namespace

PackedTrack pack_track(const Recording& recording, const TrackDetail& detail) {
  TrackPacker packer(detail);
  TraceReader run = recording.play();
  for (std::uint64_t seen = 0; const Frame* frame = run.next();) {
    packer.add_changes(*frame, run.entities());
    if (!frame->has_poses) continue;
    if (seen++ % detail.stride == 0 || frame->number == recording.last_frame() || detail.also.contains(frame->number))
      packer.keep(*frame, run.entities());
  }
  return packer.finish();
}

}  // namespace restep
