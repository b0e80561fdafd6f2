#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "importers/tiled/tilesets.hpp"

namespace restep {

// What a game's own code says of some tiles or objects, as in `{ class = "plank", is = "one_way" }`.
struct LevelRule {
  // The outline of a slope in a box of this size, with y down. Empty for any other rule.
  Points slope_in(Vec size) const;
  bool takes_whole_layer() const { return classes.empty() && ids.empty(); }
  bool is_physical() const { return properties["collidable"].number != 0; }

  // One of the classes or ids that it lists.
  struct Subject {
    const Node* source;
    bool is_used = false;
  };

  const Node* source = nullptr;
  std::map<std::string, Subject> classes;
  std::map<std::int64_t, Subject> ids;  // Tile ids within a tileset, or IntGrid values.
  std::string tileset;
  std::string layer;
  Node properties;             // What it means, as if the map had said so.
  std::optional<Vec> heights;  // A slope's left and right ends, as shares of the cell.
  bool is_used = false;
  const Tileset* matched_set = nullptr;
};

// The `rules` of one [[level]].
class LevelRules {
 public:
  // `rules` is a list of tables, or null. It must outlive this.
  explicit LevelRules(const Node& rules);

  // The last rule that matches, or null. `tile` is null for a plain object. With `needs_layer`, only
  // the rules that name the layer count.
  const LevelRule* find(const Strings& layer_path, bool needs_layer, const std::string& class_name, const Tile* tile,
                        std::int64_t id);
  // The tile as the rule has it.
  const Tile& apply(const LevelRule& rule, const Tile& tile);
  // A rule, or a name in one, that matched nothing is most likely misspelt.
  void refuse_unused() const;

 private:
  std::vector<LevelRule> rules_;
  std::set<std::string> classes_seen_;
  std::set<std::string> layers_seen_;
  std::deque<Tile> tiles_;
  std::deque<Node> shapes_;
};

}  // namespace restep
