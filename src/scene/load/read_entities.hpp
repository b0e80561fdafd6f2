#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scene/fields/table.hpp"
#include "scene/fields/tables.hpp"
#include "scene/load/overrides.hpp"

namespace restep {

// An entity's table, with its templates merged into it.
struct EntityTables {
  Table own;
  std::vector<std::pair<const Node*, Table>> colliders;  // A body's [[body.collider]] tables.
};

// Reads entities from their tables: at load, for `spawn`, and for `set`, by the same rules.
class EntityReader {
 public:
  explicit EntityReader(EvalContext& context) : context_(context) {}

  EntityTables body_tables(const Node& node) const;
  BodyPlan body(EntityTables tables);
  Collider collider(Table table);
  Joint joint(Table table) { return read<Joint>(table, Kind::joint); }
  Area area(Table table) { return read<Area>(table, Kind::area); }
  Character character(Table table) { return read<Character>(table, Kind::character); }
  // Takes `name` out of the table, and applies the overrides for it.
  std::string take_name(Table& table, std::string_view kind, bool optional = false);

  void change(Body& body, Table& values);
  void change(Collider& collider, Table& values);
  void change(Joint& joint, Table& values);
  void change(Area& area, Table& values);
  void change(Character& character, Table& values);

  // Gives "body_0" for "body", and so on.
  std::function<std::string(std::string_view kind)> next_name;
  Overrides* overrides = nullptr;  // If any names an entity.
  std::size_t pieces = 0;          // Counts the engine pieces of what has been read.

 private:
  void apply_template(const Node& node, Table& table, Strings& chain) const;

  void finish(Collider& collider, const Table& table);
  void finish(Joint& joint, const Table& table);
  void finish(Area& area, const Table& table);
  void finish(Character& character, const Table& table);
  template <class Spec>
  Spec read(Table& table, Kind kind) {
    Spec spec;
    spec.name = take_name(table, word(kind));
    read_table(table, parts_of(spec), context_);
    finish(spec, table);
    return spec;
  }

  EvalContext& context_;
  std::vector<const Node*> last_overrides_;
  bool mass_is_known_ = true;
};

// Calls `copy` once for each copy that the table's `repeat` asks for, with `context.indices` set, until one fails.
void for_each_copy(const Node& table, EvalContext& context, std::size_t already_made,
                   const std::function<void()>& copy);
// The tables of a [[list]]. Refuses anything else.
const std::vector<Node>& tables_in(const Node& list);

// Refuses a joint that Box2D can't put a gear on. `a` and `b` are its bodies; null is the world.
void check_geared_joint(const Joint& joint, const Body* a, const Body* b, const Location& at);
void check_layers(const Strings& names, const Table& table, std::string_view key, const Scene& scene);
void check_material(const std::string& name, const Table& table, const Scene& scene);

}  // namespace restep
