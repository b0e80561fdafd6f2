#include "scene/load/read_entities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "base/hash.hpp"
#include "scene/fields/tables.hpp"
#include "scene/spec/shapes.hpp"

namespace restep {

namespace {

void check_name(const std::string& name, const Location& at) {
  if (name.empty()) refuse(at, "a `name` can't be empty");
  if (std::ranges::any_of(name, [](char c) { return is_control(c) && c != any_number; }))
    refuse(at, "a `name` can't hold control characters");
  if (name == "world" || name == "event" || name == "it") refuse(at, "the name `{}` is reserved", name);
}

void count_copies(const std::vector<const Node*>& counts, EvalContext& context,
                  const std::function<void(std::int64_t)>& innermost, std::size_t& rounds) {
  const std::size_t level = context.indices.count;
  const Node& node = *counts[level];
  const double count = node.is_number() || node.is_text() ? context.number(node) : -1;
  if (!(count >= 0) || std::abs(count - std::round(count)) > 1e-9)
    refuse(node.at, "`repeat` takes whole numbers, 0 or more");
  rounds += level + 1 < counts.size() && count <= limit::entities ? static_cast<std::size_t>(count) : 0;
  if (count > limit::entities || rounds > limit::entities)
    refuse(node.at, "`repeat` makes more than the limit of {} entities", limit::entities);
  ++context.indices.count;
  if (level + 1 == counts.size()) {
    innermost(std::llround(count));
  } else {
    for (std::int64_t& i = context.indices.values[level] = 0; i < std::llround(count) && !context.failed; ++i)
      count_copies(counts, context, innermost, rounds);
  }
  context.indices.values[--context.indices.count] = 0;
}

}  // namespace

void for_each_copy(const Node& table, EvalContext& context, std::size_t already_made,
                   const std::function<void()>& copy) {
  const Node* repeat = table.find("repeat");
  if (repeat == nullptr) {
    if (already_made >= limit::entities)
      refuse(table.at, "there are more than the limit of {} of these", limit::entities);
    copy();
    return;
  }
  // A collider's `repeat` goes on from its body's, with the next letter.
  std::vector<const Node*> counts(context.indices.count);
  for (const Node& item : repeat->is_list() ? std::span(repeat->items) : std::span(repeat, 1)) counts.push_back(&item);
  if (counts.size() > context.indices.values.size() || counts.size() == context.indices.count)
    refuse(repeat->at, "`repeat` takes one to three counts: i, j and k");
  std::vector<Formula>* const deferred = std::exchange(context.deferred, nullptr);
  const auto add_up = [&](std::int64_t count) {
    already_made += static_cast<std::size_t>(count);
    if (already_made > limit::entities)
      refuse(repeat->at, "`repeat` makes more than the limit of {} entities", limit::entities);
  };
  const auto make = [&](std::int64_t count) {
    context.deferred = deferred;
    for (std::int64_t& i = context.indices.values[counts.size() - 1] = 0; i < count && !context.failed; ++i) copy();
    context.deferred = nullptr;
  };
  const std::uint64_t subject = context.subject;
  for (const auto& innermost : {std::function<void(std::int64_t)>(add_up), std::function<void(std::int64_t)>(make)}) {
    std::size_t rounds = 0;
    context.subject = subject;
    context.place = 0;
    count_copies(counts, context, innermost, rounds);
  }
  context.deferred = deferred;
}

const std::vector<Node>& tables_in(const Node& list) {
  if (list.is_table()) refuse(list.key_at, "`{0}` is a list of tables; write [[{0}]], with two brackets", list.key);
  if (!list.is_null() && (!list.is_list() || !std::ranges::all_of(list.items, &Node::is_table)))
    refuse(list.key_at, "`{0}` must be written as [[{0}]] tables", list.key);
  return list.items;
}

void check_layers(const Strings& names, const Table& table, std::string_view key, const Scene& scene) {
  for (const std::string& name : names) {
    if (name.empty() || table.is_computed(key) || std::ranges::count(scene.layers.names, name) != 0) continue;
    refuse(table.place_of(key), "there is no layer `{}` in [layers]{}", name, did_you_mean(name, scene.layers.names));
  }
}

void check_material(const std::string& name, const Table& table, const Scene& scene) {
  if (name.empty() || table.is_computed("material") || material_number(name, scene) != 0) return;
  Strings known;
  for (const auto& material : scene.materials) known.push_back(material.first);
  refuse(table.place_of("material"), "there is no [material.{}]{}", name, did_you_mean(name, known));
}

std::string EntityReader::take_name(Table& table, std::string_view kind, bool optional) {
  table.take("repeat");
  const Node* node = table.take("name");
  std::string name;
  if (node != nullptr) {
    if (!node->is_text()) refuse(node->at, "`name` must be text in quotes, not {}", node->type_name());
    name = context_.text(*node);
    check_name(name, node->at);
    const bool has_braces = replace_all(node->text, "{{", "").find('{') != std::string::npos;
    for (std::size_t i = 0; i < context_.indices.count && !has_braces; ++i)
      name += fmt::format("_{}", context_.indices.values[i]);
  } else if (!optional) {
    name = next_name(kind);
  }
  context_.subject = name.empty() ? hash_mix(context_.subject, 1) : hash_text(name);
  last_overrides_.clear();
  if (overrides != nullptr) {
    Strings tags;
    if (const Node* list = table.find("tags")) {
      for (const Node& tag : list->is_list() ? std::span(list->items) : std::span(list, 1))
        tags.push_back(context_.text(tag));
    }
    last_overrides_ = overrides->apply(kind, name, tags, table);
  }
  return name;
}

void EntityReader::apply_template(const Node& node, Table& table, Strings& chain) const {
  if (const Node* entry = node.find("template")) {
    if (!entry->is_text()) refuse(entry->at, "`template` must be a name in quotes, not {}", entry->type_name());
    const std::string name = context_.text(*entry);
    const auto place = context_.scene.templates.find(name);
    const Node* found = place != context_.scene.templates.end() ? place->second : nullptr;
    if (found == nullptr) {
      Strings known;
      for (const Node& other : (*context_.scene.root)["template"].items) known.push_back(other.key);
      refuse(entry->at, "there is no [template.{}]{}", name, did_you_mean(name, known));
    }
    const bool cycle = std::ranges::count(chain, name) != 0;
    chain.push_back(name);
    if (cycle) refuse(entry->at, "templates form a cycle: {}", join(chain, " -> "));
    if (chain.size() > limit::include_depth)
      refuse(entry->at, "templates are nested more than {} deep", limit::include_depth);
    if (const Node* repeat = found->find("repeat"))
      refuse(repeat->key_at, "`repeat` goes on the [[body]], not on its template");
    apply_template(*found, table, chain);
  }
  table.overlay(node);
}

EntityTables EntityReader::body_tables(const Node& node) const {
  EntityTables tables{.own = Table(node.at, "a body")};
  Strings chain;
  apply_template(node, tables.own, chain);
  tables.own.take("template");
  if (const Node* list = tables.own.find("collider")) {
    for (const Node& item : tables_in(*list)) tables.colliders.emplace_back(&item, Table(item, "a collider"));
  }
  return tables;
}

BodyPlan EntityReader::body(EntityTables tables) {
  Table& table = tables.own;
  BodyPlan plan{.at = table.at};
  const Node* const written = table.find("collider");
  plan.body.name = take_name(table, "body");
  const Node* more = table.take("collider");
  if (more != written) {
    // `--set` has replaced the list.
    tables.colliders.clear();
    for (const Node& item : tables_in(*more)) tables.colliders.emplace_back(&item, Table(item, "a collider"));
  }
  std::vector<const Node*> inherited;
  for (const Node* values : last_overrides_) {
    for (const Node& entry : values->items) {
      if (more == nullptr || !is_surface_key(entry.key)) continue;
      inherited.push_back(&entry);
      if (table.find("shape") == nullptr) table.take(entry.key);
    }
  }
  const auto stray = std::ranges::find_if(table.entries, is_collider_key, &Node::key);
  if (stray != table.entries.end() && table.find("shape") == nullptr && more != nullptr) {
    refuse((*stray)->key_at,
           "`{}` is a collider's key, and this body has no `shape` of its own; move it into a [[body.collider]]",
           (*stray)->key);
  }
  mass_is_known_ = true;
  if (stray != table.entries.end()) {
    read_table(table, parts_of(plan.body, plan.colliders.emplace_back()), context_);
    finish(plan.colliders.back(), table);
  } else {
    read_table(table, parts_of(plan.body), context_);
  }
  for (auto& item : tables.colliders) {
    for (const Node* entry : inherited) item.second.put(*entry);
    for_each_copy(*item.first, context_, pieces, [&] { plan.colliders.push_back(collider(item.second)); });
  }
  const bool known = mass_is_known_ && !table.is_computed("mass") && !table.is_computed("inertia");
  if (known && !context_.failed)
    context_.attempt([&] { check_body(plan.body, colliders_of(plan), context_.scene, plan.at); });
  return plan;
}

Collider EntityReader::collider(Table table) {
  Collider collider{.name = take_name(table, "collider", true)};
  read_table(table, parts_of(collider), context_);
  finish(collider, table);
  return collider;
}

}  // namespace restep
