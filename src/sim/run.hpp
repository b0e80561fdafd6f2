#pragma once

// What the simulation's files share, and what each of them offers the frame loop.
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "engine/world.hpp"
#include "sim/registry.hpp"
#include "sim/state.hpp"
#include "trace/frame.hpp"

namespace restep {

struct Destination {
  std::optional<Vec> position;
  std::optional<double> angle;
};

struct Run {
  explicit Run(const Scene& source) : scene(source), things(source), world(source) {}
  Run(const Scene& source, Reader& reader, Restore mode) : scene(source), things(source), world(source, reader, mode) {}

  double dt() const { return 1 / scene.solver.rate; }
  double scale() const { return scene.world.units_per_meter; }
  // The scene's queries have the last of its ids, and its areas those before.
  Id first_query() const { return static_cast<Id>(scene.entries.size() - scene.queries.size() + 1); }
  Id first_area() const { return first_query() - static_cast<Id>(scene.areas.size()); }

  const Scene& scene;
  Registry things;
  World world;
  State state;

  // Within one frame only.
  std::vector<Push> pushes;
  std::map<Id, Destination> destinations;
  std::vector<Id> changed;  // Things whose figures are new.
  std::vector<Look> looks;
  std::vector<bool> probed;

  // Worked out when first needed.
  std::map<Id, std::vector<Points>> area_windows;
  std::map<std::pair<const Term*, std::array<std::int64_t, 3>>, std::uint32_t> memory_slots;
};

// life_cycle.cpp
void create_scene(Run& run);
Id spawn_body(Run& run, BodyPlan plan);
Id spawn_collider(Run& run, Id body, Collider collider, const Location& at);
Id spawn_joint(Run& run, Joint joint, const Location& at);
Id spawn_character(Run& run, Character character, const Location& at);
// With no event of its own.
void remove_thing(Run& run, Id id, const Location& at);
// After a change to the body's type, mass or colliders. Refuses what it has become, if that can't be.
void reweigh(Run& run, Id body, const Location& at);
// Refuses a body or character that is on one spot with too many others. Call it after anything that could put it there.
void refuse_overcrowding(const Run& run, Id id, const Location& at);
void hold_forces(Run& run, Id id, const Body& body);

// actions.cpp
void apply_actions(Run& run, const std::vector<Event>& events);
void finish_moves(Run& run);

// areas.cpp
void apply_areas(Run& run);
void wake_area(Run& run, Id area);

// breaking.cpp
void break_body(Run& run, Id body);

// queries.cpp
void run_queries(Run& run);

// figures.cpp
Figure figure_of(const Run& run, Id id);
Outline outline_of(const Convex& convex, double scale);

}  // namespace restep
