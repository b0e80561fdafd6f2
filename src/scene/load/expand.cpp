#include "scene/load/expand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "scene/fields/tables.hpp"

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

// Calls `copy` once for each copy that the table's `repeat` asks for, with `context.indices` set, until one fails.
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
  for (const Node& item : repeat->one_or_many()) counts.push_back(&item);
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

// `indices` and `draws` let a table that was written out act as the copy that it once was.
std::vector<std::int64_t> take_counts(Table& table, const char* key, std::size_t least, std::size_t most) {
  const Node* list = table.take(key);
  if (list == nullptr) return {};
  const auto is_count = [](const Node& n) {
    return n.is_number() && n.number >= 0 && n.number <= limit::entities && n.number == std::floor(n.number);
  };
  if (!list->is_list() || list->items.size() < least || list->items.size() > most ||
      !std::ranges::all_of(list->items, is_count) || table.find("repeat") != nullptr)
    refuse(list->at, "`{}` takes {} whole numbers, and doesn't go with `repeat`", key,
           least == most ? "four" : "one to three");
  std::vector<std::int64_t> counts;
  for (const Node& item : list->items) counts.push_back(std::llround(item.number));
  return counts;
}

void collect_colliders(ExpandedTable& body) {
  body.colliders.clear();
  const Node* list = body.own.find("collider");
  if (list == nullptr) return;
  for (const Node& item : tables_in(*list)) body.colliders.emplace_back(&item, Table(item, table_kind::collider.noun));
}

}  // namespace

Node indices_node(const Indices& indices) {
  return Node::list(std::vector<Node>(indices.values.begin(), indices.values.begin() + indices.count));
}

Indices indices_in(const Node& table) {
  Indices indices;
  for (const Node& item : table["indices"].items) {
    if (indices.count < indices.values.size()) indices.values[indices.count++] = std::llround(item.number);
  }
  return indices;
}

std::string escape_braces(std::string_view text) { return replace_all(replace_all(text, "{", "{{"), "}", "}}"); }

const std::vector<Node>& tables_in(const Node& list) {
  if (list.is_table()) refuse(list.key_at, "`{0}` is a list of tables; write [[{0}]], with two brackets", list.key);
  if (!list.is_null() && (!list.is_list() || !std::ranges::all_of(list.items, &Node::is_table)))
    refuse(list.key_at, "`{0}` must be written as [[{0}]] tables", list.key);
  return list.items;
}

void Expander::expand(const Node& written, const TableKind& kind, std::size_t already_made,
                      const std::function<void(ExpandedTable)>& visit) {
  std::size_t place = already_made;
  for_each_copy(written, context_, already_made, [&] {
    ExpandedTable table = merged(written, kind);
    table.place = place++;
    visit(named(std::move(table)));
  });
}

void Expander::expand_collider(const Node& written, const Table& table, std::size_t already_made,
                               const std::function<void(ExpandedTable)>& visit) {
  for_each_copy(written, context_, already_made, [&] { visit(named({table, &written, &table_kind::collider})); });
}

void Expander::merge_templates(const Node& node, Table& table, Strings& chain) const {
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
      refuse(repeat->key_at, "`repeat` goes on the table that uses a template, not on the template");
    merge_templates(*found, table, chain);
  }
  table.overlay(node);
}

ExpandedTable Expander::merged(const Node& written, const TableKind& kind) const {
  if (!kind.takes_template) return {Table(written, kind.noun), &written, &kind};
  ExpandedTable table{Table(written.at, kind.noun), &written, &kind};
  Strings chain;
  merge_templates(written, table.own, chain);
  table.own.take("template");
  collect_colliders(table);
  return table;
}

ExpandedTable Expander::named(ExpandedTable table) {
  const TableKind& kind = *table.kind;
  const std::vector<std::int64_t> indices = take_counts(table.own, "indices", 1, 3);
  if (!indices.empty()) context_.indices.count = indices.size();
  std::ranges::copy(indices, context_.indices.values.begin());
  if (kind.draws_by_place) {
    if (const std::vector<std::int64_t> draws = take_counts(table.own, "draws", 4, 4); !draws.empty()) {
      table.place = static_cast<std::size_t>(draws[0]);
      std::copy(draws.begin() + 1, draws.end(), context_.indices.values.begin());
    }
    context_.subject = hash_mix(hash_text(kind.key), table.place);
  }
  table.own.take("repeat");
  if (kind.naming != TableKind::Naming::label) {
    table.name = take_name(table.own, kind, indices.empty());
    context_.subject = table.name.empty() ? hash_mix(context_.subject, 1) : hash_text(table.name);
  }
  if (overrides != nullptr) apply_overrides(table, kind);
  return table;
}

std::string Expander::take_name(Table& table, const TableKind& kind, bool adds_indices) {
  const Node* node = table.take("name");
  if (node == nullptr) return kind.naming == TableKind::Naming::automatic ? next_name(kind.key) : "";
  if (!node->is_text()) refuse(node->at, "`name` must be text in quotes, not {}", node->type_name());
  std::string name = context_.text(*node);
  check_name(name, node->at);
  if (!adds_indices || replace_all(node->text, "{{", "").find('{') != std::string::npos) return name;
  for (std::size_t i = 0; i < context_.indices.count; ++i) name += fmt::format("_{}", context_.indices.values[i]);
  return name;
}

void Expander::apply_overrides(ExpandedTable& table, const TableKind& kind) {
  Table& own = table.own;
  Strings tags;
  if (const Node* list = own.find("tags")) {
    for (const Node& tag : list->one_or_many()) tags.push_back(context_.text(tag));
  }
  const std::string& name = kind.naming == TableKind::Naming::label ? (*table.written)["name"].text : table.name;
  const Node* colliders = own.find("collider");
  const std::vector<const Node*> applied = overrides->apply(kind.key, name, tags, own);
  if (!kind.takes_template || own.find("collider") == nullptr) return;
  if (own.find("collider") != colliders) collect_colliders(table);
  // As with `set`, a surface's key goes to all of a body's colliders.
  for (const Node* values : applied) {
    const Node& entry = values->items[0];
    if (!is_surface_key(entry.key)) continue;
    for (auto& collider : table.colliders) collider.second.put(entry);
    if (own.find("shape") == nullptr) own.take(entry.key);
  }
}

}  // namespace restep
