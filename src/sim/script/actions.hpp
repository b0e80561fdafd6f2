#pragma once

#include <cstdint>
#include <vector>

#include "driver/due_list.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

struct Run;

// Fires the scene's [[action]] tables, and counts their firings.
class Actions {
 public:
  Actions(Run& run, const Scene& scene) : run_(run), firings_(scene.actions.size()) {}

  // Fires those that are due, in the scene's order. `events` are the current frame's, for `on`. Throws an Error if an
  // action's value turns out to be invalid.
  void apply(const std::vector<Event>& events);
  // Fires those marked `setup`, before frame 0.
  void apply_setup();
  // Those that fired just before the current frame, in order.
  const std::vector<std::size_t>& just_fired() const { return just_fired_; }
  bool has_fired(std::size_t index) const { return firings_[index] > 0; }

  template <class Archive>
  friend void transfer(Archive& archive, Actions& actions) {
    transfer_sized(archive, actions.firings_);
  }

 private:
  void fire(std::size_t index, const Event* event, std::size_t event_number);

  Run& run_;
  std::vector<std::uint64_t> firings_;
  std::vector<std::size_t> just_fired_;
  DueList due_;
};

}  // namespace restep
