
#include "engine/contacts.hpp"

#include <algorithm>
#include <map>

#include "engine/one_way.hpp"

namespace restep {

namespace {

ContactRecord contact_record(const b2Contact& contact, int change) {
  const ColliderRecord* a = &record_of(*contact.GetFixtureA());
  const ColliderRecord* b = &record_of(*contact.GetFixtureB());
  if (a->owner->id > b->owner->id) std::swap(a, b);
  const float lower = std::min(a->force_threshold, b->force_threshold);
  return {.sides = {Side::of(*a), Side::of(*b)},
          .change = change,
          .single = a->fixtures == 1 && b->fixtures == 1,
          .force_threshold = lower >= 0 ? lower : std::max(a->force_threshold, b->force_threshold)};
}

ContactRecord begin_record(const b2Contact& contact, const Touch& touch) {
  ContactRecord record = contact_record(contact, 1);
  record.point = touch.point;
  record.normal =
      record.sides.a.collider == record_of(*contact.GetFixtureA()).id ? touch.normal : b2Vec2_zero - touch.normal;
  record.speed = touch.speed;
  return record;
}

void detach_record(b2Contact& contact) { flags_of(contact) &= (1U << contact_flag::record_shift) - 1; }

}  // namespace

Contacts::Contacts(EngineCore& core, Breakables& breakables) : core_(core), breakables_(breakables) {
  core.world.SetContactListener(this);
  core.world.SetContactFilter(this);
}

void Contacts::prepare_for_sleep(BodyRecord& record) {
  if (!core_.rules.updates_contacts_at_once) return;
  // It may just have been moved, and Box2D would keep its old contacts until it wakes.
  for (b2ContactEdge* edge = record.body->GetContactList(); edge != nullptr; edge = edge->next) {
    if (edge->contact->IsTouching() && fresh_manifold(*edge->contact).pointCount == 0)
      update_contact(*edge->contact, *this);
  }
  put_to_sleep_.push_back(record.id);
}

// The contact's impulses are added to this record from now on.
void Contacts::open_record(b2Contact& contact, const ContactRecord& record) {
  records_.push_back(record);
  if (records_.size() >> (32 - contact_flag::record_shift) != 0) return;
  records_.back().contact = &contact;
  flags_of(contact) |= static_cast<uint32>(records_.size()) << contact_flag::record_shift;
}

bool Contacts::is_sleeping_pair(const SidePair& pair) const {
  return std::ranges::binary_search(sleeping_pairs_, pair.key(), {}, &SidePair::key);
}

// How many contacts join the pair now. Its earlier count follows from the notes, so no table of pairs is kept.
int Contacts::count_now(std::span<const ContactRecord* const> pair_records) const {
  if (std::ranges::all_of(pair_records, &ContactRecord::single)) return pair_records.back()->change >= 0 ? 1 : 0;
  const ColliderRecord* a = core_.colliders.find(pair_records[0]->sides.a.collider);
  const ColliderRecord* b = core_.colliders.find(pair_records[0]->sides.b.collider);
  if (a == nullptr || b == nullptr) return 0;
  return count_between(*a, *b, is_reported) + (is_sleeping_pair(pair_records[0]->sides) ? 1 : 0);
}

void Contacts::emit_pair_events(std::span<const ContactRecord* const> pair_records, std::vector<Event>& out) const {
  const double scale = core_.scene.world.units_per_meter;
  const ContactRecord* begin = nullptr;
  const int now = count_now(pair_records);
  int before = now;
  double impulse = 0;
  for (const ContactRecord* record : pair_records) {
    if (begin == nullptr && record->change > 0) begin = record;
    before -= record->change;
    impulse += record->impulse;
  }
  if (before == 0 && begin != nullptr) {
    out.emplace_back(begin->sides.event(EventType::contact_begin)).numbers = {
        to_b2(begin->point.x * scale), to_b2(begin->point.y * scale), begin->normal.x, begin->normal.y,
        to_b2(begin->speed * scale),   to_b2(impulse * scale)};
  }
  const ContactRecord& last = *pair_records.back();
  if (const double force = impulse * core_.scene.solver.rate;
      last.force_threshold >= 0 && force > last.force_threshold) {
    out.emplace_back(last.sides.event(EventType::contact_force)).numbers[0] = to_b2(force * scale);
  }
  if (now == 0) out.push_back(last.sides.event(EventType::contact_end));
}

// The begin that Box2D would report if it looked at this contact between sleepers.
std::optional<ContactRecord> Contacts::overlooked_begin(b2Contact& contact) const {
  // A pair that woke in mid-step hasn't been looked at either.
  const bool asleep = !contact.GetFixtureA()->GetBody()->IsAwake() && !contact.GetFixtureB()->GetBody()->IsAwake();
  if (contact.IsTouching() || !(asleep || is_sleeping_pair(contact_record(contact, 0).sides))) return std::nullopt;
  const b2Manifold unseen = std::exchange(*contact.GetManifold(), fresh_manifold(contact));
  const Touch touch = touch_of(contact);
  const bool touches =
      contact.GetManifold()->pointCount > 0 && approach_of(core_, contact, touch) == Approach::from_above;
  *contact.GetManifold() = unseen;
  return touches ? std::optional(begin_record(contact, touch)) : std::nullopt;
}

// Box2D doesn't look at a contact until one of its bodies is awake, and making it look would change how a stack wakes.
// So such a pair counts as one more contact of our own, which ends and begins anew in each frame while it lasts.
void Contacts::record_sleeping_pairs() {
  std::vector<Id> sleepers = std::exchange(put_to_sleep_, {});
  for (const SidePair& pair : sleeping_pairs_) {
    records_.push_back({.sides = pair, .change = -1});
    sleepers.insert(sleepers.end(), {pair.a.body, pair.b.body});
  }
  std::ranges::sort(sleepers);
  sleepers.erase(std::unique(sleepers.begin(), sleepers.end()), sleepers.end());
  std::map<std::uint64_t, ContactRecord> begins;
  for (const Id id : sleepers) {
    const BodyRecord* record = core_.bodies.find(id);
    if (record == nullptr || record->body->GetType() == b2_staticBody) continue;
    for (b2ContactEdge* edge = record->body->GetContactList(); edge != nullptr; edge = edge->next) {
      if (const auto begin = overlooked_begin(*edge->contact)) begins.try_emplace(begin->sides.key(), *begin);
    }
  }
  sleeping_pairs_.clear();
  for (const auto& [key, record] : begins) {
    records_.emplace_back(record).single = false;
    sleeping_pairs_.push_back(record.sides);
  }
}

bool Contacts::ShouldCollide(b2Fixture* a, b2Fixture* b) {
  const ColliderRecord& first = record_of(*a);
  const ColliderRecord& second = record_of(*b);
  if ((first.sensor || second.sensor) && !core_.rules.sensors_have_contacts) return false;
  const bool usual = first.filter.meets(second.filter);
  return core_.rules.has_callback_actions ? rules.should_collide(first.id, second.id, usual) : usual;
}

void Contacts::mix_surfaces(b2Contact& contact) const {
  contact.ResetFriction();
  contact.ResetRestitution();
  contact.ResetRestitutionThreshold();
  // The solver's tangent flips with the order of the pair, and so does the relative velocity, so they simply add.
  contact.SetTangentSpeed(
      (record_of(*contact.GetFixtureA()).surface_speed + record_of(*contact.GetFixtureB()).surface_speed) * core_.up +
      0.0F);
}

void Contacts::BeginContact(b2Contact* contact) {
  const ColliderRecord& a = record_of(*contact->GetFixtureA());
  const ColliderRecord& b = record_of(*contact->GetFixtureB());
  if (a.sensor || b.sensor) {
    // Only under Box2D's rules does a sensor have contacts. Its events still come from Sensors.
    flags_of(*contact) |= contact_flag::unreported;
    return rules.apply(*contact);
  }
  if (a.surface_speed != 0 || b.surface_speed != 0) mix_surfaces(*contact);
  const Touch touch = touch_of(*contact);
  const bool was_resting =
      (a.one_way || b.one_way) && ended_by_actions_.contains(contact_record(*contact, 0).sides.key());
  const Approach approach = approach_of(core_, *contact, touch, was_resting);
  if (approach != Approach::from_above) flags_of(*contact) |= contact_flag::passing;
  if (approach == Approach::from_side) flags_of(*contact) |= contact_flag::from_side;
  if (a.owner->is_character || b.owner->is_character) flags_of(*contact) |= contact_flag::unreported;
  if (is_reported(*contact)) open_record(*contact, begin_record(*contact, touch));
}

void Contacts::EndContact(b2Contact* contact) {
  if (const uint32 number = flags_of(*contact) >> contact_flag::record_shift; number != 0)
    records_[number - 1].contact = nullptr;
  detach_record(*contact);
  if ((flags_of(*contact) & (contact_flag::passing | contact_flag::unreported)) == 0) {
    records_.push_back(contact_record(*contact, -1));
    if (!core_.world.IsLocked()) ended_by_actions_.insert(records_.back().sides.key());
  }
  flags_of(*contact) &= ~(contact_flag::passing | contact_flag::from_side);
}

void Contacts::PreSolve(b2Contact* contact, const b2Manifold* /*old*/) {
  if (core_.rules.has_callback_actions) {
    mix_surfaces(*contact);
    rules.apply(*contact);
  }
  if ((flags_of(*contact) & (contact_flag::passing | contact_flag::unreported)) == 0) return;
  if ((flags_of(*contact) & contact_flag::from_side) != 0) {
    // A body that slides over a seam first meets the next tile's side, and is on top of that tile a moment later.
    constexpr float leaving_speed = 0.1F;
    const Touch touch = touch_of(*contact);
    if (touch.speed > -leaving_speed && approach_of(core_, *contact, touch) == Approach::from_above) {
      flags_of(*contact) &= ~(contact_flag::passing | contact_flag::from_side);
      if (is_reported(*contact)) open_record(*contact, begin_record(*contact, touch));
    }
  }
  const BodyRecord& a = *record_of(*contact->GetFixtureA()).owner;
  const BodyRecord& b = *record_of(*contact->GetFixtureB()).owner;
  if ((flags_of(*contact) & contact_flag::passing) != 0 || a.ground == b.id || b.ground == a.id)
    contact->SetEnabled(false);
}

void Contacts::PostSolve(b2Contact* contact, const b2ContactImpulse* impulse) {
  // Most frames of a settled world measure no impulse, and looking at each contact to learn that costs a cache miss.
  if (records_.empty() && !breakables_.is_watching() && !has_force_thresholds_) return;
  if (breakables_.is_watching()) breakables_.add_impulse(*contact, *impulse);
  if (has_force_thresholds_ && flags_of(*contact) >> contact_flag::record_shift == 0 && is_reported(*contact) &&
      std::max(record_of(*contact->GetFixtureA()).force_threshold,
               record_of(*contact->GetFixtureB()).force_threshold) >= 0) {
    open_record(*contact, contact_record(*contact, 0));
  }
  const uint32 number = flags_of(*contact) >> contact_flag::record_shift;
  for (int32 i = 0; number != 0 && i < impulse->count; ++i) records_[number - 1].impulse += impulse->normalImpulses[i];
}

void Contacts::finish_frame(std::vector<Event>& out) {
  record_sleeping_pairs();
  std::vector<std::pair<std::uint64_t, const ContactRecord*>> order;
  order.reserve(records_.size());
  for (const ContactRecord& record : records_) {
    if (record.contact != nullptr) detach_record(*record.contact);
    order.emplace_back(record.sides.key(), &record);
  }
  std::ranges::sort(order);
  std::vector<const ContactRecord*> pair_records;
  for (std::size_t i = 0; i < order.size(); ++i) {
    pair_records.push_back(order[i].second);
    if (i + 1 < order.size() && order[i + 1].first == order[i].first) continue;
    emit_pair_events(pair_records, out);
    pair_records.clear();
  }
  discard_records();
}

std::vector<std::pair<Id, Id>> Contacts::touching(Id body) const {
  std::vector<std::pair<Id, Id>> pairs;
  const auto add_pair = [&](const Side& a, const Side& b) {
    const bool a_first = body != no_id ? a.body == body : a.collider < b.collider;
    pairs.emplace_back(a_first ? a.collider : b.collider, a_first ? b.collider : a.collider);
  };
  const auto add = [&](const b2Contact& contact) {
    if (is_reported(contact))
      add_pair(Side::of(record_of(*contact.GetFixtureA())), Side::of(record_of(*contact.GetFixtureB())));
  };
  for (const auto& [a, b] : sleeping_pairs_) {
    const bool concerned = body == no_id || a.body == body || b.body == body;
    // An action of this frame may have destroyed one.
    if (concerned && core_.colliders.find(a.collider) != nullptr && core_.colliders.find(b.collider) != nullptr)
      add_pair(a, b);
  }
  if (body == no_id) {
    for (const b2Contact* contact = core_.world.GetContactList(); contact != nullptr; contact = contact->GetNext())
      add(*contact);
  } else {
    for (const b2ContactEdge* edge = core_.bodies[body].body->GetContactList(); edge != nullptr; edge = edge->next)
      add(*edge->contact);
  }
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

double Contacts::penetration_towards(Id body, Vec direction) const {
  float deepest = 0;
  const b2Body& own = *core_.bodies[body].body;
  for (const b2ContactEdge* edge = own.GetContactList(); edge != nullptr; edge = edge->next) {
    if (!is_reported(*edge->contact)) continue;
    const Touch touch = touch_of(*edge->contact);
    const double facing =
        dot(from_b2(touch.normal), direction) * (edge->contact->GetFixtureA()->GetBody() == &own ? 1 : -1);
    if (facing > 0.5) deepest = std::max(deepest, -touch.separation);
  }
  return deepest;
}

double Contacts::max_penetration() const {
  float deepest = 0;
  for (const b2Contact* contact = core_.world.GetContactList(); contact != nullptr; contact = contact->GetNext()) {
    if (is_reported(*contact)) deepest = std::max(deepest, -touch_of(*contact).separation);
  }
  return deepest;
}

std::vector<ContactPoint> Contacts::points() const {
  std::vector<ContactPoint> found;
  const float scale = to_b2(core_.scene.world.units_per_meter);
  for (const b2Contact* contact = core_.world.GetContactList(); contact != nullptr; contact = contact->GetNext()) {
    if (!is_reported(*contact)) continue;
    b2WorldManifold world{};
    contact->GetWorldManifold(&world);
    const Id a = record_of(*contact->GetFixtureA()).owner->id;
    const Id b = record_of(*contact->GetFixtureB()).owner->id;
    const b2Vec2 normal = a < b ? world.normal : b2Vec2_zero - world.normal;
    for (int32 i = 0; i < contact->GetManifold()->pointCount; ++i) {
      const b2ManifoldPoint& point = contact->GetManifold()->points[i];
      found.push_back({.a = std::min(a, b),
                       .b = std::max(a, b),
                       .numbers = {world.points[i].x * scale, world.points[i].y * scale, normal.x, normal.y,
                                   point.normalImpulse * scale, point.tangentImpulse * scale}});
    }
  }
  std::ranges::stable_sort(found, {}, [](const ContactPoint& point) { return std::pair(point.a, point.b); });
  return found;
}

}  // namespace restep
