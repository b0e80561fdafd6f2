#pragma once

#include <array>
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
  bool draws_by_place = false;  // random() depends on its place in its list.
};

namespace table_kind {
inline constexpr TableKind body{.key = "body", .noun = "a body", .takes_template = true};
inline constexpr TableKind collider{"collider", "a collider", TableKind::Naming::optional};
inline constexpr TableKind character{"character", "a character"};
inline constexpr TableKind joint{.key = "joint", .noun = "a joint", .takes_template = true};
inline constexpr TableKind area{"area", "an area"};
inline constexpr TableKind query{"query", "a query"};
inline constexpr TableKind action{
    .key = "action", .noun = "an action", .naming = TableKind::Naming::optional, .draws_by_place = true};
inline constexpr TableKind expect{
    .key = "expect", .noun = "an expectation", .naming = TableKind::Naming::label, .draws_by_place = true};
inline constexpr TableKind instance{"instance", "an instance"};
}  // namespace table_kind

// The lists that a compiled scene has, and those of them that `spawn` can add to.
inline constexpr std::array listed_kinds{&table_kind::body,  &table_kind::character, &table_kind::joint,
                                         &table_kind::area,  &table_kind::query,     &table_kind::action,
                                         &table_kind::expect};
inline constexpr std::array spawned_kinds{&table_kind::body, &table_kind::character, &table_kind::joint};

// Its entries point into the document, so each keeps its place in its file.
struct ExpandedTable {
  Table own;
  const Node* written = nullptr;
  const TableKind* kind = nullptr;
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
  ExpandedTable named(ExpandedTable table);

  // Gives "body_0" for "body", and so on.
  std::function<std::string(std::string_view kind)> next_name;
  Overrides* overrides = nullptr;  // If any names an entity.

 private:
  void merge_templates(const Node& node, Table& table, Strings& chain) const;
  std::string take_name(Table& table, const TableKind& kind, bool adds_indices);
  void apply_overrides(ExpandedTable& table, const TableKind& kind);

  EvalContext& context_;
};

// The value of a table's `indices`, and the reverse.
Node indices_node(const Indices& indices);
Indices indices_in(const Node& table);
// Text in which braces are plain braces, as a scene writes it.
std::string escape_braces(std::string_view text);

// The tables of a [[list]]. Refuses anything else.
const std::vector<Node>& tables_in(const Node& list);

}  // namespace restep
