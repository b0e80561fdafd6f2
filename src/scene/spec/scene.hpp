#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/scene_sources.hpp"
#include "model/tolerance.hpp"
#include "scene/spec/agenda.hpp"
#include "scene/spec/inputs.hpp"
#include "scene/spec/script.hpp"

namespace restep {

constexpr FrameNumber default_seconds = 5;

struct BodyPlan {
  Body body;
  std::vector<Collider> colliders;
  Location at;
};

template <class Spec>
struct Placed {
  Spec spec;
  Location at;
};

struct Header {
  std::int64_t format = 1;
  std::string description;
  Strings tags;
  std::optional<Time> frames;
  std::int64_t seed = 0;
  Formula stop_when;
};

struct GoldenSettings {
  std::optional<Time> every;
  Strings bodies;
  const Node* tolerance_table = nullptr;
  std::optional<Tolerance> tolerance;
};

enum class ProgramClock : std::uint8_t { real, virtual_time };
constexpr std::string_view spelling(ProgramClock /*tag*/) { return "real virtual"; }

// A [program]: the scene's frames come from a user's own program.
struct ProgramSpec {
  Strings command;
  bool table = false;
  std::optional<std::int64_t> world;
  ProgramClock clock = ProgramClock::real;
  double fps = 60;
  Vec screen{1920, 1080};
  std::string run_in;  // `folder`
  const Node* env = nullptr;
  Strings probes;
  const Node* names_table = nullptr;

  Location at;
  // The scene's folder. One that was stored in a golden or a snapshot has none, and so can't start its program.
  std::optional<std::string> folder;
  std::string file;  // The executable, or the script that an interpreter is given. Empty if the command names neither.
  // The names and selectors that the scene uses. Only the run can show whether they match anything.
  std::map<std::string, Location> used_names;
  std::vector<std::pair<std::string, Formula>> names;  // Each goes to the body that meets its condition.
};

struct NamedGoal {
  std::string name;
  Formula condition;
};

struct ExploreSettings {
  Strings follow;
  const Node* also_list = nullptr;
  const Node* goal_table = nullptr;  // Or a single condition.
  std::int64_t budget = 2'000'000;
  Strings visit;
  bool never_stuck = false;
  std::optional<Time> from;
  Strings inputs;

  std::vector<Formula> also;
  std::vector<NamedGoal> goals;
  Location at;
};

// How `restep test` treats this scene.
struct TestSettings {
  std::string skip;
  std::optional<double> timeout;
  Strings checks;
  Location checks_at;
  const Node* vary = nullptr;
};

struct Layers {
  Strings names;
  const Node* ignore = nullptr;
  const Node* collide = nullptr;
  std::vector<std::uint32_t> masks;  // For each name.
};

// A named place, in scene units.
struct Marker {
  std::string name;
  Strings tags;
  Vec center;
  Vec size;
};

// Where the entity of some id stands in the scene's lists.
struct Entry {
  Kind kind = Kind::body;
  std::uint32_t index = 0;
  Id owner = no_id;  // A collider's body.
  std::uint64_t name_hash = 0;
  const std::string* name = nullptr;  // Empty for an unnamed collider.
  const Strings* tags = nullptr;
};

// A compiled SceneDocument, in SI units. Only `compile` writes to it, and many runs may share it. Its parts point into
// each other, so it is never copied.
struct Scene {
  Scene() = default;
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  Header header;
  WorldSettings world;
  Solver solver;
  GoldenSettings golden;
  Layers layers;
  std::optional<ProgramSpec> program;
  std::optional<ExploreSettings> explore;
  TestSettings test;
  std::vector<std::pair<std::string, double>> params;
  std::map<std::string, std::size_t> param_places;  // In `params`.
  std::map<std::string, std::vector<double>> list_params;
  std::vector<Marker> markers;
  std::map<std::string, double> marker_values;  // `marker.exit.left` is under "exit.left".
  Inputs inputs;
  std::vector<std::pair<std::string, Material>> materials;
  std::unordered_map<std::string, std::uint32_t> material_numbers;
  std::vector<BodyPlan> bodies;
  std::vector<Placed<Character>> characters;
  std::vector<Placed<Joint>> joints;
  std::vector<Placed<Area>> areas;
  std::vector<Query> queries;
  std::vector<Action> actions;
  std::vector<Expectation> expectations;
  std::vector<Probe> probes;
  std::vector<HistoryCall> history_calls;
  Agenda action_agenda;
  Agenda query_agenda;
  Agenda expectation_agenda;  // A `that` with no time stands at the horizon.
  std::unordered_map<std::string, std::size_t> probe_places;

  FrameNumber last_frame = 0;  // Of this run.
  FrameNumber horizon = 0;     // What schedules call the last frame: the later of the scene's own and this run's.

  std::vector<Entry> entries;  // Of id 1, 2, ...
  std::unordered_map<std::string_view, Id> ids;

  SceneSources sources;
  Strings paths;  // Of its files on disk.
  std::vector<Diagnostic> warnings;
  std::optional<Location> first_time_in_frames;  // Such a time changes its meaning with the rate.
  std::optional<Location> first_time_in_seconds;

  // Locations and actions point into these.
  std::shared_ptr<const std::deque<SourceFile>> files;  // The scene's own file is the first.
  std::deque<SourceFile> made_files;                    // Not on disk: one for each `--set`.
  std::deque<Node> documents;
  const Node* root = nullptr;  // With `--set` applied, and without its bodies.
  std::unordered_map<std::string_view, const Node*> templates;
  // Caches: each expression by its text, and each selector's matches.
  mutable std::unordered_map<std::string, std::shared_ptr<const Term>> parsed;
  mutable std::unordered_map<std::string, std::vector<Id>> matches;
  mutable std::vector<std::pair<std::string_view, Id>> labels;  // Names and tags, sorted, for finding those matches.
  mutable std::unordered_map<const Node*, const Term*> terms;   // Of the values that are read as the scene runs.
};

using ScenePtr = std::shared_ptr<const Scene>;

// Numbers the entities: bodies, each followed by its colliders, then characters, joints, areas and queries.
void index_entities(Scene& scene);
inline Id first_query_id(const Scene& scene) {
  return static_cast<Id>(scene.entries.size() - scene.queries.size() + 1);
}
inline Id first_area_id(const Scene& scene) { return first_query_id(scene) - static_cast<Id>(scene.areas.size()); }
// The scene's own entities that a pattern matches, in rising order.
const std::vector<Id>& matching(const Scene& scene, const std::string& pattern);

// These two refuse nothing, since names were checked as they were read.
Surface surface_of(const Collider& collider, const Scene& scene);
// The categories of these layers; of all, if there are none.
std::uint32_t layer_bits(const Strings& names, const Scene& scene);
// As in Event.
std::uint32_t material_number(const std::string& name, const Scene& scene);
// The capsule that stands for a character.
Collider collider_of(const Character& character);

}  // namespace restep
