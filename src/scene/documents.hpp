#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scene/scene.hpp"
#include "scene/source.hpp"

namespace restep {

// Finds a scene's files, on disk or in a recipe, and merges them into one document.
class Documents {
 public:
  // With `stored`, nothing is read from disk.
  Documents(Scene& scene, const Recipe* stored, LevelReader read_level)
      : scene_(scene), stored_(stored), read_level_(std::move(read_level)) {}

  // `path` is ignored for a recipe, whose first file is the scene.
  Node read(const std::string& path);
  // An OpenFile.
  const SourceFile& open(const SourceFile& from, const std::string& path, const Location& at);
  // A further file of a recipe.
  const SourceFile& stored_file(const std::string& name, const Location& at);

 private:
  const SourceFile& keep(SourceFile file, const Location& at);
  bool is_included(const SourceFile& file) const;
  void gather(const SourceFile& file, Node& root);
  void add_includes(const Node& include, const SourceFile& file, Node& root);
  void add_level(const Node& table, const SourceFile& file, const Node& own_units, Node& root);

  Scene& scene_;
  const Recipe* stored_;
  LevelReader read_level_;
  std::map<std::string, const SourceFile*> opened_;
  std::map<std::string, const SourceFile*> by_real_path_;
  std::set<const SourceFile*> included_;
  std::vector<const SourceFile*> chain_;
  Node level_settings_ = Node::table();
  std::size_t bytes_ = 0;
};

}  // namespace restep
