#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "model/entities.hpp"

namespace restep {

enum class FailureKind : std::uint8_t {
  wrong_value,     // A `that` or an `always` was false, or a `never` was true.
  never_true,      // An `eventually` didn't come true.
  too_many,        // Events.
  too_few,         // Events.
  not_evaluated,   // An expression had no value, as when its body is gone.
  nothing_judged,  // An `each` had no match.
  cut_short,       // The run ended before the expectation could be judged, or before its first step.
  run_broke,       // A body left the world, an action was refused, or a program crashed.
  runs_differ,     // A check compared two runs.
};
constexpr std::string_view spelling(FailureKind /*tag*/) {
  return "wrong_value never_true too_many too_few not_evaluated nothing_judged cut_short run_broke runs_differ";
}

// What went wrong in a run. Code decides by the fields, and only people read `name` and `diagnostic`.
struct Failure {
  FailureKind kind = FailureKind::run_broke;
  FrameNumber frame = 0;
  std::optional<std::uint32_t> expectation;  // Its place in the scene's list.
  Strings subjects;                          // The match of `each`, the sides of the event, or the body that left.
  std::uint64_t count = 0;                   // Of the events that matched.
  std::string error_kind;                    // For `run_broke`: see Error::kind.
  std::string name;                          // The expectation's name, or else its condition.
  Diagnostic diagnostic;

  static Failure of_error(const Error& error, FrameNumber frame) {
    return {.frame = frame, .subjects = error.subjects, .error_kind = error.kind, .diagnostic = error.diagnostics[0]};
  }
};

template <class Archive>
void transfer(Archive& archive, Failure& f) {
  archive(f.kind, f.frame, f.expectation, f.subjects, f.count, f.error_kind, f.name, f.diagnostic);
}

}  // namespace restep
