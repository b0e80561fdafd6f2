#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/archive.hpp"
#include "base/text.hpp"
#include "model/entities.hpp"

namespace restep {

// A file of [[action]] tables that `resume --actions` added.
struct AddedActions {
  std::string file;
  FrameNumber from = 0;
};

// All that is needed to load a scene again with no file at hand. Traces and snapshots carry one.
struct SceneSources {
  // Relative name and text. The scene comes first, then what it includes or imports.
  std::vector<std::pair<std::string, std::string>> files;
  Strings overrides;  // KEY=VALUE
  std::vector<AddedActions> added_actions;
  // Names that led to a file already read under another name, each with that first name.
  std::map<std::string, std::string> aliases;
  // The format version of the restep that first read these files. See compat/old_rules.hpp.
  std::uint32_t version = format_version;
  // Each [[level]] as it was imported, in the order read. See scene/load/stored_level.hpp.
  Strings levels;

  bool operator==(const SceneSources& other) const { return files == other.files && overrides == other.overrides; }
};

template <class Archive>
void transfer(Archive& archive, AddedActions& added) {
  archive(added.file, added.from);
}
template <class Archive>
void transfer(Archive& archive, SceneSources& sources) {
  archive(sources.files, sources.overrides, sources.added_actions);
  if (archive.version() >= 2) {
    archive(sources.aliases, sources.version);
  } else {
    sources.version = 1;
  }
  if (archive.version() >= 3) archive(sources.levels);
}

// What computed a run. The two fingerprints are digests of small built-in worlds, so they differ where results may.
struct Platform {
  std::string program;
  std::string engine;
  std::string architecture;
  std::uint64_t arithmetic = 0;    // Of the processor and the C library.
  std::uint64_t engine_build = 0;  // Of Box2D's code and constants. Files of version 1 have none, and read as 0.

  bool has_other_engine_than(const Platform& other) const {
    return engine_build != 0 && other.engine_build != 0 && engine_build != other.engine_build;
  }
  bool computes_like(const Platform& other) const {
    return arithmetic == other.arithmetic && !has_other_engine_than(other);
  }
};

template <class Archive>
void transfer(Archive& archive, Platform& p) {
  archive(p.program, p.engine, p.architecture, p.arithmetic);
  if (archive.version() >= 2) archive(p.engine_build);
}

}  // namespace restep
