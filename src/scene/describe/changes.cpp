#include "scene/describe/changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/io/files.hpp"
#include "base/toml.hpp"
#include "scene/fields/sections.hpp"
#include "scene/fields/tables.hpp"
#include "scene/write/spec_tables.hpp"

namespace restep {

namespace {

// Each group is a table of values under its path.
class Listing {
 public:
  explicit Listing(const Scene& scene) : scale_(scene.world.units_per_meter) {
    add("", scene.header).set("frames", scene.last_frame);
    groups[0].second.erase("description");
    groups[0].second.erase("tags");
    Node& params = groups.emplace_back("params", Node::table()).second;
    for (const auto& [name, value] : scene.params) params.set(name, value);
    for (const auto& [name, values] : scene.list_params) params.set(name, Node::list({values.begin(), values.end()}));
    groups[0].second.set("inputs", scene.inputs.is_random ? "random" : scene.inputs.log.empty() ? "none" : "a log");
    for (const Input& input : scene.inputs.list) add("input." + toml_key(input.name), input);
    add_single_tables(scene);
    for (const auto& [name, material] : scene.materials) add("material." + toml_key(name), material);
    for (const BodyPlan& plan : scene.bodies) add_body(plan, scene);
    for (const auto& [character, at] : scene.characters) add("character." + toml_key(character.name), character);
    for (const auto& [joint, at] : scene.joints) add("joint." + toml_key(joint.name), joint);
    for (const auto& [area, at] : scene.areas) fill(add("area." + toml_key(area.name), area), area.shape);
    for (const Query& query : scene.queries) {
      Node& values = fill(add("query." + toml_key(query.name), query.search), query.schedule);
      for (const Node* entry : query.origin.computed) values.set(entry->key, *entry);
    }
    for (std::size_t i = 0; const Action& action : scene.actions) {
      Node& values =
          fill(fill(add(fmt::format("action.{}", action.name.empty() ? std::to_string(i) : toml_key(action.name)),
                        action.effect),
                    action),
               action.schedule);
      for (const Node* entry : action.origin.computed) values.set(entry->key, *entry);
      ++i;
    }
    Node& probes = groups.emplace_back("probes", Node::table()).second;
    Node& variables = groups.emplace_back("vars", Node::table()).second;
    for (const Probe& probe : scene.probes) {
      if (probe.role == ProbeRole::formula) probes.set(probe.name, probe.formula.text);
      if (probe.role == ProbeRole::variable && !std::isnan(probe.start)) variables.set(probe.name, probe.start);
    }
  }

  std::deque<std::pair<std::string, Node>> groups;

 private:
  void add_single_tables(const Scene& scene) {
    Scene defaults;
    for (const Section& section : sections()) {
      if (section.store == nullptr || !section.affects_run) continue;
      // A table that was read is only looked at here.
      Scene& holder = scene.root->find(section.key) != nullptr ? const_cast<Scene&>(scene) : defaults;
      Node& values = fill(groups.emplace_back(section.key, Node::table()).second, section.store(holder));
      if (section.key != "world") continue;
      WorldSettings world = scene.world;
      world.gravity = world.gravity_or_default();
      fill(values, world);
    }
  }

  Node& fill(Node& values, Part part) const {
    for (const Field& field : *part.fields) {
      if ((field.variants & part.variant()) != 0) values.set(field.key, value_of(field, part.object, scale_));
    }
    return values;
  }
  template <class Spec>
  Node& fill(Node& values, Spec spec) const {
    return fill(values, part_of(spec));
  }
  template <class Spec>
  Node& add(const std::string& path, const Spec& spec) {
    return fill(groups.emplace_back(path, Node::table()).second, spec);
  }

  void add_body(const BodyPlan& plan, const Scene& scene) {
    const std::string path = "body." + toml_key(plan.body.name);
    Node& own = add(path, plan.body);
    for (std::size_t i = 0; const Collider& collider : plan.colliders) {
      const std::string label = collider.name.empty() ? std::to_string(i) : toml_key(collider.name);
      const bool inline_first = i++ == 0 && collider.name.empty() && collider.enabled;
      Node& values = inline_first ? own
                                  : groups
                                        .emplace_back(fmt::format("{}.collider.{}", path, label),
                                                      Node::table({{"enabled", collider.enabled}}))
                                        .second;
      const Surface surface = surface_of(collider, scene);
      // A change to a named material is listed once, not for each collider that has it.
      const Material effective{surface.density, surface.friction, surface.restitution, surface.restitution_threshold};
      fill(fill(fill(values, collider.shape), collider), collider.material.empty() ? effective : collider.own);
    }
  }

  double scale_;
};

std::string brief(const Node& value) {
  constexpr std::size_t longest = 60;
  const std::string text = value.is_null() ? "none" : toml_value(value);
  return text.size() > longest ? text.substr(0, text.find_last_of(", ", longest)) + " ..." : text;
}

void add_changes(const std::string& path, const Node& before, const Node& after, Strings& changes) {
  if (!before.is_table() || !after.is_table()) {
    if (toml_value(before) == toml_value(after)) return;
    if (before.is_list() && brief(before) == brief(after) && before.items.size() == after.items.size()) {
      for (std::size_t i = 0; i < before.items.size(); ++i)
        add_changes(fmt::format("{}[{}]", path, i), before.items[i], after.items[i], changes);
    } else {
      changes.push_back(fmt::format("{} {} -> {}", path, brief(before), brief(after)));
    }
    return;
  }
  const auto below = [&](const Node& entry) { return (path.empty() ? "" : path + ".") + toml_key(entry.key); };
  for (const Node& entry : after.items) add_changes(below(entry), before[entry.key], entry, changes);
  for (const Node& entry : before.items) {
    if (after.find(entry.key) == nullptr) add_changes(below(entry), entry, {}, changes);
  }
}

// The first row of either log at which an input that both scenes have differs. Empty if there is none.
std::string first_log_change(const Inputs& before, const Inputs& after) {
  if (before.log.empty() || after.log.empty() || before.goes_by_clock != after.goes_by_clock) return {};
  InputLog rows;
  std::ranges::merge(before.log, after.log, std::back_inserter(rows), {}, &InputRow::frame, &InputRow::frame);
  std::map<std::string, std::size_t> old_places;
  for (const Input& input : before.list) old_places.emplace(input.name, old_places.size());
  for (const InputRow& row : rows) {
    const InputRow* now = row_at(after.log, row.frame);
    for (std::size_t i = 0; i < after.list.size(); ++i) {
      const auto old = old_places.find(after.list[i].name);
      if (old == old_places.end()) continue;
      const double was = before.value_in(row_at(before.log, row.frame), old->second);
      if (was == after.value_in(now, i)) continue;
      const std::string line =
          now != nullptr && now->frame == row.frame ? fmt::format("line {}", now->line) : "row removed";
      return fmt::format("{} {} ({}): {} {} -> {}", name_of(after.log_file->name), line, after.moment_of(row),
                         old->first, shortest(was), shortest(after.value_in(now, i)));
    }
  }
  return {};
}

}  // namespace

Strings changes_between(const Scene& before, const Scene& after) {
  const Listing old_listing(before);
  std::map<std::string, const Node*> unmatched;
  for (const auto& [path, values] : old_listing.groups) unmatched[path] = &values;
  Strings changes;
  if (std::string change = first_log_change(before.inputs, after.inputs); !change.empty())
    changes.push_back(std::move(change));
  for (const auto& [path, values] : Listing(after).groups) {
    const auto old = unmatched.find(path);
    if (old == unmatched.end()) {
      changes.push_back(path + " added");
      continue;
    }
    add_changes(path, *old->second, values, changes);
    unmatched.erase(old);
  }
  for (const auto& entry : unmatched) changes.push_back(entry.first + " removed");
  const auto same_name = [](const Entry& a, const Entry& b) { return a.name_hash == b.name_hash; };
  if (changes.empty() && !std::ranges::equal(before.entries, after.entries, same_name))
    changes.emplace_back("the order in which entities are created");
  return changes;
}

}  // namespace restep
