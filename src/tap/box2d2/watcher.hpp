// Turns what a program does to one world into messages.
//
// Calls that change the broad phase are hooked, since their order decides later results. Most other setters are
// inline, so the watcher keeps a copy of each object, and compares it before a hooked call and before each step.
#pragma once

#include <list>
#include <unordered_map>
#include <vector>

#include "../link.hpp"
#include "callbacks.hpp"

namespace restep_tap {

// Our copies of one kind of object, in the order of their creation.
template <class Object, class Values>
class Copies {
 public:
  struct Copy {
    Object* object;
    Key key;
    Values values;
  };

  Copy* find(const Object* object) {
    const auto found = places_.find(object);
    return found != places_.end() ? &*found->second : nullptr;
  }
  Key key_of(const Object* object) { return find(object) != nullptr ? find(object)->key : 0; }
  Copy& add(const Copy& copy) { return *(places_[copy.object] = list_.insert(list_.end(), copy)); }
  void remove(const Object* object) {
    if (find(object) != nullptr) list_.erase(places_[object]);
    places_.erase(object);
  }
  std::list<Copy>& all() { return list_; }

 private:
  std::list<Copy> list_;
  std::unordered_map<const Object*, typename std::list<Copy>::iterator> places_;
};

class WorldWatcher final : CallbackWatcher::Owner {
 public:
  WorldWatcher(b2World& world, int number) : world_(world), callbacks_(world, outbox_, *this) {
    outbox_.add(Message::world, number);
  }

  void add_body(b2Body* body) {
    Body& copy = bodies_.add({body, ++last_key_, {values_of(*body), 0, false}});
    send(copy, BodyChange::created);
  }

  void name_body(const b2Body* body, const char* name) {
    if (bodies_.find(body) == nullptr) return;
    outbox_.begin(Message::name, sizeof(Key) + std::strlen(name));
    outbox_.append(bodies_.key_of(body));
    outbox_.append(name, std::strlen(name));
  }

  template <class Call>
  void destroy_body(b2Body* body, const Call& call) {
    disturbing(*body, [&] {
      for (b2JointEdge* edge = body->GetJointList(); edge != nullptr; edge = edge->next) remove(joints_, edge->joint);
      std::vector<const b2Fixture*> fixtures;
      for (const b2Fixture* f = body->GetFixtureList(); f != nullptr; f = f->GetNext()) fixtures.push_back(f);
      callbacks_.during(call);
      for (const b2Fixture* fixture : fixtures) {
        callbacks_.forget(fixtures_.key_of(fixture));
        fixtures_.remove(fixture);
      }
      remove(bodies_, body);
    });
  }

  // For SetType, SetEnabled and SetFixedRotation.
  template <class Call>
  void change_body(b2Body* body, BodyChange::Cause cause, const Call& call) {
    disturbing(*body, [&] {
      callbacks_.during(call);
      if (Body* copy = bodies_.find(body)) send(*copy, cause);
    });
  }

  // After SetTransform, which doesn't depend on any inline setter.
  void teleport(b2Body* body) {
    Body* copy = bodies_.find(body);
    if (copy == nullptr) return;
    const BodyValues now = values_of(*body);
    BodyValues& known = copy->values.body;
    known.position = now.position;
    known.angle = now.angle;
    known.world_center = now.world_center;
    outbox_.add(Message::body, BodyChange{copy->key, BodyChange::teleported, 0, 0, known, known});
  }

  template <class Call>
  b2Fixture* add_fixture(b2Body* body, const Call& call) {
    Body* owner = bodies_.find(body);
    if (owner != nullptr && body->GetType() == b2_dynamicBody) compare_with_fixtures(*body);
    if (owner != nullptr) compare(*owner);
    b2Fixture* fixture = call();
    // One overload of CreateFixture calls the other.
    if (owner == nullptr || fixtures_.find(fixture) != nullptr) return fixture;
    NewFixture message{++last_key_, owner->key, NewFixture::circle, 0, 0, {}, values_of(*fixture)};
    const std::vector<b2Vec2> points = describe_shape(*fixture->GetShape(), message);
    outbox_.begin(Message::fixture, sizeof message + points.size() * sizeof(b2Vec2));
    outbox_.append(message);
    for (const b2Vec2& point : points) outbox_.append(point);
    fixtures_.add({fixture, message.key, message.surface});
    send(*owner, BodyChange::mass_updated);
    return fixture;
  }

  template <class Call>
  void destroy_fixture(b2Body* body, b2Fixture* fixture, const Call& call) {
    disturbing(*body, [&] {
      callbacks_.during(call);
      callbacks_.forget(fixtures_.key_of(fixture));
      remove(fixtures_, fixture);
      if (Body* copy = bodies_.find(body)) send(*copy, BodyChange::mass_updated);
    });
  }

  void refilter(b2Fixture* fixture) {
    if (world_.IsLocked()) return outbox_.add_unreplayable("it changed a fixture's filter inside a callback");
    if (auto* copy = fixtures_.find(fixture)) compare(*copy, true);
  }

  void add_joint(b2Joint* joint, const b2JointDef& definition) {
    JointChange change{++last_key_,
                       1,
                       {{bodies_.key_of(joint->GetBodyA()), bodies_.key_of(joint->GetBodyB())}},
                       {},
                       values_of(definition)};
    if (change.after.type == JointValues::gear) {
      change.joined[2] = joints_.key_of(static_cast<const b2GearJointDef&>(definition).joint1);
      change.joined[3] = joints_.key_of(static_cast<const b2GearJointDef&>(definition).joint2);
    }
    read_settings(*joint, change.after);
    joints_.add({joint, change.key, {change.after, {}}});
    outbox_.add(Message::joint, change);
  }

  template <class Call>
  void destroy_joint(b2Joint* joint, const Call& call) {
    if (joints_.find(joint) == nullptr) return call();  // Its body is being destroyed.
    waking({joint->GetBodyA(), joint->GetBodyB()}, [&] {
      remove(joints_, joint);
      call();
    });
  }

  template <class Call>
  void step(StepSettings settings, const Call& call) {
    Link& link = Link::instance();
    compare_all();
    if (!link.has_stepped()) {
      end_frame();
      outbox_.begin(Message::last_changes, 0);
    }
    for (const Body& copy : bodies_.all()) {
      const SteadyForce applied = force_on(copy);
      if (applied.force != Pair{} || applied.torque != 0) outbox_.add(Message::force, applied);
    }
    settings.warm_starting = world_.GetWarmStarting();
    settings.continuous = world_.GetContinuousPhysics();
    settings.sleep = world_.GetAllowSleeping();
    outbox_.add(Message::step, settings);
    if (world_.GetSubStepping()) outbox_.add_unreplayable("it turned on SetSubStepping");
    // Box2D writes this time when it has updated the contacts, just before it solves.
    (world_.*member(ProfileField{})).collide = -1;
    link.step(settings.time, [&] { callbacks_.during(call); });
    callbacks_.send_rules();
    looks_ = 0;
    end_frame();
  }

 private:
  struct KnownBody {
    BodyValues body;
    float sleep_time;
    bool velocity_changed_by_mass_update;
  };
  struct BeforeCallback {
    const b2Body* object;
    BodyValues body;
    SteadyForce force;
  };
  struct KnownJoint {
    JointValues settings;
    std::array<float, 3> impulses;
  };
  using Body = Copies<b2Body, KnownBody>::Copy;
  using Fixture = Copies<b2Fixture, SurfaceValues>::Copy;
  using Joint = Copies<b2Joint, KnownJoint>::Copy;

  Key key_of(const b2Fixture* fixture) override { return fixtures_.key_of(fixture); }

  static SteadyForce force_on(const Body& copy) {
    return {copy.key, pair_of(copy.object->*member(ForceField{})), copy.object->*member(TorqueField{})};
  }

  // Looking at every body around every callback would take time by the square of a world's size. So after a step's
  // first callbacks, only the contact's own two bodies are looked at.
  void before_callback(b2Contact& contact) override {
    if (Link::instance().settings().watches_callbacks == 0) return;
    constexpr std::size_t most_looks_in_a_step = 20'000;
    const auto look_at = [&](b2Body* body) {
      if (const Body* copy = bodies_.find(body)) before_callback_.push_back({body, values_of(*body), force_on(*copy)});
    };
    looks_ += bodies_.all().size();
    if (looks_ <= most_looks_in_a_step) {
      for (const Body& copy : bodies_.all()) look_at(copy.object);
    } else {
      look_at(contact.GetFixtureA()->GetBody());
      look_at(contact.GetFixtureB()->GetBody());
    }
  }

  void after_callback(const b2Contact* ruled) override {
    for (const BeforeCallback& before : before_callback_) {
      const bool is_ruled = ruled != nullptr && (before.object == ruled->GetFixtureA()->GetBody() ||
                                                 before.object == ruled->GetFixtureB()->GetBody());
      if (Body* copy = bodies_.find(before.object)) note_callback_edit(*copy, before, is_ruled);
    }
    before_callback_.clear();
  }

  // A change that comes before the solver could as well have come before the step. No later one can be replayed.
  void note_callback_edit(Body& copy, const BeforeCallback& before, bool is_ruled) {
    const BodyValues now = values_of(*copy.object);
    const BodyValues& old = before.body;
    const bool has_moved = !is_ruled && (!same_bits(now.velocity, old.velocity) || !same_bits(now.omega, old.omega));
    const bool has_other_settings = now.linear_damping != old.linear_damping ||
                                    now.angular_damping != old.angular_damping ||
                                    now.gravity_scale != old.gravity_scale;
    if (!is_ruled && !same_bits(force_on(copy), before.force))
      outbox_.add_unreplayable("it applied a force in EndContact or PostSolve, or to a body outside the contact");
    if (world_.IsLocked() && world_.GetProfile().collide >= 0) {
      if (has_moved)
        outbox_.add_unreplayable("a callback set a body's velocity after Box2D had begun to solve the step");
      return;  // The next comparison finds its settings.
    }
    if (!has_moved && !has_other_settings) return;
    BodyValues& known = copy.values.body;
    BodyValues from = now;
    from.linear_damping = std::exchange(known.linear_damping, now.linear_damping);
    from.angular_damping = std::exchange(known.angular_damping, now.angular_damping);
    from.gravity_scale = std::exchange(known.gravity_scale, now.gravity_scale);
    if (has_moved) {
      from.awake = old.awake;
      callbacks_.drop_velocities_of(*copy.object);
    }
    outbox_.add(Message::body, BodyChange{copy.key, BodyChange::edited_in_callback, 0, has_moved, from, now});
  }

  // Takes in what the solver did. A callback may have changed a setting too; the next comparison finds that.
  static void take_motion(Body& copy) {
    const b2Body& body = *copy.object;
    BodyValues& v = copy.values.body;
    v.position = pair_of(body.GetPosition());
    v.angle = body.GetAngle();
    v.velocity = pair_of(body.GetLinearVelocity());
    v.omega = body.GetAngularVelocity();
    v.awake = body.IsAwake();
    v.world_center = pair_of(body.GetWorldCenter());
    copy.values.sleep_time = body.*member(SleepTimeField{});
  }

  template <class List, class Object>
  void remove(List& list, const Object* object) {
    if (list.find(object) != nullptr) outbox_.add(Message::destroy, list.key_of(object));
    list.remove(object);
  }

  // Takes in what Box2D itself did, which a replay will do too.
  static void refresh(Body& copy) {
    copy.values.body = values_of(*copy.object);
    copy.values.sleep_time = copy.object->*member(SleepTimeField{});
  }

  // After a hooked call.
  void send(Body& copy, BodyChange::Cause cause) {
    const BodyValues before = copy.values.body;
    refresh(copy);
    const BodyValues& now = copy.values.body;
    copy.values.velocity_changed_by_mass_update =
        !same_bits(before.velocity, now.velocity) || !same_bits(before.omega, now.omega);
    if (cause == BodyChange::created || !same_bits(before, now))
      outbox_.add(Message::body, BodyChange{copy.key, cause, 0, 0, before, now});
  }

  void compare(Body& copy) {
    KnownBody& known = copy.values;
    const BodyValues now = values_of(*copy.object);
    const bool was_woken = now.awake != 0 && copy.object->*member(SleepTimeField{}) < known.sleep_time;
    if (!was_woken && !known.velocity_changed_by_mass_update && same_bits(now, known.body)) return;
    if (now.position != known.body.position) outbox_.add_unreplayable("it called ShiftOrigin");
    outbox_.add(Message::body, BodyChange{copy.key, BodyChange::edited, was_woken,
                                          known.velocity_changed_by_mass_update, known.body, now});
    known.velocity_changed_by_mass_update = false;
    refresh(copy);
  }

  void compare(Fixture& copy, bool refilters = false) {
    const SurfaceValues now = values_of(*copy.object);
    if (!refilters && same_bits(now, copy.values)) return;
    outbox_.add(Message::surface, SurfaceChange{copy.key, refilters, copy.values, now});
    copy.values = now;
  }

  void compare(Joint& copy) {
    KnownJoint& known = copy.values;
    JointValues now = known.settings;
    read_settings(*copy.object, now);
    if (!same_bits(now, known.settings)) outbox_.add(Message::joint, JointChange{copy.key, 0, {}, known.settings, now});
    const std::array<float, 3> impulses = distance_impulses(*copy.object);
    const auto was_reset = [&](std::size_t i, float JointValues::* setting) -> std::uint32_t {
      return impulses[i] == 0 && known.impulses[i] != 0 && now.*setting == known.settings.*setting;
    };
    const JointReset reset{copy.key, was_reset(0, &JointValues::length), was_reset(1, &JointValues::min_length),
                           was_reset(2, &JointValues::max_length)};
    if (reset.length + reset.min_length + reset.max_length != 0) outbox_.add(Message::joint_reset, reset);
    known = {now, impulses};
  }

  void compare_with_fixtures(b2Body& body) {
    for (b2Fixture* fixture = body.GetFixtureList(); fixture != nullptr; fixture = fixture->GetNext()) {
      if (Fixture* copy = fixtures_.find(fixture)) compare(*copy);
    }
  }

  void compare_all() {
    outbox_.begin(Message::last_changes, 0);
    const Pair gravity = pair_of(world_.GetGravity());
    if (!has_sent_gravity_ || !same_bits(gravity, gravity_)) outbox_.add(Message::gravity, gravity_ = gravity);
    has_sent_gravity_ = true;
    for (Fixture& copy : fixtures_.all()) compare(copy);
    for (Body& copy : bodies_.all()) compare(copy);
    for (Joint& copy : joints_.all()) compare(copy);
  }

  // Runs a call that may wake these bodies.
  template <class Call>
  void waking(const std::vector<b2Body*>& bodies, const Call& call) {
    for (b2Body* body : bodies) {
      if (Body* copy = bodies_.find(body)) compare(*copy);
    }
    call();
    for (b2Body* body : bodies) {
      if (Body* copy = bodies_.find(body)) refresh(*copy);
    }
  }

  // Runs a call that may weigh `body` again, and wake what it touches or is joined to.
  template <class Call>
  void disturbing(b2Body& body, const Call& call) {
    std::vector<b2Body*> near{&body};
    for (b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) near.push_back(edge->other);
    for (b2JointEdge* edge = body.GetJointList(); edge != nullptr; edge = edge->next) near.push_back(edge->other);
    compare_with_fixtures(body);
    waking(near, call);
  }

  void end_frame() {
    const auto known = static_cast<std::int32_t>(bodies_.all().size());
    if (world_.GetBodyCount() != known)
      return Link::instance().give_up({Notice::unseen_bodies, {{world_.GetBodyCount(), known}}});
    for (Joint& copy : joints_.all()) copy.values.impulses = distance_impulses(*copy.object);
    using State = std::array<float, 7>;
    outbox_.begin(Message::states, bodies_.all().size() * sizeof(State));
    for (Body& copy : bodies_.all()) {
      take_motion(copy);
      const BodyValues& v = copy.values.body;
      outbox_.append(State{
          {v.position[0], v.position[1], v.angle, v.velocity[0], v.velocity[1], v.omega, static_cast<float>(v.awake)}});
    }
    Link::instance().send(outbox_);
  }

  b2World& world_;
  Outbox outbox_;
  Copies<b2Body, KnownBody> bodies_;
  Copies<b2Fixture, SurfaceValues> fixtures_;
  Copies<b2Joint, KnownJoint> joints_;
  CallbackWatcher callbacks_;

  Pair gravity_{};
  Key last_key_ = 0;
  bool has_sent_gravity_ = false;
  std::vector<BeforeCallback> before_callback_;
  std::size_t looks_ = 0;  // At bodies, around this frame's callbacks.
};

}  // namespace restep_tap
