#include "program/box2d2/playthrough.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "program/program_run.hpp"
#include "scene/fields/tables.hpp"
#include "scene/write/spec_tables.hpp"

namespace restep {

namespace {

using CallOrder = ReplayCall::Order;

Node body_table(Body body) {
  body.mass = 0;
  body.center_of_mass.reset();
  body.inertia.reset();
  return spec_table(body, 1);
}

Node collider_table(const Collider& collider) {
  const Surface usual;
  constexpr std::int64_t all_of_box2d = 0xffff;
  return spec_table(collider, 1,
                    {.own = {usual.density, usual.friction, usual.restitution, usual.restitution_threshold},
                     .category = 1,
                     .mask = all_of_box2d});
}

Node joint_table(Joint joint) {
  if (!joint.motor_enabled && joint.motor_speed == 0 && joint.max_motor == 0.0) joint.max_motor.reset();
  if (!joint.limits_enabled && joint.limits == Vec{}) joint.limits.reset();
  if (joint.target == joint.anchor) joint.target.reset();
  return spec_table(joint, 1);
}

void overlay(Node& table, const Node& values) {
  for (const Node& entry : values.items) table.set(entry.key, entry);
}

}  // namespace

bool Playthrough::add(const ProgramFrame& frame) {
  if (frame_ == setup) world_ = frame.world;
  if (frame.world != world_) return false;
  if (frame.step) note_step(*frame.step);
  if (!frame.unreplayable.empty() && !unreplayable_) unreplayable_ = {frame_ + 1, frame.unreplayable[0]};
  for (const ReplayCall& call : frame.calls) {
    if (call.verb == Verb::spawn) {
      spawn(call, frame.changes.at(call.change.value()));
    } else if (call.verb == Verb::contact) {
      const RuleKey key{call.key, call.other, call.is_filter};
      end_rule(key);
      if (call.values.items.empty()) continue;
      rules_[key] = {.from = frame_, .tables = call.values};
      for (const ProgramKey collider : {call.key, call.other}) rules_of_bodies_[entities_[collider].body].insert(key);
    } else if (!fold(call, call.change ? std::get_if<Body>(&frame.changes[*call.change].spec) : nullptr)) {
      add_step(call);
    }
  }
  if (frame.step && frame.step->time <= 0)
    steps_.push_back({.frame = frame_, .verb = Verb::pause, .order = CallOrder::last});
  if (frame.step && frame.step->block_solver == 0)
    steps_.push_back({.frame = frame_, .verb = Verb::skip_block_solver, .order = CallOrder::last});
  for (const BodyState& state : frame.states)
    farthest_ = std::max({farthest_, std::abs(state.values[BodyState::x]), std::abs(state.values[BodyState::y])});
  ++frame_;
  return true;
}

void Playthrough::note_step(const restep_tap::StepSettings& step) {
  if (step.time <= 0 || !why_not_a_scene_.empty()) return;
  const restep_tap::StepSettings& first = step_ ? *step_ : step_.emplace(step);
  const auto others = [](const restep_tap::StepSettings& s) {
    return std::tuple(s.velocity_iterations, s.position_iterations, s.warm_starting, s.continuous, s.sleep);
  };
  if (step.time != first.time) {
    why_not_a_scene_ = fmt::format("its time step varies: it was {} s, and is {} s at frame {}", shortest(first.time),
                                   shortest(step.time), frame_ + 1);
  } else if (others(step) != others(first)) {
    why_not_a_scene_ =
        fmt::format("its iterations, warm starting, continuous physics or sleeping change at frame {}", frame_ + 1);
  }
}

std::string Playthrough::first_unreplayable_call(FrameNumber frame) const {
  return unreplayable_ && unreplayable_->first <= frame
             ? fmt::format("at frame {}, {}", unreplayable_->first, unreplayable_->second)
             : "";
}

const std::string& Playthrough::name_of(ProgramKey key) {
  Entity& entity = entities_[key];
  entity.is_named = true;
  return entity.name;
}

void Playthrough::spawn(const ReplayCall& call, const EntityChange& change) {
  Entity& entity = entities_[call.key];
  entity.born = frame_;
  entity.turn = ++turn_;
  if (const Body* body = std::get_if<Body>(&change.spec)) {
    entity.name = body->name;
    entity.table = body_table(*body);
    entity.is_folded = frame_ == setup;
  } else if (const Collider* collider = std::get_if<Collider>(&change.spec)) {
    Entity& owner = entities_[entity.body = change.others[0]];
    entity.kind = Kind::collider;
    entity.name = fmt::format("collider_{}", colliders_++);
    entity.is_named = false;
    entity.table = collider_table(*collider);
    entity.is_folded = owner.born == frame_ && owner.takes_keys && owner.takes_colliders &&
                       owner.turn >= last_broadphase_change_ && !(frame_ == setup && has_setup_structure_);
    owner.colliders.push_back(call.key);
    last_broadphase_change_ = owner.turn;
  } else if (const Joint* joint = std::get_if<Joint>(&change.spec)) {
    Joint named = *joint;
    const bool is_gear = joint->type == JointType::gear;
    (is_gear ? named.joint_a : named.a) = name_of(change.others[is_gear ? 2 : 0]);
    (is_gear ? named.joint_b : named.b) = name_of(change.others[is_gear ? 3 : 1]);
    entity.kind = Kind::joint;
    entity.name = joint->name;
    entity.table = joint_table(named);
    // These two take their places from the bodies' poses.
    const bool reads_poses = is_gear || joint->type == JointType::mouse;
    entity.is_folded = frame_ == setup && !has_setup_joint_ && !(reads_poses && has_setup_structure_);
    has_setup_joint_ = !entity.is_folded;
    if (reads_poses) entities_[change.others[0]].takes_keys = entities_[change.others[1]].takes_keys = false;
  }
  if (!entity.is_folded) add_step(call);
}

// Returns whether the call needs no action.
bool Playthrough::fold(const ReplayCall& call, const Body* body) {
  if (call.key == 0 && frame_ == setup) gravity_ = call.values["gravity"];
  if (call.key == 0) return frame_ == setup;
  Entity& entity = entities_[call.key];
  if (entity.born != frame_ || !entity.takes_keys || (call.verb != Verb::set && call.verb != Verb::impulse))
    return false;
  const auto gives = [&](const char* key) { return call.values.find(key) != nullptr; };
  if (body != nullptr) {
    const bool has_own_mass = entity.table.find("mass") != nullptr;
    if (call.order == CallOrder::structure || (call.order == CallOrder::teleport && !entity.colliders.empty()) ||
        (gives("fixed_rotation") && has_own_mass) || (gives("mass") && body->mass == 0))
      return false;
    if (call.verb == Verb::set) overlay(entity.table, call.values);
    // A table gives the velocity last of all, and outright.
    const Node whole = body_table(*body);
    for (const char* key : {"velocity", "angular_velocity", "awake"}) {
      entity.table.erase(key);
      if (whole.find(key) != nullptr) entity.table.set(key, whole[key]);
    }
    entity.takes_colliders = entity.takes_colliders && !gives("mass");
    return true;
  }
  if (gives("density")) return false;  // It changes the mass only when Box2D next weighs the body.
  overlay(entity.table, call.values);
  return true;
}

void Playthrough::add_step(const ReplayCall& call) {
  steps_.push_back({.frame = frame_, .verb = call.verb, .order = call.order, .key = call.key, .values = call.values});
  if (call.key == 0) return;
  Entity& entity = entities_[call.key];
  if (call.order == CallOrder::structure || call.order == CallOrder::teleport) {
    last_broadphase_change_ = ++turn_;
    has_setup_structure_ = true;
  }
  if (entity.kind == Kind::collider) entities_[entity.body].takes_keys = false;
  if (call.verb == Verb::spawn) return;
  entity.takes_keys = false;
  entity.is_named = true;
  if (call.verb != Verb::destroy) return;
  const bool is_collider = entity.kind == Kind::collider;
  const std::set<RuleKey> held = rules_of_bodies_[is_collider ? entity.body : call.key];
  for (const RuleKey& key : held) {
    if (!is_collider || std::get<0>(key) == call.key || std::get<1>(key) == call.key) end_rule(key);
  }
}

void Playthrough::end_rule(const RuleKey& key) {
  const auto held = rules_.extract(key);
  if (!held) return;
  for (const ProgramKey collider : {std::get<0>(key), std::get<1>(key)})
    rules_of_bodies_[entities_[collider].body].erase(key);
  if (held.mapped().from >= frame_) return;
  for (Node& table : held.mapped().tables.items) {
    const bool is_for_second = table.find("target") != nullptr;
    table.erase("target");
    Node& action = rule_actions_.emplace_back(
        Node::table({{"do", "contact"},
                     {"target", name_of(is_for_second ? std::get<1>(key) : std::get<0>(key))},
                     {"other", name_of(is_for_second ? std::get<0>(key) : std::get<1>(key))}}));
    overlay(action, table);
    const bool is_brief = held.mapped().from == frame_ - 1;
    action.set(is_brief ? "at" : "from", held.mapped().from);
    if (!is_brief) action.set("to", frame_ - 1);
  }
}

Node Playthrough::table_of(ProgramKey key) const {
  const Entity& entity = entities_.at(key);
  Node table = entity.is_named ? Node::table({{"name", entity.name}}) : Node::table();
  overlay(table, entity.table);
  Node colliders = Node::list();
  for (const ProgramKey collider : entity.colliders) {
    if (entities_.at(collider).is_folded) colliders.items.push_back(table_of(collider));
  }
  if (!colliders.items.empty()) table.set("collider", std::move(colliders));
  inline_lone_collider(table);
  return table;
}

Node Playthrough::action_of(const Step& step) const {
  Node action = Node::table({{"do", word(step.verb)}});
  if (has(step_verbs, step.verb)) return action;
  if (step.verb == Verb::spawn) {
    const Entity& entity = entities_.at(step.key);
    if (entity.kind == Kind::collider) action.set("target", entities_.at(entity.body).name);
    action.set(word(entity.kind), table_of(step.key));
    return action;
  }
  action.set("target", step.key != 0 ? entities_.at(step.key).name : "world");
  if (step.verb != Verb::destroy) action.set(step.verb == Verb::set ? "values" : "value", step.values);
  return action;
}

// Merged actions fire last in their frame. So only calls that were already last may be merged: those found at the start
// of the step, unless a callback then changed the same body, and teleports that came in the order of their bodies.
void Playthrough::write_actions(Node& actions, RepeatedCalls& repeated) {
  constexpr std::size_t often = 4;
  std::map<std::string, std::size_t> counts;
  std::map<ProgramKey, std::size_t> ranks;  // Of the teleported, in the order of their first teleports.
  const auto may_repeat = [](const Step& step) {
    return step.frame != setup && (step.order == CallOrder::last || step.order == CallOrder::teleport);
  };
  for (const Step& step : steps_) {
    if (may_repeat(step)) ++counts[RepeatedCalls::series_of(action_of(step))];
    if (may_repeat(step) && step.order == CallOrder::teleport) ranks.try_emplace(step.key, ranks.size());
  }
  const std::size_t last_rank = ranks.size();
  for (auto start = steps_.begin(), end = start; start != steps_.end(); start = end) {
    end = std::find_if(start, steps_.end(), [&](const Step& step) { return step.frame != start->frame; });
    std::vector<Node> in_place;
    std::size_t rank_limit = last_rank;
    std::set<ProgramKey> changed_by_callbacks;
    for (auto step = std::make_reverse_iterator(end); step != std::make_reverse_iterator(start); ++step) {
      Node action = action_of(*step);
      const bool is_teleport = step->order == CallOrder::teleport;
      if (step->order == CallOrder::callback) changed_by_callbacks.insert(step->key);
      if (may_repeat(*step) && !changed_by_callbacks.contains(step->key) &&
          counts[RepeatedCalls::series_of(action)] >= often && (!is_teleport || ranks[step->key] < rank_limit)) {
        if (is_teleport) rank_limit = ranks[step->key];
        repeated.add(step->frame, action, is_teleport ? rank_limit : last_rank);
        continue;
      }
      if (step->order != CallOrder::last) rank_limit = 0;

      if (step->frame == setup) {
        action.set("setup", true);
      } else {
        action.set("at", step->frame);
      }
      in_place.push_back(std::move(action));
    }
    std::move(in_place.rbegin(), in_place.rend(), std::back_inserter(actions.items));
  }
}

Node Playthrough::settings() const {
  Node world = Node::table({{"rules", word(Rules::box2d)}, {"gravity", gravity_}});
  if (farthest_ > limit::coordinate / 2) world.set("extent", std::min(std::ceil(4.0 * farthest_), limit::most_extent));
  Node solver = Node::table();
  if (step_) {
    solver = Node::table({{"rate", rate_of(step_->time)},
                          {"velocity_iterations", step_->velocity_iterations},
                          {"position_iterations", step_->position_iterations}});
    for (const auto& [key, is_on] : {std::pair("warm_starting", step_->warm_starting),
                                     std::pair("continuous", step_->continuous), std::pair("sleep", step_->sleep)}) {
      if (is_on == 0) solver.set(key, false);
    }
  }
  return Node::table({{"frames", frame_}, {"world", std::move(world)}, {"solver", std::move(solver)}});
}

Playthrough::Written Playthrough::write(const std::string& log_name) {
  while (!rules_.empty()) end_rule(RuleKey(rules_.begin()->first));
  Written written{.scene = settings()};
  Node actions = Node::list();
  Node inputs = Node::table();
  RepeatedCalls repeated;
  write_actions(actions, repeated);
  written.log = repeated.write(actions, inputs);
  std::ranges::move(rule_actions_, std::back_inserter(actions.items));
  if (!written.log.empty()) written.scene.set("inputs", log_name);
  written.scene.set("input", std::move(inputs));
  for (const Kind kind : {Kind::body, Kind::joint}) {
    Node list = Node::list();
    for (const auto& [key, entity] : entities_) {
      if (entity.kind == kind && entity.is_folded) list.items.push_back(table_of(key));
    }
    if (!list.items.empty()) written.scene.set(word(kind), std::move(list));
  }
  if (!actions.items.empty()) written.scene.set("action", std::move(actions));
  return written;
}

}  // namespace restep
