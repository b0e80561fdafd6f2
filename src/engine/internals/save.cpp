#include <cstdint>
#include <ranges>
#include <vector>

#include "engine/internals/state_fields.hpp"

namespace restep {

namespace {

// A node's id, then whether it is a leaf; a leaf's box, or else its two children. The rest can be derived.
void save_subtree(Writer& writer, const b2DynamicTree& tree, int32 id) {
  const b2TreeNode& node = tree.m_nodes[id];
  if (node.IsLeaf()) return writer(id, static_cast<std::uint8_t>(node.moved ? 2 : 1), node.aabb);
  writer(id, std::uint8_t{0});
  save_subtree(writer, tree, node.child1);
  save_subtree(writer, tree, node.child2);
}

// Which ids the next proxies get, and which are waiting for pairs, decide the order of future contacts.
void save_broad_phase(Writer& writer, const b2BroadPhase& phase) {
  const b2DynamicTree& tree = phase.m_tree;
  writer(tree.m_nodeCapacity, tree.m_nodeCount);
  if (tree.m_root != b2_nullNode) save_subtree(writer, tree, tree.m_root);
  for (int32 id = tree.m_freeList; id != b2_nullNode; id = tree.m_nodes[id].next) writer(id);
  writer(phase.m_moveCount);
  writer.raw(phase.m_moveBuffer, static_cast<std::size_t>(phase.m_moveCount) * sizeof(int32));
}

void save_fixtures(Writer& writer, const b2Body& body, std::vector<b2Fixture*>& fixtures) {
  fixtures.clear();
  for (b2Fixture* fixture = body.m_fixtureList; fixture != nullptr; fixture = fixture->m_next)
    fixtures.push_back(fixture);
  writer.count(fixtures.size());
  for (b2Fixture* fixture : fixtures | std::views::reverse) {
    const b2Shape::Type type = fixture->GetType();
    writer(record_of(*fixture).id, fixture->m_friction, fixture->m_restitution, fixture->m_restitutionThreshold,
           static_cast<std::uint8_t>(type));
    if (type == b2Shape::e_circle) transfer_shape(writer, static_cast<b2CircleShape&>(*fixture->m_shape));
    if (type == b2Shape::e_edge) transfer_shape(writer, static_cast<b2EdgeShape&>(*fixture->m_shape));
    if (type == b2Shape::e_polygon) transfer_shape(writer, static_cast<b2PolygonShape&>(*fixture->m_shape));
    if (body.IsEnabled()) writer(fixture->m_proxies->proxyId, fixture->m_proxies->aabb);
  }
}

}  // namespace

// Box2D's lists are newest first, and their order decides the solver's. Contacts are stored in that order; the
// others oldest first, so that creating them in turn gives the same lists.
void World::save(Writer& writer) const {
  Engine& engine = *engine_;
  const b2World& world = engine.world;
  writer(world.m_gravity, world.m_inv_dt0, world.m_newContacts);
  save_broad_phase(writer, world.m_contactManager.m_broadPhase);

  writer.count(engine.colliders.size());
  engine.colliders.for_each([&](ColliderRecord& record) {
    writer(record.id, record.fixtures == 0 ? record.owner->id : no_id);
    transfer_collider(writer, record);
  });
  std::vector<b2Fixture*> fixtures;
  writer.count(engine.bodies.size());
  engine.bodies.for_each([&](BodyRecord& record) {
    writer(record.id);
    transfer_body(writer, record);
    save_fixtures(writer, *record.body, fixtures);
  });

  engine.joints.save(writer);

  writer(world.m_contactManager.m_contactCount);
  for (b2Contact* contact = world.m_contactManager.m_contactList; contact != nullptr; contact = contact->m_next) {
    writer(contact->m_fixtureA->m_proxies->proxyId, contact->m_fixtureB->m_proxies->proxyId);
    transfer_contact(writer, *contact);
  }
  engine.sensors.save(writer);
  engine.contacts.save(writer);
}

}  // namespace restep
