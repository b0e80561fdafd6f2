#include "explore/state/goals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "explore/state/outlines.hpp"
#include "model/selector.hpp"

namespace restep {

namespace {

// Between the nearest origins of the bodies that two selectors name. Only the first few of each are tried.
double distance_between(const Term& one, const Term& other, const RunView& view) {
  constexpr std::size_t most = 16;
  const auto bodies = [&](const Term& selector) {
    std::vector<Id> ids = view.entities.select({selector.name}, bits(Kind::body, Kind::character));
    ids.resize(std::min(ids.size(), most));
    return ids;
  };
  std::optional<double> least;
  for (const Id a : bodies(one)) {
    for (const Id b : bodies(other))
      least = std::min(least.value_or(HUGE_VAL), length(view.position(a) - view.position(b)));
  }
  return least.value_or(1) * view.scale();
}

// With `takes_roots`, each comparison counts by its square root, so that a small tilt matters beside a great height.
double distance_from_true(const Term& term, Session& session, bool takes_roots) {
  using enum Term::Op;
  const auto weighed = [&](double distance) { return takes_roots ? std::sqrt(distance) : distance; };
  const auto below = [&](std::size_t i) { return distance_from_true(term.arguments[i], session, takes_roots); };
  if (term.op == logical_and) return below(0) + below(1);
  if (term.op == logical_or) return std::min(below(0), below(1));
  if (session.value_of(term).value_or(0) != 0) return 0;
  if (term.op == call && term.name == "touching")
    return weighed(distance_between(term.arguments[0], term.arguments[1], session.view()));
  const bool compares = term.op == less || term.op == less_equal || term.op == greater || term.op == greater_equal ||
                        term.op == equal || term.op == near;
  if (!compares) return 1;
  const std::optional<double> a = session.value_of(term.arguments[0]);
  const std::optional<double> b = session.value_of(term.arguments[1]);
  return a && b ? weighed(std::abs(*a - *b)) : 1e9;
}

Goal goal_at(const RunView& view, Id id, std::string name) {
  const Kind kind = view.entities.kind(id);
  Goal goal{.name = std::move(name), .entity = id, .pieces = local_pieces(view, id)};
  if (kind != Kind::area) goal.body = kind == Kind::collider ? view.entities.owner(id) : id;
  goal.bounds = bounds_around(goal.pieces);
  const Pose pose = goal.body != no_id ? view.body(goal.body).pose : Pose{};
  goal.place = pose.to_world(goal.pieces.empty() ? Vec{} : (goal.bounds.low + goal.bounds.high) / 2);
  return goal;
}

Goal goal_at(const Marker& marker, double scale) {
  const Vec center = marker.center / scale;
  const Vec half = marker.size / (2 * scale);
  const Convex shape = half.x > 0 && half.y > 0 ? Convex::of(box_points(half * 2, {.origin = center}))
                                                : Convex::capsule(center - half, center + half, 0);
  return {.name = marker.name, .place = center, .pieces = {shape}, .bounds = shape.bounds()};
}

// Of the first marker that it reads, or else of the first thing that it names and that isn't followed.
std::optional<Vec> place_in(const Term& condition, const RunView& view, const CellMapper& mapper) {
  std::optional<Vec> place;
  any_term(condition, [&](const Term& term) {
    for (const Marker& marker : view.scene.markers) {
      if (term.is_marker() && term.property.starts_with(marker.name + ".")) place = marker.center / view.scale();
    }
    return place.has_value();
  });
  if (place) return place;
  any_term(condition, [&](const Term& term) {
    if (term.op != Term::Op::text && term.property.empty()) return false;
    for (const Id id : view.entities.select({term.name}, bits(Kind::body, Kind::collider, Kind::character))) {
      if (!place && std::ranges::count(mapper.followed(), id) == 0) place = goal_at(view, id, "").place;
    }
    return place.has_value();
  });
  return place;
}

// A level's sensor tiles are colliders of one body, and each of those is a coin to its designer.
void add_visits_of(const RunView& view, Id id, std::vector<Goal>& goals) {
  const Registry& entities = view.entities;
  const std::vector<Id> colliders = entities.kind(id) == Kind::body ? entities.colliders_of(id) : std::vector<Id>();
  const auto is_sensor = [&](Id collider) { return entities.get<Collider>(collider).sensor; };
  const bool is_layer =
      colliders.size() > 1 && entities.get<Body>(id).type == Motion::fixed && std::ranges::all_of(colliders, is_sensor);
  if (!is_layer) {
    goals.push_back(goal_at(view, id, entities.name(id)));
    return;
  }
  for (std::size_t i = 0; i < colliders.size(); ++i) {
    const std::string& own_name = entities.get<Collider>(colliders[i]).name;
    goals.push_back(
        goal_at(view, colliders[i], own_name.empty() ? fmt::format("{}[{}]", entities.name(id), i) : own_name));
  }
}

// A sensor sees a body that crosses it between two frames.
bool has_met(const Goal& goal, Id visitor, const RunView& view) {
  return goal.entity != no_id && std::ranges::any_of(view.events, [&](const Event& event) {
           if (event.type != EventType::sensor_begin && event.type != EventType::contact_begin) return false;
           return (event.b == visitor && (event.a == goal.entity || event.collider_a == goal.entity)) ||
                  (event.a == visitor && (event.b == goal.entity || event.collider_b == goal.entity));
         });
}

bool is_touched_by(const Goal& goal, Id visitor, const RunView& view) {
  constexpr double skin = 0.025;  // Bodies at rest are up to 0.02 m apart.
  const BodyInfo owner = goal.body != no_id ? view.body(goal.body) : BodyInfo{.enabled = true};
  if (!owner.enabled) return false;
  const Vec origin = owner.pose.to_local(view.position(visitor));
  const std::vector<Convex> own = local_pieces(view, visitor);
  if (!goal.bounds.grown(reach_of(own) + skin).overlaps({.low = origin, .high = origin})) return false;
  const Pose pose = view.body(visitor).pose;
  for (const Convex& piece : goal.pieces) {
    for (const Convex& part : own) {
      if (gap(piece.placed(owner.pose), part.placed(pose)).distance <= skin) return true;
    }
  }
  return false;
}

}  // namespace

bool Goal::is_reached(Session& session, const CellMapper& mapper) const {
  if (condition != nullptr) return session.value_of(*condition).value_or(0) != 0;
  const RunView& view = session.view();
  const bool exists = entity == no_id || view.entities.exists(entity);
  return std::ranges::any_of(mapper.followed(), [&](Id visitor) {
    return visitor != body && (has_met(*this, visitor, view) || (exists && is_touched_by(*this, visitor, view)));
  });
}

double Goal::distance(Session& session, const CellMapper& mapper) const {
  ensure(condition != nullptr, "only a condition has a distance");
  return distance_from_true(*condition, session, mapper.tuning().is_vehicle);
}

std::vector<Goal> list_goals(const SearchSpace& space, const RunView& view, const CellMapper& mapper) {
  constexpr unsigned kinds = bits(Kind::body, Kind::collider, Kind::character, Kind::area);
  std::vector<Goal> goals;
  for (const auto& [name, condition] : space.settings.goals)
    goals.push_back(
        {.name = name, .condition = condition.term.get(), .place = place_in(*condition.term, view, mapper)});
  const Strings& visit = space.settings.visit;
  for (const std::string& pattern : visit) {
    const auto matches = [&](const Marker& marker) { return pattern_matches(pattern, marker.name, marker.tags); };
    if (view.entities.select({pattern}, kinds).empty() && std::ranges::none_of(view.scene.markers, matches))
      refuse(space.at, "`{}` under `visit` matches nothing that exists at frame {}", pattern, view.frame);
  }
  const std::vector<Id> ids = view.entities.select(visit, kinds);
  std::set<std::string> entity_names;
  for (const Id id : ids) {
    if (std::ranges::binary_search(ids, view.entities.owner(id))) continue;
    add_visits_of(view, id, goals);
    entity_names.insert(view.entities.name(id));
  }
  // A level's object may be both a body and a marker.
  for (const Marker& marker : view.scene.markers) {
    if (any_matches(visit, marker.name, marker.tags) && !entity_names.contains(marker.name))
      goals.push_back(goal_at(marker, view.scale()));
  }
  return goals;
}

}  // namespace restep
