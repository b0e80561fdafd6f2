#pragma once

#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include "scene/fields/field.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// Snapshots store specs in the order of their rows, so a new row goes at the end of its table.

constexpr const char* name_doc = "Unique among all entities.";
constexpr const char* tags_doc = "For selectors, as `\"#tag\"`.";

Part part_of(Header& header);
Part part_of(WorldSettings& world);
Part part_of(Solver& solver);
Part part_of(GoldenSettings& golden);
Part part_of(Tolerance& tolerance);
Part part_of(ProgramSpec& program);
Part part_of(ExploreSettings& explore);
Part part_of(TestSettings& test);
Part part_of(Layers& layers);
Part part_of(Material& material);

Part part_of(Shape& shape);
Part part_of(Body& body);
Part part_of(Collider& collider);
Part naming_of(Collider& collider);  // What only a [[body.collider]] table may say.
Part part_of(Joint& joint);
Part part_of(Area& area);
Part part_of(Character& character);

Part part_of(Input& input);
Part part_of(Instance& instance);
Part part_of(Schedule& schedule);
Part part_of(EventFilter& filter);
Part part_of(Effect& effect);
Part part_of(Action& action);
Part part_of(QuerySpec& search);
Part part_of(Query& query);
Part part_of(Expectation& expectation);
Part counts_of(Expectation& expectation);

// All of an entity's own table.
inline Parts parts_of(Body& body) { return {part_of(body)}; }
inline Parts parts_of(Collider& c) { return {naming_of(c), part_of(c.shape), part_of(c), part_of(c.own)}; }
inline Parts parts_of(Joint& joint) { return {part_of(joint)}; }
inline Parts parts_of(Area& area) { return {part_of(area), part_of(area.shape)}; }
inline Parts parts_of(Character& character) { return {part_of(character)}; }
// A body's table, with its first collider written in it.
inline Parts parts_of(Body& body, Collider& first) {
  return {part_of(body), part_of(first.shape), part_of(first), part_of(first.own)};
}

// One of each table that `set` can change, or that has rival keys.
using Blanks = std::tuple<WorldSettings, Body, Shape, Collider, Material, Joint, Area, Character, Schedule, QuerySpec,
                          Expectation>;
Parts parts_of(Blanks& blanks);
// The same, only for looking at the rows.
const Parts& all_parts();

bool has_key(const Part& part, std::string_view key);
// What these entries affect between them, as a set of Affects.
unsigned effects_of(std::span<const Node* const> entries, const Parts& parts);
// The keys, of any table, that say what `key` says in another way: `category` and `mask` for `layer`, and the reverse.
const Strings& rivals_of(const std::string& key);

bool is_shape_key(std::string_view key);
// What a `set` on a body passes to all its colliders, not only the first.
bool is_surface_key(std::string_view key);
// What a body's table may say of its first collider.
inline bool is_collider_key(std::string_view key) {
  return is_shape_key(key) || is_surface_key(key) || key == "offset" || key == "offset_angle";
}

}  // namespace restep
