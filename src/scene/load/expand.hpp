#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scene/fields/table.hpp"
#include "scene/load/overrides.hpp"

namespace restep {

// The one stage between a document, whose includes and levels are already merged, and its readers. It turns each
// written table into the tables that it stands for: one for each copy of a `repeat`, with its templates merged, its
// name given and `--set` applied. Copies are made one at a time, so a large `repeat` is never held as a whole.

// How the tables of one list are expanded.
struct TableKind {
  enum class Naming : std::uint8_t {
    automatic,  // One with no name gets "body_0" or the like.
    optional,
    label,  // Its name is only text for reports, and is left in the table.
  };

  const char* key;
  const char* noun;
  Naming naming = Naming::automatic;
  bool takes_template = false;
  bool takes_indices = false;   // Its expressions may wait for the run, so they can't all be written out.
  bool draws_by_place = false;  // random() depends on its place in its list.
};

namespace table_kind {
constexpr TableKind body{.key = "body", .noun = "a body", .takes_template = true};
constexpr TableKind collider{"collider", "a collider", TableKind::Naming::optional};
constexpr TableKind character{"character", "a character"};
constexpr TableKind joint{"joint", "a joint"};
constexpr TableKind area{"area", "an area"};
constexpr TableKind query{.key = "query", .noun = "a query", .takes_indices = true};
constexpr TableKind action{.key = "action",
                           .noun = "an action",
                           .naming = TableKind::Naming::optional,
                           .takes_indices = true,
                           .draws_by_place = true};
constexpr TableKind expect{.key = "expect",
                           .noun = "an expectation",
                           .naming = TableKind::Naming::label,
                           .takes_indices = true,
                           .draws_by_place = true};
}  // namespace table_kind

// Its entries point into the document, so each keeps its place in its file.
struct ExpandedTable {
  Table own;
  const Node* written = nullptr;
  std::vector<std::pair<const Node*, Table>> colliders;  // A body's, each with its own `repeat` still to expand.
  std::string name;
  std::size_t place = 0;  // In its list, for random().
};

class Expander {
 public:
  explicit Expander(EvalContext& context) : context_(context) {}

  // Calls `visit` for each copy, until one fails. During the call, `context` has that copy's indices and random draws.
  void expand(const Node& written, const TableKind& kind, std::size_t already_made,
              const std::function<void(ExpandedTable)>& visit);
  // The same for one of a body's colliders.
  void expand_collider(const Node& written, const Table& table, std::size_t already_made,
                       const std::function<void(ExpandedTable)>& visit);

  // The two steps for one table. `spawn` takes the first at load, and the second each time that it fires.
  ExpandedTable merged(const Node& written, const TableKind& kind) const;
  ExpandedTable named(ExpandedTable table, const TableKind& kind);

  // Gives "body_0" for "body", and so on.
  std::function<std::string(std::string_view kind)> next_name;
  Overrides* overrides = nullptr;  // If any names an entity.

 private:
  void merge_templates(const Node& node, Table& table, Strings& chain) const;
  std::string take_name(Table& table, const TableKind& kind, bool adds_indices);
  void apply_overrides(ExpandedTable& table, const TableKind& kind);

  EvalContext& context_;
};

// The tables of a [[list]]. Refuses anything else.
const std::vector<Node>& tables_in(const Node& list);

}  // namespace restep
