#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "driver/input_source.hpp"
#include "process/process.hpp"
#include "run/session.hpp"

namespace restep {

struct ControllerOptions {
  std::string command;  // Empty for none, and "-" for our own standard input and output.
  std::int64_t decide_every = 1;
  std::optional<double> answer_timeout;  // Seconds.
};

constexpr double default_answer_timeout = 20;

// The words of the command, split as a shell would. No shell runs.
Strings controller_words(const std::string& command);

// Refuses options that make no sense for this scene. `overrides` are those of the command line.
void check_controller(const ControllerOptions& options, const Scene& scene, const Strings& overrides);

// A user's program as the source of a run's inputs. It is sent each frame as a line of JSON, and answers with a line of
// inputs. One serves many runs in turn, and is started again after it has failed.
class Controller final : public InputSource {
 public:
  explicit Controller(ControllerOptions options) : options_(std::move(options)) {}
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;
  // Closes the program's input, and gives it time to end.
  ~Controller() override;

  // Before the Session is made.
  void begin_run(const Scene& scene);
  // Sends the last line, which gets no answer. `failure` is why the run broke, if it did.
  void end_run(Session& session, const std::optional<Error>& failure);

  bool previews(FrameNumber frame) const override { return frame % options_.decide_every == 0; }
  void preview(const RunView& view, const Frame& poses) override;
  std::span<const double> values_at(RunView& view) override;

 private:
  void start();
  void note_events(const RunView& view);
  std::string describe(const RunView& view, const Frame& poses);
  void send(const std::string& line);
  bool receive_some();
  std::string receive_line();
  void read_answer(const std::string& line);
  [[noreturn]] void fail(const std::string& what);

  ControllerOptions options_;
  std::optional<Process> process_;
  std::string received_;
  std::string last_sent_;
  bool has_ended_a_run_ = false;  // Since it started.

  const Scene* scene_ = nullptr;
  std::vector<double> values_;
  std::string events_;            // As JSON, since the last line.
  FrameNumber noted_frame_ = -1;  // The last whose events are in `events_`.
  bool has_failed_ = false;
  std::unordered_map<Id, std::string> body_names_;  // As JSON.
  Strings value_names_;                             // Likewise; empty for an input.
};

}  // namespace restep
