// Stands between Box2D and the program's own listener and filter, and notes what they do.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../channel.hpp"
#include "values.hpp"

namespace restep_tap {

class CallbackWatcher final : public b2ContactListener, public b2ContactFilter {
 public:
  // What it needs of the world's watcher.
  struct Owner {
    virtual Key key_of(const b2Fixture* fixture) = 0;
    // These two stand around each of the listener's callbacks. `ruled` is the contact whose rule covers what the
    // callback does to its two bodies' velocities, or null.
    virtual void before_callback(b2Contact& contact) = 0;
    virtual void after_callback(const b2Contact* ruled) = 0;

   protected:
    ~Owner() = default;
  };

  CallbackWatcher(b2World& world, Outbox& outbox, Owner& owner)
      : manager_(world.*member(ManagerField{})), outbox_(outbox), owner_(owner) {}

  // Runs a call of Box2D's with this object in place of the program's two.
  template <class Call>
  void during(const Call& call) {
    if (manager_.m_contactListener == this) return call();
    listener_ = std::exchange(manager_.m_contactListener, this);
    filter_ = std::exchange(manager_.m_contactFilter, this);
    call();
    if (manager_.m_contactListener == this) manager_.m_contactListener = listener_;
    if (manager_.m_contactFilter == this) manager_.m_contactFilter = filter_;
    for (const TouchChange& touch : touches_) outbox_.add(Message::touch, touch);
    touches_.clear();
    begun_.clear();
  }

  // After a step: sends the answers of each pair of fixtures whose answers have changed.
  void send_rules() {
    std::map<RuleKey, std::vector<ContactAnswer>> seen;
    for (const Update& update : updates_) {
      if (update.answer < 0) continue;
      const RuleKey key = key_of(update);
      if (rules_.emplace(key, std::vector<ContactAnswer>()).second)
        rule_keys_.insert({{std::get<0>(key), key}, {std::get<1>(key), key}});
    }
    for (std::size_t i = 0; i < updates_.size() && !rules_.empty(); ++i) {
      const RuleKey key = key_of(updates_[i]);
      if (rules_.count(key) == 0) continue;
      const int answer = updates_[i].answer;
      seen[key].push_back(answer >= 0 ? answers_[static_cast<std::size_t>(answer)] : ContactAnswer{});
    }
    for (auto& entry : seen) send_rule(entry.first, entry.second);
    updates_.clear();
    answers_.clear();
  }

  // A later callback has set this body's velocity, so what this step's earlier ones did to that no longer counts.
  void drop_velocities_of(const b2Body& body) {
    for (const Update& update : updates_) {
      if (update.answer < 0) continue;
      const bool is_swapped = owner_.key_of(update.a) > owner_.key_of(update.b);
      std::array<Push, 2>& pushes = answers_[static_cast<std::size_t>(update.answer)].pushes;
      if (update.a->GetBody() == &body) pushes[is_swapped ? 1 : 0].sets_velocity = 0;
      if (update.b->GetBody() == &body) pushes[is_swapped ? 0 : 1].sets_velocity = 0;
    }
  }

  void forget(Key fixture) {
    const auto first = rule_keys_.lower_bound({fixture, RuleKey()});
    const auto end = rule_keys_.lower_bound({fixture + 1, RuleKey()});
    const std::vector<std::pair<Key, RuleKey>> own(first, end);
    for (const auto& entry : own) erase_rule(entry.second);
  }

 private:
  using RuleKey = std::tuple<Key, Key, bool>;
  struct Update {
    const b2Fixture* a;
    const b2Fixture* b;
    bool is_filter;
    int answer;  // Its place in `answers_`. Negative is the usual answer.
  };
  using Push = ContactAnswer::BodyPush;

  RuleKey key_of(const Update& update) const {
    const Key a = owner_.key_of(update.a);
    const Key b = owner_.key_of(update.b);
    return RuleKey(std::min(a, b), std::max(a, b), update.is_filter);
  }

  void send_rule(const RuleKey& key, std::vector<ContactAnswer>& answers) {
    const auto is_first = [&](const ContactAnswer& answer) { return same_bits(answer, answers[0]); };
    if (std::all_of(answers.begin(), answers.end(), is_first)) answers.resize(is_first(ContactAnswer{}) ? 0 : 1);
    std::vector<ContactAnswer>& held = rules_[key];
    if (std::equal(answers.begin(), answers.end(), held.begin(), held.end(), same_bits<ContactAnswer>)) return;
    outbox_.begin(Message::rule, sizeof(RuleChange) + answers.size() * sizeof(ContactAnswer));
    outbox_.append(RuleChange{std::get<0>(key), std::get<1>(key), std::get<2>(key)});
    for (const ContactAnswer& answer : answers) outbox_.append(answer);
    held = answers;
    if (held.empty()) erase_rule(key);
  }

  void erase_rule(const RuleKey& key) {
    rules_.erase(key);
    rule_keys_.erase({std::get<0>(key), key});
    rule_keys_.erase({std::get<1>(key), key});
  }

  void add_update(const b2Fixture* a, const b2Fixture* b, bool is_filter, ContactAnswer answer) {
    const bool is_usual = same_bits(answer, ContactAnswer{});
    updates_.push_back({a, b, is_filter, is_usual ? -1 : static_cast<int>(answers_.size())});
    if (is_usual) return;
    if (owner_.key_of(a) > owner_.key_of(b)) std::swap(answer.pushes[0], answer.pushes[1]);
    answers_.push_back(answer);
  }

  static Push motion_of(const b2Fixture& fixture) {
    const b2Body& body = *fixture.GetBody();
    return {0,
            0,
            pair_of(body.GetLinearVelocity()),
            pair_of(body.*member(ForceField{})),
            body.GetAngularVelocity(),
            body.*member(TorqueField{})};
  }

  template <class Call>
  void run_callback(b2Contact& contact, bool is_ruled, const Call& call) {
    if (listener_ == nullptr || listener_ == idle_listener_) return;
    owner_.before_callback(contact);
    call();
    owner_.after_callback(is_ruled ? &contact : nullptr);
  }

  // Runs a callback, and adds what it did to the contact's two bodies to the next answer.
  template <class Call>
  void run_ruled_callback(b2Contact& contact, const Call& call) {
    const std::array<const b2Fixture*, 2> fixtures{{contact.GetFixtureA(), contact.GetFixtureB()}};
    const std::array<Push, 2> before{{motion_of(*fixtures[0]), motion_of(*fixtures[1])}};
    run_callback(contact, true, call);
    for (std::size_t side = 0; side < 2; ++side) {
      const Push now = motion_of(*fixtures[side]);
      Push& push = next_.pushes[side];
      if (!same_bits(now.velocity, before[side].velocity) || !same_bits(now.omega, before[side].omega))
        push = {1, push.sets_force, now.velocity, push.force, now.omega, push.torque};
      if (now.force != before[side].force || now.torque != before[side].torque)
        push = {push.sets_velocity, 1, push.velocity, now.force, push.omega, now.torque};
    }
  }

  TouchChange& add_touch(const b2Contact& contact, bool begins) {
    const b2Fixture* a = contact.GetFixtureA();
    const b2Fixture* b = contact.GetFixtureB();
    touches_.push_back({owner_.key_of(a), owner_.key_of(b), begins, a->IsSensor(), b->IsSensor(), {}, {}, 0, 0});
    return touches_.back();
  }

  // As b2WorldManifold::Initialize, which isn't inline.
  static void measure_touch(const b2Contact& contact, TouchChange& touch) {
    const b2Manifold& manifold = *contact.GetManifold();
    const bool is_on_b = manifold.type == b2Manifold::e_faceB;
    const b2Fixture& face = is_on_b ? *contact.GetFixtureB() : *contact.GetFixtureA();
    const b2Fixture& other = is_on_b ? *contact.GetFixtureA() : *contact.GetFixtureB();
    const b2Vec2 origin = face.GetBody()->GetWorldPoint(manifold.localPoint);
    b2Vec2 normal = face.GetBody()->GetWorldVector(manifold.localNormal);
    b2Vec2 middle(0, 0);
    touch.speed = -b2_maxFloat;
    for (int32 i = 0; i < manifold.pointCount; ++i) {
      b2Vec2 point = other.GetBody()->GetWorldPoint(manifold.points[i].localPoint);
      if (manifold.type == b2Manifold::e_circles) {
        normal = point - origin;
        normal.Normalize();
      }
      point += 0.5F * (face.GetShape()->m_radius - other.GetShape()->m_radius - b2Dot(point - origin, normal)) * normal;
      middle += (1.0F / static_cast<float>(manifold.pointCount)) * point;
      touch.speed = std::max(touch.speed, b2Dot(face.GetBody()->GetLinearVelocityFromWorldPoint(point) -
                                                    other.GetBody()->GetLinearVelocityFromWorldPoint(point),
                                                normal));
    }
    touch.point = pair_of(middle);
    touch.normal = pair_of(is_on_b ? -normal : normal);
  }

  bool ShouldCollide(b2Fixture* a, b2Fixture* b) override {
    const b2Filter& first = a->GetFilterData();
    const b2Filter& second = b->GetFilterData();
    const bool usual = first.groupIndex == second.groupIndex && first.groupIndex != 0
                           ? first.groupIndex > 0
                           : (first.maskBits & second.categoryBits) != 0 && (first.categoryBits & second.maskBits) != 0;
    const bool collides = filter_ == nullptr || filter_->ShouldCollide(a, b);
    ContactAnswer answer{};
    if (collides != usual) answer.changes = collides ? ContactAnswer::always_collides : ContactAnswer::never_collides;
    add_update(a, b, true, answer);
    return collides;
  }

  void BeginContact(b2Contact* contact) override {
    TouchChange& touch = add_touch(*contact, true);
    const bool is_sensor = touch.sensor_a != 0 || touch.sensor_b != 0;
    if (!is_sensor) {
      measure_touch(*contact, touch);
      begun_[contact] = touches_.size() - 1;
    }
    run_ruled_callback(*contact, [&] { listener_->BeginContact(contact); });
    // A solid contact's PreSolve follows at once.
    if (is_sensor) add_update(contact->GetFixtureA(), contact->GetFixtureB(), false, std::exchange(next_, {}));
  }

  void EndContact(b2Contact* contact) override {
    add_touch(*contact, false);
    begun_.erase(contact);
    run_callback(*contact, false, [&] { listener_->EndContact(contact); });
  }

  void PreSolve(b2Contact* contact, const b2Manifold* old) override {
    run_ruled_callback(*contact, [&] { listener_->PreSolve(contact, old); });
    const b2Fixture& a = *contact->GetFixtureA();
    const b2Fixture& b = *contact->GetFixtureB();
    const auto note = [&](ContactAnswer::Change change, float& slot, float value, float usual) {
      if (value == usual) return;
      next_.changes |= change;
      slot = value;
    };
    if (!contact->IsEnabled()) next_.changes |= ContactAnswer::disabled;
    note(ContactAnswer::other_friction, next_.friction, contact->GetFriction(),
         b2MixFriction(a.GetFriction(), b.GetFriction()));
    note(ContactAnswer::other_restitution, next_.restitution, contact->GetRestitution(),
         b2MixRestitution(a.GetRestitution(), b.GetRestitution()));
    note(ContactAnswer::other_threshold, next_.restitution_threshold, contact->GetRestitutionThreshold(),
         b2MixRestitutionThreshold(a.GetRestitutionThreshold(), b.GetRestitutionThreshold()));
    note(ContactAnswer::other_speed, next_.tangent_speed, contact->GetTangentSpeed(), 0);
    add_update(&a, &b, false, std::exchange(next_, {}));
  }

  void PostSolve(b2Contact* contact, const b2ContactImpulse* impulse) override {
    const auto begun = begun_.find(contact);
    for (int32 i = 0; begun != begun_.end() && i < impulse->count; ++i)
      touches_[begun->second].impulse += impulse->normalImpulses[i];
    run_callback(*contact, false, [&] { listener_->PostSolve(contact, impulse); });
  }

  b2ContactManager& manager_;
  Outbox& outbox_;
  Owner& owner_;
  const b2ContactListener* idle_listener_ = manager_.m_contactListener;  // Box2D's default.
  b2ContactListener* listener_ = nullptr;                                // The program's own.
  b2ContactFilter* filter_ = nullptr;
  std::vector<TouchChange> touches_;
  std::unordered_map<const b2Contact*, std::size_t> begun_;  // Places in `touches_`.
  std::vector<Update> updates_;                              // Of this step, in order.
  std::vector<ContactAnswer> answers_;
  ContactAnswer next_{};                                 // For the update that is under way.
  std::map<RuleKey, std::vector<ContactAnswer>> rules_;  // As last sent.
  std::set<std::pair<Key, RuleKey>> rule_keys_;          // Each of those, under both of its fixtures.
};

}  // namespace restep_tap
