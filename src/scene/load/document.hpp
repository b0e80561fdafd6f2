#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "model/scene_sources.hpp"
#include "scene/spec/source.hpp"

namespace restep {

// A scene as it is written, before `compile`: one tree that holds its file, includes and levels, with expressions,
// templates and `repeat` still in it. A copy is independent.
struct SceneDocument {
  Node root;
  std::vector<std::pair<Node, FrameNumber>> added_actions;  // Each file of `resume --actions`, and its first frame.
  std::map<std::string, Node> instanced;  // The document of each file that an instance places, by its name.
  const SourceFile* input_log = nullptr;  // One of `files`.
  SceneSources sources;                   // What it was read from, which traces and snapshots store.
  Strings paths;                          // Of its files on disk.
  std::vector<Diagnostic> warnings;
  std::shared_ptr<std::deque<SourceFile>> files;  // The nodes' locations point into these.
};

// Added to each [[instance]]: how many entries each section had before those of the file that holds it.
constexpr const char* tables_before_key = "tables before";

// Both throw an Error for a file that is missing or malformed. The second reads nothing from disk.
// Of `overrides`, only `inputs` matters here, since it names a file.
SceneDocument read_document(const std::string& path, const LevelReader& read_level, const Strings& overrides = {});
SceneDocument read_document(const SceneSources& sources, const LevelReader& read_level);

// Gives stored sources another input log, for `resume --inputs`. `setting` is "inputs=PATH" or "inputs=random".
void replace_inputs(SceneSources& sources, const std::string& setting);

// A level on its own, for `restep import`. `keeper` holds its files, tilesets and templates, and their paths.
Level read_level_alone(const std::string& path, const LevelRequest& request, const LevelReader& read_level,
                       SceneDocument& keeper);

// A scene's tags and files, without the cost of compiling it.
struct SceneOutline {
  Strings tags;
  Strings paths;  // As far as they could be read.
  bool is_whole = false;
};
SceneOutline outline_scene(const std::string& path, const LevelReader& read_level);

// The one name, or the list of them, under `key`. Refuses anything else.
Strings names_under(const Node& table, const char* key);

// A document's root as a TOML file, laid out as a person would write it.
std::string scene_toml(const Node& root);
// The same with one line for each body, action and so on.
std::string compact_scene_toml(const Node& root);

// Carries out `invariants_only` on the expectations from that place on. Instances are expanded later, so those from
// their place on get `wanted` under `invariants_key`.
void keep_invariants(const Node& wanted, Node& root, std::size_t first_expectation, std::size_t first_instance);
constexpr const char* invariants_key = "invariants_only";

}  // namespace restep
