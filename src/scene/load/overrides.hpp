#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/node.hpp"
#include "base/text.hpp"

namespace restep {

// What stands for a file's path in an error about this KEY=VALUE.
inline std::string override_source(const std::string& setting) { return "--set " + setting; }

class Table;

// The values of `--set KEY=VALUE`.
class Overrides {
 public:
  // Its nodes point into `files`, where it adds one for each setting.
  Overrides(const Strings& settings, std::deque<SourceFile>& files, std::deque<Node>& documents);

  // Applies those that don't name an entity: `solver.substeps`, `params.speed`, ...
  // With `may_wait`, one for a name that `root` lacks is left for a second call, since an instance may bring it.
  void patch(Node& root, bool may_wait);
  // Gives `root` the values that those have in `patched`, so that it can include the original and repeat them.
  void copy_patched(const Node& patched, Node& root) const;
  bool names_entities() const { return !entities_.empty(); }
  // Lays the values for this entity over its table, in the order given. Returns the tables that hold them.
  std::vector<const Node*> apply(std::string_view kind, const std::string& name, const Strings& tags, Table& table);
  void refuse_unused(const Strings& names) const;

 private:
  struct Setting {
    Strings path;
    std::vector<std::size_t> indices;  // As in `params.hertz[1]`.
    const Node* values;                // A table of the path's last key.
    bool used = false;
  };

  static Node changed_value(const Setting& setting, const Node* old);

  std::deque<Node>& documents_;
  std::vector<Setting> settings_;
  std::vector<Setting> entities_;
};

// "KEY=VALUE" at the first `=` outside quotes. `option` is what a message calls it.
std::pair<std::string, std::string> split_setting(const std::string& setting, const char* option);
// A TOML value, or else the text as a string.
Node parse_setting_value(const std::string& text);
// The last `inputs=...` among the settings, which is what `--inputs` adds: a path, or "random".
std::optional<std::string> inputs_override(const Strings& settings);
// A table of values by their dotted paths, as a scene would write them.
std::string settings_as_toml(const Node& settings);

}  // namespace restep
