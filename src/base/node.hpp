#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/diagnostic.hpp"

namespace restep {

// A TOML or JSON document in which each value knows where it was written. It keeps the parsers' headers out of ours.
struct Node {
  enum class Type : std::uint8_t { null, boolean, number, text, list, table };

  Node() = default;
  Node(bool value) : type(Type::boolean), number(value ? 1 : 0) {}
  Node(double value) : type(Type::number), number(value) {}
  Node(float value);  // Keeps the float's short digits.
  template <std::integral Whole>
  Node(Whole value) : Node(static_cast<double>(value)) {}
  Node(std::string value) : type(Type::text), text(std::move(value)) {}
  Node(const char* value) : Node(std::string(value)) {}

  static Node list(std::vector<Node> values = {});
  static Node table(std::initializer_list<std::pair<const char*, Node>> entries = {});

  bool is_null() const { return type == Type::null; }
  bool is_boolean() const { return type == Type::boolean; }
  bool is_number() const { return type == Type::number; }
  bool is_text() const { return type == Type::text; }
  bool is_list() const { return type == Type::list; }
  bool is_table() const { return type == Type::table; }
  // "a number", "a list", ... for messages.
  const char* type_name() const;

  // A list's items, or else this value alone; nothing for a null.
  std::span<const Node> one_or_many() const { return is_list() ? items : std::span(this, is_null() ? 0 : 1); }

  const Node* find(std::string_view name) const;
  Node* find(std::string_view name);
  // The entry of that key, or a null node.
  const Node& operator[](std::string_view name) const;
  // Adds or replaces a table's entry.
  Node& set(std::string_view name, Node value);
  void erase(std::string_view name);

  Type type = Type::null;
  double number = 0;
  std::string text;
  std::vector<Node> items;  // A list's values, or a table's in the order written.
  std::string key;          // In the table that holds it.
  Location at;
  Location key_at;
};

}  // namespace restep
