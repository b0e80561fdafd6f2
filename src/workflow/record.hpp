#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "program/play/pushed_bodies.hpp"
#include "report/outputs.hpp"
#include "results/verdict.hpp"
#include "trace/compare.hpp"
#include "workflow/observer.hpp"

namespace restep {

// The arguments of `restep record`.
struct RecordRequest {
  Strings command;
  OutputOptions outputs;  // One of them may be a .toml.
  std::string test;       // The scene for `--test` to write.
  std::string frames;
  bool table = false;
  std::optional<std::int64_t> world;
  std::optional<double> timeout;
  std::string json;  // The caller writes it.
};

struct RecordResult {
  RunEnd end;
  std::optional<Error> failure;  // Of the program. The outputs hold the frames before it.
  std::string scene;             // Empty if none was asked for.
  bool replays = false;
  std::optional<Difference> difference;
  Strings explanation;  // Of why the scene doesn't replay, or wasn't written.
  // With `--test`, in place of `scene`.
  std::optional<SceneResult> tested;  // Of `test --update`, once the replay has agreed.
  std::vector<PushedBody> pushed;
};

// Beside a scene that `record` writes.
std::string log_path_of(const std::string& scene);

// An interrupt ends the program as if it had quit, so the caller should hold a DeferredInterrupts.
RecordResult record_program(const RecordRequest& given, const Observer& observer);

}  // namespace restep
