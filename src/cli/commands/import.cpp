#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/io/encoding.hpp"
#include "base/io/output_file.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "importers/level.hpp"
#include "importers/values.hpp"
#include "scene/load/document.hpp"
#include "scene/load/load.hpp"
#include "scene/load/overrides.hpp"

namespace restep {

namespace {

struct ImportOptions {
  std::string file;
  std::string output;
  Strings layers;
  Strings levels;
  Strings rules;
  bool one_sided_chains = false;
  std::optional<double> units_per_meter;
};

// Loads the level as [[level]] would, so that a mistake is blamed on the level's own line. Gives the warnings.
std::vector<Diagnostic> check_level(const Level& level) {
  const SceneSources holder{.files = {{"import", "[[level]]\nfile = 'level'"}, {"level", ""}}};
  return load_scene(holder, [&](const SourceFile&, const LevelRequest&) { return level; })->warnings;
}

Exit import_level(const ImportOptions& options) {
  SceneDocument keeper;
  const Node rules = options.rules.empty() ? Node() : parse_setting_value("[{" + join(options.rules, "}, {") + "}]");
  Level level = read_level_alone(options.file,
                                 {.layers = options.layers,
                                  .one_sided_chains = options.one_sided_chains,
                                  .levels = options.levels,
                                  .rules = rules},
                                 read_level, keeper);
  check_outputs({options.output}, keeper.paths);
  if (options.units_per_meter) set_units(level.document, *options.units_per_meter);
  print_diagnostics(check_level(level));

  put(level.document, "description", fmt::format("Imported from {}.", as_utf8(keeper.files->front().name)));
  const std::string text = scene_toml(level.document);
  load_scene({.files = {{options.output, text}}}, read_level);
  write_file(options.output, text);

  const auto say = options.output == "-" ? print_stderr : print;
  for (const std::string& line : level.taken) say(fmt::format("took {}\n", line));
  for (const std::string& line : level.plain_solids) say(fmt::format("plain solids in {}\n", line));
  if (!level.plain_solids.empty())
    say("if the game makes any of those one-way, a sensor, a slope or not solid, say so with --rule\n");
  Strings markers;
  for (const Node& marker : level.document["marker"].items) markers.push_back(marker.key);
  // The short names first, since those are of the things that occur once, such as the player and the exit.
  std::ranges::stable_sort(markers, {}, &std::string::size);
  constexpr std::size_t most_listed = 40;
  if (!markers.empty())
    say(fmt::format("took {}: {}\n", counted(markers.size(), "marker"), first_few(markers, most_listed, ", ")));
  say(fmt::format("wrote {}: {}, {}\n", options.output, counted(level.document["body"].items.size(), "body"),
                  counted(level.document["joint"].items.size(), "joint")));
  return Exit::ok;
}

}  // namespace

Command import_command() {
  const auto options = std::make_shared<ImportOptions>();
  return {.name = "import",
          .summary = "Write a R.U.B.E. scene, a Tiled map or an LDtk project as a scene",
          .example = "restep import cellar.tmx -o scenes/cellar.toml --layer walls",
          .options = {{.names = "FILE",
                       .slot = &options->file,
                       .help = "R.U.B.E. JSON, a Tiled map as TMX or JSON, or an LDtk project",
                       .required = true},
                      {.names = "-o,--output",
                       .value = "SCENE",
                       .slot = &options->output,
                       .help = "The TOML file to write; - is standard output",
                       .required = true},
                      {.names = "--layer",
                       .value = "NAME",
                       .slot = &options->layers,
                       .help = "A map's solid layer; by default, those that say that they are"},
                      {.names = "--level",
                       .value = "NAME",
                       .slot = &options->levels,
                       .help = "A level of an LDtk project; by default, all at one depth"},
                      {.names = "--rule",
                       .value = "RULE",
                       .slot = &options->rules,
                       .help = "What the game means by some tiles, as in 'class = \"plank\", is = \"one_way\"'"},
                      {.names = "--one-sided-chains",
                       .slot = &options->one_sided_chains,
                       .help = "Make R.U.B.E.'s chains solid on one side only, as in Box2D 2.4"},
                      {.names = "--units-per-meter",
                       .value = "N",
                       .slot = &options->units_per_meter,
                       .help = "Pixels in a metre; by default a tile's height, or 1 for R.U.B.E.",
                       .low = 1e-3,
                       .high = 1e6}},
          .run = [options] { return import_level(*options); }};
}

}  // namespace restep
