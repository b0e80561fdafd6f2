#include "workflow/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"

namespace restep {

namespace {

struct BatchArguments : BatchRequest {
  std::string shard_text;
  std::optional<std::int64_t> jobs;
};

Exit batch(BatchArguments& given) {
  given.shard = parse_shard(given.shard_text);
  given.processes = process_count(given.jobs);
  BatchResult result = run_batch(given, terminal_observer("seeds"));
  const char* noun = given.variations.empty() ? "seed" : "run";
  std::ranges::stable_sort(result.groups, std::greater<>(), &BatchResult::SeedGroup::seeds);
  for (const auto& [what, first_seed, seeds] : result.groups)
    print_stderr(fmt::format("{}, from seed {}: {}\n", counted(seeds, noun), first_seed, what));
  if (result.are_all_alike)
    print_diagnostics(
        {warning_at({}, "every seed gave the same run; draw something with `random()`, or use `--inputs random`")});
  std::map<SeedStatus, std::size_t>& counts = result.counts;
  (std::ranges::count(given.outputs.paths(), "-") != 0 ? print_stderr : print)(
      fmt::format("{}: {} ({} done before): {} ok, {} failed an expectation, {} in error\n", given.scene,
                  counted(result.runs(), noun), result.done_before, counts[SeedStatus::ok], counts[SeedStatus::fail],
                  counts[SeedStatus::error]));
  return result.exit;
}

}  // namespace

Command batch_command() {
  const auto given = std::make_shared<BatchArguments>();
  Options outputs = output_options(given->outputs);
  std::erase_if(outputs, [](const Option& option) { return option.names == "--format"; });
  outputs.front().help = "Write each run as one of " + output_endings() +
                         "; {seed} is filled in, and a table without it holds all the seeds";
  return {
      .name = "batch",
      .summary = "Run a scene once for each seed, in parallel, to make a data set",
      .example = "restep batch scenes/throw.toml --seeds 1..1000 -o 'out/{seed}.npz' --manifest out/manifest.csv",
      .options =
          Options{{.names = "SCENE", .slot = &given->scene, .help = "A scene file", .required = true},
                  {.names = "--seeds",
                   .value = "A..B",
                   .slot = &given->seeds,
                   .help = "Both ends included",
                   .required = true},
                  {.names = "--manifest",
                   .value = "FILE",
                   .slot = &given->manifest,
                   .help = "A CSV with a row for each seed (default: manifest.csv, with the outputs)"},
                  timeout_option(given->timeout, "seed"),
                  set_option(given->overrides),
                  inputs_option(given->overrides),
                  {.names = "--vary",
                   .value = "KEY=VALUES",
                   .slot = &given->variations,
                   .help = "Run each seed with each of V1,V2,... or LOW..HIGH[:STEP]; {KEY} in a name is filled in"},
                  jobs_option(given->jobs),
                  shard_option(given->shard_text)} +
          controller_options(given->controller) + outputs,
      .run = [given] { return batch(*given); },
      .starts_programs = true};
}

}  // namespace restep
