#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "program/box2d2/repeated_calls.hpp"
#include "program/program_frame.hpp"

namespace restep {

// Collects a program's frames, and writes the scene that replays them.
//
// A call is folded into the table of its body or collider where that has the same effect. Otherwise it becomes an
// action: in its place in time, or with RepeatedCalls if the program makes it often.
class Playthrough {
 public:
  // A scene holds one world. Returns false, and leaves the frame out, if it is of a later one.
  bool add(const ProgramFrame& frame);

  // Why these frames can't be a scene at all. Empty if they can.
  const std::string& why_not_a_scene() const { return why_not_a_scene_; }
  // The first thing that the program did, by `frame`, that a scene can't repeat. Empty if there is none.
  std::string first_unreplayable_call(FrameNumber frame) const;

  struct Written {
    Node scene;
    std::string log;  // The scene names it `log_name`. Empty if it needs none.
  };
  Written write(const std::string& log_name);

 private:
  static constexpr FrameNumber setup = -1;

  struct Entity {
    Kind kind = Kind::body;
    std::string name;
    Node table;
    ProgramKey body = 0;                // Of a collider.
    std::vector<ProgramKey> colliders;  // Of a body.
    FrameNumber born = setup;           // The frame of the actions that it was made among.
    std::uint64_t turn = 0;
    bool is_folded = false;  // It stands in the scene's own lists, or in its body's table.
    bool takes_keys = true;  // No action has touched it yet.
    bool takes_colliders = true;
    bool is_named = true;  // A collider gets a name only if an action needs it.
  };
  struct Step {
    FrameNumber frame = 0;
    Verb verb = Verb::set;
    ReplayCall::Order order = ReplayCall::Order::between;
    ProgramKey key = 0;
    Node values;
  };
  struct HeldRule {
    FrameNumber from = 0;
    Node tables;
  };
  using RuleKey = std::tuple<ProgramKey, ProgramKey, bool>;

  void note_step(const restep_tap::StepSettings& step);
  void spawn(const ReplayCall& call, const EntityChange& change);
  bool fold(const ReplayCall& call, const Body* body);
  void add_step(const ReplayCall& call);
  void end_rule(const RuleKey& key);
  const std::string& name_of(ProgramKey key);
  Node table_of(ProgramKey key) const;
  Node action_of(const Step& step) const;
  void write_actions(Node& actions, RepeatedCalls& repeated);
  Node settings() const;

  FrameNumber frame_ = setup;  // Of the actions that are being added.
  std::int32_t world_ = 0;
  std::map<ProgramKey, Entity> entities_;
  std::vector<Step> steps_;
  std::map<RuleKey, HeldRule> rules_;
  std::map<ProgramKey, std::set<RuleKey>> rules_of_bodies_;
  std::vector<Node> rule_actions_;
  std::uint64_t colliders_ = 0;
  std::uint64_t turn_ = 0;
  // Colliders can be written inside a body's table only if the body was created at or after this turn. Otherwise Box2D
  // would create their proxies in another order.
  std::uint64_t last_broadphase_change_ = 0;
  bool has_setup_structure_ = false;
  bool has_setup_joint_ = false;
  Node gravity_;
  float farthest_ = 0;
  std::optional<restep_tap::StepSettings> step_;
  std::string why_not_a_scene_;
  std::optional<std::pair<FrameNumber, std::string>> unreplayable_;
};

}  // namespace restep
