#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "engine/engine.hpp"

namespace restep {

namespace {

// Whether the line from `from` along `motion`, up to `fraction`, meets `box`.
bool line_meets(const Bounds& box, Vec from, Vec motion, double fraction) {
  double enter = 0;
  for (const auto axis : {&Vec::x, &Vec::y}) {
    const double low = box.low.*axis - from.*axis;
    const double high = box.high.*axis - from.*axis;
    if (motion.*axis == 0) {
      if (low > 0 || high < 0) return false;
      continue;
    }
    enter = std::max(enter, std::min(low / motion.*axis, high / motion.*axis));
    fraction = std::min(fraction, std::max(low / motion.*axis, high / motion.*axis));
  }
  return enter <= fraction;
}

}  // namespace

Convex outline_of(const b2Fixture& fixture) {
  const b2Shape& shape = *fixture.GetShape();
  if (shape.GetType() == b2Shape::e_circle)
    return Convex::circle(from_b2(static_cast<const b2CircleShape&>(shape).m_p), shape.m_radius);
  if (shape.GetType() == b2Shape::e_edge) {
    const auto& edge = static_cast<const b2EdgeShape&>(shape);
    return Convex::capsule(from_b2(edge.m_vertex1), from_b2(edge.m_vertex2), 0);
  }
  const auto& polygon = static_cast<const b2PolygonShape&>(shape);
  Convex outline{.count = static_cast<std::size_t>(polygon.m_count)};
  std::ranges::transform(std::span(polygon.m_vertices, outline.count), outline.points.begin(),
                         [](b2Vec2 vertex) { return from_b2(vertex); });
  // A capsule's box stands for the whole capsule.
  const float radius = record_of(fixture).capsule_radius;
  return radius > 0 ? Convex::capsule((outline.points[0] + outline.points[1]) / 2,
                                      (outline.points[2] + outline.points[3]) / 2, radius)
                    : outline;
}

Piece piece_of(const EngineCore& engine, const b2Fixture& fixture) {
  const ColliderRecord& collider = record_of(fixture);
  const Pose pose = from_b2(fixture.GetBody()->GetTransform());
  const Convex shape = outline_of(fixture).placed(pose);
  return {.shape = shape,
          .bounds = shape.bounds(),
          .collider = collider.id,
          .body = collider.owner->id,
          .motion = static_cast<Motion>(fixture.GetBody()->GetType()),
          .filter = collider.filter,
          .material = collider.material,
          .sensor = collider.sensor,
          .one_way = collider.one_way,
          .character = collider.owner->is_character,
          .surface_speed = collider.surface_speed,
          .up = pose.turn({0, engine.up})};
}

const Piece& PieceCache::refresh(const b2FixtureProxy& proxy) {
  const auto place = static_cast<std::size_t>(proxy.proxyId);
  if (place >= by_proxy_.size()) by_proxy_.resize(place + 1);
  std::unique_ptr<Entry>& entry = by_proxy_[place];
  if (!entry) entry = std::make_unique<Entry>();
  entry->transform = proxy.fixture->GetBody()->GetTransform();
  entry->piece = piece_of(core_, *proxy.fixture);
  entry->piece.serial = ++last_serial_;
  return entry->piece;
}

void World::sweep(const Bounds& bounds, Vec motion, const std::function<double(const Piece&)>& visit) const {
  const TreeView tree = tree_of(engine_->world);
  const Vec half = (bounds.high - bounds.low) / 2;
  // Most nodes miss the box around the whole path, which is far cheaper to test. Its margin covers rounding to float.
  Bounds path = bounds;
  path.add(Bounds{.low = bounds.low + motion, .high = bounds.high + motion});
  const b2AABB reach = to_b2(path.grown(0.01));
  double fraction = 1;
  b2GrowableStack<int32, 256> stack;
  const auto is_on_path = [&](const b2TreeNode& node) {
    return line_meets({.low = from_b2(node.aabb.lowerBound) - half, .high = from_b2(node.aabb.upperBound) + half},
                      bounds.low + half, motion, fraction);
  };
  if (tree.root != b2_nullNode) stack.Push(tree.root);
  while (stack.GetCount() > 0) {
    const b2TreeNode& node = tree.nodes[stack.Pop()];
    if (node.IsLeaf()) {
      if (is_on_path(node)) fraction = std::min(fraction, visit(engine_->pieces.of(proxy_at(node))));
      continue;
    }
    const bool has_first = boxes_overlap(tree.nodes[node.child1].aabb, reach);
    const bool has_second = boxes_overlap(tree.nodes[node.child2].aabb, reach);
    if (has_first != has_second) stack.Push(has_first ? node.child1 : node.child2);
    // Only at a fork is the exact test worth its cost.
    if (!has_first || !has_second || !is_on_path(node)) continue;
    // The nearer child first, so that its hit cuts the other short.
    const bool first_is_nearer =
        dot(from_b2(tree.nodes[node.child1].aabb.GetCenter() - tree.nodes[node.child2].aabb.GetCenter()), motion) < 0;
    stack.Push(first_is_nearer ? node.child2 : node.child1);
    stack.Push(first_is_nearer ? node.child1 : node.child2);
  }
}

std::size_t World::piece_count() const { return static_cast<std::size_t>(engine_->world.GetProxyCount()); }

// It finds what `sweep` would with no motion, in the same order.
PieceList World::pieces_within(const Bounds& bounds, const PieceChoice& choice) const {
  PieceList pieces;
  const Vec half = (bounds.high - bounds.low) / 2;
  const Vec center = bounds.low + half;
  for_each_leaf_in(engine_->world, to_b2(bounds.grown(0.01)), [&](const b2TreeNode& leaf) {
    const b2Fixture& fixture = *proxy_at(leaf).fixture;
    const b2Body& body = *fixture.GetBody();
    if ((choice.only_dynamic && body.GetType() != b2_dynamicBody) || (choice.only_awake && !body.IsAwake()) ||
        (!choice.sensors && record_of(fixture).sensor) || record_of(fixture).owner->id == choice.except)
      return true;
    const Bounds reach{.low = from_b2(leaf.aabb.lowerBound) - half, .high = from_b2(leaf.aabb.upperBound) + half};
    if (reach.overlaps({.low = center, .high = center})) pieces.push_back(&engine_->pieces.of(proxy_at(leaf)));
    return true;
  });
  return pieces;
}

// A ray from the point leaves such an outline without having entered it.
PieceList World::outlines_around(Vec point) const {
  struct Crossing {
    double y;
    bool leaves;
    const Piece* edge;
  };
  PieceList around;
  if (!engine_->has_solid_insides) return around;
  std::vector<Crossing> crossings;
  for (const Piece* piece : pieces_within({.low = point, .high = {point.x, 2 * engine_->scene.world.extent}})) {
    const Vec a = piece->shape.points[0];
    const Vec b = piece->shape.points[1];
    if (!engine_->colliders[piece->collider].solid_inside || (a.x <= point.x) == (b.x <= point.x)) continue;
    const double y = a.y + (b.y - a.y) * (point.x - a.x) / (b.x - a.x);
    if (y >= point.y) crossings.push_back({.y = y, .leaves = (b.x - a.x) * engine_->up > 0, .edge = piece});
  }
  std::ranges::sort(crossings, {}, [](const Crossing& c) { return std::tuple(c.y, !c.leaves, c.edge->collider); });
  int entered = 0;
  for (const Crossing& crossing : crossings) {
    if (crossing.leaves && entered == 0) {
      around.push_back(crossing.edge);
    } else {
      entered += crossing.leaves ? -1 : 1;
    }
  }
  return around;
}

std::vector<Piece> World::pieces_of(Id body) const {
  std::vector<Piece> pieces;
  for (const b2Fixture* fixture = engine_->bodies[body].body->GetFixtureList(); fixture != nullptr;
       fixture = fixture->GetNext()) {
    const bool is_cap = record_of(*fixture).capsule_radius > 0 && fixture->GetType() == b2Shape::e_circle;
    if (is_cap) continue;
    pieces.push_back(has_proxy(*fixture) ? engine_->pieces.of(*(fixture->*FixtureAccess::proxies))
                                         : piece_of(*engine_, *fixture));
  }
  return pieces;
}

}  // namespace restep
