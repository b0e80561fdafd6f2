#include "driver/expectations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <span>
#include <utility>

#include "driver/runtime_context.hpp"
#include "scene/spec/properties.hpp"

namespace restep {

namespace {

std::string moment(const RunView& run) { return fmt::format("frame {} ({:.3f} s)", run.frame, run.time()); }

void set_failure(ExpectationState& tally, FailureKind kind, const RunView& run, std::initializer_list<Id> subjects,
                 std::string text) {
  tally.failure = std::move(text);
  tally.kind = kind;
  tally.frame = run.frame;
  tally.subjects.clear();
  for (const Id id : subjects) {
    if (id != no_id) tally.subjects.push_back(run.entities.name(id));
  }
}

bool is_final_check(const Expectation& expectation) { return expectation.that && !expectation.schedule.given(); }

void count_events(RunView& run, const Expectation& expectation, const EventFilter& filter,
                  std::span<const Event> events, ExpectationState& tally) {
  RuntimeEvalContext context(run, expectation.origin);
  for (const Event& event : events) {
    if (!match_event(filter, event, run, context)) continue;
    ++tally.count;
    if (std::cmp_less_equal(tally.count, expectation.most_events()) || !tally.failure.empty()) continue;
    set_failure(tally, FailureKind::too_many, run, {event.a, event.b},
                fmt::format("the first too many was `{}`{} at {}", run.entities.name(event.a),
                            event.b != no_id ? " with `" + run.entities.name(event.b) + "`" : "", moment(run)));
  }
}

// A touch has no speed or impulse, so a condition on those can't say whether it counts.
void fail_if_touch_has_no_numbers(RunView& run, const Expectation& expectation, std::span<const Event> touches,
                                  ExpectationState& tally) {
  const auto reads_event = [](const Term& term) { return term.op == Term::Op::name && term.name == "event"; };
  EventFilter filter = *expectation.event;
  if (!filter.where || !any_term(*filter.where.term, reads_event)) return;
  filter.where = {};
  RuntimeEvalContext context(run, expectation.origin);
  for (const Event& touch : touches) {
    if (!tally.failure.empty() || !match_event(filter, touch, run, context)) continue;
    set_failure(tally, FailureKind::not_evaluated, run, {touch.a, touch.b},
                fmt::format("couldn't be evaluated at {}: the character `{}` touches `{}`, and a touch has no numbers "
                            "for `where`; give `a` and `b` that leave the character out",
                            moment(run), run.entities.name(touch.a), run.entities.name(touch.b)));
  }
}

// Whether a condition that `is_true` now has been so for as long as `for` asks.
bool has_lasted(bool is_true, Id subject, FrameNumber frame, const Expectation& expectation, ExpectationState& tally) {
  if (!expectation.duration) return is_true;
  if (!is_true) tally.true_since.erase(subject);
  return is_true && tally.true_since.try_emplace(subject, frame).first->second <= frame - expectation.duration->frame;
}

void judge_formula(RunView& run, const Expectation& expectation, ExpectationState& tally) {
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
      } else if (expectation.never && holds) {
        set_failure(tally, FailureKind::wrong_value, run, {id},
                    fmt::format("{} true{}{} at {}{}", expectation.duration ? "has been" : "is", subject(), lasting(),
                                moment(run), values()));
      } else if (!expectation.never && !holds) {
        set_failure(tally, FailureKind::wrong_value, run, {id},
                    fmt::format("is false{} at {}{}", subject(), moment(run), values()));
      }
    } catch (const ExpressionError& error) {
      set_failure(tally, FailureKind::not_evaluated, run, {id},
                  fmt::format("couldn't be evaluated{} at {}: {}", subject(), moment(run), error.what()));
    }
    if (!tally.failure.empty()) return;
  }
}

std::string name_in_reports(const Expectation& expectation) {
  if (!expectation.name.empty()) return expectation.name;
  if (!expectation.event) return expectation.formula().text;
  return fmt::format("the {} count at line {}", word(expectation.event->type), expectation.origin.at.line);
}

// Fills in what names the expectation.
Failure about(const Scene& scene, std::size_t index, Failure failure, const std::string& text) {
  const Expectation& expectation = scene.expectations[index];
  failure.expectation = static_cast<std::uint32_t>(index);
  failure.name = name_in_reports(expectation);
  failure.diagnostic = error_at(expectation.origin.at, (expectation.name.empty() ? "" : expectation.name + ": ") +
                                                           text + which_copy(expectation.origin.indices));
  return failure;
}

std::string count_text(const Expectation& expectation, std::uint64_t count) {
  const std::int64_t least = expectation.least_events();
  const std::int64_t most = expectation.most_events();
  std::string wanted =
      std::cmp_less(count, least) ? fmt::format("at least {}", least) : fmt::format("at most {}", most);
  if (least == most) wanted = fmt::format("exactly {}", least);
  return fmt::format("{} matched, and {} should", counted(count, word(expectation.event->type) + " event"), wanted);
}

// What an expectation that never failed along the way still lacks, once it has seen all that it will see.
std::optional<Failure> shortfall(const RunView& run, std::size_t index, const ExpectationState& tally,
                                 FrameNumber last) {
  const Expectation& expectation = run.scene.expectations[index];
  if (expectation.event) {
    if (std::cmp_greater_equal(tally.count, expectation.least_events())) return std::nullopt;
    return about(run.scene, index, {.kind = FailureKind::too_few, .frame = last, .count = tally.count},
                 count_text(expectation, tally.count));
  }
  const std::string& condition = expectation.formula().text;
  if (tally.count == 0) {
    return about(run.scene, index, {.kind = FailureKind::nothing_judged, .frame = last},
                 fmt::format("`{}` judged nothing: no match of `each` existed when it was due", condition));
  }
  for (const auto& [id, text] : tally.awaited) {
    if (text.empty()) continue;
    Failure failure{.kind = FailureKind::never_true, .frame = last};
    if (run.entities.exists(id)) failure.subjects = {run.entities.name(id)};
    return about(run.scene, index, std::move(failure), fmt::format("`{}` {}", condition, text));
  }
  return std::nullopt;
}

// Whether it holds, whatever the frames to come would show.
bool is_settled(const Expectation& expectation, const ExpectationState& tally) {
  if (expectation.event)
    return !expectation.has_most_events() && std::cmp_greater_equal(tally.count, expectation.least_events());
  const auto is_met = [](const auto& entry) { return entry.second.empty(); };
  return expectation.eventually && expectation.each.empty() && tally.count > 0 &&
         std::ranges::all_of(tally.awaited, is_met);
}

// Whether a run that ended for good at `last` took away the expectation's chance to fail, or one of its `at` times.
bool is_cut_off(const Expectation& expectation, FrameNumber last) {
  const Schedule& schedule = expectation.schedule;
  if (last < schedule.first()) return true;
  if (expectation.never && expectation.duration) return last - schedule.first() < expectation.duration->frame;
  return !expectation.eventually && !schedule.at.empty() && schedule.at.back().frame > last;
}

}  // namespace

Expectations::Expectations(RunView& run, const Scene& scene) : run_(run), tallies_(scene.expectations.size()) {
  for (std::uint32_t i = 0; i < scene.expectations.size(); ++i) {
    const Expectation& expectation = scene.expectations[i];
    const bool watches_touches = expectation.event && (expectation.event->type == EventType::contact_begin ||
                                                       expectation.event->type == EventType::contact_end);
    if (watches_touches && expectation.least_events() == 0) counting_touches_.push_back(i);
  }
}

Failure Expectations::failure(std::size_t index) const {
  const Expectation& expectation = run_.scene.expectations[index];
  const ExpectationState& tally = tallies_[index];
  ensure(!tally.failure.empty(), "an expectation that holds was asked why it failed");
  Failure failure{.kind = tally.kind, .frame = tally.frame, .subjects = tally.subjects};
  if (!expectation.event)
    return about(run_.scene, index, failure, fmt::format("`{}` {}", expectation.formula().text, tally.failure));
  if (tally.kind == FailureKind::not_evaluated)
    return about(run_.scene, index, failure, "this expectation " + tally.failure);
  failure.kind = FailureKind::too_many;
  failure.count = tally.count;
  return about(run_.scene, index, failure, count_text(expectation, tally.count) + "; " + tally.failure);
}

std::vector<Diagnostic> Expectations::failures_at_end(const ExpectationResults& results) const {
  std::vector<Diagnostic> late;
  for (const Failure& failure : results.failures) {
    if (!failure.expectation || tallies_[*failure.expectation].failure.empty()) late.push_back(failure.diagnostic);
  }
  return late;
}

void Expectations::judge_due() {
  just_failed_.clear();
  if (tallies_.empty()) return;
  for (const DueList::Due& due : due_.find(run_.scene.expectation_agenda, run_.frame, run_.events, run_.entities))
    judge(due, run_.events);
  if (!counting_touches_.empty()) judge_touches();
  // An early end is the last frame too.
  for (std::uint32_t i = 0; run_.has_stopped && run_.frame != run_.scene.horizon && i < tallies_.size(); ++i) {
    if (is_final_check(run_.scene.expectations[i])) judge({.place = i}, {});
  }
}

void Expectations::judge_touches() {
  std::vector<Event> now = run_.character_touches();
  const auto sides = [](const Event& touch) { return std::pair(touch.a, touch.collider_b); };
  std::vector<Event> changes;
  std::ranges::set_difference(touches_, now, std::back_inserter(changes), {}, sides, sides);
  for (Event& ended : changes) ended.type = EventType::contact_end;
  std::ranges::set_difference(now, touches_, std::back_inserter(changes), {}, sides, sides);
  touches_ = std::move(now);
  if (changes.empty()) return;
  for (const std::uint32_t place : counting_touches_) {
    const Expectation& expectation = run_.scene.expectations[place];
    ExpectationState& tally = tallies_[place];
    if (expectation.schedule.due(run_.frame) && tally.failure.empty()) {
      fail_if_touch_has_no_numbers(run_, expectation, changes, tally);
      if (!tally.failure.empty()) just_failed_.push_back(place);
    }
    judge({.place = place}, changes);
  }
}

void Expectations::judge(const DueList::Due& due, std::span<const Event> events) {
  const Expectation& expectation = run_.scene.expectations[due.place];
  ExpectationState& tally = tallies_[due.place];
  if (!expectation.schedule.due(run_.frame)) return;
  // A resumed run may have moved the last frame.
  if (is_final_check(expectation)) tally = {};
  const bool had_failed = !tally.failure.empty();
  try {
    const auto [first, end] = DueList::events_of(due, events.size());
    if (expectation.event && first < end)
      count_events(run_, expectation, *expectation.event, events.subspan(first, end - first), tally);
  } catch (const Error& error) {
    set_failure(tally, FailureKind::not_evaluated, run_, {},
                fmt::format("couldn't be evaluated at {}: {}", moment(run_), error.what()));
  }
  if (!expectation.event && !had_failed) judge_formula(run_, expectation, tally);
  if (!had_failed && !tally.failure.empty()) just_failed_.push_back(due.place);
}

ExpectationResults Expectations::sum_up(FrameNumber last_judged, RunEnding ending) const {
  const Scene& scene = run_.scene;
  ExpectationResults results{.last_frame = last_judged, .ending = ending};
  // Such a run has no later frames, so an expectation that has begun is judged on what it has seen.
  const bool is_final = ending == RunEnding::stop_when || ending == RunEnding::program_quit;
  if (is_final && last_judged == 0 && scene.horizon > 0) {
    const Location at = ending == RunEnding::stop_when ? scene.header.stop_when.at : Location{};
    results.failures.push_back({.kind = FailureKind::cut_short,
                                .name = "the run has no step",
                                .diagnostic = error_at(at, describe(ending, 0) + ", so nothing was simulated")});
  }
  for (std::size_t i = 0; i < scene.expectations.size(); ++i) {
    const Expectation& expectation = scene.expectations[i];
    const ExpectationState& tally = tallies_[i];
    const Schedule& schedule = expectation.schedule;
    const bool has_seen_all = last_judged >= (is_final ? schedule.first() : schedule.last(scene.horizon));
    const bool is_stale = is_final_check(expectation) && !has_seen_all;  // Judged at an earlier last frame.
    if (!tally.failure.empty() && !is_stale) {
      results.failures.push_back(failure(i));
    } else if (is_settled(expectation, tally)) {
      ++results.passed;
    } else if (is_final && is_cut_off(expectation, last_judged) && !expectation.optional) {
      results.failures.push_back(
          about(scene, i, {.kind = FailureKind::cut_short, .frame = last_judged},
                describe(ending, last_judged) +
                    ", too soon for this expectation; if that may happen, add `optional = true`"));
    } else if (is_final ? is_cut_off(expectation, last_judged) : !has_seen_all) {
      results.skipped.push_back(name_in_reports(expectation));
    } else if (std::optional<Failure> lacking = shortfall(run_, i, tally, last_judged)) {
      results.failures.push_back(std::move(*lacking));
    } else {
      ++results.passed;
      if (schedule.to && last_judged < schedule.last(scene.horizon))
        results.partly_judged.push_back(name_in_reports(expectation));
    }
  }
  return results;
}

}  // namespace restep
