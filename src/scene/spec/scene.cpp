#include "scene/spec/scene.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "model/selector.hpp"

namespace restep {

namespace {

void sort_labels(const Scene& scene) {
  for (Id id = 1; const Entry& entry : scene.entries) {
    if (!entry.name->empty()) scene.labels.emplace_back(*entry.name, id);
    for (const std::string& tag : *entry.tags) scene.labels.emplace_back(tag, id);
    ++id;
  }
  std::ranges::sort(scene.labels);
}

}  // namespace

void index_entities(Scene& scene) {
  scene.labels.clear();
  scene.entries.clear();
  scene.ids.clear();
  scene.matches.clear();
  scene.ids.reserve(scene.bodies.size() + scene.joints.size());
  const auto add = [&](Kind kind, std::size_t index, const auto& spec, Id owner = no_id) {
    const std::uint64_t name_hash = spec.name.empty() ? scene.entries[owner - 1].name_hash : hash_text(spec.name);
    scene.entries.push_back({.kind = kind,
                             .index = static_cast<std::uint32_t>(index),
                             .owner = owner,
                             .name_hash = name_hash,
                             .name = &spec.name,
                             .tags = &spec.tags});
    const auto id = static_cast<Id>(scene.entries.size());
    if (!spec.name.empty()) scene.ids.emplace(spec.name, id);
    return id;
  };
  for (std::size_t i = 0; i < scene.bodies.size(); ++i) {
    const Id body = add(Kind::body, i, scene.bodies[i].body);
    for (const Collider& collider : scene.bodies[i].colliders) add(Kind::collider, i, collider, body);
  }
  for (std::size_t i = 0; i < scene.characters.size(); ++i) add(Kind::character, i, scene.characters[i].spec);
  for (std::size_t i = 0; i < scene.joints.size(); ++i) add(Kind::joint, i, scene.joints[i].spec);
  for (std::size_t i = 0; i < scene.areas.size(); ++i) add(Kind::area, i, scene.areas[i].spec);
  for (std::size_t i = 0; i < scene.queries.size(); ++i) add(Kind::query, i, scene.queries[i]);
}

const std::vector<Id>& matching(const Scene& scene, const std::string& pattern) {
  const auto [found, is_new] = scene.matches.try_emplace(pattern);
  std::vector<Id>& ids = found->second;
  if (!is_new) return ids;
  if (const auto exact = scene.ids.find(pattern); exact != scene.ids.end()) {
    ids.push_back(exact->second);
  } else if (is_glob(pattern) || pattern.starts_with('#')) {
    if (scene.labels.empty()) sort_labels(scene);
    const std::string_view start = literal_start(std::string_view(pattern).substr(pattern.starts_with('#') ? 1 : 0));
    const bool is_whole = !is_glob(pattern);
    for (auto label = std::ranges::lower_bound(scene.labels, std::pair(start, no_id));
         label != scene.labels.end() && (is_whole ? label->first == start : label->first.starts_with(start)); ++label) {
      const Entry& entry = scene.entries[label->second - 1];
      if ((!entry.name->empty() || pattern.starts_with('#')) && pattern_matches(pattern, *entry.name, *entry.tags))
        ids.push_back(label->second);
    }
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  }
  return ids;
}

std::uint32_t material_number(const std::string& name, const Scene& scene) {
  const auto found = scene.material_numbers.find(name);
  return found == scene.material_numbers.end() ? 0 : found->second;
}

std::uint32_t layer_bits(const Strings& names, const Scene& scene) {
  std::uint32_t set = names.empty() ? ~0U : 0;
  for (std::size_t i = 0; i < scene.layers.names.size(); ++i) {
    if (std::ranges::find(names, scene.layers.names[i]) != names.end()) set |= 1U << i;
  }
  return set;
}

Surface surface_of(const Collider& collider, const Scene& scene) {
  Surface surface;
  const auto take = [&](const Material& material) {
    surface.density = material.density.value_or(surface.density);
    surface.friction = material.friction.value_or(surface.friction);
    surface.restitution = material.restitution.value_or(surface.restitution);
    surface.restitution_threshold = material.restitution_threshold.value_or(surface.restitution_threshold);
  };
  surface.material = material_number(collider.material, scene);
  if (surface.material != 0) take(scene.materials[surface.material - 1].second);
  take(collider.own);
  for (std::size_t i = 0; i < scene.layers.masks.size(); ++i) {
    if (i != 0 && scene.layers.names[i] != collider.layer) continue;
    surface.category = 1U << i;
    surface.mask = scene.layers.masks[i];
  }
  surface.category = static_cast<std::uint32_t>(collider.category.value_or(surface.category));
  surface.mask = static_cast<std::uint32_t>(collider.mask.value_or(surface.mask));
  return surface;
}

Collider collider_of(const Character& character) {
  return {.shape = {.type = ShapeType::capsule, .radius = character.radius, .length = character.length},
          .own = {.friction = 0.0},
          .layer = character.layer};
}

}  // namespace restep
