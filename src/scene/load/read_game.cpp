#include "scene/load/read_game.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "model/controls.hpp"

namespace restep {

namespace {

std::size_t key_named(const std::string& name, const Location& at) {
  Strings names;
  for (const KeyName& key : key_names) {
    if (lower(key.name) == lower(name)) return names.size();
    names.emplace_back(key.name);
  }
  refuse(at, "there is no key `{}`; keys have X11's names, such as Left, Return, Space, Shift_L and a{}", name,
         did_you_mean(name, names));
}

void read_keys(Input& input, EvalContext& context) {
  const Node& keys = *input.keys;
  if (!keys.is_table() || keys.items.empty())
    refuse(keys.at, "`keys` is a table of keys and their values, as in {{ Left = -1, Right = 1 }}");
  for (const Node& entry : keys.items) {
    if (entry.is_list() || entry.is_table()) refuse(entry.at, "`{}` must be a number", entry.key);
    const double value = context.number(entry);
    if (!std::isfinite(value) || std::ranges::count(input.values, value) != 0)
      refuse(entry.at, "each key needs a value of its own, and 0 means that none is held");
    input.values.push_back(value);
    input.key_values.emplace_back(key_named(entry.key, entry.key_at), value);
  }
}

void read_pointer(Input& input, const Table& table, Vec screen) {
  if (!input.range && input.values.empty()) input.range = Vec{0, (input.mouse == "x" ? screen.x : screen.y) - 1};
  for (const double value : input.range ? std::vector{input.range->x, input.range->y} : input.values) {
    if (value < INT16_MIN || value > INT16_MAX)
      refuse(table.at, "the pointer's place must be from {} to {}", INT16_MIN, INT16_MAX);
  }
}

// Two inputs for one control would each overrule the other.
void refuse_shared_controls(const Input& input, const Table& table, const Scene& scene) {
  for (const Input& other : scene.inputs.list) {
    if (&other == &input) continue;
    if (!input.mouse.empty() && other.mouse == input.mouse)
      refuse(table.place_of("mouse"), "the input `{}` has this `mouse` already", other.name);
    for (const auto& [key, value] : input.key_values) {
      if (std::ranges::count(other.key_values, key, &std::pair<std::size_t, double>::first) != 0)
        refuse(table.at, "the input `{}` has the key {} already", other.name, key_names[key].name);
    }
  }
}

}  // namespace

void check_game_settings(const Node& root, ProgramSpec& program) {
  const Node& table = root["program"];
  const bool is_played = !root["input"].is_null() || !root["explore"].is_null();
  if (table["clock"].is_null() && (is_played || !table["fps"].is_null())) program.clock = ProgramClock::virtual_time;
  if (program.clock == ProgramClock::real && !root["input"].is_null())
    refuse(table["clock"].at, "inputs need the virtual clock; remove this `clock`");
  if (program.clock == ProgramClock::real && !table["fps"].is_null())
    refuse(table["fps"].key_at, "`fps` needs the virtual clock; remove it, or `clock`");
  if (program.screen.x != std::floor(program.screen.x) || program.screen.y != std::floor(program.screen.y))
    refuse(table["screen"].at, "`screen` is a width and a height in whole pixels");
  if (program.env == nullptr) return;
  if (!program.env->is_table()) refuse(program.env->at, R"(`env` is a table, as in {{ LEVEL = "2" }})");
  for (const Node& entry : program.env->items) {
    if (entry.key.empty() || entry.key.find_first_of(std::string("=\0", 2)) != std::string::npos)
      refuse(entry.key_at, "`{}` can't be the name of an environment variable", entry.key);
    if (!entry.is_text() || entry.text.find('\0') != std::string::npos)
      refuse(entry.at, "the value of `{}` must be text in quotes, with no null character", entry.key);
  }
}

void read_controls(Input& input, const Table& table, const Scene& scene, EvalContext& context) {
  table.either("key", "keys");
  table.either("key", "mouse");
  table.either("keys", "mouse");
  if (!input.is_control()) return;
  if (!scene.program) refuse(table.at, "only a [program] has keys and a mouse; give this input `values` or `range`");
  input.mouse = lower(input.mouse);
  if (input.mouse == "x" || input.mouse == "y") {
    read_pointer(input, table, scene.program->screen);
  } else if (input.range || !input.values.empty()) {
    refuse(table.place_of(input.range ? "range" : "values"), "a key or a button has its own values; remove this");
  } else if (input.keys != nullptr) {
    input.values = {0};
    read_keys(input, context);
  } else {
    input.values = {0, 1};
    if (!input.key.empty()) input.key_values = {{key_named(input.key, table.place_of("key")), 1}};
    if (input.key.empty() && !find_button(input.mouse))
      refuse(table.place_of("mouse"), "`mouse` is one of x, y, {}",
             join(Strings(button_names.begin(), button_names.end()), ", "));
  }
  refuse_shared_controls(input, table, scene);
}

void add_game_probe(const std::string& name, const Location& at, Scene& scene) {
  if (!scene.probe_places.emplace(name, scene.probes.size()).second)
    refuse(at, "the name `{}` is taken, so it can't be that of the game's probe", name);
  // To the rest of restep it is a variable, which the game assigns.
  Formula unset = EvalContext(scene).formula(0.0);
  unset.at = at;
  scene.probes.push_back({.name = name, .formula = unset, .role = ProbeRole::variable, .start = NAN});
}

}  // namespace restep
