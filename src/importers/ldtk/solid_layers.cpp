#include "importers/ldtk/solid_layers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compat/old_levels.hpp"
#include "importers/layer_names.hpp"

namespace restep {

namespace {

// Why a layer might be the solid one, from the weakest reason to the strongest.
enum class Claim : std::uint8_t { none, background_grid, foreground_grid, tiles_of_walls, tagged_tiles, grid, name };

Claim claim_of_grid(NameHint hint) {
  switch (hint) {
    case NameHint::not_solid: return Claim::none;
    case NameHint::background: return Claim::background_grid;
    case NameHint::foreground: return Claim::foreground_grid;
    case NameHint::none: return Claim::grid;
    case NameHint::walls:
    case NameHint::solid: return Claim::name;
  }
  unreachable();
}

Claim claim_of(const LdtkLayer& layer, const OldRules& old) {
  // An auto-layer only draws an IntGrid, and entities are markers unless a rule names them.
  if (layer.type == LdtkLayerType::entities || layer.type == LdtkLayerType::auto_layer) return Claim::none;
  if (old.chooses_layers_by_old_names) {
    if (was_solid_int_grid_name(layer.name)) return Claim::name;
    return layer.has_parallax ? Claim::none : Claim::grid;
  }
  const NameHint hint = hint_in(layer.name);
  if (hint == NameHint::solid) return Claim::name;
  if (layer.has_parallax) return Claim::none;
  if (layer.type == LdtkLayerType::int_grid) return claim_of_grid(hint);
  if (layer.has_solid_tags && hint >= NameHint::foreground) return Claim::tagged_tiles;
  return hint == NameHint::walls ? Claim::tiles_of_walls : Claim::none;
}

// A picture behind the level may reuse its tiles, so what a tag or a rule says of them doesn't hold there.
bool is_scenery(const LdtkLayer& layer) {
  if (layer.type == LdtkLayerType::auto_layer) return true;
  return layer.type == LdtkLayerType::tiles && (layer.has_parallax || hint_in(layer.name) == NameHint::background);
}

}  // namespace

bool mark_solid_layers(std::vector<LdtkLayer>& layers, const OldRules& old, LevelWarnings& warnings) {
  Claim best = Claim::background_grid;
  bool is_certain = false;
  for (const LdtkLayer& layer : layers) {
    best = std::max(best, claim_of(layer, old));
    if (layer.type == LdtkLayerType::int_grid && hint_in(layer.name) == NameHint::solid) is_certain = true;
  }
  for (LdtkLayer& layer : layers) {
    const Claim claim = claim_of(layer, old);
    if (claim == best && claim != Claim::tagged_tiles) {
      const bool by_name = claim == Claim::name || claim == Claim::tiles_of_walls;
      put(layer.tiled, "solid because", by_name ? "name" : "being an IntGrid");
      continue;
    }
    if (!old.chooses_layers_by_old_names) put(layer.tiled, "solid because", "");
    if (is_scenery(layer)) put(layer.tiled, "scenery", true);
    if (!is_certain && (claim == Claim::grid || claim == Claim::foreground_grid)) {
      warnings.add(layer.tiled.at,
                   fmt::format("the IntGrid `{}` is left out, since another layer seems to be the solid "
                               "one; to be sure, choose with --layer, or with `layers` in [[level]]",
                               layer.name));
    }
  }
  return best != Claim::name;
}

}  // namespace restep
