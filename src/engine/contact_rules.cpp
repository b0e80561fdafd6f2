#include "engine/contact_rules.hpp"

#include <algorithm>

namespace restep {

bool ContactRules::should_collide(Id a, Id b, bool usual) {
  const auto pair = pairs_.find(std::minmax(a, b));
  if (pair == pairs_.end()) return usual;
  const std::int64_t number = pair->second.filterings++;
  for (const auto& [target, rule] : pair->second.rules) {
    if (rule.collide != Collide::usual && rule.update.value_or(number) == number)
      usual = rule.collide == Collide::always;
  }
  return usual;
}

void ContactRules::apply(b2Contact& contact) {
  const Id first = record_of(*contact.GetFixtureA()).id;
  const auto pair = pairs_.find(std::minmax(first, record_of(*contact.GetFixtureB()).id));
  if (pair == pairs_.end()) return;
  const std::int64_t number = pair->second.updates++;
  for (const auto& [target, rule] : pair->second.rules) {
    if (rule.update.value_or(number) != number) continue;
    if (!rule.enabled) contact.SetEnabled(false);
    if (rule.friction) contact.SetFriction(to_b2(*rule.friction));
    if (rule.restitution) contact.SetRestitution(to_b2(*rule.restitution));
    if (rule.restitution_threshold) contact.SetRestitutionThreshold(to_b2(*rule.restitution_threshold));
    if (rule.tangent_speed) contact.SetTangentSpeed(to_b2(*rule.tangent_speed));
    b2Body& body = *(target == first ? contact.GetFixtureA() : contact.GetFixtureB())->GetBody();
    if (rule.velocity) body.SetLinearVelocity(to_b2(*rule.velocity));
    if (rule.angular_velocity) body.SetAngularVelocity(to_b2(*rule.angular_velocity));
    if (!rule.force && !rule.torque) continue;
    const BodyInfo now = info_of(body);
    if (!now.awake) body.SetAwake(true);
    body.GetWorld()->SetAutoClearForces(true);
    set_force_only(body, to_b2(rule.force.value_or(now.force)), to_b2(rule.torque.value_or(now.torque)));
  }
}

}  // namespace restep
