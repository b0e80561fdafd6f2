#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "engine/core.hpp"

namespace restep {

// This frame's `contact` actions. They do what a program's contact filter, BeginContact and PreSolve would.
class ContactRules {
 public:
  void add(Id collider, Id other, const ContactRule& rule) {
    pairs_[std::minmax(collider, other)].rules.emplace_back(collider, rule);
  }
  void clear() { pairs_.clear(); }

  // `usual` is what the colliders' filters say.
  bool should_collide(Id a, Id b, bool usual);
  // For each PreSolve of a solid contact, and for the begin of a sensor's.
  void apply(b2Contact& contact);

 private:
  struct PairRules {
    std::vector<std::pair<Id, ContactRule>> rules;  // Each with its target.
    std::int64_t filterings = 0;
    std::int64_t updates = 0;
  };

  std::map<std::pair<Id, Id>, PairRules> pairs_;
};

}  // namespace restep
