#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "program/play/harness_host.hpp"
#include "program/process.hpp"
#include "program/table_frames.hpp"
#include "program/tap_decoder.hpp"

namespace restep {

class PausedGame;

struct ProgramOptions {
  LaunchOptions launch;
  HarnessOptions harness;
  std::optional<double> timeout;  // In seconds, for the whole run.
  std::function<void(const ProgramFrame&)> on_frame;
  // True once the caller knows that the run has failed. A program that then stops stepping isn't waited for long.
  const bool* has_failed = nullptr;
  std::optional<double> patience;  // Seconds with no step, after its first, that count as a hang.
  PausedGame* origin = nullptr;    // To fork, in place of starting the program.
};

// For one of the many runs of a search. With no `origin` it starts afresh.
ProgramOptions steered(Steering& steering, PausedGame* origin = nullptr);
// The Error::kind of a run that outlasts its `patience`.
constexpr const char* hang_kind = "hang";
constexpr double hang_seconds = 10;  // A steered run's `patience`.

// One run of a [program], frame by frame.
class ProgramRun {
 public:
  // Starts it, and waits for its first step.
  ProgramRun(const Scene& scene, ProgramOptions options);

  // Throws an Error in place of the frame that the program's crash, or its damaged output, took away.
  ProgramFrame next();
  // Whether the program ended well after the frame that `next` gave last. It waits to find out.
  bool has_ended();

  // By its first step that took any time.
  double rate() const { return rate_; }
  // The set of BodyState::Field that it reports.
  unsigned fields() const { return table_ ? table_->fields() : bits(BodyState::field_count) - 1; }
  const std::vector<Diagnostic>& warnings() const { return warnings_; }
  // Once the run is over: an error for each input that the game never read, and each probe that it never set.
  std::vector<Diagnostic> unused_inputs_and_probes() const;

 private:
  using Clock = std::chrono::steady_clock;

  void wait_for(std::size_t frames);
  bool read_more();
  void read_table();
  void end_program();
  void fail(Exit exit, const std::string& message, const std::string& kind = {});
  void find_rate();
  void watch_time_step(const ProgramFrame& frame);

  const Scene& scene_;
  const ProgramSpec& spec_;
  ProgramOptions options_;
  HarnessHost harness_;
  ProgramProcess process_;
  TapDecoder decoder_;
  std::optional<TableFrames> table_;
  std::string bytes_;
  std::string_view inherited_;  // What its origin's tap had sent, and hasn't been read yet.
  std::deque<ProgramFrame> frames_;
  FrameNumber number_ = 0;  // Of the next frame.
  bool is_over_ = false;
  bool was_idle_ = false;  // So we ended it.
  std::optional<Error> failure_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_progress_ = started_;
  double rate_;
  std::optional<float> time_step_;
  bool has_paused_ = false;
  bool has_varied_ = false;
  std::vector<Diagnostic> warnings_;
};

// The shortest rate whose step is this very float.
double rate_of(float time_step);

}  // namespace restep
