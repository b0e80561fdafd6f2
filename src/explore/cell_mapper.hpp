#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "explore/playhead.hpp"
#include "explore/state/relevance.hpp"
#include "explore/tuning.hpp"

namespace restep {

// What the search makes of one frame. Frames with the same `key` count as the same state.
struct Cell {
  std::uint64_t key = 0;
  // The same for each followed thing's place alone. A state is promising if any of these is rare.
  std::vector<std::uint64_t> places;
  std::uint64_t region = 0;  // A coarser place, of the first.
  bool is_airborne = false;
  std::int32_t world = 0;             // A program may have many, in turn.
  std::uint64_t sensors_entered = 0;  // See Playhead.
};

template <class Archive>
void transfer(Archive& archive, Cell& c) {
  archive(c.key, c.places, c.region, c.is_airborne, c.world, c.sensors_entered);
}

// Turns frames into cells. A cell holds where the followed things are, the phase of what moves near the first of them,
// and the play's progress: which things are gone or have been set in motion, and the variables that count keys.
class CellMapper {
 public:
  // `session` is at the search's first frame.
  CellMapper(const SearchSpace& space, Session& session);

  const Tuning& tuning() const { return tuning_; }

  // Call `restart` at the first frame of each run or restore, and `advance` after each later one.
  void restart(Playhead& playhead);
  void advance(Playhead& playhead);
  // Call it after `advance` at each frame of a run with no input. What changes in that run is no progress.
  void learn_from_idle_frame(const RunView& view);

  const Cell& cell() const { return cell_; }
  const std::vector<Id>& followed() const { return followed_; }
  // In metres. The first is where a failure is said to be.
  const Points& positions() const { return positions_; }
  Vec position() const { return positions_.empty() ? Vec{} : positions_[0]; }
  // As of the last frame on the ground.
  bool has_mover_near() const { return !near_.empty(); }
  // A hash of all but the followed things, which tells whether anything is changing.
  std::uint64_t surroundings(const RunView& view) const;

 private:
  // A body that isn't followed, and may move or come and go.
  struct Mover {
    Id id = no_id;
    double reach = 0;
    bool is_dynamic = false;
    bool is_idle_at_start = false;  // It stays where it starts until the player does something.
    Vec start;
  };

  void list_entities(const RunView& view);
  void add_mover(const RunView& view, Id id);
  std::uint64_t progress(const RunView& view) const;
  double bottom_of(const RunView& view, Id id) const;
  bool is_in_the_air(const RunView& view, Id id, const BodyInfo& body) const;
  std::uint64_t phase_near(const RunView& view, Vec place);

  const SearchSpace& space_;
  Relevance relevance_;
  Tuning tuning_;
  double up_ = 1;  // The sign of y.
  double lowest_at_start_ = 0;
  double lowest_ = 0;  // The height of the lowest scenery.
  std::map<Id, Mover> own_movers_;
  std::map<Id, int> idle_switches_;  // How often each body was switched on or off with no input.
  std::set<Id> idle_off_;
  std::set<Id> blinkers_;  // Those that did so more than once.

  std::vector<Id> followed_;
  std::vector<Mover> movers_;
  std::uint64_t missing_ = 0;  // A hash of the entities that are gone or disabled.
  std::uint64_t missing_count_ = 0;
  Id last_first_body_ = no_id;  // Of those at the search's first frame.
  std::uint64_t game_progress_ = 0;
  std::uint64_t lasting_bodies_ = 0;    // A program's, but for dynamic ones that came after the first frame.
  std::vector<double> earlier_values_;  // Of each expression in `also`.
  Vec earlier_velocity_;
  std::vector<std::pair<double, const Mover*>> near_;
  Cell cell_;
  Points positions_;
};

}  // namespace restep
