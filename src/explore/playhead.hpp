#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "driver/inputs.hpp"
#include "explore/search_space.hpp"
#include "run/session.hpp"

namespace restep {

// A moment that the search can go back to. It means "start again and replay the inputs", and a saved state is only a
// short cut to that.
struct Checkpoint {
  FrameNumber frame = 0;
  InputLog log;              // With a state, only the rows that hold from `frame` on are needed.
  std::string state;         // May be empty.
  std::uint64_t digest = 0;  // That a replay must have at `frame`. 0 is unknown.
};

template <class Archive>
void transfer(Archive& archive, Checkpoint& c) {
  archive(c.frame, c.log, c.state, c.digest);
}

// A run under the search's inputs. The search starts, saves and restores runs only here.
class Playhead final : private InputSource {
 public:
  // A program that `starts_afresh` isn't forked from a paused one.
  Playhead(const SearchSpace& space, const Checkpoint& start, bool starts_afresh = false);
  Playhead(const Playhead&) = delete;
  Playhead& operator=(const Playhead&) = delete;
  ~Playhead() override = default;

  Session& session() { return session_; }
  FrameNumber frame() const { return session_.number(); }
  bool has_stopped() const { return session_.view().has_stopped; }

  const InputLog& log() const { return steering_.log; }
  // All that a program has been given, by its clock.
  const InputLog& timed_log() const { return steering_.given; }
  // How many of a program's bodies that are only sensors have been entered in this world. A game may hide a coin that
  // has been taken, and keep its body.
  std::size_t sensors_entered() const { return sensors_entered_.size(); }
  // Sets the varied inputs, from frame `from` on.
  void hold(const std::vector<double>& values, FrameNumber from);
  // Promises that no row up to that frame will be added. A program may then run ahead, and needn't ask at each step.
  void settle(FrameNumber frame) { steering_.settled = frame; }

  // The first invariant that has failed so far.
  std::optional<Failure> failure() const;
  // Goes to the next frame. Returns what failed there, after which the run is over.
  std::optional<Failure> advance();
  // For a Checkpoint's `state`. Empty for a program.
  std::string save() const;

 private:
  std::span<const double> values_at(RunView& view) override;
  Session open(const Checkpoint& start, bool starts_afresh);
  void advance_session();

  const SearchSpace& space_;
  Steering steering_;  // A program reads it by itself.
  InputPlayer scene_inputs_;
  std::vector<double> values_;
  std::set<Id> sensors_entered_;
  Session session_;
};

// A replay differs from the run that it repeats.
struct Unrepeatable : Error {
  explicit Unrepeatable(FrameNumber by_frame);

  FrameNumber frame;
};

}  // namespace restep
