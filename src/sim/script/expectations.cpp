#include "sim/script/expectations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "scene/spec/properties.hpp"
#include "sim/script/runtime_context.hpp"

namespace restep {

namespace {

std::string moment(const Run& run) {
  return fmt::format("frame {} ({:.3f} s)", run.frame, static_cast<double>(run.frame) * run.dt());
}

bool is_final_check(const Expectation& expectation) { return expectation.that && !expectation.schedule.given(); }

void count_events(Run& run, const Expectation& expectation, const EventFilter& filter, std::span<const Event> events,
                  ExpectationState& tally) {
  RuntimeEvalContext context(run, expectation.origin);
  const std::optional<std::int64_t> most = expectation.count ? expectation.count : expectation.max_count;
  for (const Event& event : events) {
    if (!match_event(filter, event, run, context) || std::cmp_less_equal(++tally.count, most.value_or(INT64_MAX)))
      continue;
    if (tally.failure.empty())
      tally.failure = fmt::format("the first too many was `{}`{} at {}", run.entities.name(event.a),
                                  event.b != no_id ? " with `" + run.entities.name(event.b) + "`" : "", moment(run));
  }
}

// Whether a condition that `is_true` now has been so for as long as `for` asks.
bool has_lasted(bool is_true, Id subject, FrameNumber frame, const Expectation& expectation, ExpectationState& tally) {
  if (!expectation.duration) return is_true;
  if (!is_true) tally.true_since.erase(subject);
  return is_true && tally.true_since.try_emplace(subject, frame).first->second <= frame - expectation.duration->frame;
}

void judge_formula(Run& run, const Expectation& expectation, ExpectationState& tally) {
  const Formula& formula = expectation.formula();
  RuntimeEvalContext context(run, expectation.origin);
  std::map<const Term*, double> known_calls;
  if (!expectation.each.empty()) context.known_calls = &known_calls;
  for (const Id id : expectation.each.empty() ? std::vector{no_id}
                                              : run.entities.select(expectation.each, kinds_of_it(*formula.term))) {
    const auto awaited = tally.awaited.find(id);
    if (awaited != tally.awaited.end() && awaited->second.empty()) continue;
    context.it = id;
    ++tally.count;
    const auto subject = [&] { return id != no_id ? fmt::format(" for `{}`", run.entities.name(id)) : ""; };
    const auto values = [&] {
      const std::string list = context.values_in(formula);
      return list.empty() ? list : ": " + list;
    };
    try {
      const bool holds = has_lasted(evaluate(*formula.term, context) != 0, id, run.frame, expectation, tally);
      const auto lasting = [&] {
        return expectation.duration
                   ? fmt::format(" for {} on end",
                                 counted(static_cast<std::uint64_t>(expectation.duration->frame), "frame"))
                   : "";
      };
      if (expectation.eventually) {
        // The values are worked out only where they may be shown.
        const bool is_last = run.has_stopped || run.frame >= expectation.schedule.last(run.scene.horizon);
        if (holds || is_last || awaited == tally.awaited.end())
          tally.awaited[id] =
              holds ? "" : fmt::format("was never true{}{}; at {}{}", subject(), lasting(), moment(run), values());
      } else if (expectation.never) {
        if (holds)
          tally.failure = fmt::format("{} true{}{} at {}{}", expectation.duration ? "has been" : "is", subject(),
                                      lasting(), moment(run), values());
      } else if (!holds) {
        tally.failure = fmt::format("is false{} at {}{}", subject(), moment(run), values());
      }
    } catch (const ExpressionError& error) {
      tally.failure = fmt::format("couldn't be evaluated{} at {}: {}", subject(), moment(run), error.what());
    }
    if (!tally.failure.empty()) return;
  }
}

// Empty if it holds; nothing if the run ended too soon to say.
std::optional<std::string> event_outcome(const Expectation& expectation, const ExpectationState& tally, bool whole) {
  const bool bounded = expectation.count || expectation.max_count;
  const std::int64_t least = expectation.count.value_or(expectation.min_count.value_or(bounded ? 0 : 1));
  const std::int64_t most = expectation.count.value_or(expectation.max_count.value_or(INT64_MAX));
  const bool too_few = std::cmp_less(tally.count, least);
  if (tally.failure.starts_with("couldn't")) return "this expectation " + tally.failure;
  if (tally.failure.empty() && !whole && (too_few || bounded)) return std::nullopt;
  if (tally.failure.empty() && !too_few) return "";
  std::string wanted = least == most ? fmt::format("exactly {}", least) : fmt::format("at least {}", least);
  if (least != most && !too_few) wanted = fmt::format("at most {}", most);
  return fmt::format("{} matched, and {} should{}",
                     counted(tally.count, word(expectation.event.value_or(EventFilter{}).type) + " event"), wanted,
                     tally.failure.empty() ? "" : "; " + tally.failure);
}

std::optional<std::string> formula_outcome(const Expectation& expectation, const ExpectationState& tally, bool whole) {
  const auto fails = [&](const std::string& how) { return fmt::format("`{}` {}", expectation.formula().text, how); };
  if (!tally.failure.empty()) return fails(tally.failure);
  const auto unmet = std::ranges::find_if(tally.awaited, [](const auto& entry) { return !entry.second.empty(); });
  const bool settled =
      expectation.eventually && expectation.each.empty() && tally.count > 0 && unmet == tally.awaited.end();
  if (!whole && !settled) return std::nullopt;
  if (tally.count == 0) return fails("judged nothing: no match of `each` existed when it was due");
  return unmet != tally.awaited.end() ? fails(unmet->second) : "";
}

// Whether a run that stopped at `last` took away the expectation's chance to fail, or one of the times that it lists.
bool is_cut_off(const Expectation& expectation, FrameNumber last) {
  const Schedule& schedule = expectation.schedule;
  if (expectation.never && expectation.duration) return last - schedule.first() < expectation.duration->frame;
  return !expectation.eventually && !schedule.at.empty() && schedule.at.back().frame > last;
}

Diagnostic message_about(const Expectation& expectation, const std::string& outcome) {
  return error_at(expectation.origin.at,
                  (expectation.name.empty() ? outcome : fmt::format("{}: {}", expectation.name, outcome)) +
                      which_copy(expectation.origin.indices));
}

}  // namespace

Diagnostic Expectations::failure_message(std::size_t index) const {
  const Expectation& expectation = run_.scene.expectations[index];
  return message_about(
      expectation,
      (expectation.event ? event_outcome : formula_outcome)(expectation, tallies_[index], true).value_or(""));
}

std::vector<Diagnostic> Expectations::failures_at_end(const ExpectationResults& results) const {
  std::set<std::string> earlier;
  for (std::size_t i = 0; i < tallies_.size(); ++i) {
    if (!tallies_[i].failure.empty()) earlier.insert(failure_message(i).message);
  }
  std::vector<Diagnostic> late = results.failures;
  std::erase_if(late, [&](const Diagnostic& failure) { return earlier.contains(failure.message); });
  return late;
}

void Expectations::judge_due() {
  just_failed_.clear();
  if (tallies_.empty()) return;
  for (const DueList::Due& due : due_.find(run_.scene.expectation_agenda, run_.frame, run_.events, run_.entities))
    judge(due);
  // An early end is the last frame too.
  for (std::uint32_t i = 0; run_.has_stopped && run_.frame != run_.scene.horizon && i < tallies_.size(); ++i) {
    if (is_final_check(run_.scene.expectations[i])) judge({.place = i});
  }
}

void Expectations::judge(const DueList::Due& due) {
  const Expectation& expectation = run_.scene.expectations[due.place];
  ExpectationState& tally = tallies_[due.place];
  if (!expectation.schedule.due(run_.frame)) return;
  // A resumed run may have moved the last frame.
  if (is_final_check(expectation)) tally = {};
  const bool had_failed = !tally.failure.empty();
  try {
    const auto [first, end] = DueList::events_of(due, run_.events.size());
    if (expectation.event && first < end)
      count_events(run_, expectation, *expectation.event, std::span(run_.events).subspan(first, end - first), tally);
  } catch (const Error& error) {
    tally.failure = fmt::format("couldn't be evaluated at {}: {}", moment(run_), error.what());
  }
  if (!expectation.event && !had_failed) judge_formula(run_, expectation, tally);
  if (!had_failed && !tally.failure.empty()) just_failed_.push_back(due.place);
}

ExpectationResults Expectations::sum_up(FrameNumber last_judged, bool has_quit) const {
  const Run& run = run_;
  ExpectationResults judgement;
  for (std::size_t i = 0; i < run.scene.expectations.size(); ++i) {
    const Expectation& expectation = run.scene.expectations[i];
    // `stop_when` ends the run for good, so an expectation that has begun by then is judged on what it has seen.
    const bool whole =
        last_judged >= (run.has_stopped ? expectation.schedule.first() : expectation.schedule.last(run.scene.horizon));
    const ExpectationState tally = whole || !is_final_check(expectation) ? tallies_[i] : ExpectationState{};
    std::optional<std::string> outcome =
        expectation.event ? event_outcome(expectation, tally, whole) : formula_outcome(expectation, tally, whole);
    if (has_quit && (!outcome || (outcome->empty() && is_cut_off(expectation, last_judged))))
      outcome = fmt::format("the program ended at frame {}, too soon for this expectation", last_judged);
    if (!outcome || outcome->empty()) {
      ++(outcome && !(run.has_stopped && is_cut_off(expectation, last_judged)) ? judgement.passed : judgement.skipped);
    } else {
      judgement.failures.push_back(message_about(expectation, *outcome));
      const std::string condition =
          expectation.event
              ? fmt::format("the {} count at line {}", word(expectation.event->type), expectation.origin.at.line)
              : expectation.formula().text;
      judgement.failed.push_back(expectation.name.empty() ? condition : expectation.name);
    }
  }
  return judgement;
}

}  // namespace restep
