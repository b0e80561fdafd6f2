#include "scene/load/read_settings.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/hash.hpp"
#include "base/io/files.hpp"
#include "scene/describe/catalog.hpp"
#include "scene/fields/key_hints.hpp"
#include "scene/fields/sections.hpp"
#include "scene/fields/tables.hpp"
#include "scene/load/document.hpp"
#include "scene/load/overrides.hpp"
#include "scene/load/read_entities.hpp"
#include "scene/load/read_game.hpp"
#include "scene/load/test_cases.hpp"

namespace restep {

namespace {

void add_param(Scene& scene, const std::string& name, double value) {
  scene.param_places.emplace(name, scene.params.size());
  scene.params.emplace_back(name, value);
}

// Evaluates each param when it is first wanted, so that they may stand in any order.
class ParamContext : public EvalContext {
 public:
  ParamContext(Scene& target, const Node& table, const std::string& prefix)
      : EvalContext(target), target_(target), table_(table), prefix_(prefix) {}

  void define(const Node& entry) {
    if (param({.name = entry.key}) != nullptr || target_.list_params.contains(entry.key)) return;
    if (entry.key == "pi") refuse(entry.key_at, "`pi` is taken; rename this param");
    const std::span<const Node> items =
        entry.is_list() && !entry.items.empty() ? std::span(entry.items) : std::span(&entry, 1);
    for (const Node& item : items) {
      if (item.is_list() || item.is_table() || !std::isfinite(item.number))
        refuse(item.at, "the param `{}` must be a finite number, or a list of them", entry.key);
    }
    if (!open_.insert(entry.key).second) refuse(entry.at, "the param `{}` depends on itself", entry.key);
    if (open_.size() > limit::include_depth)
      refuse(entry.at, "params wait on later ones more than {} deep; put them in order", limit::include_depth);
    const std::uint64_t outer = std::exchange(subject, hash_text("params." + prefix_ + entry.key));
    const std::uint64_t outer_place = place;
    std::vector<double> values;
    for (const Node& item : items) {
      place = values.size();
      values.push_back(number(item));
    }
    if (entry.is_list()) {
      target_.list_params.emplace(entry.key, std::move(values));
    } else {
      add_param(target_, entry.key, values[0]);
    }
    place = outer_place;
    subject = outer;
    open_.erase(entry.key);
  }

  double look_up(const Term& name) override {
    if (const Node* entry = table_.find(name.name)) define(*entry);
    return EvalContext::look_up(name);
  }

  const std::vector<double>& list(const Term& name) override {
    if (const Node* entry = table_.find(name.name)) define(*entry);
    return EvalContext::list(name);
  }

 private:
  Scene& target_;
  const Node& table_;
  const std::string& prefix_;
  std::set<std::string> open_;
};

void read_into(const Part& part, const Node& node, const std::string& noun, EvalContext& context) {
  if (node.is_null()) return;
  context.attempt([&] {
    if (node.is_list()) refuse(node.key_at, "there is only one {}; write it with single brackets", noun);
    Table table(node, noun.c_str());
    // Units come first, since other values are read in them.
    if (const Node* units = table.take("units_per_meter")) table.entries.insert(table.entries.begin(), units);
    read_table(table, {part}, context);
  });
}

// A field that is `inf` is left out of the result. `unstated` gives the limits of those that the table leaves out.
Tolerance tolerance_from(Node node, EvalContext& context, const Tolerance& unstated) {
  if (node.is_table() && node.items.empty())
    context.attempt([&] { refuse(node.at, "this `tolerance` is empty; give it a `position`, or delete it"); });
  Tolerance t = unstated;
  bool gives_a_field = false;
  for (const auto& [key, limit] : tolerance_fields) {
    const Node* given = node.find(key);
    gives_a_field = gives_a_field || given != nullptr;
    if (given == nullptr || !given->is_number() || given->number != HUGE_VAL) continue;
    (t.*limit).reset();
    std::erase_if(node.items, [&, name = key](const Node& item) { return item.key == name; });
  }
  // Alone, it can only mean "everything within this share".
  if (node.find("relative") != nullptr && !gives_a_field) t = {0, 0, 0, 0, 0};
  read_into(part_of(t), node, "a tolerance", context);
  return t;
}

// Places and probes are always compared, unless they are `inf`. Velocities are optional.
Tolerance golden_tolerance(const Node& node, EvalContext& context) {
  Tolerance t = tolerance_from(node, context, {.position = 0, .probe = 0});
  if (node.find("angle") == nullptr && t.position) t.angle = *t.position / context.scene.world.units_per_meter;
  return t;
}

// The seed is needed for all else, and the header's other numbers need the params and the rate.
void read_header(const Node& root, bool is_first_pass, Scene& scene, EvalContext& context) {
  Table table(root.at, "a scene");
  for (const Field& field : *part_of(scene.header).fields) {
    const bool waits = field.role == Role::time || std::holds_alternative<Formula*>(field.slot(&scene.header));
    if (waits != is_first_pass && root.find(field.key) != nullptr) table.put(root[field.key]);
  }
  read_table(table, {part_of(scene.header)}, context);
}

void read_layer_pairs(Scene& scene, const Node& node) {
  Layers& layers = scene.layers;
  const Table table(node, "[layers]");
  table.either("ignore", "collide");
  if (layers.names.size() > 32)
    refuse(table.place_of("names"), "there are {} layers, and the limit is 32", layers.names.size());
  for (const std::string& name : layers.names) {
    if (name.empty() || std::ranges::count(layers.names, name) > 1)
      refuse(table.place_of("names"), "the layer name `{}` is empty or given twice", name);
  }
  layers.masks.assign(layers.names.size(), layers.collide != nullptr ? 0 : ~0U);
  const Node* pairs = layers.collide != nullptr ? layers.collide : layers.ignore;
  if (pairs == nullptr) return;
  for (const Node& pair : pairs->one_or_many()) {
    if (!pair.is_list() || pair.items.size() != 2 || pair.items[0].text.empty() || pair.items[1].text.empty()) {
      refuse(pair.at, R"(`{}` takes pairs of layers, as in [["player", "cloth"]])", pairs->key);
    }
    check_layers({pair.items[0].text, pair.items[1].text}, table, pairs->key, scene);
    for (std::size_t side = 0; side < 2; ++side) {
      std::uint32_t& mask =
          layers.masks[static_cast<std::size_t>(std::countr_zero(layer_bits({pair.items[side].text}, scene)))];
      const std::uint32_t other = layer_bits({pair.items[1 - side].text}, scene);
      mask = layers.collide != nullptr ? mask | other : mask & ~other;
    }
  }
}

// The entries of a section with users' names; none if `check_section` has refused it.
std::span<const Node> named_entries(const Node& section) {
  if (!section.is_table() || section.items.size() > find_section(section.key)->most_entries) return {};
  return section.items;
}

void read_single_tables(const Node& root, Scene& scene, EvalContext& context) {
  for (const Section& section : sections()) {
    if (section.store == nullptr || root.find(section.key) == nullptr) continue;
    const std::optional<Location> first_time = context.first_time_in_frames;
    read_into(section.store(scene), root[section.key], fmt::format("[{}]", section.key), context);
    if (!section.affects_run) context.first_time_in_frames = first_time;
    // Nothing more can be read without the units.
    if (!(scene.world.units_per_meter >= 1e-6 && scene.world.units_per_meter <= 1e6) ||
        !(scene.solver.rate >= 10 && scene.solver.rate <= 1000))
      context.problems->throw_if_any();
  }
}

// The first word that is a path, or else the first that names a file, as in `python3 game.py`.
std::string file_of(const ProgramSpec& program, const std::string& folder) {
  for (const std::string& word : program.command) {
    const bool is_first = &word == program.command.data();
    if (is_first && word.find('/') == std::string::npos) continue;
    for (const std::string& base : {folder, join_path(folder, program.run_in)}) {
      if (is_regular_file(join_path(base, word))) return join_path(base, word);
    }
    if (is_first) return join_path(folder, word);  // It may yet be built.
  }
  return {};
}

// A program builds and steps its own world, so keys that would change that world could only be ignored.
void read_program(const Node& root, Scene& scene, EvalContext& context) {
  ProgramSpec& program = scene.program.value();
  const Node& command = root["program"]["command"];
  program.at = command.at;
  if (!scene.paths.empty())
    program.folder =
        folder_of((command.at.file != nullptr && command.at.file->name.ends_with(".toml") ? *command.at.file
                                                                                          : scene.files->front())
                      .path);
  if (program.folder) program.file = file_of(program, *program.folder);
  if (!program.file.empty()) scene.paths.push_back(program.file);
  scene.world.rules = Rules::box2d;
  scene.world.extent = limit::most_extent;
  context.attempt([&] {
    if (command.is_text() && command.text.find(' ') != std::string::npos)
      refuse(command.at, R"(`command` runs with no shell; write its words as a list, as in ["./game", "--demo"])");
    if (program.table && program.world) refuse(root["program"]["world"].key_at, "`world` doesn't go with `table`");
    for (const Node& entry : root.items) {
      if (const Section* section = find_section(entry.key); section != nullptr && !section->goes_with_program)
        refuse(entry.key_at,
               "`{}` doesn't go with [program], which builds its own world; to change a playthrough, "
               "make it a scene with `restep record -o FILE.toml`",
               entry.key);
    }
    check_game_settings(root, program);
    for (const Node& entry : root["solver"].items) {
      if (entry.key != "rate")
        refuse(entry.key_at, "a [program] chooses its own `{}`; only `rate` may be given", entry.key);
    }
  });
}

void read_exploration(ExploreSettings& explore, const Node& table, EvalContext& context) {
  explore.at = table.at;
  for (const Node& item : table["also"].one_or_many())
    context.attempt([&] { explore.also.push_back(context.formula(item)); });
  const Node& goal = table["goal"];
  if (goal.is_null()) return;
  if (goal.is_table() && goal.items.empty()) context.attempt([&] { refuse(goal.at, "`goal` is an empty table"); });
  for (const Node& item : goal.is_table() ? std::span(goal.items) : std::span(&goal, 1))
    context.attempt([&] { explore.goals.push_back({.name = item.key, .condition = context.formula(item)}); });
}

// Those that haven't been read yet.
void read_markers(const Node& root, Scene& scene, EvalContext& context) {
  for (const Node& marker : named_entries(root["marker"])) {
    if (scene.marker_values.contains(marker.key + ".x")) continue;
    context.attempt([&] {
      scene.marker_values.merge(marker_values(marker, lower(trim(root["world"]["y_axis"].text)) == "down"));
      const auto value = [&](const char* name) { return scene.marker_values.at(marker.key + name); };
      scene.markers.push_back({.name = marker.key,
                               .tags = names_under(marker, "tags"),
                               .center = {value(".x"), value(".y")},
                               .size = {value(".width"), value(".height")}});
    });
  }
}

}  // namespace

void check_section(const Node& entry) {
  const Section* section = find_section(entry.key);
  if (Header header; section == nullptr && !has_key(part_of(header), entry.key)) {
    Strings keys;
    for (const KeyGuide& key : key_group("scene").keys) keys.emplace_back(key.field.key);
    refuse(entry.key_at, "`{}` isn't a key of a scene{}", entry.key, key_hint(entry.key, keys));
  }
  if (section == nullptr || !section->has_user_names()) return;
  if (!entry.is_table()) refuse(entry.key_at, "`{}` must be a table, written with single brackets", entry.key);
  if (entry.items.size() > section->most_entries)
    refuse(entry.key_at, "`{}` has more than the limit of {} entries", entry.key, section->most_entries);
}

// A template's values are read where it is used, but a misspelt key shouldn't wait for that.
void check_template_keys(const Node& entry) {
  Strings keys{"repeat"};
  for (const KeyGroup* group : groups_of("template")) {
    for (const KeyGuide& key : group->keys) keys.emplace_back(key.field.key);
  }
  for (const Node* item : Table(entry, "a [template.NAME]").entries) {
    if (std::ranges::count(keys, item->key) == 0)
      refuse(item->key_at, "`{}` isn't a key of a body or a joint{}", item->key, key_hint(item->key, keys));
  }
}

// Markers hold plain numbers, so that params and everything else can read them.
std::map<std::string, double> marker_values(const Node& marker, bool y_down) {
  const auto is_finite = [](const Node& item) { return item.is_number() && std::isfinite(item.number); };
  if (marker["position"].is_null()) refuse(marker.at, "a [marker.NAME] needs `position`");
  refuse_other_keys(marker, key_group("marker"), "a marker");
  const auto pair = [&](const char* key, Vec otherwise) {
    const Node& list = marker[key];
    if (list.is_null()) return otherwise;
    if (!list.is_list() || list.items.size() != 2 || !std::ranges::all_of(list.items, is_finite))
      refuse(list.at, "a marker's `{}` must be two plain numbers", key);
    return Vec{list.items[0].number, list.items[1].number};
  };
  const Vec center = pair("position", {});
  const Vec size = pair("size", {});
  const Vec pivot = pair("pivot", center);
  if (size.x < 0 || size.y < 0) refuse(marker["size"].at, "a marker's `size` can't be negative");
  std::map<std::string, double> values;
  const double up = y_down ? -size.y / 2 : size.y / 2;
  for (const auto& [name, value] : {std::pair{".x", center.x},
                                    {".y", center.y},
                                    {".pivot_x", pivot.x},
                                    {".pivot_y", pivot.y},
                                    {".width", size.x},
                                    {".height", size.y},
                                    {".left", center.x - size.x / 2},
                                    {".right", center.x + size.x / 2},
                                    {".top", center.y + up},
                                    {".bottom", center.y - up}})
    values[marker.key + name] = value;
  return values;
}

void define_param(const Node& entry, const Node& table, const std::string& prefix, Scene& scene) {
  ParamContext(scene, table, prefix).define(entry);
}

void read_settings(const Node& root, const Node& own_frames, Scene& scene, EvalContext& context) {
  for (const Node& entry : root.items) context.attempt([&] { check_section(entry); });
  read_header(root, true, scene, context);
  read_markers(root, scene, context);
  for (const Node& entry : named_entries(root["params"])) {
    // One that fails still gets a value, so that its uses don't each report it again.
    if (!context.problems->attempt([&] { define_param(entry, root["params"], "", scene); }))
      add_param(scene, entry.key, 1);
  }
  read_single_tables(root, scene, context);
  read_header(root, false, scene, context);
  if (scene.program) read_program(root, scene, context);
  FrameNumber own = scene.program ? limit::frames : std::llround(default_seconds * scene.solver.rate);
  scene.last_frame = scene.header.frames ? scene.header.frames->frame : own;
  if (!own_frames.is_null() && !context.problems->attempt([&] { own = EvalContext(scene).time(own_frames); }))
    own = limit::frames;
  scene.horizon = std::max(own, scene.last_frame);

  if (scene.golden.tolerance_table != nullptr)
    scene.golden.tolerance = golden_tolerance(*scene.golden.tolerance_table, context);
  if (scene.explore) read_exploration(*scene.explore, root["explore"], context);
  if (scene.test.vary != nullptr) context.attempt([&] { check_vary(*scene.test.vary); });
  scene.test.checks_at = root["test"]["checks"].at;
  if (root["test"]["skip"].is_text() && trim(scene.test.skip).empty())
    context.attempt([&] { refuse(root["test"]["skip"].at, "`skip` needs a reason"); });
  if (root["layers"].is_table()) context.attempt([&] { read_layer_pairs(scene, root["layers"]); });
  if (scene.layers.names.size() > 32) context.problems->throw_if_any();
  for (const Node& entry : named_entries(root["template"])) {
    scene.templates.emplace(entry.key, &entry);
    context.attempt([&] { check_template_keys(entry); });
  }
}

void read_materials_and_markers(const Node& root, Scene& scene, EvalContext& context) {
  read_markers(root, scene, context);
  for (const Node& entry : named_entries(root["material"])) {
    context.subject = hash_text("material." + entry.key);
    scene.material_numbers.emplace(entry.key, scene.materials.size() + 1);
    read_into(part_of(scene.materials.emplace_back(entry.key, Material{}).second), entry, "a [material.NAME]", context);
  }
}

Tolerance read_tolerance(const Strings& settings) {
  Node node = Node::table();
  for (const std::string& setting : settings) {
    const auto [key, value] = split_setting(setting, "--tolerance");
    node.set(key, parse_setting_value(value));
  }
  const Scene none;
  EvalContext context(none);
  return tolerance_from(node, context, {});
}

}  // namespace restep
