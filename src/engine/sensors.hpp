#pragma once

#include <map>
#include <utility>
#include <vector>

#include "base/archive.hpp"
#include "engine/core.hpp"

namespace restep {

// The pose before an engine step of a body that isn't static.
struct StartPose {
  const b2Body* body = nullptr;
  b2Transform transform;
  float angle = 0;
};

// Box2D's own sensors need a dynamic body, miss sleepers and fast visitors, and lag a step. Ours are fixtures in its
// broad phase that make no contacts, and this class tests them after each step.
class Sensors {
 public:
  using Fixtures = std::map<Id, std::vector<b2Fixture*>>;  // By collider.

  explicit Sensors(EngineCore& core) : core_(core) {}

  // Between frames.
  void save(Writer& writer) const;
  void restore(Reader& reader) { reader(overlaps_); }

  bool empty() const { return fixtures_.empty(); }
  void add_fixture(Id collider, b2Fixture* fixture) { fixtures_[collider].push_back(fixture); }
  void remove_fixtures(Id collider) { fixtures_.erase(collider); }
  // For a collider that is being destroyed, whether it is a sensor or a visitor. Adds a `sensor_end` for each overlap.
  void end_overlaps(Id collider);

  // Before each engine step, and after it. The second adds the `sensor_begin` and `sensor_end` events.
  void begin_step();
  void update();

 private:
  EngineCore& core_;
  // Sensor and visitor, sorted by key. One that `end_overlaps` has ended stays until the next update, with no body.
  std::vector<SidePair> overlaps_;
  // Each side's collider and the overlap's place, sorted. It is made when `end_overlaps` first needs it.
  std::vector<std::pair<Id, std::size_t>> places_;
  Fixtures fixtures_;
  std::vector<StartPose> start_poses_;
};

}  // namespace restep
