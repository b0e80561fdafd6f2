#include "importers/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/io/encoding.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace restep {

namespace {

[[noreturn]] void refuse_kind(const Node& value, std::string_view wanted) {
  const std::string subject = value.key.empty() ? "this" : fmt::format("`{}`", value.key);
  refuse(value.at, "{} must be {}, not {}", subject, wanted, shown(value));
}

void place_within(Node& node, const Location& at) {
  if (node.at.file != nullptr) return;
  node.at = node.key_at = at;
  for (Node& item : node.items) place_within(item, at);
}

}  // namespace

std::string shown(const Node& value) {
  if (value.is_text()) return fmt::format("\"{}\"", as_utf8(replace_all(value.text.substr(0, 40), "\n", " ")));
  if (value.is_null()) return "null";
  return value.is_number() ? shortest(value.number) : value.type_name();
}

double number_in(const Node& value) {
  constexpr double largest = 1e15;  // Sums and products of a few of these stay finite.
  const std::optional<double> number = value.is_number() ? value.number : parse_number(trim(value.text));
  if (!number) refuse_kind(value, "a number");
  if (!(std::abs(*number) <= largest)) refuse_kind(value, "a number between -1e15 and 1e15");
  return *number;
}

std::int64_t whole_in(const Node& value, std::int64_t low, std::int64_t high) {
  const double number = number_in(value);
  if (number != std::floor(number) || number < static_cast<double>(low) || number > static_cast<double>(high))
    refuse_kind(value, fmt::format("a whole number from {} to {}", low, high));
  return static_cast<std::int64_t>(number);
}

std::optional<bool> as_flag(const Node& value) {
  if (value.is_boolean() || value.is_number()) return value.number != 0;
  const std::string text = lower(trim(value.text));
  if (text == "true" || text == "1" || text == "yes") return true;
  if (text == "false" || text == "0" || text == "no") return false;
  return std::nullopt;
}

bool flag_in(const Node& value) {
  const std::optional<bool> flag = as_flag(value);
  if (!flag) refuse_kind(value, "true or false");
  return *flag;
}

bool is_left_out(const Node& number) {
  if (number.is_null() && number.at.file != nullptr) refuse_kind(number, "a number");
  return number.is_null();
}

double number_of(const Node& table, std::string_view key, double otherwise) {
  return is_left_out(table[key]) ? otherwise : number_in(table[key]);
}

bool flag_of(const Node& table, std::string_view key, bool otherwise) {
  return table[key].is_null() ? otherwise : flag_in(table[key]);
}

std::string text_of(const Node& table, std::string_view key) {
  const Node& value = table[key];
  if (value.is_number()) return shortest(value.number);
  if (!value.is_null() && !value.is_text()) refuse_kind(value, "text");
  return value.text;
}

std::span<const Node> list_of(const Node& table, std::string_view key) {
  const Node& value = table[key];
  if (!value.is_null() && !value.is_list()) refuse_kind(value, "a list");
  return value.items;
}

std::span<const Node> tables_of(const Node& table, std::string_view key) {
  const std::span<const Node> list = list_of(table, key);
  if (list.size() > limit::entities) refuse(table[key].at, "`{}` is longer than the limit of {}", key, limit::entities);
  for (const Node& item : list) {
    if (!item.is_table()) refuse(item.at, "each entry of `{}` must be an object, not {}", key, shown(item));
  }
  return list;
}

const Node& table_of(const Node& table, std::string_view key) {
  const Node& value = table[key];
  if (!value.is_null() && !value.is_table()) refuse_kind(value, "an object");
  return value;
}

const Node& required(const Node& table, std::string_view key) {
  if (table[key].is_null()) refuse(table.at, "`{}` is missing here", key);
  return table[key];
}

Node table_at(const Location& at) {
  Node table = Node::table();
  table.at = table.key_at = at;
  return table;
}

// Adding zero turns -0 into 0.
Node vec_node(Vec v) { return Node::list({v.x + 0.0, v.y + 0.0}); }

Node points_node(const Points& points) {
  Node list = Node::list();
  list.items.reserve(points.size());
  for (const Vec point : points) list.items.push_back(vec_node(point));
  return list;
}

void put(Node& table, std::string_view key, Node value, const Node& source) {
  place_within(value, source.at.file != nullptr ? source.at : table.at);
  table.set(key, std::move(value));
}

void append(Node& table, std::string_view key, Node value) {
  if (table.find(key) == nullptr) put(table, key, Node::list());
  place_within(value, table.at);
  std::vector<Node>& items = table.find(key)->items;
  if (items.size() >= limit::entities) refuse(value.at, "this level has more than {} of `{}`", limit::entities, key);
  items.push_back(std::move(value));
}

void LevelWarnings::add(const Location& at, std::string message) {
  auto entry = std::ranges::find_if(kept_, [&](const Entry& old) { return old.first.message == message; });
  if (entry == kept_.end() && kept_.size() == limit::diagnostics) {
    ++others_;
    return;
  }
  if (entry == kept_.end()) entry = kept_.insert(entry, {.first = warning_at(at, std::move(message))});
  entry->places.emplace(at.file, at.line, at.column);
}

std::vector<Diagnostic> LevelWarnings::list() const {
  std::vector<Diagnostic> all;
  for (const auto& [first, places] : kept_) {
    all.push_back(first);
    if (places.size() > 1) all.back().message += fmt::format(" (and {} more like it)", places.size() - 1);
  }
  if (others_ > 0) all.push_back(warning_at({}, fmt::format("this level has {}", counted(others_, "more warning"))));
  return all;
}

}  // namespace restep
