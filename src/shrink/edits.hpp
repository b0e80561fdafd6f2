#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "scene/spec/scene.hpp"

namespace restep {

// Edits to a flat document; see flatten.hpp.

// Leads to a node by its places in its parents.
using NodePath = std::vector<std::size_t>;

// The tables of one of the document's lists, such as "body". "collider" is those of all bodies.
std::vector<NodePath> tables_of(const Node& flat, const std::string& list);
// The keys that a scene could do without. Those of the expectations stay.
std::vector<NodePath> optional_keys(const Node& flat);
const Node& node_at(const Node& flat, const NodePath& path);

// Also removes the joints and actions that name a body that went.
Node without(Node flat, std::vector<NodePath> paths);
// Rounds the numbers at and below `path` to so many decimal places.
Node rounded(Node flat, const NodePath& path, int places);

ScenePtr load_flat(const Node& flat, const Strings& overrides = {});
// Loads it, first removing each table that no longer makes sense, such as an action whose `crate_*` matches nothing.
// Throws an Error if that isn't enough.
ScenePtr load_repaired(Node& flat);

}  // namespace restep
