#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "scene/fields/tables.hpp"
#include "scene/load/expand.hpp"

namespace restep {

// Reads entities from their tables: at load, for `spawn`, and for `set`, by the same rules.
class EntityReader {
 public:
  explicit EntityReader(EvalContext& context) : expander(context), context_(context) {}

  BodyPlan body(ExpandedTable expanded);
  // A collider, a joint, an area or a character.
  template <class Spec>
  Spec read(ExpandedTable expanded) {
    Spec spec;
    spec.name = std::move(expanded.name);
    read_table(expanded.own, parts_of(spec), context_);
    finish(spec, expanded.own);
    return spec;
  }

  void change(Body& body, Table& values);
  void change(Collider& collider, Table& values);
  void change(Joint& joint, Table& values);
  void change(Area& area, Table& values);
  void change(Character& character, Table& values);

  Expander expander;
  std::size_t pieces = 0;  // Counts the engine pieces of what has been read.

 private:
  void finish(Collider& collider, const Table& table);
  void finish(Joint& joint, const Table& table);
  void finish(Area& area, const Table& table);
  void finish(Character& character, const Table& table);

  EvalContext& context_;
  bool mass_is_known_ = true;
};

// Refuses a joint that Box2D can't put a gear on. `a` and `b` are its bodies; null is the world.
void check_geared_joint(const Joint& joint, const Body* a, const Body* b, const Location& at);
void check_layers(const Strings& names, const Table& table, std::string_view key, const Scene& scene);
void check_material(const std::string& name, const Table& table, const Scene& scene);

}  // namespace restep
