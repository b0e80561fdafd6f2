#pragma once

#include "base/text.hpp"
#include "model/things.hpp"

namespace restep {

// A file of [[action]] tables that `resume --actions` added.
struct AddedActions {
  std::string file;
  FrameNumber from = 0;
};

// All that is needed to load a scene again with no file at hand. Traces and snapshots carry one.
struct Recipe {
  // Relative name and text. The scene comes first, then what it includes or imports.
  std::vector<std::pair<std::string, std::string>> files;
  Strings overrides;  // KEY=VALUE
  std::vector<AddedActions> added_actions;

  bool operator==(const Recipe& other) const { return files == other.files && overrides == other.overrides; }
};

template <class Archive>
void transfer(Archive& archive, AddedActions& added) {
  archive(added.file, added.from);
}
template <class Archive>
void transfer(Archive& archive, Recipe& recipe) {
  archive(recipe.files, recipe.overrides, recipe.added_actions);
}

// What computed a run. `arithmetic` is the digest of a tiny built-in scene, so it differs where results may.
struct Platform {
  std::string program;
  std::string engine;
  std::string architecture;
  std::uint64_t arithmetic = 0;
};

template <class Archive>
void transfer(Archive& archive, Platform& p) {
  archive(p.program, p.engine, p.architecture, p.arithmetic);
}

}  // namespace restep
