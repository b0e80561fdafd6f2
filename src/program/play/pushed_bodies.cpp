#include "program/play/pushed_bodies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "base/text.hpp"

namespace restep {

namespace {

// A short number, and how near a value must be to it.
struct Near {
  double value = 0;
  double slack = 0;

  bool has(double other) const { return std::abs(other - value) < slack; }
  std::string condition(const char* property) const {
    if (value == 0) return fmt::format("abs(it.{}) < {}", property, shortest(slack));
    return fmt::format("abs(it.{} {} {}) < {}", property, value < 0 ? '+' : '-', shortest(std::abs(value)),
                       shortest(slack));
  }
};

// A place to a hundredth, and a mass to three digits.
Near near(double value, bool is_place) {
  const int decimals = is_place || value == 0 ? 2 : 2 - static_cast<int>(std::floor(std::log10(std::abs(value))));
  const auto rounded = [](double number) { return parse_number(fmt::format("{:.7g}", number)).value_or(0); };
  const double slack = std::pow(10.0, -decimals);
  return {.value = rounded(std::round(value / slack) * slack), .slack = rounded(slack)};
}

}  // namespace

void PushCounter::add(const Frame& frame) {
  for (const EntityInfo& entity : frame.entities) {
    const auto place = std::ranges::lower_bound(frame.ids, entity.id);
    if (entity.kind != Kind::body || place == frame.ids.end() || *place != entity.id) continue;
    const BodyState& state = frame.states[static_cast<std::size_t>(place - frame.ids.begin())];
    lives_.try_emplace(entity.id, Life{.name = entity.name,
                                       .mass = entity.mass,
                                       .start = {state.values[BodyState::x], state.values[BodyState::y]},
                                       .first = frame.number,
                                       .last_push = frame.number});
  }
  for (const Note& note : frame.notes) {
    const auto found = lives_.find(note.a);
    if (found == lives_.end() || found->second.last_push == frame.number || std::ranges::count(frame.gone, note.a) != 0)
      continue;
    found->second.last_push = frame.number;
    ++found->second.pushes;
  }
  for (const Id id : frame.gone) {
    if (const auto found = lives_.find(id); found != lives_.end()) found->second.end = frame.number;
  }
}

std::vector<PushedBody> PushCounter::most_pushed(std::size_t count) const {
  std::vector<const Life*> ranked;
  for (const auto& [id, life] : lives_) {
    if (life.pushes > 0) ranked.push_back(&life);
  }
  std::ranges::stable_sort(ranked, std::greater(), &Life::pushes);

  // The bodies that match, unless two of them live at once.
  const auto picked_by = [&](const auto& matches) {
    std::vector<const Life*> picked;
    for (const auto& [id, life] : lives_) {
      if (!matches(life)) continue;
      if (!picked.empty() && picked.back()->end > life.first) return std::vector<const Life*>();
      picked.push_back(&life);
    }
    return picked;
  };
  std::vector<PushedBody> bodies;
  std::set<const Life*> listed;
  for (const Life* life : ranked) {
    if (listed.contains(life) || bodies.size() == count) continue;
    const Near mass = near(life->mass, false);
    const Near x = near(life->start.x, true);
    const Near y = near(life->start.y, true);
    PushedBody body{.name = life->name, .condition = mass.condition("mass")};
    std::vector<const Life*> picked = picked_by([&](const Life& other) { return mass.has(other.mass); });
    if (picked.empty()) {
      body.condition += fmt::format(" && {} && {}", x.condition("x"), y.condition("y"));
      picked = picked_by(
          [&](const Life& other) { return mass.has(other.mass) && x.has(other.start.x) && y.has(other.start.y); });
    }
    if (picked.empty()) {
      body.condition.clear();
      picked = {life};
    }
    for (const Life* each : picked) body.frames += each->pushes;
    listed.insert(picked.begin(), picked.end());
    bodies.push_back(std::move(body));
  }
  return bodies;
}

}  // namespace restep
