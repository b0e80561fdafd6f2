#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "driver/run_view.hpp"
#include "engine/world.hpp"
#include "sim/areas.hpp"
#include "sim/character/characters.hpp"
#include "sim/forces.hpp"
#include "sim/script/actions.hpp"
#include "sim/script/kinematic_moves.hpp"
#include "sim/script/queries.hpp"

namespace restep {

// The subsystems of a scene's simulation. Each keeps its own state private, and reaches the others through this struct.
// SceneDriver calls them; docs/architecture.md gives the order.
struct Run final : RunView {
  explicit Run(const Scene& source) : RunView(source), world(source) {}
  Run(const Scene& source, Reader& reader, Restore mode) : RunView(source), world(source, reader, mode) {}

  BodyInfo body(Id id) const override { return world.body(id); }
  Vec position(Id id) const override { return world.position(id); }
  void for_each_body(const std::function<void(const BodyInfo&)>& visit) const override { world.for_each_body(visit); }
  JointInfo joint(Id id) const override { return world.joint(id); }
  std::pair<Id, Id> bodies_of(Id joint) const override { return world.bodies_of(joint); }
  Vec gravity() const override { return world.gravity(); }
  std::size_t character_count() const override { return characters.count(); }
  std::vector<std::pair<Id, Id>> touching(Id body) const override { return world.touching(body); }
  double max_penetration() const override { return world.max_penetration(); }
  double max_joint_error() const override { return world.max_joint_error(); }
  const QueryResult& query_result(Id query) const override { return queries.result(query); }
  bool has_fired(std::size_t action) const override { return actions.has_fired(action); }
  // In character/touches.cpp.
  bool is_crushed(Id character) const override;
  Footing footing(Id character) const override;
  bool rests_against(Id character, const std::function<bool(Id)>& is_wanted) const override;
  std::vector<Event> character_touches() const override;

  World world;
  Forces forces{world};
  KinematicMoves moves{world, dt()};
  Characters characters{*this};
  Areas areas{*this, scene};
  Actions actions{*this, scene};
  Queries queries{*this, scene};
};

}  // namespace restep
