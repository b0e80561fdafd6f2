#pragma once

#include <vector>

#include "engine/world.hpp"
#include "sim/areas.hpp"
#include "sim/character/characters.hpp"
#include "sim/forces.hpp"
#include "sim/registry.hpp"
#include "sim/script/actions.hpp"
#include "sim/script/expectations.hpp"
#include "sim/script/history.hpp"
#include "sim/script/kinematic_moves.hpp"
#include "sim/script/probes.hpp"
#include "sim/script/queries.hpp"
#include "trace/frame.hpp"

namespace restep {

// The subsystems of one run. Each keeps its own state private, and reaches the others through this struct.
// Simulation::advance calls them; docs/architecture.md gives the order.
struct Run {
  explicit Run(const Scene& source) : scene(source), world(source) {}
  Run(const Scene& source, Reader& reader, Restore mode) : scene(source), world(source, reader, mode) {}

  // The length of a frame, in seconds.
  double dt() const { return 1 / rate; }
  // Scene units in a metre.
  double scale() const { return scene.world.units_per_meter; }

  const Scene& scene;
  // A [program] has its own rate, and its table may lack some of BodyState's fields.
  double rate = scene.solver.rate;
  unsigned reported_fields = ~0U;
  World world;
  Registry entities{scene};
  Forces forces{world};
  KinematicMoves moves{world, dt()};
  Characters characters{*this};
  Areas areas{*this, scene};
  Actions actions{*this, scene};
  Queries queries{*this, scene};
  Probes probes{*this, scene};
  History history{*this, scene};
  Expectations expectations{*this, scene};

  // The current frame, and what the subsystems report for it.
  FrameNumber frame = 0;
  bool has_stopped = false;  // By `stop_when` or by its program's end, so this is the last frame.
  std::vector<Event> events;
  std::vector<Note> notes;
  std::vector<Id> gone;     // Removed since the last frame.
  std::vector<Id> changed;  // Spawned, or given a new description, since the last frame.
};

}  // namespace restep
