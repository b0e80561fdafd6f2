// Probes, inputs, variables and `stop_when`.

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <string>

#include "base/hash.hpp"
#include "base/table/header.hpp"
#include "compat/old_rules.hpp"
#include "scene/fields/tables.hpp"
#include "scene/load/input_log.hpp"
#include "scene/load/read_game.hpp"
#include "scene/load/read_script.hpp"

namespace restep {

namespace {

std::span<const Node> entries_of(const Node& table) {
  return table.is_table() ? std::span(table.items) : std::span<const Node>();
}

void check_input(Input& input, const Table& table) {
  table.either("values", "range");
  if (!input.range && input.values.empty()) refuse(table.at, "an input needs `values` or `range`");
  if (input.range && input.range->x > input.range->y)
    refuse(table.place_of("range"), "`range` is [low, high], and this low is above its high");
  for (double& value : input.values) value += 0.0;
  if (std::set(input.values.begin(), input.values.end()).size() < input.values.size())
    refuse(table.place_of("values"), "`values` has a number twice");
}

// Only a scene that states its `frames` may end before its log does.
void check_log_fits(const Scene& scene) {
  const InputLog& log = scene.inputs.log;
  if (log.empty() || scene.inputs.goes_by_clock || log.back().frame <= scene.last_frame || scene.header.frames ||
      old_rules_of(scene.sources.version).skips_later_refusals)
    return;
  refuse(scene.inputs.place_of(log.back()),
         "this row is for frame {}, but a scene with no `frames` ends after {} s, at frame {}; set `frames` to {} or "
         "more, in the scene or with --frames",
         log.back().frame, default_seconds, scene.last_frame, log.back().frame + 1);
}

}  // namespace

Probe& ScriptReader::add_number(const Node& entry, ProbeRole role) {
  const char* noun = role == ProbeRole::formula ? "probe" : role == ProbeRole::input ? "input" : "variable";
  const auto is_one_of = [&](const char* names) { return std::ranges::count(split(names, ' '), entry.key) != 0; };
  // Actions read inputs and variables beside their own indices, and a log has them beside its `frame`.
  const bool clashes_in_use =
      role != ProbeRole::formula && (is_one_of("i j k true false") || title_key(entry.key) == "frame");
  if (is_one_of("frame time t dt n") || clashes_in_use || context_.is_constant_name({.name = entry.key}) ||
      scene_.list_params.contains(entry.key) || scene_.probe_places.contains(entry.key))
    refuse(entry.key_at, "the name `{}` is taken; rename this {}", entry.key, noun);
  if (entry.key.empty() || std::ranges::any_of(entry.key, is_control))
    refuse(entry.key_at, "this {}'s name can't be empty or hold control characters", noun);
  if (role != ProbeRole::formula) {
    context_.subject = hash_text(std::string(noun) + "." + entry.key);
    context_.place = 0;
  }
  const Formula formula = context_.formula(role == ProbeRole::formula ? entry : Node(0));
  scene_.probe_places[entry.key] = scene_.probes.size();
  return scene_.probes.emplace_back(Probe{.name = entry.key, .formula = formula, .role = role});
}

void ScriptReader::probes(const Node& table) {
  for (const Node& entry : entries_of(table)) {
    context_.attempt([&] {
      const Formula formula = add_number(entry, ProbeRole::formula).formula;
      const Origin origin{.subject = hash_text(entry.key)};
      checks_.emplace_back(entry.at, [=, this] { check_formula(formula, {.origin = origin}, known_, scene_); });
    });
  }
  context_.attempt([&] { check_probe_cycles(scene_); });
}

void ScriptReader::inputs(const Node& root, const SourceFile* log) {
  Inputs& inputs = scene_.inputs;
  context_.failed = false;
  for (const Node& entry : entries_of(root["input"])) {
    context_.attempt([&] {
      add_number(entry, ProbeRole::input).input = inputs.list.size();
      Input& input = inputs.list.emplace_back(Input{.name = entry.key, .at = entry.key_at});
      Table table(entry, "an [input.NAME]");
      read_table(table, {part_of(input)}, context_);
      if (!context_.failed) read_controls(input, table, scene_, context_);
      if (!context_.failed) check_input(input, table);
    });
  }
  const Node& source = root["inputs"];
  if (source.is_null() || context_.failed) return;
  context_.attempt([&] {
    if (inputs.list.empty()) refuse(source.at, "the scene has no [input.NAME] for these inputs to go to");
    if (log != nullptr) {
      const bool counts_frames = read_input_log(*log, scene_);
      if (counts_frames && !context_.first_time_in_frames)
        context_.first_time_in_frames = Location{.file = log, .line = 1, .column = 1};
    } else if (source.is_list()) {
      read_input_rows(source, scene_, context_);
    } else {
      inputs.is_random = true;
    }
    check_log_fits(scene_);
    if (scene_.program && scene_.program->table && !inputs.log.empty() && !inputs.goes_by_clock)
      refuse(source.at, "restep doesn't see the steps of a program that prints a table, so its log must go by `time`");
  });
}

void ScriptReader::variables(const Node& table) {
  if (scene_.program) {
    for (const std::string& name : scene_.program->probes)
      context_.attempt([&] { add_game_probe(name, (*scene_.root)["program"]["probes"].at, scene_); });
  }
  for (const Node& entry : entries_of(table)) {
    context_.attempt([&] {
      Probe& variable = add_number(entry, ProbeRole::variable);
      if (entry.is_list() || entry.is_table() || !std::isfinite(entry.number))
        refuse(entry.at, "the variable `{}` must start as a finite number", entry.key);
      variable.start = context_.number(entry) + 0.0;
    });
  }
}

void ScriptReader::stop_condition() {
  const Formula& formula = scene_.header.stop_when;
  checks_.emplace_back(formula.at, [&] { check_formula(formula, {}, known_, scene_); });
}

}  // namespace restep
