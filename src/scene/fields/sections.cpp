#include "scene/fields/sections.hpp"

#include <algorithm>

#include "scene/fields/tables.hpp"

namespace restep {

namespace {

// An optional member is made when its table is read.
template <auto Member>
Part stored_in(Scene& scene) {
  auto& settings = scene.*Member;
  if constexpr (requires { settings.emplace(); }) {
    return part_of(settings ? *settings : settings.emplace());
  } else {
    return part_of(settings);
  }
}

}  // namespace

const std::vector<Section>& sections() {
  using enum ValueType;
  static const std::vector<Section> rows{
      {.key = "include",
       .type = texts,
       .doc = "Files read first, each once, relative to this one. This file's keys replace theirs.",
       .is_written_out = true},
      {.key = "invariants_only",
       .type = flag,
       .doc = "Of the included files' expectations, keep only what must hold in any play: `always`, `never` and "
              "greatest counts. They become `optional`.",
       .is_written_out = true},
      {.key = "params",
       .type = named_params,
       .doc = "Named numbers for expressions, each evaluated once. A list is read as `heights[i]`.",
       .goes_with_program = true},
      {.key = "inputs",
       .type = log,
       .doc = "A log of the inputs, relative to this file; `\"random\"`; or rows such as `{ frame = 9, jump = 1 }`.",
       .goes_with_program = true},
      {.key = "input",
       .type = named_tables,
       .doc = "Numbers that a log or the seed supplies at each frame, readable by their names.",
       .goes_with_program = true},
      {"vars", named_formulas, "Variables and their starting values. The `assign` action changes them."},
      {.key = "probes",
       .type = named_formulas,
       .doc = "Numbers recorded at each frame, and readable by their names.",
       .goes_with_program = true},
      // These two come first among the single tables, since lengths and times are read in their units.
      {.key = "world",
       .doc = "Gravity and units.",
       .store = stored_in<&Scene::world>,
       .is_essential = true,
       .is_settable = true},
      {.key = "solver",
       .doc = "How the engine steps.",
       .store = stored_in<&Scene::solver>,
       .goes_with_program = true,
       .is_essential = true},
      {.key = "golden",
       .doc = "What the golden keeps, and how it is compared.",
       .store = stored_in<&Scene::golden>,
       .goes_with_program = true,
       .affects_run = false},
      {.key = "explore",
       .doc = "What `restep explore` searches for.",
       .store = stored_in<&Scene::explore>,
       .goes_with_program = true,
       .affects_run = false},
      {.key = "test",
       .doc = "How `restep test` treats this scene.",
       .store = stored_in<&Scene::test>,
       .goes_with_program = true,
       .affects_run = false},
      {.key = "program",
       .doc = "Your own program, whose frames stand in for the scene's bodies and actions.",
       .store = stored_in<&Scene::program>,
       .note = " It runs only with `--allow-programs`.",
       .goes_with_program = true},
      {.key = "layers", .doc = "Named collision layers.", .store = stored_in<&Scene::layers>},
      {"material", named_tables, "Surfaces, for a collider's `material`."},
      {.key = "template",
       .type = named_tables,
       .doc = "Sets of keys, for a body's or a joint's `template`.",
       .is_written_out = true},
      {.key = "level",
       .type = tables,
       .doc = "R.U.B.E. scenes, Tiled maps and LDtk projects, read at each load.",
       .is_written_out = true},
      {.key = "instance", .type = tables, .doc = "Other scene files, placed in this one.", .is_written_out = true},
      {.key = "marker",
       .type = named_tables,
       .doc = "Named places, read as `marker.exit.x`. A level supplies its own.",
       .most_entries = limit::entities},
      {"body", tables, "Rigid bodies."},
      {"joint", tables, "Constraints between bodies."},
      {"area", tables, "Regions of wind, attraction, drag or fluid."},
      {"character", tables, "Upright capsules that walk."},
      {"query", tables, "Casts and overlap tests."},
      {"action", tables, "What happens during the run."},
      {.key = "expect",
       .type = tables,
       .doc = "What must be true of the run.",
       .goes_with_program = true,
       .is_essential = true},
  };
  return rows;
}

const Section* find_section(std::string_view key) {
  const auto found = std::ranges::find(sections(), key, &Section::key);
  return found != sections().end() ? &*found : nullptr;
}

}  // namespace restep
