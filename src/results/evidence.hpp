#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"

namespace restep {

enum class Outcome : std::uint8_t { pass, fail, skip };
constexpr std::string_view spelling(Outcome /*tag*/) { return "pass fail skip"; }

// What a check looked at.
struct Evidence {
  std::uint64_t frames = 0;        // Frame 0 counts.
  std::uint64_t expectations = 0;  // That were judged, and held.
  Strings values;                  // What else was judged in those frames: "hashes", "x", "events", "the goal".
  bool ended_as_planned = false;   // At its last frame or by `stop_when`, and not by a crash or an interrupt.
  Strings left_out;                // What a reader may take for judged, and wasn't. Every report prints these lines.
};

// Every command's answer. Only `from` can make a pass, so a new check that forgets to judge is skipped.
class Verdict {
 public:
  // For a check that found nothing wrong. It fails all the same if the run ended unplanned, and is skipped if nothing
  // was judged.
  static Verdict from(Evidence evidence) {
    const bool has_judged = evidence.frames > 0 && (evidence.expectations > 0 || !evidence.values.empty());
    if (!evidence.ended_as_planned) return fail(std::move(evidence));
    return {has_judged ? Outcome::pass : Outcome::skip, std::move(evidence)};
  }
  static Verdict fail(Evidence evidence = {}) { return {Outcome::fail, std::move(evidence)}; }
  // For a check that was asked for and can't be made.
  static Verdict skip(std::string reason) { return {Outcome::skip, {.left_out = {std::move(reason)}}}; }
  // Skipped, with nothing to say.
  Verdict() = default;

  Outcome outcome() const { return outcome_; }
  bool passed() const { return outcome_ == Outcome::pass; }
  bool failed() const { return outcome_ == Outcome::fail; }
  const Evidence& evidence() const { return evidence_; }

  template <class Archive>
  friend void transfer(Archive& archive, Verdict& verdict) {
    Evidence& e = verdict.evidence_;
    archive(verdict.outcome_, e.frames, e.expectations, e.values, e.ended_as_planned, e.left_out);
  }

 private:
  Verdict(Outcome outcome, Evidence evidence) : outcome_(outcome), evidence_(std::move(evidence)) {}

  Outcome outcome_ = Outcome::skip;
  Evidence evidence_;
};

}  // namespace restep
