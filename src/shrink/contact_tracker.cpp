#include "shrink/contact_tracker.hpp"

#include <vector>

namespace restep {

namespace {

std::vector<Id> bodies_named(const Run& run, const std::string& name) {
  const Id id = run.entities.find(name);
  if (id == no_id || has(bits(Kind::area, Kind::query), run.entities.kind(id))) return {};
  if (run.entities.kind(id) == Kind::collider) return {run.entities.owner(id)};
  if (run.entities.kind(id) != Kind::joint) return {id};
  const auto [a, b] = run.world.bodies_of(id);
  return a != no_id ? std::vector{a, b} : std::vector{b};
}

}  // namespace

void ContactTracker::watch(const Run& run, bool notes_touches) {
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
      Vec& last = positions_.try_emplace(run.entities.name(body), now).first->second;
      if (notes_touches) add_touched(run, body, last - now);
      last = now;
    }
  }
}

std::set<std::string> ContactTracker::connected() const {
  std::set<std::string> found;
  Strings open(touched_.begin(), touched_.end());
  for (const auto& subject : positions_) open.push_back(subject.first);
  while (!open.empty()) {
    const std::string name = std::move(open.back());
    open.pop_back();
    const auto links = links_.find(name);
    if (found.insert(name).second && links != links_.end())
      open.insert(open.end(), links->second.begin(), links->second.end());
  }
  return found;
}

void ContactTracker::link(const Run& run, Id a, Id b) {
  for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
    const bool is_static = run.entities.kind(from) == Kind::body && run.entities.get<Body>(from).type == Motion::fixed;
    if (!is_static) links_[run.entities.name(from)].insert(run.entities.name(to));
  }
}

// `back` leads to where it was a frame ago.
void ContactTracker::add_touched(const Run& run, Id body, Vec back) {
  constexpr double touching_gap = 0.05;
  if (run.world.body(body).motion == Motion::fixed) return;
  for (const Piece& own : run.world.pieces_of(body)) {
    run.world.sweep(own.shape.bounds().grown(touching_gap), back, [&](const Piece& other) {
      if (other.body != body &&
          (gap(own.shape, other.shape).distance < touching_gap || cast(own.shape, back, other.shape, 0.01)))
        touched_.insert(run.entities.name(other.body));
      return 1.0;
    });
  }
}

}  // namespace restep
