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

class WorldWatcher {
 public:
  explicit WorldWatcher(b2World& world)
      : world_(world), callbacks_(world, outbox_, [this](const b2Fixture* f) { return fixtures_.key_of(f); }) {}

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
    send(*owner, BodyChange::reweighed);
    return fixture;
  }

  template <class Call>
  void destroy_fixture(b2Body* body, b2Fixture* fixture, const Call& call) {
    disturbing(*body, [&] {
      callbacks_.during(call);
      callbacks_.forget(fixtures_.key_of(fixture));
      remove(fixtures_, fixture);
      if (Body* copy = bodies_.find(body)) send(*copy, BodyChange::reweighed);
    });
  }

  void refilter(b2Fixture* fixture) {
    if (world_.IsLocked()) return outbox_.add_trouble("it changed a fixture's filter inside a callback");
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
    joints_.add({joint, change.key, change.after});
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

  // Returns false if restep no longer listens.
  template <class Call>
  bool step(StepSettings settings, const Call& call) {
    compare_all();
    if (frames_ == 0 && !end_frame()) {
      call();
      return false;
    }
    if (frames_ == 0) outbox_.begin(Message::last_changes, 0);
    for (const Body& copy : bodies_.all()) {
      const SteadyForce applied{copy.key, pair_of(copy.object->*member(ForceField{})),
                                copy.object->*member(TorqueField{})};
      if (applied.force != Pair{} || applied.torque != 0) outbox_.add(Message::force, applied);
    }
    settings.warm_starting = world_.GetWarmStarting();
    settings.continuous = world_.GetContinuousPhysics();
    settings.sleep = world_.GetAllowSleeping();
    outbox_.add(Message::step, settings);
    if (world_.GetSubStepping()) outbox_.add_trouble("it turned on SetSubStepping");
    callbacks_.during(call);
    callbacks_.send_rules();
    ++frames_;
    ++Link::instance().steps;
    return end_frame();
  }

 private:
  struct KnownBody {
    BodyValues body;
    float sleep_time;
    bool velocity_was_bent;
  };
  using Body = Copies<b2Body, KnownBody>::Copy;
  using Fixture = Copies<b2Fixture, SurfaceValues>::Copy;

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
    copy.values.velocity_was_bent = !same_bits(before.velocity, now.velocity) || !same_bits(before.omega, now.omega);
    if (cause == BodyChange::created || !same_bits(before, now))
      outbox_.add(Message::body, BodyChange{copy.key, cause, 0, 0, before, now});
  }

  void compare(Body& copy) {
    KnownBody& known = copy.values;
    const BodyValues now = values_of(*copy.object);
    const bool was_woken = now.awake != 0 && copy.object->*member(SleepTimeField{}) < known.sleep_time;
    if (!was_woken && !known.velocity_was_bent && same_bits(now, known.body)) return;
    if (now.position != known.body.position) outbox_.add_trouble("it called ShiftOrigin");
    outbox_.add(Message::body,
                BodyChange{copy.key, BodyChange::edited, was_woken, known.velocity_was_bent, known.body, now});
    known.velocity_was_bent = false;
    refresh(copy);
  }

  void compare(Fixture& copy, bool refilters = false) {
    const SurfaceValues now = values_of(*copy.object);
    if (!refilters && same_bits(now, copy.values)) return;
    outbox_.add(Message::surface, SurfaceChange{copy.key, refilters, copy.values, now});
    copy.values = now;
  }

  void compare_with_fixtures(b2Body& body) {
    for (b2Fixture* fixture = body.GetFixtureList(); fixture != nullptr; fixture = fixture->GetNext()) {
      if (Fixture* copy = fixtures_.find(fixture)) compare(*copy);
    }
  }

  void compare_all() {
    outbox_.begin(Message::last_changes, 0);
    const Pair gravity = pair_of(world_.GetGravity());
    if (frames_ == 0 || !same_bits(gravity, gravity_)) outbox_.add(Message::gravity, gravity_ = gravity);
    for (Fixture& copy : fixtures_.all()) compare(copy);
    for (Body& copy : bodies_.all()) compare(copy);
    for (auto& copy : joints_.all()) {
      JointValues now = copy.values;
      read_settings(*copy.object, now);
      if (same_bits(now, copy.values)) continue;
      outbox_.add(Message::joint, JointChange{copy.key, 0, {}, copy.values, now});
      copy.values = now;
    }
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

  bool end_frame() {
    if (static_cast<std::size_t>(world_.GetBodyCount()) != bodies_.all().size())
      outbox_.add_trouble("it created or destroyed a body where the tap couldn't see, as after inlining");
    using State = std::array<float, 7>;
    outbox_.begin(Message::states, bodies_.all().size() * sizeof(State));
    for (Body& copy : bodies_.all()) {
      // A callback may have changed a setting in mid-step. The copy keeps those, so the next comparison finds it.
      const b2Body& body = *copy.object;
      BodyValues& v = copy.values.body;
      v.position = pair_of(body.GetPosition());
      v.angle = body.GetAngle();
      v.velocity = pair_of(body.GetLinearVelocity());
      v.omega = body.GetAngularVelocity();
      v.awake = body.IsAwake();
      v.world_center = pair_of(body.GetWorldCenter());
      copy.values.sleep_time = body.*member(SleepTimeField{});
      outbox_.append(State{
          {v.position[0], v.position[1], v.angle, v.velocity[0], v.velocity[1], v.omega, static_cast<float>(v.awake)}});
    }
    return Link::instance().send_frame(outbox_);
  }

  b2World& world_;
  Outbox outbox_;
  Copies<b2Body, KnownBody> bodies_;
  Copies<b2Fixture, SurfaceValues> fixtures_;
  Copies<b2Joint, JointValues> joints_;
  CallbackWatcher callbacks_;

  Pair gravity_{};
  Key last_key_ = 0;
  long long frames_ = 0;
};

}  // namespace restep_tap
