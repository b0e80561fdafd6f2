#include "scene/load/read_entities.hpp"

#include <algorithm>
#include <utility>

#include "scene/spec/shapes.hpp"

namespace restep {

void check_layers(const Strings& names, const Table& table, std::string_view key, const Scene& scene) {
  for (const std::string& name : names) {
    if (name.empty() || table.is_computed(key) || std::ranges::count(scene.layers.names, name) != 0) continue;
    refuse(table.place_of(key), "there is no layer `{}` in [layers]{}", name, did_you_mean(name, scene.layers.names));
  }
}

void check_material(const std::string& name, const Table& table, const Scene& scene) {
  if (name.empty() || table.is_computed("material") || material_number(name, scene) != 0) return;
  Strings known;
  for (const auto& material : scene.materials) known.push_back(material.first);
  refuse(table.place_of("material"), "there is no [material.{}]{}", name, did_you_mean(name, known));
}

BodyPlan EntityReader::body(ExpandedTable expanded) {
  Table& table = expanded.own;
  BodyPlan plan{.body = {.name = std::move(expanded.name)}, .at = table.at};
  const Node* more = table.take("collider");
  const auto stray = std::ranges::find_if(table.entries, is_collider_key, &Node::key);
  if (stray != table.entries.end() && table.find("shape") == nullptr && more != nullptr) {
    refuse((*stray)->key_at,
           "`{}` is a collider's key, and this body has no `shape` of its own; move it into a [[body.collider]]",
           (*stray)->key);
  }
  mass_is_known_ = true;
  if (stray != table.entries.end()) {
    read_table(table, parts_of(plan.body, plan.colliders.emplace_back()), context_);
    finish(plan.colliders.back(), table);
  } else {
    read_table(table, parts_of(plan.body), context_);
  }
  for (const auto& [written, keys] : expanded.colliders) {
    expander.expand_collider(*written, keys, pieces,
                             [&](ExpandedTable copy) { plan.colliders.push_back(read<Collider>(std::move(copy))); });
  }
  const bool known = mass_is_known_ && !table.is_computed("mass") && !table.is_computed("inertia");
  if (known && !context_.failed)
    context_.attempt([&] { check_body(plan.body, colliders_of(plan), context_.scene, plan.at); });
  return plan;
}

}  // namespace restep
