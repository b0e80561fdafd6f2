#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "importers/values.hpp"
#include "scene/spec/source.hpp"

namespace restep {

Level read_rube(const Node& world, const LevelRequest& request);

// A joint with no name yet, and for a gear no joints. `bodies` are the scene's, in the file's order. Nothing for one
// that `old` leaves out.
std::optional<Node> rube_joint(const Node& source, std::span<const Node> bodies, const OldRules& old);

// Box2D's floats, in their shortest digits. The file may spell one as its bits in hex, and a zero vector as 0.
double rube_float(const Node& value, double otherwise = 0);
Vec rube_vec(const Node& value);
Points rube_vertices(const Node& shape);

// These copy a value into the scene unless it is the scene's default.
void copy_float(Node& table, std::string_view key, const Node& value, double usual = 0);
void copy_vec(Node& table, std::string_view key, const Node& value);
void copy_flag(Node& table, std::string_view key, const Node& value, bool usual = false);

}  // namespace restep
