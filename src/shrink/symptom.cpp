#include "shrink/symptom.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "check/repeatability.hpp"
#include "model/selector.hpp"
#include "run/session.hpp"

namespace restep {

namespace {

constexpr double same_place = 1;   // Metres.
constexpr double same_time = 0.5;  // Seconds.
constexpr double touching_gap = 0.05;

FrameNumber frames_in(double seconds, const Scene& scene) { return std::llround(seconds * scene.solver.rate); }

// The first failure by frame `latest`: only its kind, message and frame. Expectations that can fail only at the end of
// the run come last.
std::optional<Symptom> first_failure(const ScenePtr& scene, std::size_t expectations, FrameNumber latest) {
  Session simulation(scene);
  const Expectations& judge = simulation.expectations();
  const auto failed = [&](std::size_t i) {
    return Symptom{.expectation = i, .message = judge.failure_message(i).message, .frame = simulation.number()};
  };
  for (;;) {
    if (const auto first = std::ranges::min_element(judge.just_failed());
        first != judge.just_failed().end() && *first < expectations)
      return failed(*first);
    if (simulation.at_end() || simulation.number() > latest) break;
    try {
      simulation.advance();
    } catch (const Error& error) {
      return Symptom{.message = error.what(), .frame = simulation.summary().last_frame + 1};
    }
  }
  if (!simulation.at_end()) return std::nullopt;
  for (const Failure& failure : simulation.judgement().failures) {
    if (failure.expectation && *failure.expectation < expectations)
      return Symptom{
          .expectation = *failure.expectation, .message = failure.diagnostic.message, .frame = simulation.number()};
  }
  return std::nullopt;
}

std::optional<Symptom> failure_of_check(const ScenePtr& scene, Check check) {
  CheckResult result;
  if (check == Check::order) {
    result = check_order(scene, {});
  } else if (check == Check::rollback) {
    Rollback rollback(2);
    for (Session simulation(scene);; simulation.advance()) {
      rollback.watch(simulation);
      if (simulation.at_end()) break;
    }
    result = rollback.result(scene);
  } else {
    result = check_cold_restore(scene);
  }
  if (!result.verdict.failed()) return std::nullopt;
  const Difference first = result.difference.value_or(Difference{.frame = scene->last_frame});
  return Symptom{.check = check,
                 .message = fmt::format("`{}` differs: {}", first.body, join(result.details, "; ")),
                 .frame = first.frame};
}

// A message without its numbers, so that "at frame 12: ..." equals "at frame 9: ...".
std::string wording_of(std::string message) {
  std::erase_if(message, [](char c) { return is_digit(c) || c == '.' || c == '-'; });
  return message;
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

// What the failure reads, and what its message names.
Strings names_in(const Symptom& symptom, const Scene& scene) {
  Strings names;
  const Strings parts = split(symptom.message, '`');
  for (std::size_t i = 1; i < parts.size(); i += 2) names.push_back(parts[i]);
  if (!symptom.expectation) return names;
  const Expectation& expectation = scene.expectations[*symptom.expectation];
  if (!expectation.event) add_names_read(*expectation.formula().term, scene, names);
  for (const Strings& side :
       expectation.event ? std::vector{expectation.event->a, expectation.event->b} : std::vector<Strings>())
    names.insert(names.end(), side.begin(), side.end());
  return names;
}

// Follows some bodies through a run.
class Witness {
 public:
  explicit Witness(Strings names) : names_(std::move(names)) {}

  void watch(const Run& run, bool is_in_last_second) {
    for (const Event& event : run.events) {
      if (event.b != no_id) link(run, event.a, event.b);
    }
    for (const Id id : run.frame == 0 ? run.entities.all() : run.changed) {
      if (!run.entities.exists(id) || run.entities.kind(id) != Kind::joint) continue;
      if (const auto [a, b] = run.world.bodies_of(id); a != no_id) link(run, a, b);
    }
    for (const std::string& name : names_) {
      for (const Id body : bodies_named(run, name)) {
        const Vec now = run.world.body(body).pose.origin;
        const auto [place, is_new] = seen.subjects.try_emplace(run.entities.name(body), now);
        if (is_in_last_second) add_touched(run, body, place->second - now);
        place->second = now;
      }
    }
  }

  // Static bodies join the set, but lead no further.
  std::set<std::string> involved() const {
    std::set<std::string> found;
    Strings open(seen.touched.begin(), seen.touched.end());
    for (const auto& subject : seen.subjects) open.push_back(subject.first);
    while (!open.empty()) {
      const std::string name = std::move(open.back());
      open.pop_back();
      const auto links = links_.find(name);
      if (found.insert(name).second && links != links_.end())
        open.insert(open.end(), links->second.begin(), links->second.end());
    }
    return found;
  }

  Symptom seen;

 private:
  static std::vector<Id> bodies_named(const Run& run, const std::string& name) {
    const Id id = run.entities.find(name);
    if (id == no_id || has(bits(Kind::area, Kind::query), run.entities.kind(id))) return {};
    if (run.entities.kind(id) != Kind::joint)
      return {run.entities.kind(id) == Kind::collider ? run.entities.owner(id) : id};
    const auto [a, b] = run.world.bodies_of(id);
    return a != no_id ? std::vector{a, b} : std::vector{b};
  }

  void link(const Run& run, Id a, Id b) {
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
      const bool is_static =
          run.entities.kind(from) == Kind::body && run.entities.get<Body>(from).type == Motion::fixed;
      if (!is_static) links_[run.entities.name(from)].insert(run.entities.name(to));
    }
  }

  // `back` leads to where it was a frame ago.
  void add_touched(const Run& run, Id body, Vec back) {
    if (run.world.body(body).motion == Motion::fixed) return;
    for (const Piece& own : run.world.pieces_of(body)) {
      run.world.sweep(own.shape.bounds().grown(touching_gap), back, [&](const Piece& other) {
        if (other.body != body &&
            (gap(own.shape, other.shape).distance < touching_gap || cast(own.shape, back, other.shape, 0.01)))
          seen.touched.insert(run.entities.name(other.body));
        return 1.0;
      });
    }
  }

  Strings names_;
  std::map<std::string, std::set<std::string>> links_;
};

// Runs to the failure again, now that it is known what to look at. `seconds` is how long touches count for.
Witness witness(const ScenePtr& scene, Strings names, const Symptom& symptom, double seconds) {
  Witness witness(std::move(names));
  const FrameNumber last = symptom.frame - (symptom.expectation || symptom.check ? 0 : 1);
  for (Session simulation(scene);; simulation.advance()) {
    witness.watch(simulation.run(), simulation.number() >= last - frames_in(seconds, *scene));
    if (simulation.number() >= last) return witness;
  }
}

}  // namespace

std::optional<Symptom> find_symptom(const ScenePtr& scene, std::optional<Check> check) {
  std::optional<Symptom> symptom =
      check ? failure_of_check(scene, *check) : first_failure(scene, scene->expectations.size(), limit::frames);
  if (!symptom) return symptom;
  Witness seen = witness(scene, names_in(*symptom, *scene), *symptom, 1);
  symptom->involved = seen.involved();
  symptom->subjects = std::move(seen.seen.subjects);
  symptom->touched = std::move(seen.seen.touched);
  return symptom;
}

std::optional<FrameNumber> shows_symptom(const ScenePtr& scene, const Symptom& wanted, FrameNumber start) {
  const FrameNumber slack = frames_in(same_time, *scene);
  const std::optional<Symptom> found =
      wanted.check ? failure_of_check(scene, *wanted.check)
                   : first_failure(scene, wanted.expectation ? 1 : 0, wanted.frame - start + slack);
  if (!found || found->expectation.has_value() != wanted.expectation.has_value() ||
      std::abs(found->frame + start - wanted.frame) > slack)
    return std::nullopt;
  const auto is_unreadable = [](const Symptom& s) {
    return s.message.find("couldn't be evaluated") != std::string::npos ||
           s.message.find("judged nothing") != std::string::npos;
  };
  if (is_unreadable(*found) != is_unreadable(wanted) ||
      (!wanted.expectation && !wanted.check && wording_of(found->message) != wording_of(wanted.message)))
    return std::nullopt;
  Strings names;
  for (const auto& subject : wanted.subjects) names.push_back(subject.first);
  const Symptom seen = witness(scene, names, *found, 1 + same_time).seen;
  // A body that is thrown out of the world may go any way.
  const bool has_blown_up = !wanted.expectation && !wanted.check;
  for (const auto& [name, place] : wanted.subjects) {
    const auto now = seen.subjects.find(name);
    if (now == seen.subjects.end() ||
        length(now->second - place) > std::max(same_place, has_blown_up ? length(place) / 100 : 0))
      return std::nullopt;
  }
  return std::ranges::includes(seen.touched, wanted.touched) ? std::optional(found->frame) : std::nullopt;
}

bool is_free_of(const ScenePtr& scene, const Symptom& symptom) {
  return !(symptom.check ? failure_of_check(scene, *symptom.check)
                         : first_failure(scene, symptom.expectation ? 1 : 0, limit::frames));
}

}  // namespace restep
