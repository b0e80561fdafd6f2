#include "scene/write/spec_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "base/toml.hpp"

namespace restep {

namespace {

struct ValueWriter {
  // In few digits, unless only a longer number gives `value` back.
  Node operator()(double value) const {
    if (scale == 1) return value;
    const double scaled = value * scale;
    const double tidy = parse_number(fmt::format("{:.14g}", scaled)).value_or(scaled);
    for (const double written : {tidy, scaled, std::nextafter(scaled, HUGE_VAL), std::nextafter(scaled, -HUGE_VAL)}) {
      if (written / scale == value) return written;
    }
    return tidy;
  }
  Node operator()(bool value) const { return value; }
  Node operator()(std::int64_t value) const { return value; }
  Node operator()(Vec value) const { return Node::list({(*this)(value.x), (*this)(value.y)}); }
  Node operator()(Time time) const { return time.frame; }
  Node operator()(const std::string& text) const { return text.empty() ? Node() : Node(text); }
  Node operator()(const Formula& formula) const { return (*this)(formula.text); }
  Node operator()(const Node* node) const { return node != nullptr ? *node : Node(); }
  template <class T>
  Node operator()(const std::optional<T>& value) const {
    return value ? (*this)(*value) : Node();
  }
  template <std::ranges::range List>
  Node operator()(const List& values) const {
    Node list = values.empty() ? Node() : Node::list();
    for (const auto& value : values) list.items.push_back((*this)(value));
    return list;
  }

  double scale;
};

}  // namespace

Node value_of(const Field& field, void* object, double units_per_meter) {
  return std::visit(
      [&]<class T>(const T& slot) -> Node {
        if constexpr (std::is_same_v<T, Choice>) {
          return (*slot.words)[*slot.value];
        } else {
          return ValueWriter{scale_of(field.unit, units_per_meter)}(*slot);
        }
      },
      field.slot(object));
}

Node keys_that_differ(const Parts& parts, const Parts& base, double units_per_meter, bool with_required) {
  Node table = Node::table();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (const Field& field : *parts[i].fields) {
      if ((field.variants & parts[i].variant()) == 0) continue;
      Node value = value_of(field, parts[i].object, units_per_meter);
      if (value.is_null()) continue;
      const bool is_required = with_required && (field.required_for & parts[i].variant()) != 0;
      if (is_required || toml_value(value) != toml_value(value_of(field, base[i].object, units_per_meter)))
        table.set(field.key, std::move(value));
    }
  }
  return table;
}

void inline_lone_collider(Node& body) {
  const std::vector<Node>& colliders = body["collider"].items;
  if (colliders.size() != 1 || !std::ranges::all_of(colliders[0].items, is_collider_key, &Node::key)) return;
  Node collider = std::move(body.find("collider")->items[0]);
  body.erase("collider");
  for (Node& entry : collider.items) body.items.push_back(std::move(entry));
}

}  // namespace restep
