// Box2D's own sensors need a dynamic body, miss sleepers and fast visitors, and lag a step. Ours sit in its broad
// phase, make no contacts, and are tested here after each step.
#include "engine/engine.hpp"

namespace restep {

namespace {

struct Sighting {
  SidePair sides;
  bool inside = false;  // Otherwise it passed through within the step.
};

Vec middle(const Convex& convex) {
  const Bounds bounds = convex.bounds();
  return (bounds.low + bounds.high) / 2;
}

class SensorPass {
 public:
  explicit SensorPass(Engine& engine) : engine_(engine) {}

  std::vector<Sighting> run() {
    for (const auto& [id, fixtures] : engine_.sensors) {
      for (const b2Fixture* sensor : fixtures) {
        if (sensor->m_proxyCount > 0) search_from(*sensor, path_of(*sensor));
      }
    }
    // The broad phase's box covers a body's whole path unless it was stopped in mid-step, or is a character.
    engine_.bodies.for_each([&](const BodyRecord& record) {
      if (!has_moved(*record.body)) return;
      for (const b2Fixture* fixture = record.body->GetFixtureList(); fixture != nullptr; fixture = fixture->GetNext()) {
        if (fixture->m_proxyCount == 0 || record_of(*fixture).sensor) continue;
        const b2AABB path = path_of(*fixture);
        if (!engine_.broad_phase().GetFatAABB(fixture->m_proxies->proxyId).Contains(path)) search_from(*fixture, path);
      }
    });
    std::ranges::sort(sightings_, {}, [](const Sighting& s) { return std::pair(s.sides.key(), !s.inside); });
    const auto repeats = std::ranges::unique(sightings_, {}, [](const Sighting& s) { return s.sides.key(); });
    sightings_.erase(repeats.begin(), repeats.end());
    return std::move(sightings_);
  }

 private:
  const StartPose& start_of(const b2Body& body) const { return engine_.start_poses[record_of(body)->start_pose]; }
  bool has_moved(const b2Body& body) const {
    return start_of(body).transform.p != body.m_xf.p || start_of(body).angle != body.m_sweep.a;
  }

  b2AABB path_of(const b2Fixture& fixture) const {
    b2AABB path;
    b2AABB start;
    fixture.GetShape()->ComputeAABB(&path, fixture.m_body->m_xf, 0);
    fixture.GetShape()->ComputeAABB(&start, start_of(*fixture.m_body).transform, 0);
    path.Combine(start);
    if (std::abs(start_of(*fixture.m_body).angle - fixture.m_body->m_sweep.a) < 0.1F) return path;
    Bounds turning = wide(path);
    turning.add(outline_of(fixture).placed(pose_at(*fixture.m_body, 0.5)).bounds());
    return narrow(turning);
  }

  Pose pose_at(const b2Body& body, double fraction) const {
    const StartPose& start = start_of(body);
    if (fraction == 1) return wide(body.m_xf);
    if (fraction == 0) return wide(start.transform);
    const Vec center = wide(body.m_sweep.localCenter);
    const Pose turned = Pose::at({}, std::lerp(start.angle, body.m_sweep.a, fraction));
    return {.origin = wide(start.transform).to_world(center) * (1 - fraction) + wide(body.m_sweep.c) * fraction -
                      turned.turn(center),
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
    const b2Body& host = *sensor.m_body;
    const b2Body& guest = *visitor.m_body;
    if (&host == &guest || guest.m_type == b2_staticBody || !record_of(sensor).filter.meets(record_of(visitor).filter))
      return;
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
          std::abs(host.m_sweep.a - start_of(host).angle) + std::abs(guest.m_sweep.a - start_of(guest).angle);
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

  Engine& engine_;
  std::vector<Sighting> sightings_;
};

}  // namespace

void Engine::note_start_poses() {
  start_poses.clear();
  bodies.for_each([&](BodyRecord& record) {
    record.start_pose = static_cast<std::uint32_t>(start_poses.size());
    start_poses.push_back({.transform = record.body->m_xf, .angle = record.body->m_sweep.a});
  });
}

void Engine::end_overlaps(Id collider) {
  std::erase_if(overlaps, [&](const SidePair& pair) {
    const bool ends = pair.a.collider == collider || pair.b.collider == collider;
    if (ends) events.push_back(pair.event(EventType::sensor_end));
    return ends;
  });
}

void World::sense() {
  Engine& engine = *engine_;
  if (engine.sensors.empty() && engine.overlaps.empty()) return;
  const std::vector<SidePair> before = std::exchange(engine.overlaps, {});
  auto old = before.begin();
  for (const Sighting& sighting : engine.sensors.empty() ? std::vector<Sighting>() : SensorPass(engine).run()) {
    for (; old != before.end() && old->key() < sighting.sides.key(); ++old)
      engine.events.push_back(old->event(EventType::sensor_end));
    if (old != before.end() && old->key() == sighting.sides.key()) {
      ++old;
    } else {
      engine.events.push_back(sighting.sides.event(EventType::sensor_begin));
    }
    if (sighting.inside) {
      engine.overlaps.push_back(sighting.sides);
    } else {
      engine.events.push_back(sighting.sides.event(EventType::sensor_end));
    }
  }
  for (; old != before.end(); ++old) engine.events.push_back(old->event(EventType::sensor_end));
}

}  // namespace restep
