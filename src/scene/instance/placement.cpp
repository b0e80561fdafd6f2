#include "scene/instance/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <variant>

#include "base/hash.hpp"
#include "scene/describe/catalog.hpp"
#include "scene/instance/renamer.hpp"
#include "scene/load/expand.hpp"

namespace restep {

namespace {

bool has_term(const Node& value, const std::function<bool(const Term&)>& test) {
  try {
    return value.is_text() && any_term(parse_expression(with_braces_masked(value.text)), test);
  } catch (const ExpressionError&) {
    return false;  // Its reader will report it.
  }
}

bool reads_coordinate(const Term& term) {
  const std::string& name = term.property;
  if (term.is_marker()) return !name.ends_with(".width") && !name.ends_with(".height");
  return name == "x" || name == "y" || name == "vx" || name == "vy" || name.ends_with("_x") || name.ends_with("_y");
}

bool is_draw(const Term& term) { return term.op == Term::Op::call && term.name == "random"; }

bool is_operand(const Node& value) { return value.is_number() || value.is_text(); }

std::string operand(const Node& value) { return "(" + (value.is_text() ? value.text : shortest(value.number)) + ")"; }

// Changes a node's value, and keeps its key and its place in the file.
void assign(Node& node, Node value) {
  node.type = value.type;
  node.number = value.number;
  node.text = std::move(value.text);
}

void add_to(Node& value, double amount) {
  if (amount == 0 || !is_operand(value)) return;
  assign(value, value.is_number() ? Node(value.number + amount) : Node(operand(value) + " + " + shortest(amount)));
}

bool is_on_world(const Node& joint) { return joint["a"].is_null() || joint["a"].text == "world"; }

// A key that is left out has a value in world coordinates all the same.
void write_defaults(Node& table, const std::string& name) {
  const auto give = [&](std::string_view key, Node value) {
    value.at = value.key_at = table.at;
    if (table.find(key) == nullptr) table.set(key, std::move(value));
  };
  const std::string type = lower(trim(table["type"].text));
  if (name == "body" || name == "area" || name == "character") give("position", Node::list({0, 0}));
  if (name == "body" || name == "area" || (name == "query" && type == word(QueryType::overlap_box))) give("angle", 0);
  const std::optional<JointType> joint = from_word<JointType>(type);
  if (name != "joint" || !joint || !is_on_world(table)) return;
  using enum JointType;
  if (joint == prismatic || joint == wheel) give("axis", joint == wheel ? Node::list({0, 1}) : Node::list({1, 0}));
  const bool joins_origins = has(bits(distance, rope, spring, pulley), *joint) || table.find("anchor_b") != nullptr;
  if (joins_origins && joint != mouse && table.find("anchor") == nullptr) give("anchor_a", Node::list({0, 0}));
}

}  // namespace

// `draws` is there if random() may be evaluated now, and not each time that the table fires.
void Placement::move_pair(Node& pair, Vec shift, bool is_point, EvalContext* draws) const {
  if (pair.items.size() != 2 || !std::ranges::all_of(pair.items, is_operand)) return;
  Node& x = pair.items[0];
  Node& y = pair.items[1];
  const bool x_is_world = has_term(x, reads_coordinate);
  const bool y_is_world = has_term(y, reads_coordinate);
  if (angle_ == 0) {
    if (!x_is_world) add_to(x, shift.x);
    if (!y_is_world) add_to(y, shift.y);
    return;
  }
  if (is_point && x_is_world != y_is_world)
    refuse(pair.at, "`{}` can't be turned, since one of its numbers reads a place in the world and the other doesn't",
           pair.key);
  if (x_is_world || y_is_world) return;
  for (std::size_t i = 0; i < 2; ++i) {
    if (!has_term(pair.items[i], is_draw)) continue;
    if (draws == nullptr)
      refuse(pair.at, "`{}` can't be turned, since it draws as the scene runs; draw into a variable first", pair.key);
    draws->place = hash_mix(hash_text(pair.key), i);
    assign(pair.items[i], draws->number(pair.items[i]));
  }
  if (x.is_number() && y.is_number()) {
    const Vec moved = shift + pose_.turn({x.number, y.number});
    x.number = moved.x;
    y.number = moved.y;
    return;
  }
  const auto [c, s] = pose_.x_axis;
  const std::string new_x = fmt::format("{} * {} - {} * {} + {}", operand(x), c, operand(y), s, shift.x);
  assign(y, fmt::format("{} * {} + {} * {} + {}", operand(x), s, operand(y), c, shift.y));
  assign(x, new_x);
}

void Placement::move_table(Node& table, const std::string& name, EvalContext* draws) const {
  write_defaults(table, name);
  for (const TableKind* kind : spawned_kinds) {
    if (Node* spawned = table.find(kind->key); spawned != nullptr && spawned->is_table())
      write_defaults(*spawned, kind->key);
  }
  for_each_key(table, name, [&](Node& entry, const KeyGuide& key, const NodePath& path) {
    const Node& owner = path.size() == 1 ? table : table.items[path[0]];
    const bool is_joint = path.size() == 1 ? name == "joint" : owner.key == "joint";
    if (key.field.is_in_frame_of_a && !(is_joint && is_on_world(owner))) return;
    switch (key.field.world_value) {
      case WorldValue::none: return;
      case WorldValue::point: return move_pair(entry, pose_.origin, true, draws);
      case WorldValue::vector: return move_pair(entry, {}, false, draws);
      case WorldValue::angle:
        if (!has_term(entry, [](const Term& term) { return term.property == "angle"; })) add_to(entry, angle_);
    }
  });
}

// A marker stays upright, around its turned box.
void Placement::move_marker(Node& marker) const {
  for (Node& pair : marker.items) {
    if (pair.key == "position" || pair.key == "pivot") move_pair(pair, pose_.origin, true, nullptr);
    if (pair.key != "size") continue;
    const Vec across = pose_.turn({pair.items[0].number, 0});
    const Vec up = pose_.turn({0, pair.items[1].number});
    pair.items[0].number = std::abs(across.x) + std::abs(up.x);
    pair.items[1].number = std::abs(across.y) + std::abs(up.y);
  }
}

void Placement::move_all(Node& made, const std::string& path, const Scene& scene) const {
  for (Node& section : made.items) {
    for (Node& entry : section.items) {
      if (section.key == "marker") move_marker(entry);
      if (!section.is_list()) continue;
      EvalContext draws(scene);
      draws.indices = indices_in(entry);
      draws.subject = hash_text(path + entry["name"].text);
      const bool is_read_once = std::ranges::count(groups_of(section.key), &key_group("schedule")) == 0;
      move_table(entry, section.key, is_read_once ? &draws : nullptr);
    }
  }
}

void Placement::move(const Part& part, bool on_world) const {
  for (const Field& field : *part.fields) {
    if (field.world_value == WorldValue::none || (field.variants & part.variant()) == 0 ||
        (field.is_in_frame_of_a && !on_world))
      continue;
    const auto moved = [&](Vec v) {
      return field.world_value == WorldValue::point ? pose_.to_world(v) : pose_.turn(v);
    };
    const Slot slot = field.slot(part.object);
    if (const auto* pair = std::get_if<Vec*>(&slot)) **pair = moved(**pair);
    if (const auto* pair = std::get_if<std::optional<Vec>*>(&slot); pair != nullptr && **pair) **pair = moved(***pair);
    if (const auto* angle = std::get_if<double*>(&slot)) **angle += angle_;
    if (const auto* angle = std::get_if<std::optional<double>*>(&slot); angle != nullptr && **angle) ***angle += angle_;
  }
}

}  // namespace restep
