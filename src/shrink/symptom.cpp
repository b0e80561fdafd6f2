#include "shrink/symptom.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "check/repeatability.hpp"
#include "model/selector.hpp"
#include "run/session.hpp"
#include "shrink/contact_tracker.hpp"

namespace restep {

namespace {

constexpr double same_place = 1;   // Metres.
constexpr double same_time = 0.5;  // Seconds.

FrameNumber frames_in(double seconds, const Scene& scene) { return std::llround(seconds * scene.solver.rate); }

// The first failure by frame `latest`. Expectations that can fail only at the end of the run come last.
std::optional<Failure> failure_of_run(const ScenePtr& scene, FrameNumber latest) {
  Session session(scene);
  const std::vector<std::size_t>& failed = session.expectations().just_failed();
  while (failed.empty() && !session.at_end()) {
    if (session.number() > latest) return std::nullopt;
    try {
      session.advance();
    } catch (const Error& error) {
      return Failure::of_error(error, session.summary().last_frame + 1);
    }
  }
  if (!failed.empty()) return session.expectations().failure(std::ranges::min(failed));
  const std::vector<Failure> at_end = session.judgement().failures;
  return at_end.empty() ? std::nullopt : std::optional(at_end.front());
}

CheckResult run_check(const ScenePtr& scene, Check check) {
  if (check == Check::order) return check_order(scene, {});  // A scene's sources hold its levels as imported.
  if (check == Check::cold_restore) return check_cold_restore(scene);
  ensure(check == Check::rollback, "shrink was given a check that it can't run");
  Rollback rollback(2);
  for (Session session(scene);; session.advance()) {
    rollback.watch(session);
    if (session.at_end()) return rollback.result(scene);
  }
}

std::optional<Failure> first_failure(const ScenePtr& scene, std::optional<Check> check, FrameNumber latest) {
  if (!check) return failure_of_run(scene, latest);
  const CheckResult result = run_check(scene, *check);
  if (!result.verdict.failed()) return std::nullopt;
  const Difference first = result.difference.value_or(Difference{.frame = scene->last_frame});
  return Failure{.kind = FailureKind::runs_differ,
                 .frame = first.frame,
                 .subjects = {first.body},
                 .diagnostic = error_at({}, fmt::format("`{}` differs: {}", first.body, join(result.details, "; ")))};
}

void add_names_read(const Term& formula, const Scene& scene, Strings& names) {
  any_term(formula, [&](const Term& term) {
    const auto probe = scene.probe_places.find(term.name);
    if (term.op == Term::Op::name && term.property.empty() && probe != scene.probe_places.end())
      add_names_read(*scene.probes[probe->second].formula.term, scene, names);
    if ((term.op == Term::Op::name && !term.property.empty()) ||
        (term.op == Term::Op::text && !is_glob(term.name) && !term.name.starts_with('#')))
      names.push_back(term.name);
    return false;
  });
}

// What the failure is about, and what its expectation reads.
Strings names_in(const Failure& failure, const Scene& scene) {
  Strings names = failure.subjects;
  if (!failure.expectation) return names;
  const Expectation& expectation = scene.expectations[*failure.expectation];
  if (expectation.event) {
    names.insert(names.end(), expectation.event->a.begin(), expectation.event->a.end());
    names.insert(names.end(), expectation.event->b.begin(), expectation.event->b.end());
  } else {
    add_names_read(*expectation.formula().term, scene, names);
  }
  return names;
}

// Measures each operand of the `&&`, `||` and `!` of a condition that should be `wanted`.
template <class Evaluate>
void add_margins(const Term& term, bool wanted, const Evaluate& value_of, std::vector<Margin>& margins) {
  using enum Term::Op;
  if (term.op == logical_and || term.op == logical_or || term.op == logical_not) {
    for (const Term& operand : term.arguments)
      add_margins(operand, wanted != (term.op == logical_not), value_of, margins);
    return;
  }
  const double value = value_of(term);
  const bool compares = (term.op >= less && term.op <= unequal) || term.op == near;
  margins.push_back({.size = compares ? value_of(term.arguments[0]) - value_of(term.arguments[1]) : value,
                     .is_wrong = !std::isnan(value) && (value != 0) != wanted});
}

std::vector<Margin> margins_now(Session& session, const Failure& failure) {
  std::vector<Margin> margins;
  if (failure.kind != FailureKind::wrong_value && failure.kind != FailureKind::never_true) return margins;
  const Expectation& expectation = session.scene()->expectations.at(failure.expectation.value());
  const Id it = failure.subjects.empty() ? no_id : session.view().entities.find(failure.subjects[0]);
  const bool can_read = expectation.each.empty() || it != no_id;
  const auto value_of = [&](const Term& term) {
    return can_read ? session.value_of(term, expectation.origin, it).value_or(NAN) : NAN;
  };
  add_margins(*expectation.formula().term, !expectation.never, value_of, margins);
  return margins;
}

// A count must be the same. Any other margin must keep its sign, and its size within a factor of two.
bool is_like(const Margin& found, const Margin& wanted) {
  if (!wanted.is_wrong) return true;
  if (!found.is_wrong || found.size * wanted.size < 0) return false;
  if (std::abs(found.size - wanted.size) <= 2 * wanted.step) return true;
  if (wanted.size == std::round(wanted.size)) return false;
  return std::abs(found.size) <= 2 * std::abs(wanted.size) && std::abs(wanted.size) <= 2 * std::abs(found.size);
}

// Runs to the failure again, now that it is known what to look at. `seconds` is how long touches count for.
Symptom observe(const ScenePtr& scene, Failure failure, Strings names, double seconds) {
  ContactTracker tracker(std::move(names));
  const FrameNumber last = failure.frame - (failure.kind == FailureKind::run_broke ? 1 : 0);
  std::vector<std::vector<Margin>> recent;  // Of the last three frames.
  for (Session session(scene);; session.advance()) {
    tracker.watch(session.run(), session.number() >= last - frames_in(seconds, *scene));
    if (session.number() + 2 >= last) recent.push_back(margins_now(session, failure));
    if (session.number() >= last) break;
  }
  std::vector<Margin> margins = recent.back();
  for (std::size_t i = 0; i < margins.size() && recent.size() == 3; ++i) {
    const double step = std::abs(recent[1][i].size - recent[0][i].size);
    if (!std::isnan(step)) margins[i].step = step;
  }
  return {.failure = std::move(failure),
          .margins = std::move(margins),
          .subjects = tracker.positions(),
          .touched = tracker.touched(),
          .connected = tracker.connected()};
}

}  // namespace

std::optional<Symptom> find_symptom(const ScenePtr& scene, std::optional<Check> check) {
  const std::optional<Failure> failure = first_failure(scene, check, limit::frames);
  if (!failure) return std::nullopt;
  Symptom symptom = observe(scene, *failure, names_in(*failure, *scene), 1);
  symptom.check = check;
  return symptom;
}

std::optional<FrameNumber> shows_symptom(const ScenePtr& scene, const Symptom& wanted, FrameNumber start) {
  const Failure& original = wanted.failure;
  ensure(scene->expectations.size() == (original.expectation ? 1U : 0U), "a smaller scene has other expectations");
  const FrameNumber slack = frames_in(same_time, *scene);
  const std::optional<Failure> failure = first_failure(scene, wanted.check, original.frame - start + slack);
  if (!failure || failure->kind != original.kind || failure->error_kind != original.error_kind ||
      failure->count != original.count || failure->expectation.has_value() != original.expectation.has_value() ||
      std::abs(failure->frame + start - original.frame) > slack)
    return std::nullopt;
  Strings names;
  for (const auto& subject : wanted.subjects) names.push_back(subject.first);
  const Symptom found = observe(scene, *failure, names, 1 + same_time);
  for (const auto& [name, place] : wanted.subjects) {
    // A body that is thrown out of the world may go any way.
    const double reach =
        original.kind == FailureKind::run_broke ? std::max(same_place, length(place) / 100) : same_place;
    const auto now = found.subjects.find(name);
    if (now == found.subjects.end() || length(now->second - place) > reach) return std::nullopt;
  }
  if (!std::ranges::equal(found.margins, wanted.margins, is_like) ||
      !std::ranges::includes(found.touched, wanted.touched))
    return std::nullopt;
  return failure->frame;
}

bool is_free_of(const ScenePtr& scene, const Symptom& symptom) {
  return !first_failure(scene, symptom.check, limit::frames);
}

}  // namespace restep
