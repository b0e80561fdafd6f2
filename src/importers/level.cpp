#include "importers/level.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>

#include "importers/ldtk/ldtk.hpp"
#include "importers/rube/rube.hpp"
#include "importers/tiled/tiled.hpp"
#include "importers/values.hpp"
#include "importers/xml.hpp"
#include "scene/fields/tables.hpp"

namespace restep {

namespace {

// How many times a length enters the unit of one of `table`'s keys.
int length_power(const Node& table, const std::string& key) {
  const std::optional<JointType> joint = from_word<JointType>(table["type"].text);
  for (const Part& part : all_parts()) {
    for (const Field& field : *part.fields) {
      if (field.key == key && (!joint || has(field.variants, *joint))) return length_power(field.unit);
    }
  }
  return 0;
}

void scale_lengths(Node& node, double scale, int power) {
  if (node.is_number() && power > 0) {
    node.number *= std::pow(scale, power);
    // "No limit" may now be beyond a float, though it isn't in metres.
    if (std::abs(node.number) <= std::numeric_limits<float>::max())
      node.number = widen(static_cast<float>(node.number));
  }
  for (Node& item : node.items) scale_lengths(item, scale, node.is_table() ? length_power(node, item.key) : power);
}

// A gear between a slider and a hinge has a length in its ratio.
void scale_gear_ratios(Node& joints, double scale) {
  const auto scale_of_joint = [&](const Node& name) {
    const auto is_slider = [&](const Node& joint) {
      return joint["name"].text == name.text && joint["type"].text == "prismatic";
    };
    return std::ranges::any_of(joints.items, is_slider) ? scale : 1;
  };
  for (Node& joint : joints.items) {
    const double factor =
        joint["type"].text == "gear" ? scale_of_joint(joint["joint_a"]) / scale_of_joint(joint["joint_b"]) : 1;
    if (factor != 1) put(joint, "ratio", (joint["ratio"].is_null() ? 1 : joint["ratio"].number) * factor);
  }
}

}  // namespace

Level read_level(const SourceFile& file, const LevelRequest& request) {
  const Node root = parse_level_file(file, request.old);
  if (root.find("metaworld") != nullptr)
    refuse(root.at,
           "this is R.U.B.E.'s own project file; export the scene as JSON (File > Export scene), and use that");
  const auto scalable = [](Level level) {
    level.set_units = set_units;
    return level;
  };
  const bool is_map = is_ldtk(root) || root["type"].text == "map" || root.find("layers") != nullptr;
  if (is_map && request.one_sided_chains)
    refuse(root.at, "a map has no chains to make one-sided; that is for R.U.B.E. scenes");
  if (is_ldtk(root)) {
    LevelWarnings warnings;
    Level level = read_tiled(tiled_map_of_ldtk(root, request, warnings), request);
    for (const Diagnostic& warning : warnings.list()) level.warnings.push_back(warning);
    return scalable(std::move(level));
  }
  if (!request.levels.empty()) refuse(root.at, "only an LDtk project has levels to choose from");
  if (is_map) return scalable(read_tiled(root, request));
  if (root.find("body") == nullptr && root.find("gravity") == nullptr) {
    const std::string& kind = root["type"].text;
    const bool part = kind == "tileset" || kind == "template" || kind == "world";
    if (part) refuse(root.at, "this is a Tiled {}, and a map is needed here", kind);
    refuse(root.at,
           "this is neither a R.U.B.E. scene (it has no `body`) nor a Tiled map (it has no `layers`) nor an LDtk "
           "project (it has no `jsonVersion`)");
  }
  if (!request.rules.is_null())
    refuse(request.rules.at, "`rules` are for Tiled and LDtk; a R.U.B.E. file already describes its bodies");
  if (!request.layers.empty())
    refuse(root.at, "a R.U.B.E. scene has no layers to choose from; they are for Tiled maps");
  return scalable(read_rube(root, request));
}

void set_units(Node& document, double units_per_meter) {
  if (document["world"].find("units_per_meter") == nullptr) {
    scale_lengths(document, units_per_meter, 0);
    if (Node* joints = document.find("joint")) scale_gear_ratios(*joints, units_per_meter);
  }
  put(*document.find("world"), "units_per_meter", units_per_meter);
}

}  // namespace restep
