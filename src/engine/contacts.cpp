// Box2D reports contacts between fixtures as they come and go within a step. Users get one story for each pair of
// colliders in each frame.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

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

// Whether `test(touch)` holds for another solid contact of `body`, with the touch's normal pointing into `body`.
template <class Test>
bool any_other_support(const b2Body& body, const b2Contact& besides, const Test& test) {
  for (const b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) {
    if (edge->contact == &besides || !is_reported(*edge->contact)) continue;
    Touch touch = touch_of(*edge->contact);
    if (edge->contact->m_fixtureA->m_body == &body) touch.normal = -touch.normal;
    if (test(touch)) return true;
  }
  return false;
}

enum class Approach : std::uint8_t { from_above, from_side, from_below };

// How `visitor` meets the one-way `platform`. `normal` points out of the platform.
Approach approach_to(const b2Fixture& platform, const b2Fixture& visitor, const b2Contact& contact, const Touch& touch,
                     b2Vec2 normal, const Engine& engine) {
  constexpr float least_upward = 0.25F;   // The cosine between a landing's normal and the platform's up.
  constexpr float landing_depth = 0.04F;  // In metres, besides what the visitor covers in one step.
  constexpr float same_surface = 0.98F;   // The cosine between the normals on the two sides of a seam.
  if (!record_of(platform).one_way) return Approach::from_above;
  const b2Vec2 up = platform.m_body->GetWorldVector({0, engine.up});
  if (b2Dot(normal, up) < -least_upward) return Approach::from_below;
  if (b2Dot(normal, up) <= least_upward) return Approach::from_side;

  // At a seam, a body that has sunk into one tile is as deep in the next.
  const float depth = -touch.separation;
  const auto rests_as_deep = [&](const Touch& other) {
    return b2Dot(other.normal, normal) > same_surface && other.separation < -landing_depth / 2 &&
           depth < landing_depth - other.separation;
  };
  if (depth >= landing_depth + std::max(touch.speed, 0.0F) * engine.step_time &&
      !any_other_support(*visitor.m_body, contact, rests_as_deep))
    return Approach::from_below;

  // A ball that rolls into the corner of a low shelf has an upward normal too, but its underside is below the shelf.
  const b2Vec2 velocity =
      visitor.m_body->m_linearVelocity - platform.m_body->GetLinearVelocityFromWorldPoint(touch.point);
  const float sideways = -b2Cross(up, velocity) * std::copysign(1.0F, b2Cross(up, normal));
  const bool moves_sideways = sideways > b2_linearSleepTolerance && -b2Dot(velocity, up) < sideways / 10;
  if (!moves_sideways || engine.piece_of(platform).shape.has_face_towards(wide(normal))) return Approach::from_above;
  const Convex outline = engine.piece_of(visitor).shape;
  const auto height = [&](Vec point) { return dot(point - wide(touch.point), wide(up)); };
  const bool is_below = height(std::ranges::min(outline.core(), {}, height)) - outline.radius < -landing_depth;
  const auto continues = [&](const Touch& other) { return b2Dot(other.normal, normal) > same_surface; };
  return is_below && !any_other_support(*visitor.m_body, contact, continues) ? Approach::from_side
                                                                             : Approach::from_above;
}

// A one-way collider is solid only to what comes from above.
Approach approach_of(const Engine& engine, const b2Contact& contact, const Touch& touch) {
  const b2Fixture& a = *contact.m_fixtureA;
  const b2Fixture& b = *contact.m_fixtureB;
  if (!record_of(a).one_way && !record_of(b).one_way) return Approach::from_above;
  const Approach own = std::max(approach_to(a, b, contact, touch, touch.normal, engine),
                                approach_to(b, a, contact, touch, -touch.normal, engine));
  // While one piece of a collider is passing through, so are its others. One that only grazes a seam isn't.
  const auto is_passing = [&](const b2Contact& other) {
    constexpr float grazing_depth = 0.04F;
    return &other != &contact && (other.m_flags & contact_flag::passing) != 0 &&
           ((other.m_flags & contact_flag::from_side) == 0 || touch_of(other).separation < -grazing_depth);
  };
  return own == Approach::from_above && count_between(record_of(a), record_of(b), is_passing) > 0 ? Approach::from_below
                                                                                                  : own;
}

ContactNote note_of(const b2Contact& contact, int change) {
  const ColliderRecord* a = &record_of(*contact.m_fixtureA);
  const ColliderRecord* b = &record_of(*contact.m_fixtureB);
  if (a->owner->id > b->owner->id) std::swap(a, b);
  const float lower = std::min(a->force_threshold, b->force_threshold);
  return {.sides = {Side::of(*a), Side::of(*b)},
          .change = change,
          .single = a->fixtures == 1 && b->fixtures == 1,
          .force_threshold = lower >= 0 ? lower : std::max(a->force_threshold, b->force_threshold)};
}

ContactNote begin_note(const b2Contact& contact, const Touch& touch) {
  ContactNote note = note_of(contact, 1);
  note.point = touch.point;
  note.normal = note.sides.a.collider == record_of(*contact.m_fixtureA).id ? touch.normal : b2Vec2_zero - touch.normal;
  note.speed = touch.speed;
  return note;
}

// The contact's impulses are added to this note from now on.
void open_note(Engine& engine, b2Contact& contact, const ContactNote& note) {
  engine.notes.push_back(note);
  if (engine.notes.size() >> (32 - contact_flag::note_shift) != 0) return;
  engine.notes.back().contact = &contact;
  contact.m_flags |= static_cast<uint32>(engine.notes.size()) << contact_flag::note_shift;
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

bool is_dormant(const Engine& engine, const SidePair& pair) {
  return std::ranges::binary_search(engine.dormant, pair.key(), {}, &SidePair::key);
}

// How many contacts join the pair now. Its earlier count follows from the notes, so no table of pairs is kept.
int count_now(const Engine& engine, std::span<const ContactNote* const> story) {
  if (std::ranges::all_of(story, &ContactNote::single)) return story.back()->change >= 0 ? 1 : 0;
  const ColliderRecord* a = engine.colliders.find(story[0]->sides.a.collider);
  const ColliderRecord* b = engine.colliders.find(story[0]->sides.b.collider);
  if (a == nullptr || b == nullptr) return 0;
  return count_between(*a, *b, is_reported) + (is_dormant(engine, story[0]->sides) ? 1 : 0);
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

// The begin that Box2D would report if it looked at this contact between sleepers.
std::optional<ContactNote> overlooked_begin(const Engine& engine, b2Contact& contact) {
  // A pair that woke in mid-step hasn't been looked at either.
  const bool asleep = !contact.m_fixtureA->m_body->IsAwake() && !contact.m_fixtureB->m_body->IsAwake();
  if (contact.IsTouching() || !(asleep || is_dormant(engine, note_of(contact, 0).sides))) return std::nullopt;
  const b2Manifold unseen = std::exchange(contact.m_manifold, fresh_manifold(contact));
  const Touch touch = touch_of(contact);
  const bool touches = contact.m_manifold.pointCount > 0 && approach_of(engine, contact, touch) == Approach::from_above;
  contact.m_manifold = unseen;
  return touches ? std::optional(begin_note(contact, touch)) : std::nullopt;
}

}  // namespace

b2Manifold fresh_manifold(b2Contact& contact) {
  b2Manifold manifold{};
  contact.Evaluate(&manifold, contact.m_fixtureA->m_body->m_xf, contact.m_fixtureB->m_body->m_xf);
  return manifold;
}

// Box2D doesn't look at a contact until one of its bodies is awake, and making it look would change how a stack wakes.
// So such a pair counts as one more contact of our own, which ends and begins anew in each frame while it lasts.
void Engine::note_dormant_pairs() {
  std::vector<Id> sleepers = std::exchange(put_to_sleep, {});
  for (const SidePair& pair : dormant) {
    notes.push_back({.sides = pair, .change = -1});
    sleepers.insert(sleepers.end(), {pair.a.body, pair.b.body});
  }
  std::ranges::sort(sleepers);
  sleepers.erase(std::unique(sleepers.begin(), sleepers.end()), sleepers.end());
  std::map<std::uint64_t, ContactNote> begins;
  for (const Id id : sleepers) {
    const BodyRecord* record = bodies.find(id);
    if (record == nullptr || record->body->m_type == b2_staticBody) continue;
    for (b2ContactEdge* edge = record->body->GetContactList(); edge != nullptr; edge = edge->next) {
      if (const auto note = overlooked_begin(*this, *edge->contact)) begins.try_emplace(note->sides.key(), *note);
    }
  }
  dormant.clear();
  for (const auto& [key, note] : begins) {
    notes.emplace_back(note).single = false;
    dormant.push_back(note.sides);
  }
}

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
  const Approach approach = approach_of(*this, *contact, touch);
  if (approach != Approach::from_above) contact->m_flags |= contact_flag::passing;
  if (approach == Approach::from_side) contact->m_flags |= contact_flag::from_side;
  if (a.owner->is_character || b.owner->is_character) contact->m_flags |= contact_flag::character;
  if (is_reported(*contact)) open_note(*this, *contact, begin_note(*contact, touch));
}

void Engine::EndContact(b2Contact* contact) {
  if (const uint32 number = contact->m_flags >> contact_flag::note_shift; number != 0)
    notes[number - 1].contact = nullptr;
  forget_note(*contact);
  if ((contact->m_flags & (contact_flag::passing | contact_flag::character)) == 0)
    notes.push_back(note_of(*contact, -1));
  contact->m_flags &= ~(contact_flag::passing | contact_flag::from_side);
}

void Engine::PreSolve(b2Contact* contact, const b2Manifold* /*old*/) {
  if ((contact->m_flags & (contact_flag::passing | contact_flag::character)) == 0) return;
  if ((contact->m_flags & contact_flag::from_side) != 0) {
    // A body that slides over a seam first meets the next tile's side, and is on top of that tile a moment later.
    constexpr float leaving_speed = 0.1F;
    const Touch touch = touch_of(*contact);
    if (touch.speed > -leaving_speed && approach_of(*this, *contact, touch) == Approach::from_above) {
      contact->m_flags &= ~(contact_flag::passing | contact_flag::from_side);
      if (is_reported(*contact)) open_note(*this, *contact, begin_note(*contact, touch));
    }
  }
  const BodyRecord& a = *record_of(*contact->m_fixtureA).owner;
  const BodyRecord& b = *record_of(*contact->m_fixtureB).owner;
  if ((contact->m_flags & contact_flag::passing) != 0 || a.ground == b.id || b.ground == a.id)
    contact->SetEnabled(false);
}

void Engine::PostSolve(b2Contact* contact, const b2ContactImpulse* impulse) {
  // Most frames of a settled world weigh nothing, and looking at each contact to learn that costs a cache miss.
  if (notes.empty() && jolts.empty() && !weighs_contacts) return;
  if (!jolts.empty()) add_jolt(*this, *contact, *impulse);
  if (weighs_contacts && contact->m_flags >> contact_flag::note_shift == 0 && is_reported(*contact) &&
      std::max(record_of(*contact->m_fixtureA).force_threshold, record_of(*contact->m_fixtureB).force_threshold) >= 0) {
    open_note(*this, *contact, note_of(*contact, 0));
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
  const auto add_pair = [&](const Side& a, const Side& b) {
    const bool a_first = body != no_id ? a.body == body : a.collider < b.collider;
    pairs.emplace_back(a_first ? a.collider : b.collider, a_first ? b.collider : a.collider);
  };
  const auto add = [&](const b2Contact& contact) {
    if (is_reported(contact))
      add_pair(Side::of(record_of(*contact.m_fixtureA)), Side::of(record_of(*contact.m_fixtureB)));
  };
  for (const auto& [a, b] : engine_->dormant) {
    const bool concerned = body == no_id || a.body == body || b.body == body;
    // An action of this frame may have destroyed one.
    if (concerned && engine_->colliders.find(a.collider) != nullptr && engine_->colliders.find(b.collider) != nullptr)
      add_pair(a, b);
  }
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

double World::penetration_towards(Id body, Vec direction) const {
  float deepest = 0;
  const b2Body& own = *engine_->bodies[body].body;
  for (const b2ContactEdge* edge = own.GetContactList(); edge != nullptr; edge = edge->next) {
    if (!is_reported(*edge->contact)) continue;
    const Touch touch = touch_of(*edge->contact);
    const double facing = dot(wide(touch.normal), direction) * (edge->contact->m_fixtureA->m_body == &own ? 1 : -1);
    if (facing > 0.5) deepest = std::max(deepest, -touch.separation);
  }
  return deepest;
}

double World::max_penetration() const {
  float deepest = 0;
  for (const b2Contact* contact = engine_->world.GetContactList(); contact != nullptr; contact = contact->GetNext()) {
    if (is_reported(*contact)) deepest = std::max(deepest, -touch_of(*contact).separation);
  }
  return deepest;
}

}  // namespace restep
