#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/io/files.hpp"
#include "program/listener.hpp"
#include "program/play/game_inputs.hpp"
#include "program/play/private_display.hpp"

namespace restep {

// What a run has seen of the game itself, beside its frames.
struct GameNotes {
  bool asks_to_reload = false;       // It calls `restep_reload_due`.
  std::vector<FrameNumber> reloads;  // The frames after which that was true.
  std::set<std::string> wrote;       // The first few files that it wrote outside its empty home.
  std::set<std::string> probes_set;  // By `restep_probe`.
  std::optional<Vec> screen;         // The size of a live player's.

  // Why two runs may differ, if `wrote` isn't empty.
  std::string blame_files() const;
};

struct HarnessOptions {
  LivePlayer* player = nullptr;      // Somebody plays the game, in its window and in real time.
  std::vector<FrameNumber> reloads;  // `restep_reload_due` is true once, at or after each. They rise.
  Steering* steering = nullptr;
  GameNotes* notes = nullptr;  // Filled in as the run goes.
};

// restep's end of harness/protocol.hpp. A game that asks something waits until `serve` is called.
class HarnessHost {
 public:
  // `origin` is that of the paused game, if this run is a copy of one.
  HarnessHost(const Scene& scene, HarnessOptions options, const HarnessHost* origin = nullptr);

  const std::string& socket_name() const { return listener_.name(); }
  // Those that are readable when there is something to serve.
  std::vector<int> descriptors() const;
  // The folder that stands in for the player's home. Null on the real clock.
  const GameFolder* folder() const { return folder_ ? &*folder_ : nullptr; }

  // Takes in what the game has said, and answers at most one question. One that comes after step `frame` waits,
  // since a search may not have chosen those inputs yet.
  void serve(FrameNumber frame);
  // What a game that has paused says. `serve` leaves that to the caller. Null if it hasn't.
  const GameMessage* pause() const;
  // Waits for the next thing that a paused game says. Null if it has ended.
  const GameMessage* await_pause();
  void reply(const GameAnswer& answer);
  // A game that asks anything more then ends, with its files written.
  void hang_up();
  // Whether the game has taken no step for some virtual seconds, with no more input to come.
  bool is_idle() const;
  // "it showed 300 pictures and looked for input 300 times in 5 s of its clock"
  std::string activity() const;
  const GameNotes& notes() const { return notes_; }
  std::vector<Diagnostic> unread_inputs() const { return logged_.unread_inputs(); }

  // Call these for each frame in turn. The inputs are those that were held when the frame's step began, or with a log
  // that goes by frame, that frame's.
  std::vector<double> inputs_at(FrameNumber frame);
  // The probes that the game set between that frame's step and the next.
  std::map<std::string, double> probes_at(FrameNumber frame);

 private:
  Microseconds idle_time() const;
  void take_news();
  void take_news_of(FrameNumber frame);
  bool take_news_from(int connection);
  void note(const GameMessage& message);
  GameAnswer answer(const GameMessage& question);

  const Scene& scene_;
  HarnessOptions options_;
  GameNotes own_notes_;
  GameNotes& notes_;
  Listener listener_;
  std::vector<Descriptor> connections_;  // One for each of the program's processes that has said something.
  std::optional<GameFolder> folder_;
  std::optional<PrivateDisplay> display_;
  LoggedPlayer logged_;
  std::optional<GameMessage> question_;  // Not yet answered.
  int asker_ = -1;
  GameMessage latest_;
  std::uint64_t polls_ = 0;
  Microseconds last_step_ = 0;
  std::size_t reloads_done_ = 0;
  struct Step {
    Microseconds time = 0;
    std::size_t rows_given = 0;  // Of the steering.
  };
  std::map<FrameNumber, Step> steps_;  // Of the frames that haven't been taken yet.
  std::map<FrameNumber, std::map<std::string, double>> probes_;
};

}  // namespace restep
