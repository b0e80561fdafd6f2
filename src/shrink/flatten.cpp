#include "shrink/flatten.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/toml.hpp"
#include "driver/inputs.hpp"
#include "scene/describe/changes.hpp"
#include "scene/fields/tables.hpp"
#include "shrink/expression_text.hpp"

namespace restep {

namespace {

void escape_braces(Node& node) {
  node.text = replace_all(replace_all(node.text, "{", "{{"), "}", "}}");
  for (Node& item : node.items) escape_braces(item);
}

// Its keys that aren't defaults, and those that are required.
template <class Spec>
Node table_for(Spec spec, const Scene& scene) {
  Spec usual;
  const Parts parts = parts_of(spec);
  const double scale = scene.world.units_per_meter;
  const Node unusual = keys_that_differ(parts, parts_of(usual), scale);
  Node table = Node::table();
  for (const Part& part : parts) {
    for (const Field& field : *part.fields) {
      if ((field.variants & part.variant()) != 0 &&
          ((field.required_for & part.variant()) != 0 || unusual.find(field.key) != nullptr))
        table.set(field.key, value_of(field, part.object, scale));
    }
  }
  escape_braces(table);
  return table;
}

Node body_with_colliders(const Body& body, const std::vector<Collider>& colliders, const Scene& scene) {
  Node table = table_for(body, scene);
  Node list = Node::list();
  for (const Collider& collider : colliders) list.items.push_back(table_for(collider, scene));
  const bool is_inline =
      colliders.size() == 1 && colliders[0].name.empty() && colliders[0].tags.empty() && colliders[0].enabled;
  for (const Node& entry : is_inline ? list.items[0].items : std::vector<Node>()) table.set(entry.key, entry);
  if (!is_inline && !colliders.empty()) table.set("collider", std::move(list));
  return table;
}

void append(Node& root, const char* list, Node table) {
  (root.find(list) != nullptr ? *root.find(list) : root.set(list, Node::list())).items.push_back(std::move(table));
}

void write_schedule(const Schedule& schedule, Node& table) {
  Node at = Node::list();
  for (const Time time : schedule.at) at.items.emplace_back(time.frame);
  if (!at.items.empty() && table.find("setup") == nullptr) table.set("at", at.items.size() == 1 ? at.items[0] : at);
  for (const auto& [key, time] :
       {std::pair("from", schedule.from), std::pair("to", schedule.to), std::pair("every", schedule.every)}) {
    if (time) table.set(key, time->frame);
  }
}

// One copy of an action, a query or an expectation. `place` is its place in its list.
Node copy_of(Node table, const Origin& origin, const Schedule& schedule, std::optional<std::size_t> place,
             const Scene& scene) {
  const auto& [values, count] = origin.indices;
  table.erase("repeat");
  for (const char* key : {"at", "from", "to", "every"}) table.erase(key);
  std::map<std::string, std::string> indices;
  std::string suffix;
  for (std::size_t i = 0; i < count; ++i) {
    indices[std::string(1, "ijk"[i])] = std::to_string(values[i]);
    suffix += fmt::format("_{}", values[i]);
  }
  for (Node& spawned : table.items) {
    Node* name = spawned.find("name");
    if (name != nullptr && name->text.find('{') == std::string::npos) name->text += suffix;
  }
  replace_names(table, indices);
  EvalContext constants(scene);
  const Node duration = table["for"];
  fold_constants(table, constants);
  if (duration.is_text() && table["for"].is_number()) table.set("for", std::round(table["for"].number));
  write_schedule(schedule, table);
  const std::string text = toml_value(table);
  const bool draws = text.find("random") != std::string::npos || table["body"].find("template") != nullptr;
  if (place && draws && table.find("draws") == nullptr)
    table.set("draws", Node::list({*place, values[0], values[1], values[2]}));
  return table;
}

// The table that starts last at or before this place.
const Node& table_at(const Node& list, const Location& at) {
  const Node* found = &list.items.at(0);
  const auto position = [](const Location& l) { return std::pair(l.line, l.column); };
  for (const Node& item : list.items) {
    if (item.at.file == at.file && position(item.at) <= position(at)) found = &item;
  }
  return *found;
}

// Only the values that change.
Node input_rows(const Scene& scene, FrameNumber first) {
  InputPlayer player(scene);
  std::vector<double> held;
  for (const Input& input : scene.inputs.list) held.push_back(input.start());
  Node rows = Node::list();
  for (FrameNumber frame = first; frame <= scene.last_frame && !held.empty(); ++frame) {
    Node row = Node::table({{"frame", frame - first}});
    for (std::size_t i = 0; i < held.size(); ++i) {
      if (std::exchange(held[i], player.value(i, frame)) != player.value(i, frame))
        row.set(scene.inputs.list[i].name, held[i]);
    }
    if (row.items.size() > 1) rows.items.push_back(std::move(row));
  }
  return rows;
}

// Moves a table's times `shift` frames earlier, and cuts them to 0 .. `last`. Returns whether any is left.
bool fit_schedule(Node& table, FrameNumber shift, FrameNumber last) {
  const auto frame_of = [&](const Node& node) { return static_cast<FrameNumber>(node.number) - shift; };
  if (const Node* at = table.find("at")) {
    Node kept = Node::list();
    for (const Node& time : at->is_list() ? at->items : std::vector{*at}) {
      if (frame_of(time) >= 0 && frame_of(time) <= last) kept.items.emplace_back(frame_of(time));
    }
    table.set("at", kept.items.size() == 1 ? kept.items[0] : kept);
    return !kept.items.empty();
  }
  FrameNumber from = frame_of(table["from"]);
  const auto every = std::max<FrameNumber>(static_cast<FrameNumber>(table["every"].number), 1);
  if (from < 0) from = (from % every + every) % every;
  if (table.find("from") != nullptr || from != 0) table.set("from", from);
  if (table.find("to") != nullptr) table.set("to", std::min(frame_of(table["to"]), last));
  return from <= last && (table.find("to") == nullptr || table["to"].number >= static_cast<double>(from));
}

void fit_schedules(Node& flat, FrameNumber shift, FrameNumber last) {
  for (const char* key : {"action", "query", "expect"}) {
    Node* list = flat.find(key);
    if (list == nullptr) continue;
    std::vector<Node> kept;
    // No step follows an action at the last frame.
    for (Node& table : list->items) {
      if (fit_schedule(table, shift, last - (list->key == "action" ? 1 : 0))) kept.push_back(std::move(table));
    }
    list->items = std::move(kept);
  }
  flat.set("frames", last);
}

// What was taken from the poses at its creation is now given outright.
Joint joint_now(const Run& run, Id id) {
  Joint joint = run.entities.get<Joint>(id);
  if (!joint.enabled || joint.type == JointType::gear) return joint;
  const JointInfo info = run.world.joint(id);
  const auto [a, b] = run.world.bodies_of(id);
  joint.reference_angle = run.world.body(b).angle - (a != no_id ? run.world.body(a).angle : 0) - info.angle;
  if (joint.type == JointType::mouse && !joint.target) joint.target = joint.anchor;
  joint.anchor.reset();
  joint.anchor_a = info.local_anchor_a;
  joint.anchor_b = info.local_anchor_b;
  return joint;
}

void write_entities_now(const Run& run, Node& flat) {
  for (const char* key : {"body", "character", "joint", "area"}) flat.set(key, Node::list());
  for (const Id id : run.entities.all()) {
    const Kind kind = run.entities.kind(id);
    if (kind == Kind::joint) append(flat, "joint", table_for(joint_now(run, id), run.scene));
    if (kind == Kind::area) append(flat, "area", table_for(run.entities.get<Area>(id), run.scene));
    if (kind == Kind::character) {
      Character character = run.entities.get<Character>(id);
      character.position = run.characters[id].position;
      append(flat, "character", table_for(character, run.scene));
    }
    if (kind != Kind::body) continue;
    Body body = run.entities.get<Body>(id);
    const BodyInfo now = run.world.body(id);
    const auto tidy = [](double value) { return widen(static_cast<float>(value)); };
    body.position = {tidy(now.pose.origin.x), tidy(now.pose.origin.y)};
    body.angle = tidy(now.angle);
    body.velocity = {tidy(now.velocity.x), tidy(now.velocity.y)};
    body.angular_velocity = tidy(now.omega);
    body.awake = now.awake || body.type == Motion::fixed;
    std::vector<Collider> colliders;
    for (const Id collider : run.entities.colliders_of(id)) colliders.push_back(run.entities.get<Collider>(collider));
    append(flat, "body", body_with_colliders(body, colliders, run.scene));
  }
}

}  // namespace

Node flatten(const ScenePtr& pointer) {
  const Scene& scene = *pointer;
  const Node& root = *scene.root;
  Node flat = Node::table({{"frames", scene.last_frame}});
  for (const char* key : {"seed", "stop_when", "params", "world", "solver", "golden", "layers", "material", "template",
                          "input", "vars", "probes"}) {
    if (root.find(key) != nullptr) flat.set(key, root[key]);
  }
  flat.set("inputs", input_rows(scene, 0));
  for (const BodyPlan& plan : scene.bodies) append(flat, "body", body_with_colliders(plan.body, plan.colliders, scene));
  for (const auto& placed : scene.characters) append(flat, "character", table_for(placed.spec, scene));
  for (const auto& placed : scene.joints) append(flat, "joint", table_for(placed.spec, scene));
  for (const auto& placed : scene.areas) append(flat, "area", table_for(placed.spec, scene));
  for (const Query& query : scene.queries) {
    Node table = copy_of(table_at(root["query"], query.origin.at), query.origin, query.schedule, std::nullopt, scene);
    escape_braces(table.set("name", query.name));
    append(flat, "query", std::move(table));
  }
  for (std::size_t i = 0; const Action& action : scene.actions) {
    Node table = copy_of(*action.table, action.origin, action.schedule, i++, scene);
    if (!action.name.empty()) escape_braces(table.set("name", action.name));
    append(flat, "action", std::move(table));
  }
  for (std::size_t i = 0; const Expectation& expectation : scene.expectations)
    append(flat, "expect", copy_of(*expectation.table, expectation.origin, expectation.schedule, i++, scene));
  fit_schedules(flat, 0, scene.last_frame);
  return flat;
}

Node ended_at(Node flat, FrameNumber last) {
  fit_schedules(flat, 0, last);
  if (Node* rows = flat.find("inputs"))
    std::erase_if(rows->items, [&](const Node& row) { return row["frame"].number > static_cast<double>(last); });
  return flat;
}

Node started_at(Node flat, const ScenePtr& scene, FrameNumber first) {
  Session simulation(scene);
  while (simulation.number() < first) simulation.advance();
  const Run& run = simulation.run();
  write_entities_now(run, flat);
  flat.set("inputs", input_rows(*scene, first));
  if (const Vec gravity = run.world.gravity(); length(gravity - scene->world.gravity_or_default()) > 1e-5) {
    Node& world = flat.find("world") != nullptr ? *flat.find("world") : flat.set("world", Node::table());
    world.set("gravity", Node::list({gravity.x * run.scale(), gravity.y * run.scale()}));
  }
  for (std::size_t i = 0; i < scene->probes.size(); ++i) {
    if (scene->probes[i].role == ProbeRole::variable)
      flat.find("vars")->set(scene->probes[i].name, run.probes.values()[i]);
  }
  if (Node* actions = flat.find("action")) {
    std::size_t index = 0;
    std::vector<Node> kept;
    for (Node& table : actions->items) {
      const Action& action = scene->actions.at(index);
      if (!action.setup && !(action.once && run.actions.has_fired(index))) kept.push_back(std::move(table));
      ++index;
    }
    actions->items = std::move(kept);
  }
  const std::map<std::string, std::string> clocks{
      {"frame", fmt::format("(frame + {})", first)},
      {"t", fmt::format("(t + {})", shortest(static_cast<double>(first) * run.dt()))}};
  for (const char* key : {"action", "query", "expect", "probes", "stop_when"}) {
    if (Node* part = flat.find(key)) replace_names(*part, clocks);
  }
  fit_schedules(flat, first, scene->last_frame - first);
  return flat;
}

}  // namespace restep
