
#include "engine/sensors.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace restep {

namespace {

struct SensorOverlap {
  SidePair sides;
  bool inside = false;  // Otherwise it passed through within the step.
};

Vec middle(const Convex& convex) {
  const Bounds bounds = convex.bounds();
  return (bounds.low + bounds.high) / 2;
}

bool has_ended(const SidePair& overlap) { return overlap.a.body == no_id; }

bool is_static(const b2Body& body) { return body.GetType() == b2_staticBody; }

StartPose pose_now(const b2Body& body) {
  return {.body = &body, .transform = body.GetTransform(), .angle = body.GetAngle()};
}

class SensorPass {
 public:
  SensorPass(const EngineCore& engine, const SensorIndex& sensors, const std::vector<StartPose>& start_poses)
      : engine_(engine), sensors_(sensors), start_poses_(start_poses) {}

  std::vector<SensorOverlap> run() {
    for (const b2Fixture* sensor : sensors_.moving) search_from(*sensor, path_of(*sensor));
    for (const StartPose& start : start_poses_) search_from_visitor(*start.body);
    std::ranges::sort(sightings_, {}, [](const SensorOverlap& s) { return std::pair(s.sides.key(), !s.inside); });
    const auto repeats = std::ranges::unique(sightings_, {}, [](const SensorOverlap& s) { return s.sides.key(); });
    sightings_.erase(repeats.begin(), repeats.end());
    return std::move(sightings_);
  }

 private:
  void search_from_visitor(const b2Body& body) {
    const bool moved = has_moved(body);
    for (const b2Fixture* fixture = body.GetFixtureList(); fixture != nullptr; fixture = fixture->GetNext()) {
      if (!has_proxy(*fixture) || record_of(*fixture).sensor) continue;
      const b2AABB& box = engine_.world.GetContactManager().m_broadPhase.GetFatAABB(proxy_of(*fixture));
      sensors_.still_boxes.for_each_overlapping(from_b2(box),
                                                [&](std::size_t place) { test(*sensors_.still[place], *fixture); });
      if (!moved) continue;
      // The broad phase's box covers a body's whole path unless it was stopped in mid-step, or is a character.
      if (const b2AABB path = path_of(*fixture); !box.Contains(path)) search_from(*fixture, path);
    }
  }

  StartPose start_of(const b2Body& body) const {
    return is_static(body) ? pose_now(body) : start_poses_[record_of(body)->start_pose];
  }
  bool has_moved(const b2Body& body) const {
    const StartPose start = start_of(body);
    return start.transform.p != body.GetTransform().p || start.angle != body.GetAngle();
  }

  b2AABB path_of(const b2Fixture& fixture) const {
    b2AABB path;
    fixture.GetShape()->ComputeAABB(&path, fixture.GetBody()->GetTransform(), 0);
    const StartPose start = start_of(*fixture.GetBody());
    b2AABB before;
    fixture.GetShape()->ComputeAABB(&before, start.transform, 0);
    path.Combine(before);
    if (std::abs(start.angle - fixture.GetBody()->GetAngle()) < 0.1F) return path;
    Bounds turning = from_b2(path);
    turning.add(outline_of(fixture).placed(pose_at(*fixture.GetBody(), 0.5)).bounds());
    return to_b2(turning);
  }

  Pose pose_at(const b2Body& body, double fraction) const {
    const StartPose start = start_of(body);
    if (fraction == 1) return from_b2(body.GetTransform());
    if (fraction == 0) return from_b2(start.transform);
    const Vec center = from_b2(body.GetLocalCenter());
    const Pose turned = Pose::at({}, std::lerp(start.angle, body.GetAngle(), fraction));
    return {.origin = from_b2(start.transform).to_world(center) * (1 - fraction) +
                      from_b2(body.GetWorldCenter()) * fraction - turned.turn(center),
            .x_axis = turned.x_axis};
  }

  void search_from(const b2Fixture& fixture, const b2AABB& path) {
    const bool is_sensor = record_of(fixture).sensor;
    for_each_fixture_in(engine_.world, path, [&](const b2Fixture& other) {
      if (record_of(other).sensor != is_sensor) test(is_sensor ? fixture : other, is_sensor ? other : fixture);
      return true;
    });
  }

  void test(const b2Fixture& sensor, const b2Fixture& visitor) {
    const b2Body& host = *sensor.GetBody();
    const b2Body& guest = *visitor.GetBody();
    if (&host == &guest || is_static(guest) || !record_of(sensor).filter.meets(record_of(visitor).filter)) return;
    const Convex zone = outline_of(sensor);
    const Convex shape = outline_of(visitor);
    // In the sensor's frame, so that its turning counts too.
    const auto seen_at = [&](double fraction) {
      const Pose frame = pose_at(host, fraction);
      const Pose pose = pose_at(guest, fraction);
      return shape.placed({.origin = frame.to_local(pose.origin), .x_axis = frame.turn_back(pose.x_axis)});
    };
    const bool inside = gap(zone, seen_at(1)).distance < 0;
    bool crossed = false;
    if (!inside && (has_moved(host) || has_moved(guest))) {
      const double turn =
          std::abs(host.GetAngle() - start_of(host).angle) + std::abs(guest.GetAngle() - start_of(guest).angle);
      const int parts = 1 + static_cast<int>(std::min(turn / 0.05, 63.0));
      for (int part = 0; part < parts && !crossed; ++part) {
        const Convex from = seen_at(static_cast<double>(part) / parts);
        crossed = gap(zone, from).distance < -1e-5 ||
                  cast(from, middle(seen_at((part + 1.0) / parts)) - middle(from), zone, -1e-5);
      }
    }
    if (inside || crossed)
      sightings_.push_back({.sides = {Side::of(record_of(sensor)), Side::of(record_of(visitor))}, .inside = inside});
  }

  const EngineCore& engine_;
  const SensorIndex& sensors_;
  const std::vector<StartPose>& start_poses_;
  std::vector<SensorOverlap> sightings_;
};

}  // namespace

void Sensors::add_fixture(Id collider, b2Fixture* fixture) {
  fixtures_[collider].push_back(fixture);
  index_.reset();
}

void Sensors::remove_fixtures(Id collider) {
  if (fixtures_.erase(collider) != 0) index_.reset();
}

void Sensors::reindex(const b2Body& body) {
  for (const b2Fixture* fixture = body.GetFixtureList(); index_ && fixture != nullptr; fixture = fixture->GetNext()) {
    if (record_of(*fixture).sensor) index_.reset();
  }
}

const SensorIndex& Sensors::index() {
  if (index_) return *index_;
  SensorIndex& index = index_.emplace();
  std::vector<Bounds> boxes;
  for (const auto& [id, fixtures] : fixtures_) {
    for (const b2Fixture* sensor : fixtures) {
      if (!has_proxy(*sensor)) continue;
      const bool is_still = is_static(*sensor->GetBody());
      (is_still ? index.still : index.moving).push_back(sensor);
      if (is_still) boxes.push_back(from_b2(sensor->GetAABB(0)));
    }
  }
  index.still_boxes = BoxTree(boxes);
  return index;
}

void Sensors::begin_step() {
  start_poses_.clear();
  if (empty()) return;
  core_.bodies.for_each([&](BodyRecord& record) {
    if (is_static(*record.body)) return;
    record.start_pose = static_cast<std::uint32_t>(start_poses_.size());
    start_poses_.push_back(pose_now(*record.body));
  });
}

void Sensors::save(Writer& writer) const {
  std::vector<SidePair> lasting = overlaps_;
  std::erase_if(lasting, has_ended);
  writer(lasting);
}

void Sensors::end_overlaps(Id collider) {
  if (places_.empty()) {
    for (std::size_t i = 0; i < overlaps_.size(); ++i)
      places_.insert(places_.end(), {{overlaps_[i].a.collider, i}, {overlaps_[i].b.collider, i}});
    std::ranges::sort(places_);
  }
  for (const auto& [own, place] : std::ranges::equal_range(places_, collider, {}, &std::pair<Id, std::size_t>::first)) {
    if (has_ended(overlaps_[place])) continue;
    core_.events.push_back(overlaps_[place].event(EventType::sensor_end));
    overlaps_[place].a.body = no_id;
  }
}

void Sensors::update() {
  if (empty() && overlaps_.empty()) return;
  std::erase_if(overlaps_, has_ended);
  places_.clear();
  const std::vector<SidePair> before = std::exchange(overlaps_, {});
  auto old = before.begin();
  for (const SensorOverlap& sighting :
       empty() ? std::vector<SensorOverlap>() : SensorPass(core_, index(), start_poses_).run()) {
    for (; old != before.end() && old->key() < sighting.sides.key(); ++old)
      core_.events.push_back(old->event(EventType::sensor_end));
    if (old != before.end() && old->key() == sighting.sides.key()) {
      ++old;
    } else {
      core_.events.push_back(sighting.sides.event(EventType::sensor_begin));
    }
    if (sighting.inside) {
      overlaps_.push_back(sighting.sides);
    } else {
      core_.events.push_back(sighting.sides.event(EventType::sensor_end));
    }
  }
  for (; old != before.end(); ++old) core_.events.push_back(old->event(EventType::sensor_end));
}

}  // namespace restep
