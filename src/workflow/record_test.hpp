// `restep record --test`: what happens before and after the play.
#pragma once

#include <string>

#include "program/play/game_inputs.hpp"
#include "program/play/harness_host.hpp"
#include "workflow/record.hpp"

namespace restep {

// Refuses a path that can't be written, or a scene that holds more than `--test` would write again.
void check_test_path(const std::string& path);

struct LivePlay {
  const LivePlayer& player;
  const GameNotes& notes;
  std::string recording;  // The path of its trace.
};

// Writes the scene and its log, and replays them with no window. If that repeats the play, it records the golden.
void write_test(const RecordRequest& given, const LivePlay& play, const Observer& observer, RecordResult& result);

}  // namespace restep
