#include <algorithm>
#include <cstdint>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "engine/internals/state_fields.hpp"

namespace restep {

namespace {

// Whatever the bytes, it builds only sound lists and trees, or refuses.
class Restorer {
 public:
  Restorer(Engine& engine, Reader& reader)
      : engine_(engine), reader_(reader), phase_(engine.world.m_contactManager.m_broadPhase), tree_(phase_.m_tree) {}

  void restore() {
    b2World& world = engine_.world;
    bool new_contacts = false;
    reader_(world.m_gravity, world.m_inv_dt0, new_contacts);
    restore_broad_phase();
    restore_bodies();
    reader_.require(phase_.m_proxyCount == (tree_.m_nodeCount + 1) / 2, "the broad phase doesn't match the shapes");
    engine_.joints.restore(reader_);
    restore_contacts();
    engine_.sensors.restore(reader_);
    engine_.contacts.restore(reader_);
    world.m_newContacts = new_contacts;
  }

 private:
  static constexpr int32 unclaimed = -2;

  int32 claim_node() {
    int32 id = 0;
    reader_(id);
    reader_.require(id >= 0 && id < tree_.m_nodeCapacity && tree_.m_nodes[id].height == unclaimed,
                    "the broad phase is tangled");
    tree_.m_nodes[id].height = -1;
    return id;
  }

  int32 restore_subtree(int32 parent, int depth) {
    const int32 id = claim_node();
    b2TreeNode& node = tree_.m_nodes[id];
    std::uint8_t leaf = 0;
    reader_(leaf);
    node.parent = parent;
    node.moved = leaf == 2;
    ++tree_.m_nodeCount;
    if (leaf != 0) {
      reader_(node.aabb);
      reader_.require(node.aabb.IsValid(), "a box is inside out");
      node.height = 0;
      return id;
    }
    reader_.require(depth < 1000, "the broad phase is too deep");
    node.child1 = restore_subtree(id, depth + 1);
    node.child2 = restore_subtree(id, depth + 1);
    node.aabb.Combine(tree_.m_nodes[node.child1].aabb, tree_.m_nodes[node.child2].aabb);
    node.height = 1 + std::max(tree_.m_nodes[node.child1].height, tree_.m_nodes[node.child2].height);
    return id;
  }

  template <class T>
  static void reallocate(T*& array, int32 count) {
    b2Free(array);
    array = static_cast<T*>(b2Alloc(count * static_cast<int32>(sizeof(T))));
  }

  void restore_broad_phase() {
    const std::size_t capacity = reader_.count();
    const std::size_t used = reader_.count();
    reader_.require(capacity > 0 && capacity <= std::size_t{1} << 24, "the broad phase has a false size");
    tree_.m_nodeCapacity = static_cast<int32>(capacity);
    reallocate(tree_.m_nodes, tree_.m_nodeCapacity);
    b2TreeNode blank{};
    blank.child1 = blank.child2 = b2_nullNode;
    blank.height = unclaimed;
    std::fill_n(tree_.m_nodes, capacity, blank);
    if (used > 0) tree_.m_root = restore_subtree(b2_nullNode, 0);
    int32* link = &tree_.m_freeList;
    for (int32 i = tree_.m_nodeCount; i < tree_.m_nodeCapacity; ++i) link = &tree_.m_nodes[*link = claim_node()].next;
    *link = b2_nullNode;
    const auto moves = static_cast<int32>(reader_.count());
    if (moves > phase_.m_moveCapacity) reallocate(phase_.m_moveBuffer, phase_.m_moveCapacity = moves);
    for (int32& id : std::span(phase_.m_moveBuffer, static_cast<std::size_t>(moves))) {
      reader_(id);
      if (id != b2BroadPhase::e_nullProxy) leaf_of(id);
    }
    phase_.m_moveCount = moves;
  }

  b2TreeNode& leaf_of(int32 id) const {
    reader_.require(id >= 0 && id < tree_.m_nodeCapacity && tree_.m_nodes[id].height == 0, "a proxy is missing");
    return tree_.m_nodes[id];
  }

  void restore_bodies() {
    std::vector<std::pair<ColliderRecord*, Id>> shapeless;
    for (std::size_t left = reader_.count(); left > 0; --left) {
      Id id = no_id;
      Id owner = no_id;
      reader_(id, owner);
      ColliderRecord& record = engine_.colliders.add(id);
      transfer_collider(reader_, record);
      reader_.require(record.material <= engine_.scene.materials.size(), "a material is unknown");
      if (record.force_threshold >= 0) engine_.contacts.watch_forces();
      if (record.solid_inside) engine_.has_solid_insides = true;
      if (owner != no_id) shapeless.emplace_back(&record, owner);
    }
    b2BodyDef definition;
    for (std::size_t left = reader_.count(); left > 0; --left) {
      Id id = no_id;
      reader_(id);
      BodyRecord& record = engine_.bodies.add(id);
      definition.userData.pointer = reinterpret_cast<uintptr_t>(&record);
      record.body = engine_.world.CreateBody(&definition);
      transfer_body(reader_, record);
      record.was_awake = record.body->IsAwake();
      engine_.index(record);
      for (std::size_t fixtures = reader_.count(); fixtures > 0; --fixtures) restore_fixture(record);
    }
    for (const auto& [record, owner] : shapeless) {
      reader_.require(record->owner == nullptr, "a collider has two bodies");
      record->owner = &engine_.bodies[owner];
    }
    engine_.colliders.for_each(
        [&](const ColliderRecord& record) { reader_.require(record.owner != nullptr, "a collider has no body"); });
  }

  void restore_fixture(BodyRecord& owner) {
    b2FixtureDef definition;
    Id id = no_id;
    std::uint8_t type = 0;
    reader_(id, definition.friction, definition.restitution, definition.restitutionThreshold, type);
    const auto read = [&](auto& shape) {
      transfer_shape(reader_, shape);
      definition.shape = &shape;
    };
    if (type == b2Shape::e_circle) read(circle_);
    if (type == b2Shape::e_edge) read(edge_);
    if (type == b2Shape::e_polygon) read(polygon_);
    ColliderRecord& record = engine_.colliders[id];
    reader_.require(definition.shape != nullptr && (record.owner == nullptr || record.owner == &owner),
                    "a shape is out of place");
    record.owner = &owner;
    ++record.fixtures;
    definition.userData.pointer = reinterpret_cast<uintptr_t>(&record);
    // Made while the body is disabled, so that it gets no proxy of its own.
    b2Body& body = *owner.body;
    const uint16 flags = std::exchange(body.m_flags, 0);
    b2Fixture* fixture = body.CreateFixture(&definition);
    body.m_flags = flags;
    if (engine_.rules.box2d_computes_mass) fixture->m_density = record.density;
    if (engine_.rules.sensors_have_contacts) fixture->m_isSensor = record.sensor;
    if (record.sensor) engine_.sensors.add_fixture(id, fixture);
    if (!body.IsEnabled()) return;
    b2FixtureProxy& proxy = *fixture->m_proxies;
    reader_(proxy.proxyId, proxy.aabb);
    b2TreeNode& leaf = leaf_of(proxy.proxyId);
    reader_.require(leaf.userData == nullptr, "two shapes share a proxy");
    leaf.userData = &proxy;
    proxy.fixture = fixture;
    proxy.childIndex = 0;
    ++phase_.m_proxyCount;
    fixture->m_proxyCount = 1;
  }

  void restore_contacts() {
    b2ContactManager& manager = engine_.world.m_contactManager;
    std::vector<b2Contact*> contacts(reader_.count());
    for (b2Contact*& contact : contacts) {
      int32 proxy_a = 0;
      int32 proxy_b = 0;
      reader_(proxy_a, proxy_b);
      b2Fixture* a = static_cast<b2FixtureProxy*>(leaf_of(proxy_a).userData)->fixture;
      b2Fixture* b = static_cast<b2FixtureProxy*>(leaf_of(proxy_b).userData)->fixture;
      contact = b2Contact::Create(a, 0, b, 0, manager.m_allocator);
      reader_.require(contact != nullptr && a->m_body != b->m_body, "a contact is impossible");
      transfer_contact(reader_, *contact);
    }
    const auto push_front = []<class Item>(Item*& list, Item& item, Item* Item::* next, Item* Item::* previous) {
      item.*next = std::exchange(list, &item);
      if (item.*next != nullptr) item.*next->*previous = &item;
    };
    for (b2Contact* contact : contacts | std::views::reverse) {
      b2Body* a = contact->m_fixtureA->m_body;
      b2Body* b = contact->m_fixtureB->m_body;
      contact->m_nodeA = {.other = b, .contact = contact};
      contact->m_nodeB = {.other = a, .contact = contact};
      push_front(manager.m_contactList, *contact, &b2Contact::m_next, &b2Contact::m_prev);
      push_front(a->m_contactList, contact->m_nodeA, &b2ContactEdge::next, &b2ContactEdge::prev);
      push_front(b->m_contactList, contact->m_nodeB, &b2ContactEdge::next, &b2ContactEdge::prev);
    }
    manager.m_contactCount = static_cast<int32>(contacts.size());
  }

  Engine& engine_;
  Reader& reader_;
  b2BroadPhase& phase_;
  b2DynamicTree& tree_;
  b2CircleShape circle_;
  b2EdgeShape edge_;
  b2PolygonShape polygon_;
};

// Leaves what a world would have that was built anew at these poses and velocities.
void forget_history(Engine& engine) {
  engine.bodies.for_each([](const BodyRecord& record) {
    b2Body& body = *record.body;
    const bool enabled = body.IsEnabled();
    body.SetEnabled(false);
    body.SetEnabled(enabled);
    body.SetAwake(true);
  });
  engine.contacts.discard_records();
  engine.world.m_inv_dt0 = 0;  // It scales the joints' carried impulses, which so become zero.
}

}  // namespace

World::World(const Scene& scene, Reader& reader, Restore mode) : World(scene) {
  Restorer(*engine_, reader).restore();
  if (mode == Restore::cold) forget_history(*engine_);
}

}  // namespace restep
