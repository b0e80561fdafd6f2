#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "program/program_frame.hpp"
#include "program/repeated_calls.hpp"

namespace restep {

// Collects a program's frames, and writes the scene that replays them.
//
// A call is folded into the table of its body or collider where that has the same effect. Otherwise it becomes an
// action: in its place in time, or with RepeatedCalls if the program makes it often.
class Playthrough {
 public:
  void add(const ProgramFrame& frame);

  // Why these frames can't be a scene at all. Empty if they can.
  const std::string& obstacle() const { return obstacle_; }
  // The first thing that the program did, by `frame`, that a scene can't repeat. Empty if there is none.
  std::string trouble_by(FrameNumber frame) const;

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
    ProgramCall::Order order = ProgramCall::Order::between;
    ProgramKey key = 0;
    Node values;
  };
  struct HeldRule {
    FrameNumber from = 0;
    Node tables;
  };
  using RuleKey = std::tuple<ProgramKey, ProgramKey, bool>;

  void note_step(const restep_tap::StepSettings& step);
  void spawn(const ProgramCall& call);
  bool fold(const ProgramCall& call);
  void add_step(const ProgramCall& call);
  void end_rule(const RuleKey& key);
  const std::string& name_of(ProgramKey key);
  Node table_of(ProgramKey key) const;
  Node action_of(const Step& step) const;
  void write_actions(Node& actions, RepeatedCalls& repeated);
  Node settings() const;

  FrameNumber frame_ = setup;  // Of the actions that are being added.
  std::map<ProgramKey, Entity> entities_;
  std::vector<Step> steps_;
  std::map<RuleKey, HeldRule> rules_;
  std::vector<Node> rule_actions_;
  std::uint64_t colliders_ = 0;
  std::uint64_t turn_ = 0;
  std::uint64_t barrier_ = 0;  // A body from before this turn can't take a collider without changing their order.
  bool has_setup_structure_ = false;
  bool has_setup_joint_ = false;
  Node gravity_;
  float farthest_ = 0;
  std::optional<restep_tap::StepSettings> step_;
  std::string obstacle_;
  std::optional<std::pair<FrameNumber, std::string>> trouble_;
};

}  // namespace restep
