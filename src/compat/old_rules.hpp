#pragma once

#include <cstdint>

namespace restep {

// A trace or a snapshot holds its scene's files, and its state fits only the scene that its release made of them. These
// are the ways in which earlier releases read those files. All are false for a scene that is read from disk.
//
// Since format 3 a level is stored as it was imported, so a change to an importer needs no flag here.
struct OldRules {
  // Format 1.
  bool guesses_same_includes = false;      // Two files with one name and one text counted as one.
  bool flattens_level_properties = false;  // See `rewrite_as_format_1`.
  bool skips_geared_joints = false;        // R.U.B.E.'s gears, pulleys and mouse joints were left out.
  bool snaps_large_tiles_less = false;
  bool has_no_markers = false;  // So the templates of layers that were left out weren't stored.

  // Formats 1 and 2.
  bool skips_later_refusals = false;  // It loaded then, so it isn't refused for what only later releases refuse.
  bool chooses_layers_by_old_names = false;
  bool reads_only_int_grids = false;  // LDtk's layers of tiles were ignored.
  bool has_plain_markers = false;     // They took nothing from a tile or a text's box, and needed a name or a class.
};

// `version` is that of SceneSources.
constexpr OldRules old_rules_of(std::uint32_t version) {
  const bool is_1 = version < 2;
  const bool is_before_3 = version < 3;
  return {.guesses_same_includes = is_1,
          .flattens_level_properties = is_1,
          .skips_geared_joints = is_1,
          .snaps_large_tiles_less = is_1,
          .has_no_markers = is_1,
          .skips_later_refusals = is_before_3,
          .chooses_layers_by_old_names = is_before_3,
          .reads_only_int_grids = is_before_3,
          .has_plain_markers = is_before_3};
}

}  // namespace restep
