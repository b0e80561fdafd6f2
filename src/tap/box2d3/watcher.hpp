// Turns what a program does to one Box2D 3 world into messages. It sees Box2D only through the bridge.
//
// Every setter is hooked, so a call only marks what it may have changed. That is read again just before the next step.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../link.hpp"
#include "messages.hpp"
#include "touches.hpp"

namespace restep_tap {

struct BridgedWorld {
  std::uint32_t id;
  std::array<std::int32_t, 3> version;
  const RestepReader* reader;
};

class BridgedWatcher {
 public:
  BridgedWatcher(const BridgedWorld& world, int number) : world_(world), read_(*world.reader) {
    outbox_.add(Message::world, number);
  }

  void note_call(const RestepCall& call) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const Key subject = mark_subject(call);
    const Key created = mark_result(call, subject);
    log_call(call, subject != 0 ? subject : created);
  }

  template <class Call>
  void step(float time, int substeps, const Call& call) {
    Link& link = Link::instance();
    std::unique_lock<std::mutex> lock(mutex_);
    send_marked();
    if (!link.has_stepped()) end_frame(false, 0);
    RestepCall step{};
    step.name = "b2World_Step";
    step.count = 2;
    step.arguments[0] = {"timeStep", 1, 0, {time, 0}};
    step.arguments[1] = {"subStepCount", 1, 0, {static_cast<float>(substeps), 0}};
    log_call(step, 0);
    lock.unlock();
    link.step(time, call);
    lock.lock();
    end_frame(true, time);
  }

 private:
  struct Body {
    RestepId id;
    bool is_sent;
    bool may_touch;       // Its contacts may have changed since they were last read.
    bool has_new_shapes;  // Or has lost some.
    RestepBody values;
    double angle;  // With whole turns.
    std::map<RestepId, Key> shapes;
    std::set<Key> joints;
    std::vector<RestepId> contacts;
  };
  struct Joint {
    RestepId id;
    bool is_sent;
    RestepJoint values;
  };

  static Key key_in(const std::unordered_map<RestepId, Key>& keys, RestepId id) {
    const auto found = keys.find(id);
    return found != keys.end() ? found->second : 0;
  }

  // These two return the key of the body or joint that the call is about, or 0.
  Key mark_subject(const RestepCall& call) {
    if (call.subject_type == restep_world) return 0;
    if (call.subject_type == restep_joint) {
      const Key key = key_in(joint_keys_, call.subject);
      if (key != 0) marked_joints_.insert(key);
      return key;
    }
    const Key key = key_in(call.subject_type == restep_body    ? body_keys_
                           : call.subject_type == restep_shape ? shape_owners_
                                                               : chain_owners_,
                           call.subject);
    const auto body = bodies_.find(key);
    if (body == bodies_.end()) return 0;
    marked_bodies_.insert(key);
    if (call.subject_type == restep_shape) marked_shapes_.insert(call.subject);
    if (call.subject_type == restep_chain || call.result != 0) body->second.has_new_shapes = true;
    return key;
  }

  Key mark_result(const RestepCall& call, Key owner) {
    if (call.result_type == restep_shape) shape_owners_[call.result] = owner;
    if (call.result_type == restep_chain) chain_owners_[call.result] = owner;
    if (call.result_type == restep_body) {
      bodies_[body_keys_[call.result] = ++last_key_].id = call.result;
      marked_bodies_.insert(last_key_);
    } else if (call.result_type == restep_joint) {
      joints_[joint_keys_[call.result] = ++last_key_] = {call.result, false, call.joint};
      marked_joints_.insert(last_key_);
    } else {
      return 0;
    }
    return last_key_;
  }

  void log_call(const RestepCall& call, Key subject) {
    std::uint32_t digest = subject;
    const auto mix = [&](const void* bytes, std::size_t size) {
      for (std::size_t i = 0; i < size; ++i)
        digest = (digest ^ static_cast<const unsigned char*>(bytes)[i]) * 16777619U;
    };
    mix(call.name, std::strlen(call.name));
    const auto count = static_cast<std::uint32_t>(call.count);
    for (std::uint32_t i = 0; i < count; ++i) {
      mix(&call.arguments[i].hash, sizeof call.arguments[i].hash);
      mix(call.arguments[i].numbers, sizeof call.arguments[i].numbers);
    }
    calls_digest_ = (calls_digest_ ^ digest) * 16777619U + 1;
    if (++calls_ > (has_sent_frame_ ? 16U : 256U)) return;
    std::string names(call.name, std::strlen(call.name) + 1);
    for (std::uint32_t i = 0; i < count; ++i)
      names.append(call.arguments[i].name, std::strlen(call.arguments[i].name) + 1);
    outbox_.begin(Message::shown_call, sizeof(ShownCall) + count * sizeof(ShownArgument) + names.size());
    outbox_.append(ShownCall{subject, digest, count});
    for (std::uint32_t i = 0; i < count; ++i) {
      const RestepArgument& argument = call.arguments[i];
      outbox_.append(ShownArgument{argument.count, argument.hash, {{argument.numbers[0], argument.numbers[1]}}});
    }
    outbox_.append(names.data(), names.size());
  }

  // Keys rise as things are created, so bodies come in that order, and before their joints.
  void send_marked() {
    for (const Key key : std::exchange(marked_bodies_, {})) send_body(key);
    for (const RestepId shape : std::exchange(marked_shapes_, {})) {
      const auto body = bodies_.find(key_in(shape_owners_, shape));
      if (body != bodies_.end() && body->second.shapes.count(shape) != 0) send_shape(body->first, body->second, shape);
    }
    for (const Key key : std::exchange(marked_joints_, {})) send_joint(key);
  }

  void send_body(Key key) {
    Body& body = bodies_.at(key);
    RestepBody now{};
    const char* name = nullptr;
    if (read_.body(body.id, &now, &name) == 0) return remove_body(key);
    body.may_touch = true;
    if (!body.is_sent) body.angle = now.angle;
    RestepBody moved = body.values;  // A new pose alone isn't worth a message.
    std::copy(now.position, now.position + 2, moved.position);
    moved.angle = now.angle = unwrapped(now.angle, body.angle);
    moved.awake = now.awake;
    if (!body.is_sent || !same_bits(now, moved)) outbox_.add(Message::shown_body, ShownBody{key, now});
    if (!body.is_sent && name != nullptr) {
      outbox_.begin(Message::name, sizeof key + std::strlen(name));
      outbox_.append(key);
      outbox_.append(name, std::strlen(name));
    }
    body.values = now;
    body.is_sent = true;
    if (body.has_new_shapes) list_shapes(key, body);
  }

  void list_shapes(Key key, Body& body) {
    body.has_new_shapes = false;
    int count = 0;
    const RestepId* first = read_.shapes_of(body.id, &count);
    const std::vector<RestepId> newest_first(first, first + count);
    const std::set<RestepId> present(newest_first.begin(), newest_first.end());
    for (const auto& shape : std::map<RestepId, Key>(body.shapes)) {
      if (present.count(shape.first) == 0) send_shape(key, body, shape.first);
    }
    for (auto shape = newest_first.rbegin(); shape != newest_first.rend(); ++shape) {
      if (body.shapes.count(*shape) != 0) continue;
      body.shapes[*shape] = ++last_key_;
      shape_owners_[*shape] = key;
      touches_.add_shape(*shape, last_key_);
      send_shape(key, body, *shape);
      marked_shapes_.erase(*shape);
    }
  }

  void send_shape(Key owner, Body& body, RestepId id) {
    ShownShape shown{body.shapes.at(id), owner, {}};
    if (read_.shape(id, &shown.shape) != 0) return outbox_.add(Message::shown_shape, shown);
    outbox_.add(Message::gone, shown.key);
    forget_shape(id);
    body.shapes.erase(id);
  }

  void forget_shape(RestepId id) {
    touches_.remove_shape(id);
    shape_owners_.erase(id);
  }

  void remove_body(Key key) {
    const Body& body = bodies_.at(key);
    for (const Key joint : std::set<Key>(body.joints)) send_joint(joint);
    for (const auto& shape : body.shapes) forget_shape(shape.first);
    if (body.is_sent) outbox_.add(Message::gone, key);
    body_keys_.erase(body.id);
    bodies_.erase(key);
  }

  void send_joint(Key key) {
    const auto found = joints_.find(key);
    if (found == joints_.end()) return;
    Joint& joint = found->second;
    const RestepJoint before = joint.values;
    std::array<RestepId, 2> ids{};
    if (read_.joint(joint.id, &joint.values, ids.data()) == 0) {
      if (joint.is_sent) outbox_.add(Message::gone, key);
      joint_keys_.erase(joint.id);
      joints_.erase(found);
      return;
    }
    if (joint.is_sent && same_bits(before, joint.values)) return;
    const ShownJoint shown{key, {{key_in(body_keys_, ids[0]), key_in(body_keys_, ids[1])}}, joint.values};
    if (shown.bodies[0] == 0 || shown.bodies[1] == 0) return;  // `end_frame` reports the bodies that it never saw.
    for (const Key body : shown.bodies) bodies_.at(body).joints.insert(key);
    outbox_.add(Message::shown_joint, shown);
    joint.is_sent = true;
  }

  // Box2D 3 keeps only a direction. This adds the whole turns that bring it nearest to `expected`.
  static float unwrapped(float angle, double expected) {
    constexpr double turn = 6.283185307179586;
    const double turns = std::round((expected - angle) / turn);
    return turns == 0 ? angle : static_cast<float>(angle + turns * turn);
  }

  void end_frame(bool has_stepped, float time) {
    FrameSummary summary{world_.version, {}, has_stepped, time, calls_digest_};
    int count = 0;
    read_.world(world_.id, summary.gravity.data(), &count);
    const auto known = static_cast<int>(bodies_.size());
    if (count != known) return Link::instance().give_up({Notice::unseen_bodies, {{count, known}}});
    states_.resize(bodies_.size());
    auto state = states_.begin();
    for (auto& entry : bodies_) {
      Body& body = entry.second;
      State& values = *state++;
      read_.state(body.id, values.data());
      body.angle = values[2] = unwrapped(values[2], body.angle + double{values[5]} * time);
      const bool is_awake = values[6] != 0;
      if (has_stepped && (is_awake || body.may_touch) && body.values.type != 0)
        touches_.read_contacts(body.id, body.contacts);
      if (has_stepped) body.may_touch = is_awake;
    }
    if (has_stepped) touches_.read_sensors(world_.id);
    outbox_.add(Message::summary, summary);
    outbox_.begin(Message::states, states_.size() * sizeof(State));
    outbox_.append(states_.data(), states_.size() * sizeof(State));
    Link::instance().send(outbox_);
    calls_ = calls_digest_ = 0;
    has_sent_frame_ = true;
  }

  using State = std::array<float, 7>;

  const BridgedWorld world_;
  const RestepReader& read_;
  std::mutex mutex_;  // A program may make its calls from several threads.
  Outbox outbox_;
  TouchTracker touches_{read_, outbox_};
  std::map<Key, Body> bodies_;
  std::map<Key, Joint> joints_;
  std::unordered_map<RestepId, Key> body_keys_;
  std::unordered_map<RestepId, Key> joint_keys_;
  std::unordered_map<RestepId, Key> shape_owners_;
  std::unordered_map<RestepId, Key> chain_owners_;
  std::set<Key> marked_bodies_;
  std::set<RestepId> marked_shapes_;
  std::set<Key> marked_joints_;
  std::vector<State> states_;
  Key last_key_ = 0;
  std::uint32_t calls_ = 0;  // In this frame.
  std::uint32_t calls_digest_ = 0;
  bool has_sent_frame_ = false;
};

}  // namespace restep_tap
