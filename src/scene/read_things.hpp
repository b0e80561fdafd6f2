#pragma once

#include "scene/table.hpp"

namespace restep {

// Reads things from their tables: at load, for `spawn`, and for `set`, by the same rules.
class ThingReader {
 public:
  explicit ThingReader(Reading& reading) : reading_(reading) {}

  BodyPlan body(const Node& node);
  Collider collider(const Node& node);
  Joint joint(const Node& node);
  Area area(const Node& node);
  Character character(const Node& node);
  // Takes `name` out of the table, and applies the overrides for it.
  std::string take_name(Table& table, std::string_view kind, bool optional = false);

  void change(Body& body, Table& values);
  void change(Collider& collider, Table& values);
  void change(Joint& joint, Table& values);
  void change(Area& area, Table& values);
  void change(Character& character, Table& values);

  // Gives "body_0" for "body", and so on.
  std::function<std::string(std::string_view kind)> next_name;
  // The tables of `--set` values for a thing.
  std::function<std::vector<const Node*>(std::string_view kind, const std::string& name, const Strings& tags)>
      overrides;
  std::size_t pieces = 0;  // Counts the engine pieces of what has been read.

 private:
  void apply_template(const Node& node, Table& table, Strings& chain) const;
  Collider read_collider(const Node& node, const std::vector<const Node*>& inherited);
  void finish(Collider& collider, const Table& table);
  void finish(Joint& joint, const Table& table);
  void finish(Area& area, const Table& table);
  void finish(Character& character, const Table& table);
  template <class Spec>
  Spec read(const Node& node, Kind kind, const char* noun);

  Reading& reading_;
  std::vector<const Node*> last_overrides_;
  bool mass_is_known_ = true;
};

// Calls `copy` once for each copy that the table's `repeat` asks for, with `reading.indices` set, until one fails.
void for_each_copy(const Node& table, Reading& reading, std::size_t already_made, const std::function<void()>& copy);
// The tables of a [[list]]. Refuses anything else.
const std::vector<Node>& tables_in(const Node& list);

void check_layers(const Strings& names, const Table& table, std::string_view key, const Scene& scene);
void check_material(const std::string& name, const Table& table, const Scene& scene);
// A `set` on a body: its own keys, those for its first collider, and those for the others.
std::array<Table, 3> split_body_values(const Node& values);

}  // namespace restep
