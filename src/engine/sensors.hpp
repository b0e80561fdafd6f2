#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/archive.hpp"
#include "engine/core.hpp"
#include "geometry/box_tree.hpp"

namespace restep {

// The pose before an engine step of a body that isn't static.
struct StartPose {
  const b2Body* body = nullptr;
  b2Transform transform;
  float angle = 0;
};

// The sensors that are in the broad phase.
struct SensorIndex {
  std::vector<const b2Fixture*> moving;
  std::vector<const b2Fixture*> still;  // Those of static bodies,
  BoxTree still_boxes;                  // and their boxes.
};

// Box2D's own sensors need a dynamic body, miss sleepers and fast visitors, and lag a step. Ours are fixtures in its
// broad phase that make no contacts, and this class tests them after each step.
class Sensors {
 public:
  explicit Sensors(EngineCore& core) : core_(core) {}

  // Between frames.
  void save(Writer& writer) const;
  void restore(Reader& reader) { reader(overlaps_); }

  bool empty() const { return fixtures_.empty(); }
  void add_fixture(Id collider, b2Fixture* fixture);
  void remove_fixtures(Id collider);
  // When a body is moved while static, or its type or `enabled` changes.
  void reindex(const b2Body& body);
  // For a collider that is being destroyed, whether it is a sensor or a visitor. Adds a `sensor_end` for each overlap.
  void end_overlaps(Id collider);

  // Before each engine step, and after it. The second adds the `sensor_begin` and `sensor_end` events.
  void begin_step();
  void update();

 private:
  const SensorIndex& index();

  EngineCore& core_;
  // Sensor and visitor, sorted by key. One that `end_overlaps` has ended stays until the next update, with no body.
  std::vector<SidePair> overlaps_;
  // Each side's collider and the overlap's place, sorted. It is made when `end_overlaps` first needs it.
  std::vector<std::pair<Id, std::size_t>> places_;
  std::map<Id, std::vector<b2Fixture*>> fixtures_;  // By collider.
  std::optional<SensorIndex> index_;                // Made when it is needed.
  std::vector<StartPose> start_poses_;
};

}  // namespace restep
