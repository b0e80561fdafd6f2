#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "scene/fields/eval_context.hpp"
#include "scene/fields/read_value.hpp"

namespace restep {

// The entries of one table, gathered from its templates, itself and overrides. It points into their nodes.
class Table {
 public:
  Table(const Location& where, const char* what) : at(where), noun(what) {}
  // Refuses a node that isn't a table.
  Table(const Node& node, const char* what);

  // Its entries win. A new `shape` drops the old one's keys.
  void overlay(const Node& node);
  void put(const Node& entry);
  const Node* find(std::string_view key) const;
  // Removes the entry, if there is one, and returns it.
  const Node* take(std::string_view key);
  const Node* take_starting_with(std::string_view start);
  // A copy of its entries.
  Node to_node() const;
  // Of the key's value, or else of the table.
  Location place_of(std::string_view key) const;
  bool is_computed(std::string_view key) const;
  // Refuses a table that has both keys.
  void either(std::string_view first, std::string_view second) const;

  // The same for each key of `part` and its rivals.
  void refuse_rivals(const Part& part) const;
  // For a table that is read again and again as the scene runs: finds each entry's row, and converts its value now if
  // that is a constant. `context` supplies the params and repeat indices.
  void compile(const Parts& parts, const EvalContext& context);

  // An entry with one of the rows that may take it.
  struct Binding {
    const Node* entry;
    const Fields* rows;
    const Field* row;
    Assignment constant;  // Empty if the value depends on the run.
  };

  Location at;
  const char* noun;  // "a body"
  std::vector<const Node*> entries;
  std::vector<const Node*> computed;                     // Those whose values wait for the run.
  std::shared_ptr<const std::vector<Binding>> bindings;  // Null until compiled.

 private:
  bool goes_with_rivals(const std::string& key) const;
};

enum class Purpose : std::uint8_t {
  create,  // Required keys must be there.
  change,  // For `set`: frozen keys must not be.
  refresh  // Computed keys are read again.
};

// As `read_table` with Purpose::refresh, for a table that is read at every frame.
void refresh_table(const Table& table, const Part& part, EvalContext& context);
// Reads every entry into the part that has its key, and refuses the others.
void read_table(Table& table, const Parts& parts, EvalContext& context, Purpose purpose = Purpose::create);

}  // namespace restep
