#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "scene/fields/field.hpp"

namespace restep {

struct Scene;

// One key of a scene's top level, other than the plain values of `Header`. The loader, `include`, `--set`, `shrink`,
// "changed since golden", the schema and the reference page all know the top level from these rows alone.
struct Section {
  std::string_view key;
  // Also how files merge: an including file adds to a list of `tables`, and replaces other values key by key.
  ValueType type = ValueType::table;
  const char* doc = "";
  // For a single table: its rows, and the struct that they fill. Such tables are read in the order of the sections.
  Part (*store)(Scene& scene) = nullptr;
  const char* note = "";              // For its own part of the reference.
  bool goes_with_program = false;     // A program builds its own world, so most sections could only be ignored.
  bool affects_run = true;            // Otherwise it only tells a command how to treat the scene.
  bool is_written_out = false;        // Expansion puts its content in other sections.
  bool is_essential = false;          // `shrink` removes none of its keys.
  bool is_settable = false;           // By the `set` action.
  std::size_t most_entries = 10'000;  // If they have users' names.

  bool is_list() const { return type == ValueType::tables; }
  bool has_user_names() const {
    return type == ValueType::named_formulas || type == ValueType::named_params || type == ValueType::named_tables;
  }
};

const std::vector<Section>& sections();
// Null for a key of the header, or an unknown one.
const Section* find_section(std::string_view key);

}  // namespace restep
