#include "engine/breakables.hpp"

#include <algorithm>

#include "engine/touch.hpp"

namespace restep {

void Breakables::index(BodyRecord& record) {
  bodies_.erase(record.id);
  if (record.body->GetType() == b2_dynamicBody && record.break_speed >= 0)
    bodies_.emplace_hint(bodies_.end(), record.id, &record);
}

void Breakables::begin_step() {
  for (const auto& [id, record] : bodies_)
    impacts_.try_emplace(id, ImpactAccumulator{.start_velocity = record->body->GetLinearVelocity()});
}

void Breakables::add_impulse(const b2Contact& contact, const b2ContactImpulse& impulse) {
  const BodyRecord& a = *record_of(*contact.GetFixtureA()).owner;
  const BodyRecord& b = *record_of(*contact.GetFixtureB()).owner;
  if (a.break_speed < 0 && b.break_speed < 0) return;
  const Vec normal = from_b2(touch_of(contact).normal);
  Vec on_b;
  for (int32 i = 0; i < impulse.count; ++i)
    on_b += normal * impulse.normalImpulses[i] - perpendicular(normal) * impulse.tangentImpulses[i];
  if (const auto impact = impacts_.find(a.id); impact != impacts_.end()) impact->second.contact_impulse -= on_b;
  if (const auto impact = impacts_.find(b.id); impact != impacts_.end()) impact->second.contact_impulse += on_b;
}

std::vector<Id> Breakables::take_broken_bodies() {
  std::vector<Id> ids;
  for (const auto& [id, record] : bodies_) {
    const auto impact = impacts_.find(id);
    if (impact == impacts_.end()) continue;
    // The smaller of the two counts: contacts that only hold a body up against a push don't change its velocity, and a
    // push alone is no impact.
    const double by_contacts = length(impact->second.contact_impulse) * (1.0F / record->body->GetMass());
    const double in_all = length(from_b2(record->body->GetLinearVelocity() - impact->second.start_velocity));
    if (std::min(by_contacts, in_all) > record->break_speed) ids.push_back(id);
  }
  impacts_.clear();
  return ids;
}

}  // namespace restep
