#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/node.hpp"
#include "base/text.hpp"
#include "compat/old_rules.hpp"
#include "geometry/vec.hpp"

namespace restep {

// Reads a file that `from` names, by a path relative to `from`: from disk, or from a trace or snapshot. What it
// returns lives as long as the scene, and travels with it. `at` is blamed if the file is missing.
using OpenFile = std::function<const SourceFile&(const SourceFile& from, const std::string& path, const Location& at)>;

// Another editor's level in our terms.
struct Level {
  // As if parsed from a scene file: `world`, `solver`, `body`, `joint` and `marker`. It points into the level's files.
  Node document;
  Strings taken;         // A line for each layer that was used, and why.
  Strings plain_solids;  // A line for each layer: the classes and ids that no property or rule gave a meaning.
  std::vector<Diagnostic> warnings;
  // Restates the document for a scene that has its own units.
  void (*set_units)(Node& document, double units_per_meter) = nullptr;
};

struct LevelRequest {
  Strings layers;                 // The solid ones. If empty, the importer works them out.
  bool one_sided_chains = false;  // R.U.B.E.'s chains are read as Box2D 2.4 has them, and not as the editor does.
  Strings levels;                 // Of an LDtk project. If empty, all that lie side by side with the first.
  Node rules;                     // A list of tables, such as { class = "plank", is = "one_way" }.
  OpenFile open;
  OldRules old;
};

// The scene loader is given one of these, so that it needn't know the importers.
using LevelReader = std::function<Level(const SourceFile& file, const LevelRequest& request)>;

}  // namespace restep
