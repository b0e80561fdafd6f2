// Box2D reports contacts between fixtures as they come and go within a step. Users get one story for each pair of
// colliders in each frame.
#include "engine/engine.hpp"

namespace restep {

namespace {

struct Touch {
  b2Vec2 point{0, 0};
  b2Vec2 normal{0, 0};  // From fixture A to fixture B.
  float speed = -FLT_MAX;
  float separation = FLT_MAX;
};

Touch touch_of(const b2Contact& contact) {
  b2WorldManifold manifold{};
  contact.GetWorldManifold(&manifold);
  Touch touch{.normal = manifold.normal};
  const int32 count = contact.m_manifold.pointCount;
  for (int32 i = 0; i < count; ++i) {
    const b2Vec2 point = manifold.points[i];
    const b2Vec2 closing = contact.m_fixtureA->m_body->GetLinearVelocityFromWorldPoint(point) -
                           contact.m_fixtureB->m_body->GetLinearVelocityFromWorldPoint(point);
    touch.point += (1.0F / static_cast<float>(count)) * point;
    touch.speed = std::max(touch.speed, b2Dot(closing, manifold.normal));
    touch.separation = std::min(touch.separation, manifold.separations[i]);
  }
  return touch;
}

// The contacts between two colliders for which `test` holds.
template <class Test>
int count_between(const ColliderRecord& a, const ColliderRecord& b, const Test& test) {
  // A dynamic body has few contacts, where the ground may have thousands.
  const b2Body& body = *(a.owner->body->m_type == b2_dynamicBody ? a : b).owner->body;
  int count = 0;
  for (const b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) {
    const ColliderRecord* first = &record_of(*edge->contact->m_fixtureA);
    const ColliderRecord* second = &record_of(*edge->contact->m_fixtureB);
    if (((first == &a && second == &b) || (first == &b && second == &a)) && test(*edge->contact)) ++count;
  }
  return count;
}

// A one-way collider is solid to what has only just reached its upper side.
bool passes_through(const Engine& engine, const b2Contact& contact, const Touch& touch) {
  const ColliderRecord& a = record_of(*contact.m_fixtureA);
  const ColliderRecord& b = record_of(*contact.m_fixtureB);
  const auto from_above = [&](const ColliderRecord& platform, b2Vec2 outward) {
    return !platform.one_way || b2Dot(outward, platform.owner->body->GetWorldVector({0, engine.up})) > 0.25F;
  };
  const bool shallow = touch.separation > -0.04F - std::max(touch.speed, 0.0F) * engine.step_time;
  const auto is_passing = [](const b2Contact& other) { return (other.m_flags & contact_flag::passing) != 0; };
  return !from_above(a, touch.normal) || !from_above(b, -touch.normal) || !shallow ||
         count_between(a, b, is_passing) > 0;
}

ContactNote& add_note(Engine& engine, b2Contact& contact, int change) {
  const ColliderRecord* a = &record_of(*contact.m_fixtureA);
  const ColliderRecord* b = &record_of(*contact.m_fixtureB);
  if (a->owner->id > b->owner->id) std::swap(a, b);
  const float lower = std::min(a->force_threshold, b->force_threshold);
  ContactNote& note = engine.notes.emplace_back(
      ContactNote{.sides = {Side::of(*a), Side::of(*b)},
                  .change = change,
                  .single = a->fixtures == 1 && b->fixtures == 1,
                  .force_threshold = lower >= 0 ? lower : std::max(a->force_threshold, b->force_threshold)});
  if (change >= 0 && engine.notes.size() >> (32 - contact_flag::note_shift) == 0) {
    note.contact = &contact;
    contact.m_flags |= static_cast<uint32>(engine.notes.size()) << contact_flag::note_shift;
  }
  return note;
}

void forget_note(b2Contact& contact) { contact.m_flags &= (1U << contact_flag::note_shift) - 1; }

void add_jolt(Engine& engine, const b2Contact& contact, const b2ContactImpulse& impulse) {
  const BodyRecord& a = *record_of(*contact.m_fixtureA).owner;
  const BodyRecord& b = *record_of(*contact.m_fixtureB).owner;
  if (a.break_speed < 0 && b.break_speed < 0) return;
  const Vec normal = wide(touch_of(contact).normal);
  Vec on_b;
  for (int32 i = 0; i < impulse.count; ++i)
    on_b += normal * impulse.normalImpulses[i] - perpendicular(normal) * impulse.tangentImpulses[i];
  if (const auto jolt = engine.jolts.find(a.id); jolt != engine.jolts.end()) jolt->second.contact_impulse -= on_b;
  if (const auto jolt = engine.jolts.find(b.id); jolt != engine.jolts.end()) jolt->second.contact_impulse += on_b;
}

// How many contacts join the pair now. Its earlier count follows from the notes, so no table of pairs is kept.
int count_now(const Engine& engine, std::span<const ContactNote* const> story) {
  if (std::ranges::all_of(story, &ContactNote::single)) return story.back()->change >= 0 ? 1 : 0;
  const ColliderRecord* a = engine.colliders.find(story[0]->sides.a.collider);
  const ColliderRecord* b = engine.colliders.find(story[0]->sides.b.collider);
  return a != nullptr && b != nullptr ? count_between(*a, *b, is_reported) : 0;
}

void tell_story(const Engine& engine, std::span<const ContactNote* const> story, std::vector<Event>& out) {
  const double scale = engine.scene.world.units_per_meter;
  const ContactNote* begin = nullptr;
  const int now = count_now(engine, story);
  int before = now;
  double impulse = 0;
  for (const ContactNote* note : story) {
    if (begin == nullptr && note->change > 0) begin = note;
    before -= note->change;
    impulse += note->impulse;
  }
  if (before == 0 && begin != nullptr) {
    out.emplace_back(begin->sides.event(EventType::contact_begin)).numbers = {
        narrow(begin->point.x * scale), narrow(begin->point.y * scale), begin->normal.x, begin->normal.y,
        narrow(begin->speed * scale),   narrow(impulse * scale)};
  }
  const ContactNote& last = *story.back();
  if (const double force = impulse * engine.scene.solver.rate;
      last.force_threshold >= 0 && force > last.force_threshold) {
    out.emplace_back(last.sides.event(EventType::contact_force)).numbers[0] = narrow(force * scale);
  }
  if (now == 0) out.push_back(last.sides.event(EventType::contact_end));
}

}  // namespace

bool Engine::ShouldCollide(b2Fixture* a, b2Fixture* b) {
  const ColliderRecord& first = record_of(*a);
  const ColliderRecord& second = record_of(*b);
  return !first.sensor && !second.sensor && first.filter.meets(second.filter);
}

void Engine::mix_surfaces(b2Contact& contact) const {
  contact.ResetFriction();
  contact.ResetRestitution();
  contact.ResetRestitutionThreshold();
  // The solver's tangent flips with the order of the pair, and so does the relative velocity, so they simply add.
  contact.SetTangentSpeed(
      (record_of(*contact.m_fixtureA).surface_speed + record_of(*contact.m_fixtureB).surface_speed) * up + 0.0F);
}

void Engine::BeginContact(b2Contact* contact) {
  const ColliderRecord& a = record_of(*contact->m_fixtureA);
  const ColliderRecord& b = record_of(*contact->m_fixtureB);
  if (a.surface_speed != 0 || b.surface_speed != 0) mix_surfaces(*contact);
  const Touch touch = touch_of(*contact);
  if ((a.one_way || b.one_way) && passes_through(*this, *contact, touch)) contact->m_flags |= contact_flag::passing;
  if (a.owner->is_character || b.owner->is_character) contact->m_flags |= contact_flag::character;
  if (!is_reported(*contact)) return;
  ContactNote& note = add_note(*this, *contact, 1);
  note.point = touch.point;
  note.normal = note.sides.a.collider == a.id ? touch.normal : b2Vec2_zero - touch.normal;
  note.speed = touch.speed;
}

void Engine::EndContact(b2Contact* contact) {
  if (const uint32 number = contact->m_flags >> contact_flag::note_shift; number != 0)
    notes[number - 1].contact = nullptr;
  forget_note(*contact);
  if ((contact->m_flags & (contact_flag::passing | contact_flag::character)) == 0) add_note(*this, *contact, -1);
  contact->m_flags &= ~contact_flag::passing;
}

void Engine::PreSolve(b2Contact* contact, const b2Manifold* /*old*/) {
  if ((contact->m_flags & (contact_flag::passing | contact_flag::character)) == 0) return;
  const BodyRecord& a = *record_of(*contact->m_fixtureA).owner;
  const BodyRecord& b = *record_of(*contact->m_fixtureB).owner;
  if ((contact->m_flags & contact_flag::passing) != 0 || a.ground == b.id || b.ground == a.id)
    contact->SetEnabled(false);
}

void Engine::PostSolve(b2Contact* contact, const b2ContactImpulse* impulse) {
  if (!jolts.empty()) add_jolt(*this, *contact, *impulse);
  if (weighs_contacts && contact->m_flags >> contact_flag::note_shift == 0 && is_reported(*contact) &&
      std::max(record_of(*contact->m_fixtureA).force_threshold, record_of(*contact->m_fixtureB).force_threshold) >= 0) {
    add_note(*this, *contact, 0);
  }
  const uint32 number = contact->m_flags >> contact_flag::note_shift;
  for (int32 i = 0; number != 0 && i < impulse->count; ++i) notes[number - 1].impulse += impulse->normalImpulses[i];
}

void Engine::add_contact_events(std::vector<Event>& out) {
  std::vector<std::pair<std::uint64_t, const ContactNote*>> order;
  order.reserve(notes.size());
  for (const ContactNote& note : notes) {
    if (note.contact != nullptr) forget_note(*note.contact);
    order.emplace_back(note.sides.key(), &note);
  }
  std::ranges::sort(order);
  std::vector<const ContactNote*> story;
  for (std::size_t i = 0; i < order.size(); ++i) {
    story.push_back(order[i].second);
    if (i + 1 < order.size() && order[i + 1].first == order[i].first) continue;
    tell_story(*this, story, out);
    story.clear();
  }
  notes.clear();
}

std::vector<std::pair<Id, Id>> World::touching(Id body) const {
  std::vector<std::pair<Id, Id>> pairs;
  const auto add = [&](const b2Contact& contact) {
    if (!is_reported(contact)) return;
    const ColliderRecord& a = record_of(*contact.m_fixtureA);
    const ColliderRecord& b = record_of(*contact.m_fixtureB);
    const bool a_first = body != no_id ? a.owner->id == body : a.id < b.id;
    pairs.emplace_back(a_first ? a.id : b.id, a_first ? b.id : a.id);
  };
  if (body == no_id) {
    for (const b2Contact* contact = engine_->world.GetContactList(); contact != nullptr; contact = contact->GetNext())
      add(*contact);
  } else {
    for (const b2ContactEdge* edge = engine_->bodies[body].body->GetContactList(); edge != nullptr; edge = edge->next)
      add(*edge->contact);
  }
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

double World::max_penetration() const {
  float deepest = 0;
  for (const b2Contact* contact = engine_->world.GetContactList(); contact != nullptr; contact = contact->GetNext()) {
    if (is_reported(*contact)) deepest = std::max(deepest, -touch_of(*contact).separation);
  }
  return deepest;
}

}  // namespace restep
