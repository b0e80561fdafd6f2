#include "scene/lint/capabilities.hpp"

#include <algorithm>
#include <numeric>
#include <string_view>

#include "model/selector.hpp"
#include "scene/fields/eval_context.hpp"
#include "scene/lint/known_names.hpp"

namespace restep {
namespace {

unsigned traits_of(Motion type) {
  return (type == Motion::dynamic ? bits(Trait::dynamic) : 0) | (type != Motion::fixed ? bits(Trait::moving) : 0);
}

unsigned traits_of(const Collider& collider) {
  return bits(collider.sensor ? Trait::sensor : Trait::solid) |
         (collider.force_threshold ? bits(Trait::force_threshold) : 0);
}

bool is_any(const std::string& pattern) { return pattern.empty() || pattern == "$a" || pattern == "$b"; }

std::string material_named(const std::string& name) {
  return name.find_first_of(std::string{'{', any_number}) != std::string::npos ? "*" : name;
}

// Whether a spawned entity, its colliders or any template has an expression for `sensor`, which then may be either.
bool has_computed_sensor(const Node& node) {
  return node["sensor"].is_text() || std::ranges::any_of(node.items, has_computed_sensor);
}

}  // namespace

void Capabilities::add(NamedPart part) {
  for (const std::string& name : part.names) {
    by_name_.emplace(name, parts_.size());
    if (name.find(any_number) != std::string::npos) with_wild_names_.push_back(parts_.size());
  }
  parts_.push_back(std::move(part));
}

void Capabilities::add_body(const BodyPlan& plan, unsigned traits, bool is_computed) {
  NamedPart body(Kind::body, traits | traits_of(plan.body.type) | (plan.body.break_speed ? bits(Trait::breakable) : 0),
                 plan.body.name, plan.body.tags);
  body.body_tags = body.tags.size();
  if (plan.colliders.empty()) add(body);
  for (const Collider& collider : plan.colliders) {
    NamedPart part = body;
    part.traits |= traits_of(collider) | (is_computed ? bits(Trait::solid, Trait::sensor) : 0);
    part.materials = {material_named(collider.material)};
    if (!collider.name.empty()) part.names.push_back(collider.name);
    part.tags.insert(part.tags.end(), collider.tags.begin(), collider.tags.end());
    add(std::move(part));
  }
}

void Capabilities::add_spawned(const BodyPlan& plan, const Node& table) {
  add_body(plan, bits(Trait::spawned), has_computed_sensor(table) || has_computed_sensor((*scene_.root)["template"]));
}

void Capabilities::add_spawned(const Joint& joint) {
  add({Kind::joint, bits(Trait::spawned) | (joint.break_force || joint.break_torque ? bits(Trait::breakable) : 0),
       joint.name, joint.tags});
}

void Capabilities::add_spawned(const Character& character) {
  add({Kind::character, bits(Trait::spawned, Trait::character, Trait::moving), character.name, character.tags});
}

void Capabilities::add_spawned(const Collider& collider, const Strings& bodies, const Node& table) {
  const unsigned traits =
      bits(Trait::spawned) | traits_of(collider) | (has_computed_sensor(table) ? bits(Trait::solid, Trait::sensor) : 0);
  NamedPart part(Kind::body, traits, collider.name, collider.tags);
  part.materials = {material_named(collider.material)};
  added_colliders_.emplace_back(bodies, std::move(part));
}

void Capabilities::finish() {
  for (const BodyPlan& plan : scene_.bodies) add_body(plan, 0, false);
  const auto add_own = [&](const auto& spec) {
    add_spawned(spec);
    parts_.back().traits &= ~bits(Trait::spawned);
  };
  for (const auto& joint : scene_.joints) add_own(joint.spec);
  for (const auto& character : scene_.characters) add_own(character.spec);
  for (const auto& area : scene_.areas) add({Kind::area, 0, area.spec.name, area.spec.tags});

  // A spawned collider counts as one more thing that its bodies may be.
  for (const auto& [bodies, collider] : added_colliders_) {
    NamedPart own = collider;
    for (const std::string& pattern : bodies) {
      for (const std::size_t place : places_matching(pattern)) {
        NamedPart& body = parts_[place];

        body.traits |= collider.traits;
        body.materials.insert(collider.materials.begin(), collider.materials.end());
      }
    }
    // Its body's type may be set later.
    own.traits |= bits(Trait::dynamic, Trait::moving);

    add(std::move(own));
  }

  // Actions decide what can break, and may then change the pieces too.
  apply_actions();
  for (std::size_t place = 0, count = parts_.size(); place < count; ++place) {
    const NamedPart& whole = parts_[place];
    if (whole.kind != Kind::body || !has(whole.traits, Trait::breakable)) continue;

    const unsigned traits =
        bits(Trait::dynamic, Trait::moving, Trait::solid) | (whole.traits & bits(Trait::force_threshold));
    NamedPart piece(Kind::body, traits, whole.names[0] + "_piece_" + any_number, {});
    piece.materials = whole.materials;
    add(std::move(piece));
  }
  apply_actions();
}

void Capabilities::apply_actions() {
  // Copies of a repeated action that have the same targets do the same.
  std::set<std::pair<const Node*, Strings>> applied;
  for (const Action& action : scene_.actions) {
    if (applied.emplace(action.table, action.effect.target).second) apply(action);
  }
}

void Capabilities::apply(const Action& action) {
  const Node none;
  const Node& values = action.effect.values != nullptr ? *action.effect.values : none;
  const auto sets = [&](const char* key) { return values.find(key) != nullptr; };
  unsigned gained = action.effect.verb == Verb::destroy ? bits(Trait::destroyed) : 0;
  if (sets("type")) gained |= traits_of(from_word<Motion>(values["type"].text).value_or(Motion::dynamic));
  if (sets("sensor")) gained |= bits(Trait::solid, Trait::sensor);
  if (sets("force_threshold")) gained |= bits(Trait::force_threshold);
  if (sets("break_speed") || sets("break_force") || sets("break_torque")) gained |= bits(Trait::breakable);
  if (gained == 0 && !sets("material")) return;
  for (const std::string& pattern : action.effect.target) {
    for (const std::size_t place : places_matching(pattern)) {
      if (is_any(pattern) && gained == bits(Trait::destroyed)) parts_[place].traits |= bits(Trait::destroyed_alone);
      const bool spares_body = gained == bits(Trait::destroyed) && !matches(parts_[place], pattern, false);
      parts_[place].traits |= spares_body ? bits(Trait::destroyed_alone) : gained;
      if (sets("material")) parts_[place].materials.insert(material_named(values["material"].text));
    }
  }
}

bool Capabilities::matches(const NamedPart& part, const std::string& pattern, bool by_collider_too) {
  if (is_any(pattern)) return true;
  const bool is_tag = pattern.starts_with('#');
  const Strings& words = is_tag ? part.tags : part.names;
  const std::size_t count = by_collider_too ? words.size() : std::min(words.size(), is_tag ? part.body_tags : 1);
  return part.names.front() == pattern || std::any_of(words.data(), words.data() + count, [&](const std::string& word) {
           return word == pattern || could_match(std::string_view(pattern).substr(is_tag ? 1 : 0), word, true);
         });
}

std::vector<std::size_t> Capabilities::places_matching(const std::string& pattern) const {
  std::vector<std::size_t> places;
  if (is_any(pattern) || pattern.starts_with('#') || is_glob(pattern) ||
      pattern.find(any_number) != std::string::npos) {
    places.resize(parts_.size());
    std::iota(places.begin(), places.end(), 0);
  } else {
    places = with_wild_names_;
    for (auto [next, end] = by_name_.equal_range(pattern); next != end; ++next) places.push_back(next->second);
  }
  std::erase_if(places, [&](std::size_t place) { return !matches(parts_[place], pattern, true); });
  return places;
}

const std::vector<Capabilities::Part>& Capabilities::parts_matching(const std::string& pattern) const {
  const auto [answer, is_new] = answers_.try_emplace(pattern);
  if (!is_new) return answer->second;
  std::map<std::pair<Kind, unsigned>, std::set<std::string>> materials;
  for (const std::size_t place : places_matching(pattern)) {
    const Part& part = parts_[place];
    // A body's own events name the body, and so don't match the name of one of its colliders.
    const unsigned traits = matches(parts_[place], pattern, false)
                                ? part.traits | bits(Trait::whole)
                                : part.traits & ~bits(Trait::spawned, Trait::destroyed);
    materials[{part.kind, traits}].insert(part.materials.begin(), part.materials.end());
  }
  for (auto& [key, names] : materials)
    answer->second.push_back({.kind = key.first, .traits = key.second, .materials = std::move(names)});
  return answer->second;
}

}  // namespace restep
