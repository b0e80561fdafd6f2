#include "base/node.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace restep {

Node::Node(float value) : Node(widen(value)) {}

Node Node::list(std::vector<Node> values) {
  Node node;
  node.type = Type::list;
  node.items = std::move(values);
  return node;
}

Node Node::table(std::initializer_list<std::pair<const char*, Node>> entries) {
  Node node;
  node.type = Type::table;
  for (const auto& [name, value] : entries) node.set(name, value);
  return node;
}

const char* Node::type_name() const {
  constexpr std::array names{"nothing", "true or false", "a number", "text", "a list", "a table"};
  return names[static_cast<std::size_t>(type)];
}

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Node::key);
  return is_table() && found != items.end() ? &*found : nullptr;
}

Node* Node::find(std::string_view name) { return const_cast<Node*>(static_cast<const Node*>(this)->find(name)); }

const Node& Node::operator[](std::string_view name) const {
  static const Node missing;
  const Node* found = find(name);
  return found != nullptr ? *found : missing;
}

Node& Node::set(std::string_view name, Node value) {
  value.key = name;
  if (Node* old = find(name)) return *old = std::move(value);
  return items.emplace_back(std::move(value));
}

void Node::erase(std::string_view name) {
  std::erase_if(items, [&](const Node& item) { return item.key == name; });
}

}  // namespace restep
