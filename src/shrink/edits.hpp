#pragma once

#include <string_view>
#include <vector>

#include "scene/describe/catalog.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// Edits to a flat document; see scene/write/flat_document.hpp.

// The entries of one of the document's sections, such as "body" or "probes". "collider" is those of all bodies.
std::vector<NodePath> entries_of(const Node& flat, std::string_view section);
// The keys that a scene could do without.
std::vector<NodePath> optional_keys(Node& flat);
const Node& node_at(const Node& flat, const NodePath& path);

// Also removes the joints, actions, queries and probes that need an entity that went.
Node without(Node flat, std::vector<NodePath> paths);
// Rounds the numbers at and below `path` to so many decimal places.
Node rounded(Node flat, const NodePath& path, int places);
void set_log(Node& flat, const InputLog& log, const Inputs& inputs);

ScenePtr load_flat(const Node& flat, const Strings& overrides = {});

}  // namespace restep
