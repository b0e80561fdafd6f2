#include "scene/load/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <memory>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "compat/old_rules.hpp"
#include "scene/instance/instances.hpp"
#include "scene/lint/vacuous.hpp"
#include "scene/lint/warnings.hpp"
#include "scene/load/overrides.hpp"
#include "scene/load/read_script.hpp"
#include "scene/load/read_settings.hpp"

namespace restep {

namespace {

class SceneLoader {
 public:
  SceneLoader(Scene& scene, const Strings& settings)
      : scene_(scene), overrides_(settings, scene.made_files, scene.documents) {
    scene.sources.overrides = settings;
    entities_.expander.next_name = [this](std::string_view kind) { return next_name(std::string(kind)); };
    if (overrides_.names_entities()) entities_.expander.overrides = &overrides_;
  }

  void read(Node document, const SourceFile* input_log, const std::map<std::string, Node>& instanced) {
    Node& root = scene_.documents.emplace_back(std::move(document));
    const Node own_frames = root["frames"];
    overrides_.patch(root, !instanced.empty());
    scene_.root = &root;
    read_settings(root, own_frames, scene_, context_);
    if (!instanced.empty()) {
      problems_.throw_if_any();
      expand_instances(root, instanced, scene_, overrides_);
      overrides_.patch(root, false);
      for (const Node& section : root.items) check_section(section);
    }
    read_materials_and_markers(root, scene_, context_);
    read_entities(root);
    index_entities(scene_);
    check_entities(root);
    start_table();
    script_.probes(root["probes"]);
    script_.inputs(root, input_log);
    script_.variables(root["vars"]);
    script_.stop_condition();
    script_.program_names();
    script_.exploration(root["explore"]);
    read_actions(root, 0);
    read_list(root, table_kind::expect, scene_.expectations,
              [&](ExpandedTable table) { return script_.expectation(std::move(table)); });
    // Bodies are most of a large scene's nodes, and nothing points into them.
    if (Node* bodies = root.find("body")) bodies->items = {};
  }

  void read_actions(const Node& root, FrameNumber start) {
    read_list(root, table_kind::action, scene_.actions,
              [&](ExpandedTable table) { return script_.action(std::move(table), start); });
  }

  void add_actions(Node document, FrameNumber start) {
    const Node& root = scene_.documents.emplace_back(std::move(document));
    for (const Node& entry : root.items) {
      if (entry.key != "action")
        refuse(entry.key_at, "a file of added actions holds only [[action]] tables, not `{}`", entry.key);
    }
    if (root.items.empty()) refuse({.file = root.at.file}, "this file has no [[action]] tables");
    read_actions(root, start);
  }

  void finish() {
    const auto makes_breakable = [](const Action& action) {
      return action.effect.values != nullptr && action.effect.values->find("break_speed") != nullptr;
    };
    if (std::ranges::any_of(scene_.actions, makes_breakable)) {
      for (const BodyPlan& plan : scene_.bodies) known_.add_pieces_of(plan.body.name);
    }
    // After a table that couldn't be read, its name is missing, and every use of it would be reported too.
    if (names_are_whole_) {
      script_.check_references();
      problems_.attempt([&] { known_.check(scene_.golden.bodies, bits(Kind::body, Kind::character), golden_at_); });
      problems_.attempt([&] {
        overrides_.refuse_unused(overrides_.names_entities() ? Strings(names_.begin(), names_.end()) : Strings{});
      });
    }
    problems_.throw_if_any();
    if (!old_rules_of(scene_.sources.version).skips_later_refusals)
      refuse_vacuous_checks(scene_, capabilities_, problems_);
    problems_.throw_if_any();
    scene_.first_time_in_frames = context_.first_time_in_frames;
    scene_.first_time_in_seconds = context_.first_time_in_seconds;
    if (context_.first_thin_shape)
      scene_.warnings.push_back(warning_at(
          *context_.first_thin_shape,
          "this shape is thinner than 1 cm, which Box2D's 5 mm tolerance makes inexact; is `units_per_meter` right?"));
    add_warnings(scene_);
    fill_agendas();
  }

 private:
  void fill_agendas() {
    const auto agenda_of = [](const auto& list, const auto& item_of) {
      std::vector<Agenda::Item> items;
      std::ranges::transform(list, std::back_inserter(items), item_of);
      return Agenda(items);
    };
    const Schedule at_end{.at = {{scene_.horizon}}};
    scene_.action_agenda =
        agenda_of(scene_.actions, [](const Action& a) { return Agenda::Item{&a.schedule, a.on ? &*a.on : nullptr}; });
    scene_.query_agenda = agenda_of(scene_.queries, [](const Query& query) { return Agenda::Item{&query.schedule}; });
    scene_.expectation_agenda = agenda_of(scene_.expectations, [&](const Expectation& e) {
      return Agenda::Item{e.that && !e.schedule.given() ? &at_end : &e.schedule, e.event ? &*e.event : nullptr};
    });
  }

  void start_table() {
    context_.failed = context_.in_action = false;
    context_.indices = {};
    context_.subject = 0;
    context_.deferred = nullptr;
  }

  template <class Item, class Read>
  void read_list(const Node& root, const TableKind& kind, std::vector<Item>& items, const Read& read) {
    const Node& list = root[kind.key];
    const auto add = [&](ExpandedTable table) { items.push_back(read(std::move(table))); };
    problems_.attempt([&] {
      for (const Node& node : tables_in(list)) {
        start_table();
        const bool whole = problems_.attempt([&] { entities_.expander.expand(node, kind, items.size(), add); });
        const bool names_entities = list.key != "expect" && (list.key != "action" || node["do"].text == "spawn");
        if (names_entities && (!whole || (context_.failed && (node.find("repeat") != nullptr || list.key == "action"))))
          names_are_whole_ = false;
      }
    });
  }

  void read_entities(const Node& root) {
    for (const Node& list : root.items) {
      for (const Node& node : list.items) {
        if (list.is_list() && node["name"].is_text()) written_names_.insert(node["name"].text);
      }
    }
    read_list(root, table_kind::body, scene_.bodies, [&](ExpandedTable table) {
      const Node& node = *table.written;
      BodyPlan plan = entities_.body(std::move(table));
      claim(plan.body.name, node);
      for (const Collider& collider : plan.colliders)
        claim(collider.name, node["collider"].is_null() ? node : node["collider"]);
      if (plan.body.break_speed) known_.add_pieces_of(plan.body.name);
      return plan;
    });
    read_list(root, table_kind::character, scene_.characters,
              [&](ExpandedTable table) { return read_placed<Character>(std::move(table)); });
    read_list(root, table_kind::joint, scene_.joints, [&](const ExpandedTable& table) {
      Placed<Joint> joint = read_placed<Joint>(table);
      joint_tables_.push_back(table.written);
      return joint;
    });
    read_list(root, table_kind::area, scene_.areas,
              [&](ExpandedTable table) { return read_placed<Area>(std::move(table)); });
    read_list(root, table_kind::query, scene_.queries, [&](const ExpandedTable& table) {
      Query query = script_.query(table);
      claim(query.name, *table.written);
      return query;
    });
  }

  template <class Spec>
  Placed<Spec> read_placed(ExpandedTable table) {
    const Node& written = *table.written;
    Placed<Spec> placed{.spec = entities_.read<Spec>(std::move(table)), .at = written.at};
    claim(placed.spec.name, written);
    return placed;
  }

  void check_entities(const Node& root) {
    golden_at_ = root["golden"]["bodies"].at;
    if (!names_are_whole_) return;
    if (scene_.bodies.empty() && scene_.characters.empty() && scene_.world.flags().is_written_by_hand) {
      problems_.attempt([&] { refuse(root.at, "a scene needs a [[body]] or a [[character]]"); });
    }
    const Node* failed = nullptr;
    for (std::size_t i = 0; i < scene_.joints.size(); ++i) {
      const Node& table = *joint_tables_[i];
      const Joint& joint = scene_.joints[i].spec;
      if (&table != failed && !problems_.attempt([&] {
            if (joint.joint_a != joint.joint_b) check_gear(joint, Table(table, "a joint"));
            check_joined(joint.a, table, "a");
            check_joined(joint.b, table, "b");
          }))
        failed = &table;
    }
  }

  void check_gear(const Joint& gear, const Table& table) const {
    const auto spec = [&](const std::string& name, const char* key) {
      const auto found = scene_.ids.find(name);
      if (found == scene_.ids.end() || scene_.entries[found->second - 1].kind != Kind::joint)
        refuse(table.place_of(key), "there is no joint `{}` for this gear{}", name, known_.suggest(name));
      const Joint& joint = scene_.joints[scene_.entries[found->second - 1].index].spec;
      const auto body = [&](const std::string& body_name) -> const Body* {
        const auto id = scene_.ids.find(body_name);
        if (id == scene_.ids.end() || scene_.entries[id->second - 1].kind != Kind::body) return nullptr;
        return &scene_.bodies[scene_.entries[id->second - 1].index].body;
      };
      check_geared_joint(joint, body(joint.a), body(joint.b), table.place_of(key));
      return joint.b;
    };
    const std::string first = spec(gear.joint_a, "joint_a");
    if (first == spec(gear.joint_b, "joint_b"))
      refuse(table.place_of("joint_b"), "a gear needs two bodies, and both of its joints move `{}`", first);
  }

  void check_joined(const std::string& name, const Node& table, const char* key) const {
    if (name.empty()) return;
    const Location& at = table[key].is_null() ? table.at : table[key].at;
    const auto found = scene_.ids.find(name);
    if (found == scene_.ids.end()) refuse(at, "there is no body `{}` to join{}", name, known_.suggest(name));
    const Kind kind = scene_.entries[found->second - 1].kind;
    if (kind != Kind::body) refuse(at, "`{}` is {}, and a joint needs a body", name, kind_list(bits(kind)));
  }

  void claim(const std::string& name, const Node& node) {
    if (name.empty() || names_.insert(name).second) return;
    context_.attempt(
        [&] { refuse(node["name"].is_null() ? node.at : node["name"].at, "the name `{}` is used twice", name); });
  }

  std::string next_name(const std::string& kind) {
    std::string name;
    while (name.empty() || written_names_.contains(name) || names_.contains(name))
      name = fmt::format("{}_{}", kind, unnamed_[kind]++);
    return name;
  }

  Scene& scene_;
  Problems problems_;
  Overrides overrides_;
  EvalContext context_{scene_, &problems_};
  EntityReader entities_{context_};
  KnownNames known_{scene_};
  Capabilities capabilities_{scene_};
  ScriptReader script_{scene_, context_, known_, capabilities_};
  std::unordered_set<std::string> names_;
  std::unordered_set<std::string> written_names_;
  std::map<std::string, std::size_t> unnamed_;
  std::vector<const Node*> joint_tables_;
  Location golden_at_;
  bool names_are_whole_ = true;
};

// The last bit of a float this large. Near zero, that bit would be lost in the first addition.
double last_bit_of(double value) {
  const auto size = static_cast<float>(std::max(std::abs(value), 1.0));
  return std::nextafter(size, INFINITY) - size;
}

void nudge(Scene& scene) {
  bool nudged = false;
  double sign = 1;  // It alternates, or the scene would only be shifted.
  for (BodyPlan& plan : scene.bodies) {
    if (plan.body.type != Motion::dynamic) continue;
    Vec& position = plan.body.position;
    position += Vec{last_bit_of(position.x), last_bit_of(position.y)} * sign;
    sign = -sign;
    nudged = true;
  }
  // Gravity reaches what is spawned later.
  const Vec gravity = scene.world.gravity_or_default();
  if (!nudged) scene.world.gravity = gravity + Vec{0, last_bit_of(gravity.y)};
}

}  // namespace

ScenePtr compile(SceneDocument document, const Strings& overrides, Perturbation perturbation) {
  auto scene = std::make_shared<Scene>();
  scene->sources = std::move(document.sources);
  scene->paths = std::move(document.paths);
  scene->warnings = std::move(document.warnings);
  scene->files = document.files;
  SceneLoader loader(*scene, overrides);
  loader.read(std::move(document.root), document.input_log, document.instanced);
  for (auto& [actions, start] : document.added_actions) loader.add_actions(std::move(actions), start);
  loader.finish();
  if (perturbation == Perturbation::nudge) nudge(*scene);
  if (perturbation == Perturbation::reverse_bodies) {
    std::ranges::reverse(scene->bodies);
    index_entities(*scene);
  }
  return scene;
}

}  // namespace restep
