#include "scene/fields/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "scene/fields/key_hints.hpp"
#include "scene/fields/read_value.hpp"
#include "scene/fields/tables.hpp"

namespace restep {

namespace {

const std::string& variant_word(const Part& part) {
  const Choice choice = std::get<Choice>(part.fields->front().slot(part.object));
  return (*choice.words)[*choice.value];
}

[[noreturn]] void refuse_key(const Node& entry, const Table& table, const Parts& parts) {
  Strings keys;
  for (const Part& part : parts) {
    Strings own;
    for (const Field& field : *part.fields) {
      if ((field.variants & part.variant()) != 0) keys.emplace_back(field.key);
      if ((field.variants & part.variant()) != 0 && field.variants != ~0U)
        own.push_back(fmt::format("`{}`", field.key));
    }
    if (!has_key(part, entry.key)) continue;
    refuse(entry.key_at, "`{}` doesn't go with {} = \"{}\", which takes {}", entry.key, part.fields->front().key,
           variant_word(part), own.empty() ? "no such key" : join(own, ", "));
  }
  refuse(entry.key_at, "`{}` isn't a key of {}{}", entry.key, table.noun, key_hint(entry.key, keys));
}

void assign(const Table::Binding& binding, const Part& part, Table& table, EvalContext& context, Purpose purpose) {
  const Node& entry = *binding.entry;
  if (purpose == Purpose::change && binding.row->is_immutable)
    refuse(entry.key_at, "`set` can't change the `{}` of {}", entry.key, table.noun);
  if (binding.constant) return binding.constant(part.object, context);
  const std::size_t waiting = context.deferred != nullptr ? context.deferred->size() : 0;
  read_value(*binding.row, part.object, entry, context);
  if (context.deferred != nullptr && context.deferred->size() > waiting) table.computed.push_back(&entry);
}

void read_entry(const Node& entry, Table& table, const Parts& parts, EvalContext& context, Purpose purpose) {
  for (const Table::Binding& binding :
       table.bindings ? std::span(*table.bindings) : std::span<const Table::Binding>()) {
    const auto part = binding.entry == &entry ? std::ranges::find(parts, binding.rows, &Part::fields) : parts.end();
    if (part != parts.end() && (binding.row->variants & part->variant()) != 0)
      return assign(binding, *part, table, context, purpose);
  }
  for (const Part& part : parts) {
    for (const Field& field : *part.fields) {
      if (field.key == entry.key && (field.variants & part.variant()) != 0)
        return assign({.entry = &entry, .rows = part.fields, .row = &field}, part, table, context, purpose);
    }
  }
  refuse_key(entry, table, parts);
}

void check_required(const Table& table, const Part& part) {
  for (const Field& field : *part.fields) {
    if ((field.required_for & field.variants & part.variant()) == 0 || table.find(field.key) != nullptr) continue;
    if (field.is_discriminator || !part.fields->front().is_discriminator)
      refuse(table.at, "{} needs `{}`", table.noun, field.key);
    const std::string_view decider = part.fields->front().key;
    refuse(table.place_of(decider), "{} = \"{}\" needs `{}`", decider, variant_word(part), field.key);
  }
}

}  // namespace

Table::Table(const Node& node, const char* what) : at(node.at), noun(what) { overlay(node); }

void Table::overlay(const Node& node) {
  if (!node.is_table()) refuse(node.at, "{} must be a table, not {}", noun, node.type_name());
  constexpr std::size_t most_keys = 1000;
  if (node.items.size() > most_keys) refuse(node.at, "{} has more than {} keys", noun, most_keys);
  const Node* old_shape = find("shape");
  const Node* new_shape = node.find("shape");
  if (old_shape != nullptr && new_shape != nullptr && lower(trim(old_shape->text)) != lower(trim(new_shape->text))) {
    std::erase_if(entries, [](const Node* entry) { return is_shape_key(entry->key); });
  }
  // The nearer way of saying a thing replaces the other.
  for (const Node& entry : node.items) {
    if (entries.empty() || goes_with_rivals(entry.key)) continue;
    for (const std::string& rival : rivals_of(entry.key)) take(rival);
  }
  for (const Node& entry : node.items) put(entry);
}

// A distance joint may have both a length and limits. If it has, or if it has a spring, neither replaces the other.
bool Table::goes_with_rivals(const std::string& key) const {
  if (!key.ends_with("length")) return false;
  const bool has_both = find("length") != nullptr && (find("min_length") != nullptr || find("max_length") != nullptr);
  return has_both || find("hertz") != nullptr || find("stiffness") != nullptr;
}

void Table::compile(const Parts& parts, const EvalContext& context) {
  std::vector<Binding> found;
  for (const Part& part : parts) {
    for (const Field& field : *part.fields) {
      if (const Node* entry = find(field.key))
        found.push_back({.entry = entry,
                         .rows = part.fields,
                         .row = &field,
                         .constant = compile_constant(field, part.object, *entry, context)});
    }
  }
  bindings = std::make_shared<const std::vector<Binding>>(std::move(found));
}

void Table::refuse_rivals(const Part& part) const {
  for (const Field& field : *part.fields) {
    if (*field.rivals == '\0' || find(field.key) == nullptr) continue;
    const std::string& key = find(field.key)->key;
    if (goes_with_rivals(key)) continue;
    for (const std::string& rival : rivals_of(key)) either(field.key, rival);
  }
}

void Table::put(const Node& entry) {
  take(entry.key);
  entries.push_back(&entry);
}

const Node* Table::find(std::string_view key) const {
  const auto found = std::ranges::find(entries, key, &Node::key);
  return found != entries.end() ? *found : nullptr;
}

const Node* Table::take(std::string_view key) {
  const Node* entry = find(key);
  if (entry != nullptr) std::erase(entries, entry);
  return entry;
}

const Node* Table::take_starting_with(std::string_view start) {
  const auto found = std::ranges::find_if(entries, [&](const Node* entry) { return entry->key.starts_with(start); });
  return found != entries.end() ? take((*found)->key) : nullptr;
}

Node Table::to_node() const {
  Node node = Node::table();
  node.at = node.key_at = at;
  for (const Node* entry : entries) node.items.push_back(*entry);
  return node;
}

Location Table::place_of(std::string_view key) const {
  const Node* entry = find(key);
  return entry != nullptr ? entry->at : at;
}

bool Table::is_computed(std::string_view key) const {
  return std::ranges::find(computed, key, &Node::key) != computed.end();
}

void Table::either(std::string_view first, std::string_view second) const {
  if (find(first) != nullptr && find(second) != nullptr)
    refuse(place_of(second), "give `{}` or `{}`, not both", first, second);
}

void read_table(Table& table, const Parts& parts, EvalContext& context, Purpose purpose) {
  const bool failed_before = std::exchange(context.failed, false);
  // Deciding keys come first, since they say which others exist. Without one, its part's keys can't be judged.
  std::vector<const Part*> undecided;
  for (const Part& part : parts) {
    if (!part.fields->front().is_discriminator) continue;
    const Node* entry = table.find(part.fields->front().key);
    if (entry != nullptr) context.attempt([&] { read_entry(*entry, table, parts, context, purpose); });
    if (entry != nullptr ? context.failed : purpose == Purpose::create) undecided.push_back(&part);
  }
  for (const Node* entry : table.entries) {
    if (std::ranges::any_of(undecided, [&](const Part* part) { return has_key(*part, entry->key); })) continue;
    context.attempt([&] { read_entry(*entry, table, parts, context, purpose); });
  }
  // A missing key is most often a misspelt one, which has been reported.
  for (const Part& part : parts) {
    const bool new_variant = purpose == Purpose::change && part.fields->front().is_discriminator &&
                             table.find(part.fields->front().key) != nullptr;
    if (!context.failed && (purpose == Purpose::create || new_variant))
      context.attempt([&] { check_required(table, part); });
  }
  context.failed = context.failed || failed_before;
}

void refresh_table(const Table& table, const Part& part, EvalContext& context) {
  const unsigned variant = part.variant();
  for (const Node* entry : table.entries) {
    const auto fits = [&](const Field& row) { return (row.variants & variant) != 0 && row.key == entry->key; };
    const auto row = std::ranges::find_if(*part.fields, fits);
    ensure(row != part.fields->end(), "a computed key has no row");
    context.attempt([&] { read_value(*row, part.object, *entry, context); });
  }
}

}  // namespace restep
