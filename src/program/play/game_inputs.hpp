// Where a game's keys, mouse and `restep_input` values come from.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/inputs.hpp"
#include "harness/protocol.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

using restep_harness::GameAnswer;
using restep_harness::GameMessage;
using restep_harness::Microseconds;

// A search's inputs. From its first row on, they replace the scene's own values of the varied inputs.
struct Steering {
  InputLog log;                     // By frame. While the run is at a frame, rows may be added for later ones.
  std::vector<std::size_t> varied;  // Places in the scene's inputs.
  FrameNumber settled = 0;          // No row up to this frame will be added, so the game may run ahead to it.
  InputLog given;                   // All that the game was given, by its clock. As a scene's log, it repeats the run.
  bool goes_by_clock = false;       // `log` is such a one.

  static Steering replaying(const InputLog& given, const Inputs& inputs);
};

// Answers a game's questions from the scene's log or seed, and from a search.
class LoggedPlayer {
 public:
  explicit LoggedPlayer(const Scene& scene) : scene_(scene), random_(scene) {}

  // It takes over what has been given so far.
  void steer(Steering* steering);

  GameAnswer controls(const GameMessage& question);
  // The game's own value, if the scene has no such input.
  GameAnswer input(const GameMessage& question);
  // Of all the scene's inputs. A log goes by one of the two. Random values go by the time, so they change in menus too.
  std::vector<double> values_at(Microseconds time, FrameNumber frame);
  Microseconds time_of_last_row() const;
  // An error for each input that the game never looked at, and that so can't have tested anything.
  std::vector<Diagnostic> unread_inputs() const;

 private:
  std::size_t rows_due(Microseconds time, FrameNumber frame) const;
  std::vector<double> values_after(std::size_t rows) const;

  // Under steering, says for how long the answer holds.
  GameAnswer lasting(GameAnswer answer, const GameMessage& question) const;
  std::vector<double> give(const GameMessage& question);

  const Scene& scene_;
  InputPlayer random_;
  Steering* steering_ = nullptr;
  std::size_t rows_given_ = 0;
  bool is_holding_back_ = false;
  bool has_read_controls_ = false;
  std::set<std::string> names_read_;
};

// Lets a live player's input through, and keeps it.
class LivePlayer {
 public:
  GameAnswer controls(const GameMessage& question);
  double input(const GameMessage& question);

  // The log lasts until then, so that a replay waits through a long pause after the last key.
  void note_step(Microseconds time) { last_step_ = time; }

  // An [input.NAME] for each key, button and value that was used.
  Node input_tables() const;
  // The log for those, by time.
  std::string log_text() const;

 private:
  struct Column {
    Node table;                              // Its [input.NAME], but for a `range`.
    std::map<Microseconds, double> changes;  // It is 0 before the first.
    Microseconds read_at = -1;

    double latest() const { return changes.empty() ? 0 : changes.rbegin()->second; }
  };

  void note(const std::string& name, const char* key, std::string_view control, Microseconds time, double value);

  std::map<std::string, Column> columns_;
  Controls held_;
  Microseconds last_step_ = 0;
};

}  // namespace restep
