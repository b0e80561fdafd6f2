#include "explore/watcher.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "base/hash.hpp"
#include "model/selector.hpp"
#include "scene/load/compiled_action.hpp"

namespace restep {

namespace {

std::int64_t bucket(double value) { return static_cast<std::int64_t>(std::floor(std::clamp(value, -1e15, 1e15))); }

// Fine near 0, and coarser as it grows.
std::int64_t speed_bucket(double speed) { return bucket(std::copysign(2 * std::sqrt(std::abs(speed)), speed) + 0.5); }

// Between the nearest origins of the bodies that two selectors name. Only the first few of each are tried.
double distance_between(const Term& one, const Term& other, const Run& run) {
  constexpr std::size_t most = 16;
  const auto bodies = [&](const Term& selector) {
    std::vector<Id> ids = run.entities.select({selector.name}, bits(Kind::body, Kind::character));
    ids.resize(std::min(ids.size(), most));
    return ids;
  };
  std::optional<double> least;
  for (const Id a : bodies(one)) {
    for (const Id b : bodies(other))
      least = std::min(least.value_or(HUGE_VAL), length(run.world.body(a).pose.origin - run.world.body(b).pose.origin));
  }
  return least.value_or(1) * run.scene.world.units_per_meter;
}

// With `is_fine`, each comparison counts by its square root, so that a small tilt matters beside a great height.
double distance_from_true(const Term& term, Session& simulation, bool is_fine) {
  const auto weighed = [&](double distance) { return is_fine ? std::sqrt(distance) : distance; };
  using enum Term::Op;
  const auto below = [&](std::size_t i) { return distance_from_true(term.arguments[i], simulation, is_fine); };
  if (term.op == logical_and) return below(0) + below(1);
  if (term.op == logical_or) return std::min(below(0), below(1));
  if (simulation.value_of(term).value_or(0) != 0) return 0;
  if (term.op == call && term.name == "touching")
    return weighed(distance_between(term.arguments[0], term.arguments[1], simulation.run()));
  if (!has(bits(less, less_equal, greater, greater_equal, equal), std::min(term.op, choose)) && term.op != near)
    return 1;
  const std::optional<double> a = simulation.value_of(term.arguments[0]);
  const std::optional<double> b = simulation.value_of(term.arguments[1]);
  return a && b ? weighed(std::abs(*a - *b)) : 1e9;
}

bool is_switched_on(const Run& run, Id id) {
  if (!run.entities.exists(id)) return false;
  switch (run.entities.kind(id)) {
    case Kind::body: return run.entities.get<Body>(id).enabled;
    case Kind::collider: return run.entities.get<Collider>(id).enabled;
    case Kind::joint: return run.entities.get<Joint>(id).enabled;
    case Kind::area: return run.entities.get<Area>(id).enabled;
    case Kind::character:
    case Kind::query: return true;
  }
  unreachable();
}

}  // namespace

SearchWatcher::SearchWatcher(const Scene& scene) : scene_(scene), settings_(scene.explore.value_or(ExploreSettings{})) {
  require(scene, Ability::save, "be explored");
  const Location at = settings_.at.file != nullptr ? settings_.at : Location{.file = &scene.files->front()};
  if (scene.inputs.list.empty())
    refuse(at,
           "there are no inputs to search over; add one, such as [input.jump] with `values = [0, 1]`, and an action "
           "that reads it");
  const bool spawns_character =
      std::ranges::any_of(scene.actions, [](const Action& a) { return a.effect.character != nullptr; });
  if (settings_.follow.empty() && scene.characters.empty() && !spawns_character)
    refuse(at,
           "there is nothing to follow; add a [[character]], or name a body, as in `follow = \"car\"` under [explore]");
  for (std::size_t i = 0; i < scene.expectations.size(); ++i) {
    const Expectation& e = scene.expectations[i];
    if (e.always || e.never || (e.event && (e.count || e.max_count))) watched_.push_back(i);
  }
  if (watched_.empty() && !has_goal())
    refuse(at,
           "there is nothing to find; add a `goal` under [explore], or an [[expect]] with `always`, `never` or "
           "`max_count`");
  for (const Action& action : scene.actions) {
    if (!action.on && !action.once) continue;
    for (const auto& assignment : action.compiled->assignments) flags_.push_back(assignment.first);
  }
  follows_characters_ =
      settings_.follow.empty() || std::ranges::any_of(scene.characters, [&](const Placed<Character>& c) {
        return any_matches(settings_.follow, c.spec.name, c.spec.tags);
      });
}

void SearchWatcher::list_entities(const Run& run) {
  followed_.clear();
  if (settings_.follow.empty()) followed_ = run.entities.select({"*"}, bits(Kind::character));
  // In the order given, since a failure's place is that of the first.
  for (const std::string& pattern : settings_.follow) {
    for (const Id id : run.entities.select({pattern}, bits(Kind::body, Kind::character))) followed_.push_back(id);
  }
  missing_ = missing_count_ = 0;
  for (Id id = 1; id <= scene_.entries.size(); ++id) {
    if (is_switched_on(run, id)) continue;
    missing_ = hash_mix(missing_, id);
    ++missing_count_;
  }
}

void SearchWatcher::restart(Session& simulation) {
  list_entities(simulation.run());
  earlier_.assign(settings_.also.size(), NAN);
  advance(simulation);
}

void SearchWatcher::advance(Session& simulation) {
  const Run& run = simulation.run();
  if (!run.gone.empty() || !run.changed.empty()) list_entities(run);
  const auto hash_from = [&](std::size_t start, std::uint64_t seed) {
    return hash_text(bytes_of(std::span<const std::int64_t>(words_).subspan(start)), seed);
  };
  words_.clear();
  for (const std::size_t variable : flags_) words_.push_back(bucket(run.probes.values()[variable]));
  const std::uint64_t progress = hash_from(0, missing_count_);
  cell_.places.clear();
  cell_.is_airborne = false;
  positions_.clear();
  for (const Id id : followed_) {
    const BodyInfo body = run.world.body(id);
    const std::size_t start = words_.size();
    positions_.push_back(body.pose.origin);
    words_.insert(words_.end(), {id, bucket(body.pose.origin.x / square), bucket(body.pose.origin.y / square)});
    const bool is_character = run.entities.kind(id) == Kind::character;
    if (is_character) {
      const CharacterState& state = run.characters[id];
      cell_.is_airborne = cell_.is_airborne || (!state.grounded && !state.drive);
      words_.push_back(state.grounded ? 0 : state.rise > 0 ? 1 : 2);
    }
    cell_.places.push_back(hash_from(start, progress));
    // A vehicle's speed and tilt decide what it can do next. A crate's don't.
    if (!follows_characters_ && id == followed_[0]) {
      words_.insert(words_.end(), {speed_bucket(body.velocity.x), speed_bucket(body.velocity.y),
                                   speed_bucket(body.omega), bucket(std::remainder(body.angle, 2 * pi) * 4 + 0.5)});
    }
  }
  // A ferry that is coming differs from one that is leaving.
  for (std::size_t i = 0; i < earlier_.size(); ++i) {
    const double value = simulation.value_of(*settings_.also[i].term).value_or(0);
    words_.insert(words_.end(), {bucket(value + 0.5), value < std::exchange(earlier_[i], value) ? 1 : 0});
  }
  cell_.key = hash_from(0, missing_);
}

std::optional<std::size_t> SearchWatcher::failed_expectation(const Session& simulation) const {
  for (const std::size_t i : watched_) {
    if (!simulation.expectations().failure_of(i).empty()) return i;
  }
  return std::nullopt;
}

bool SearchWatcher::is_at_goal(Session& simulation) const {
  return has_goal() && simulation.value_of(*settings_.goal.term).value_or(0) != 0;
}

double SearchWatcher::distance_to_goal(Session& simulation) const {
  return has_goal() ? distance_from_true(*settings_.goal.term, simulation, !follows_characters_) : 0;
}

}  // namespace restep
