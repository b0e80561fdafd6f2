#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "geometry/vec.hpp"
#include "model/body_state.hpp"
#include "model/event.hpp"
#include "model/scene_sources.hpp"

namespace restep {

// All that is recorded is in scene units.
struct Outline {
  enum class Form : std::uint8_t {
    polygon,  // Closed and filled; it may be concave.
    round,    // All within `radius` of one point, or of the line between two.
    line,     // Open; a loop repeats its first point.
    plane,    // points[0] is on the surface, and points[1] is a step from there along the outward normal.
  };
  Form form = Form::polygon;
  Points points;
  double radius = 0;
};
constexpr std::string_view spelling(Outline::Form /*tag*/) { return "polygon round line plane"; }

// What an entity is called and how it looks, recorded when it appears or changes, so that pictures need no engine.
struct EntityInfo {
  Id id = no_id;
  Kind kind = Kind::body;
  std::string name;  // An unnamed collider has its body's.
  Strings tags;
  Motion motion = Motion::fixed;
  float mass = 0;
  bool enabled = true;
  bool sensor = false;
  bool one_way = false;
  Id body = no_id;   // A collider's body, or a joint's `a`; no_id is the world.
  Id other = no_id;  // A joint's `b`.
  // A collider's are in its body's frame, a character's in its own, and an area's in the world's.
  // A joint has one line, from its anchor in the frame of `body` to its anchor in the frame of `other`. A pulley has a
  // second, between the two world points that its rope runs over.
  std::vector<Outline> outlines;
  std::string detail;  // A joint's or a query's type, or what an area does.
};

// Where a query looked in this frame, in the world's frame.
struct QueryShape {
  Id query = no_id;
  Outline outline;
};

enum class NoteType : std::uint8_t { calls, call, action, failure, landing, takeoff, world, probe };
constexpr std::string_view spelling(NoteType /*tag*/) {
  return "calls call action failure landing takeoff world probe";
}

// Something that helps to explain a frame. Unlike an event, it is no part of the frame's hash.
//   calls             `digest` covers all that a recorded program asked of Box2D since the frame before.
//   call              One of those requests, about `a`. `text` names it, unless its `arguments` say all.
//   action            An action fired just before this frame.
//   failure           An expectation failed here.
//   landing, takeoff  The character `a` landed on `b`, or left the ground.
//   world             A program went on to another world, which `text` names.
//   probe             A game changed a probe that is no column of the run. Its one argument has the name and the value.
struct Note {
  NoteType type = NoteType::call;
  Id a = no_id;
  Id b = no_id;
  std::uint32_t digest = 0;
  std::string text;
  std::vector<std::pair<std::string, std::string>> arguments;  // Names, and values as in TOML.
};

template <class Archive>
void transfer(Archive& archive, Note& n) {
  archive(n.type, n.a, n.b, n.digest, n.text);
  if (archive.version() >= 3) archive(n.arguments);
}

struct Frame {
  FrameNumber number = 0;
  std::uint64_t hash = 0;
  double time_shift = 0;  // The sum of the steps, less `number` steps at the run's rate. A program's steps may vary.

  // A thinned trace has hashes for all frames, but the rest only for some.
  bool has_poses = true;
  std::vector<Id> ids;  // Bodies and characters, static ones too, in rising order.
  std::vector<BodyState> states;
  std::vector<double> probes;
  std::vector<QueryShape> query_shapes;

  bool has_events = true;
  std::vector<Event> events;
  std::vector<Note> notes;  // Without events, only that of type `calls`.

  std::vector<ContactPoint> contacts;  // Only on request, and never in a trace.

  std::vector<EntityInfo> entities;  // New or changed. A run's first frame has them all.
  std::vector<Id> gone;              // This frame's events may still name these.
};

struct RunInfo {
  SceneSources sources;
  Platform platform;
  std::string description;
  double rate = 60;
  double units_per_meter = 1;
  bool y_down = false;
  Strings probes;
  Strings materials;
  std::vector<std::pair<std::string, double>> params;
  FrameNumber first_frame = 0;
  FrameNumber last_frame = 0;  // As planned; a run that breaks ends sooner.
  Strings kept_bodies;         // If not empty, the only moving bodies whose poses are kept.

  // Set for the recording of a program: the BodyState::Field values that it reports. The others read as 0.
  std::optional<std::uint8_t> recorded_fields;
  std::uint32_t clock_version = 0;  // Of the virtual clock's rules, if the program ran on it.
  std::uint64_t program_hash = 0;   // Of the program's file, or 0.
  std::string program_engine;  // "Box2D 3.1.1". Empty for a table, and for 2.4, whose version number can't be trusted.
  // The inputs follow the probes proper in `probes`, and the variables follow them.
  std::uint32_t input_count = 0;
  std::uint32_t variable_count = 0;
  bool has_contacts = false;  // Whether the frames list them. It isn't stored.

  std::string scene_name() const { return sources.files.empty() ? "" : sources.files.front().first; }
  double time_of(const Frame& frame) const { return static_cast<double>(frame.number) / rate + frame.time_shift; }
};

struct RunEnd {
  FrameNumber last_frame = 0;
  std::uint64_t digest = 0;
  std::uint64_t bodies = 0;  // At the last frame.
  std::uint64_t events = 0;
  std::string failure;  // Why the run broke, if it did.
};

template <class Archive>
void transfer(Archive& archive, Outline& o) {
  archive(o.form, o.points, o.radius);
  archive.require(o.points.size() >= (o.form == Outline::Form::round ? 1U : 2U), "an outline has too few points");
}
template <class Archive>
void transfer(Archive& archive, EntityInfo& f) {
  archive(f.id, f.kind, f.name, f.tags, f.motion, f.mass, f.enabled, f.sensor, f.one_way, f.body, f.other, f.outlines);
  if (archive.version() >= 2) archive(f.detail);
}
template <class Archive>
void transfer(Archive& archive, QueryShape& shape) {
  archive(shape.query, shape.outline);
}
template <class Archive>
void transfer(Archive& archive, RunInfo& i) {
  archive(i.sources, i.platform, i.description, i.rate, i.units_per_meter, i.y_down, i.probes, i.materials, i.params,
          i.first_frame, i.last_frame, i.kept_bodies);
  if (archive.version() >= 2) archive(i.recorded_fields, i.input_count, i.variable_count);
  if (archive.version() >= 3 && i.recorded_fields) archive(i.clock_version, i.program_hash, i.program_engine);
  archive.require(std::uint64_t{i.input_count} + i.variable_count <= i.probes.size(), "it has more inputs than probes");
}
template <class Archive>
void transfer(Archive& archive, RunEnd& e) {
  archive(e.last_frame, e.digest, e.bodies, e.events, e.failure);
}

}  // namespace restep
