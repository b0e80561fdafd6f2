#pragma once

#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "base/archive.hpp"
#include "engine/core.hpp"

namespace restep {

// Every joint, enabled or not. World's methods of the same names have the contracts. What differs between the types of
// joint is in internals/joint_types.cpp.
class Joints {
 public:
  explicit Joints(EngineCore& core);

  // Restore after the bodies, and before the contacts.
  void save(Writer& writer) const;
  void restore(Reader& reader);

  void add(Id id, Id a, Id b, const Joint& joint, std::array<Id, 2> geared);
  std::vector<Id> gears_of(Id joint) const;
  void update(Id id, const Joint& joint);
  void remove(Id id);
  // After each engine step. Disables the joints that bore too much, and adds a `joint_break` event for each.
  void break_overloaded();

  std::vector<Id> attached_to(Id body) const;
  std::pair<Id, Id> bodies_of(Id id) const;
  JointInfo info(Id id) const;
  double max_error() const;

 private:
  JointRecord& add_record(Id id, Id a, Id b);
  void apply(JointRecord& record, const Joint& joint);
  void index_gear(const JointRecord& record);
  void enable(JointRecord& record, bool collide_connected);
  void disable(JointRecord& record);

  EngineCore& core_;
  b2Body* ground_;  // Stands for the world in joints. It has no shape, so a joint to it disables no collision.
  IdMap<JointRecord> records_;
  std::map<Id, JointRecord*> breakable_;
  std::set<std::pair<Id, Id>> gears_;  // A joint, and a gear on it.
};

}  // namespace restep
