#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "engine/engine.hpp"
#include "scene/spec/shapes.hpp"

namespace restep {

namespace {

// b2PolygonShape::Set finds the hull again in float, and asserts where rounding confuses it.
bool suits_box2d(const Convex& piece, double least_thickness) {
  const Bounds bounds = piece.bounds();
  const double rounding = 1e-5 * std::max({length(bounds.low), length(bounds.high), 0.1});
  for (std::size_t i = 0; i < piece.count; ++i) {
    const Vec a = piece.points[i];
    const Vec b = piece.points[(i + 1) % piece.count];
    const Vec c = piece.points[(i + 2) % piece.count];
    if (length(b - a) < 0.003 + rounding || cross(b - a, c - b) < rounding * length(c - a)) return false;
  }
  return thickness(piece.core()) > least_thickness;
}

b2PolygonShape raw_polygon(const Convex& piece) {
  b2PolygonShape polygon;
  polygon.m_count = static_cast<int32>(piece.count);
  polygon.m_centroid = to_b2(polygon_moments(piece.core()).centroid);
  for (std::size_t i = 0; i < piece.count; ++i) {
    polygon.m_vertices[i] = to_b2(piece.points[i]);
    polygon.m_normals[i] = to_b2(normalized(perpendicular(piece.points[i] - piece.points[(i + 1) % piece.count])));
  }
  return polygon;
}

// What b2PolygonShape::Set makes of points that are already its hull, but in the order given. Nothing if they aren't.
std::optional<b2PolygonShape> plain_polygon(const Shape& shape) {
  const std::size_t count = shape.points.size();
  if (shape.type != ShapeType::polygon || shape.hull || count > b2_maxPolygonVertices) return std::nullopt;
  b2PolygonShape polygon;
  polygon.m_count = static_cast<int32>(count);
  polygon.m_centroid = to_b2(polygon_moments(shape.points).centroid);
  for (std::size_t i = 0; i < count; ++i) {
    polygon.m_vertices[i] = to_b2(shape.points[i]);
    polygon.m_normals[i] = b2Cross(to_b2(shape.points[(i + 1) % count]) - polygon.m_vertices[i], 1.0F);
    if (polygon.m_normals[i].Normalize() == 0) return std::nullopt;
    for (const Vec& point : shape.points) {
      if (b2Dot(polygon.m_normals[i], to_b2(point) - polygon.m_vertices[i]) > 1e-4F) return std::nullopt;
    }
    if (shape.normals.size() == count) polygon.m_normals[i] = to_b2(shape.normals[i]);
  }
  return polygon;
}

class FixtureMaker {
 public:
  FixtureMaker(Engine& engine, ColliderRecord& record, const Collider& collider)
      : engine_(engine), record_(record), collider_(collider), pose_(pose_of(collider)) {}

  void make() {
    const Shape& shape = collider_.shape;
    record_.native = true;
    record_.capsule_radius = 0;
    switch (shape.type) {
      case ShapeType::box: return add_box(shape.size / 2, {});
      case ShapeType::circle: return add_circle({});
      case ShapeType::capsule: return add_capsule();
      case ShapeType::polygon:
      case ShapeType::mesh: return add_polygons();
      case ShapeType::plane: {
        constexpr double beyond_the_world = 16384;
        return add_box({beyond_the_world, beyond_the_world / 2}, {0, -engine_.up * beyond_the_world / 2});
      }
      case ShapeType::chain: return add_chain();
      case ShapeType::segment:
      case ShapeType::polyline:
      case ShapeType::heightfield:
        for (const Points& run : line_runs(shape, engine_.up)) add_edges(run);
    }
  }

 private:
  void add(const b2Shape& shape) {
    b2FixtureDef definition;
    definition.shape = &shape;
    if (engine_.rules.box2d_computes_mass) definition.density = record_.density;
    if (engine_.rules.sensors_have_contacts) definition.isSensor = record_.sensor;
    definition.userData.pointer = reinterpret_cast<uintptr_t>(&record_);
    b2Fixture* fixture = record_.owner->body->CreateFixture(&definition);
    ++record_.fixtures;
    if (record_.sensor) engine_.sensors.add_fixture(record_.id, fixture);
  }

  void add_box(Vec half, Vec center) {
    b2PolygonShape box;
    box.SetAsBox(to_b2(half.x), to_b2(half.y));
    if (pose_.to_world(center) != Vec{} || collider_.offset_angle != 0)
      box.SetAsBox(to_b2(half.x), to_b2(half.y), to_b2(pose_.to_world(center)), to_b2(collider_.offset_angle));
    add(box);
  }

  void add_circle(Vec center) {
    b2CircleShape circle;
    circle.m_p = to_b2(pose_.to_world(center));
    circle.m_radius = to_b2(collider_.shape.radius);
    add(circle);
  }

  // The box is narrower by its skin, so that its sides are flush with the caps.
  void add_capsule() {
    const double radius = collider_.shape.radius;
    const double half = collider_.shape.length / 2;
    record_.native = false;
    add_circle({0, half});
    if (half < 1e-3) return;
    record_.capsule_radius = to_b2(radius);
    add_circle({0, -half});
    add_box({radius - std::min<double>(b2_polygonRadius, radius / 2), half}, {});
  }

  void add_polygons() {
    if (engine_.rules.takes_values_verbatim && collider_.offset == Vec{} && collider_.offset_angle == 0) {
      if (const std::optional<b2PolygonShape> polygon = plain_polygon(collider_.shape)) return add(*polygon);
    }
    const std::vector<Convex> pieces = solid_pieces(collider_.shape);
    for (const Convex& local : pieces) {
      const Convex piece = local.placed(pose_);
      b2PolygonShape polygon = raw_polygon(piece);
      record_.native =
          pieces.size() == 1 && suits_box2d(piece, collider_.shape.type == ShapeType::mesh ? b2_linearSlop : 0);
      if (record_.native) polygon.Set(b2PolygonShape(polygon).m_vertices, polygon.m_count);
      add(polygon);
    }
  }

  // A heightfield's edges are solid from above only, and know their neighbours, so that nothing snags on a bend.
  void add_edges(Points run) {
    const bool one_sided = collider_.shape.type == ShapeType::heightfield;
    if (one_sided && engine_.up > 0) std::ranges::reverse(run);
    const auto at = [&](Vec point) { return to_b2(pose_.to_world(point)); };
    const Vec below{0, -engine_.up};
    for (std::size_t i = 0; i + 1 < run.size(); ++i) {
      b2EdgeShape edge;
      edge.SetTwoSided(at(run[i]), at(run[i + 1]));
      if (one_sided)
        edge.SetOneSided(at(i > 0 ? run[i - 1] : run[i] + below), at(run[i]), at(run[i + 1]),
                         at(i + 2 < run.size() ? run[i + 2] : run[i + 1] + below));
      add(edge);
    }
  }

  // The edges that a b2ChainShape has as its children. With y down they run the other way, so that the solid side is
  // still on the right as a picture shows it.
  void add_chain() {
    const Shape& shape = collider_.shape;
    Points run = line_runs(shape, engine_.up)[0];
    const Vec second_last = run[run.size() - 2];
    run.push_back(shape.loop ? run[1] : shape.after.value_or(run.back() * 2 - second_last));
    run.insert(run.begin(), shape.loop ? second_last : shape.before.value_or(run[0] * 2 - run[1]));
    if (engine_.up < 0) std::ranges::reverse(run);
    const auto at = [&](std::size_t i) { return to_b2(pose_.to_world(run[i])); };
    for (std::size_t i = 0; i + 3 < run.size(); ++i) {
      b2EdgeShape edge;
      edge.SetOneSided(at(i), at(i + 1), at(i + 2), at(i + 3));
      add(edge);
    }
    // Box2D moves a body's fixtures newest first, but a chain's children in order, and that decides the contacts'
    // order.
    if (!record_.sensor || engine_.rules.sensors_have_contacts)
      reverse_newest_fixtures(*record_.owner->body, run.size() - 3);
  }

  Engine& engine_;
  ColliderRecord& record_;
  const Collider& collider_;
  Pose pose_;
};

template <class Visit>
void for_each_fixture_of(const ColliderRecord& record, const Visit& visit) {
  b2Fixture* next = record.owner->body->GetFixtureList();
  for (std::uint32_t left = record.fixtures; left > 0;) {
    b2Fixture& fixture = *std::exchange(next, next->GetNext());
    if (&record_of(fixture) != &record) continue;
    --left;
    visit(fixture);
  }
}

void destroy_fixtures(Engine& engine, ColliderRecord& record) {
  for_each_fixture_of(record, [&](b2Fixture& fixture) {
    if (engine.rules.box2d_computes_mass) {
      fixture.GetBody()->DestroyFixture(&fixture);
    } else {
      destroy_fixture_only(fixture);
    }
  });
  record.fixtures = 0;
  engine.sensors.remove_fixtures(record.id);
}

}  // namespace

void World::add_collider(Id id, Id body, const Collider& collider) {
  engine_->colliders.add(id).owner = &engine_->bodies[body];
  update_collider(id, collider, true);
}

void World::update_collider(Id id, const Collider& collider, bool rebuild) {
  ColliderRecord& record = engine_->colliders[id];
  engine_->pieces.forget_all();
  if (rebuild) destroy_fixtures(*engine_, record);
  const Surface surface = surface_of(collider, engine_->scene);
  const Filter old = std::exchange(
      record.filter,
      {.category = surface.category, .mask = surface.mask, .group = static_cast<std::int32_t>(collider.group)});
  record.material = surface.material;
  record.density = to_b2(surface.density);
  record.surface_speed = to_b2(collider.surface_speed);
  record.force_threshold = to_b2(collider.force_threshold.value_or(-1));
  record.sensor = collider.sensor;
  record.one_way = collider.one_way;
  record.solid_inside = collider.shape.solid_inside;
  if (record.solid_inside) engine_->has_solid_insides = true;
  if (collider.force_threshold) engine_->contacts.watch_forces();
  if (rebuild && collider.enabled) FixtureMaker(*engine_, record, collider).make();
  for_each_fixture_of(record, [&](b2Fixture& fixture) {
    fixture.SetFriction(to_b2(surface.friction));
    fixture.SetRestitution(to_b2(surface.restitution));
    fixture.SetRestitutionThreshold(to_b2(surface.restitution_threshold));
  });
  if (rebuild) return;
  if (engine_->rules.uses_box2d_setters) {
    engine_->sensors.remove_fixtures(id);
    return for_each_fixture_of(record, [&](b2Fixture& fixture) {
      fixture.SetDensity(record.density);
      set_sensor_only(fixture, record.sensor);
      if (record.sensor) engine_->sensors.add_fixture(id, &fixture);
    });
  }
  b2Body& body = *record.owner->body;
  if (old.category != record.filter.category || old.mask != record.filter.mask || old.group != record.filter.group)
    restep::refilter(body);
  for (b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next)
    engine_->contacts.mix_surfaces(*edge->contact);
}

Filter World::filter_of(Id collider) const { return engine_->colliders[collider].filter; }

void World::refilter(Id collider) {
  for_each_fixture_of(engine_->colliders[collider], [](b2Fixture& fixture) { fixture.Refilter(); });
}

void World::remove_collider(Id id) {
  destroy_fixtures(*engine_, engine_->colliders[id]);
  engine_->sensors.end_overlaps(id);
  engine_->colliders.remove(id);
}

}  // namespace restep
