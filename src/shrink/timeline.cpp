#include "shrink/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "driver/inputs.hpp"
#include "run/session.hpp"
#include "scene/describe/catalog.hpp"
#include "scene/fields/sections.hpp"
#include "scene/write/flat_document.hpp"
#include "shrink/edits.hpp"

namespace restep {

namespace {

// Moves a table's times `shift` frames earlier, and cuts them to 0 .. `last`. Returns whether any is left.
bool fit_schedule(Node& table, FrameNumber shift, FrameNumber last) {
  const auto frame_of = [&](const Node& node) { return static_cast<FrameNumber>(node.number) - shift; };
  if (const Node* at = table.find("at")) {
    Node kept = Node::list();
    for (const Node& time : at->one_or_many()) {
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

bool takes_schedule(const std::string& key) {
  const Section* section = find_section(key);
  return section != nullptr && section->is_list() && std::ranges::count(groups_of(key), &key_group("schedule")) != 0;
}

void fit_schedules(Node& flat, FrameNumber shift, FrameNumber last) {
  for (Node& list : flat.items) {
    if (!takes_schedule(list.key)) continue;
    std::vector<Node> kept;
    // No step follows an action at the last frame.
    for (Node& table : list.items) {
      if (fit_schedule(table, shift, last - (list.key == "action" ? 1 : 0))) kept.push_back(std::move(table));
    }
    list.items = std::move(kept);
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
  EntityLists lists(flat, run.scene);
  for (const Id id : run.entities.all()) {
    const Kind kind = run.entities.kind(id);
    if (kind == Kind::joint) lists.add(joint_now(run, id));
    if (kind == Kind::area) lists.add(run.entities.get<Area>(id));
    if (kind == Kind::character) {
      Character character = run.entities.get<Character>(id);
      character.position = run.characters[id].position;
      lists.add(character);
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
    lists.add(body, colliders);
  }
}

}  // namespace

InputLog played_log(const Scene& scene, FrameNumber first, FrameNumber last) {
  InputPlayer player(scene);
  InputLog log;
  std::vector<double> values(scene.inputs.list.size());
  for (FrameNumber frame = first; frame <= last && !values.empty(); ++frame) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = player.value(i, frame);
    if (log.empty() || log.back().values != values) log.push_back({.frame = frame - first, .values = values});
  }
  return log;
}

Node ended_at(Node flat, FrameNumber last) {
  fit_schedules(flat, 0, last);
  if (Node* rows = flat.find("inputs"))
    std::erase_if(rows->items, [&](const Node& row) { return row["frame"].number > static_cast<double>(last); });
  return flat;
}

Node started_at(Node flat, const ScenePtr& scene, FrameNumber first) {
  ensure(first > 0 && first < scene->last_frame, "a scene can only start within its run");
  Session session(scene);
  while (session.number() < first) session.advance();
  const Run& run = session.run();
  write_entities_now(run, flat);
  set_log(flat, played_log(*scene, first, scene->last_frame), scene->inputs);
  if (const Vec gravity = run.world.gravity(); length(gravity - scene->world.gravity_or_default()) > 1e-5) {
    Node& world = flat.find("world") != nullptr ? *flat.find("world") : flat.set("world", Node::table());
    world.set("gravity", Node::list({gravity.x * run.scale(), gravity.y * run.scale()}));
  }
  for (std::size_t i = 0; i < scene->probes.size(); ++i) {
    if (scene->probes[i].role == ProbeRole::variable)
      flat.find("vars")->set(scene->probes[i].name, run.probes.values()[i]);
  }
  if (Node* actions = flat.find("action")) {
    ensure(actions->items.size() == scene->actions.size(), "a flat document has a table for each action");
    std::size_t index = 0;
    std::vector<Node> kept;
    for (Node& table : actions->items) {
      const Action& action = scene->actions.at(index);
      if (!action.setup && !(action.once && run.actions.has_fired(index))) kept.push_back(std::move(table));
      ++index;
    }
    actions->items = std::move(kept);
  }
  const std::string frame = fmt::format("(frame + {})", first);
  const std::string time = fmt::format("(t + {})", shortest(static_cast<double>(first) * run.dt()));
  for_each_text(flat, "scene", [&](Node& text, const KeyGuide& key) {
    if (key.field.role == Role::expression)
      text.text = replace_name(replace_name(text.text, "frame", frame), "t", time);
  });
  fit_schedules(flat, first, scene->last_frame - first);
  return flat;
}

}  // namespace restep
