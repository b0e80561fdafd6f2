#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/archive.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/process_pool.hpp"
#include "base/toml.hpp"
#include "cli/batch_seed.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "sim/simulation_source.hpp"

namespace restep {

namespace {

using Seeds = std::vector<std::int64_t>;

struct BatchArguments {
  std::string scene;
  std::string seeds;
  Strings overrides;
  OutputOptions outputs;
  std::string manifest;
  std::string shard;
  std::optional<std::int64_t> jobs;
  std::optional<double> timeout;
};

std::pair<std::int64_t, std::int64_t> parse_seeds(const std::string& text) {
  constexpr double largest_seed = 9e15;
  const auto seed = [&](const std::string& part) {
    const double value = parse_number(trim(part)).value_or(NAN);
    if (!(std::abs(value) <= largest_seed) || value != std::floor(value))
      refuse("--seeds takes A..B, two whole numbers, as in 1..100; not `{}`", text);
    return static_cast<std::int64_t>(value);
  };
  const std::size_t dots = text.find("..");
  const std::int64_t first = seed(text.substr(0, dots));
  const std::int64_t last = dots == std::string::npos ? first : seed(text.substr(dots + 2));
  if (first > last) refuse("--seeds {} is empty: the first seed is above the last", text);
  if (static_cast<std::size_t>(last - first) >= limit::things)
    refuse("--seeds {} is more than the limit of {} seeds at a time", text, limit::things);
  return {first, last};
}

std::string manifest_path(const BatchArguments& given, const Shard& shard) {
  if (!given.manifest.empty()) return given.manifest;
  const std::string pattern = given.outputs.paths().front();
  return join_path(folder_of(pattern.substr(0, pattern.find(seed_placeholder))),
                   shard.count == 1 ? "manifest.csv" : fmt::format("manifest-{}-of-{}.csv", shard.index, shard.count));
}

void check_batch_arguments(const BatchArguments& given) {
  if (given.outputs.paths().empty()) refuse("name what to write for each seed, as in -o 'out/{{seed}}.npz'");
  for (const std::string& path : given.outputs.paths()) {
    if (path.find(seed_placeholder) == std::string::npos)
      refuse("every seed would write `{}`; put {{seed}} in its name, as in 'out/{{seed}}.npz'", path);
  }
  for (const std::string& setting : given.overrides) {
    if (trim(split(setting, '=').front()) == "seed") refuse("--seeds sets the seed; leave out `--set {}`", setting);
  }
}

// A seed may draw values that are refused, so the scene is at fault only if several seeds in a row do.
ScenePtr open_for_some_seed(const BatchArguments& given, std::int64_t first, std::int64_t last) {
  constexpr std::int64_t tries = 10;
  for (std::int64_t seed = first;; ++seed) {
    Strings overrides = given.overrides;
    overrides.push_back(seed_override(seed));
    try {
      return open_scene(given.scene, overrides);
    } catch (const Error&) {
      if (seed == std::min(last, first + tries - 1)) throw;
    }
  }
}

// All but the seed that decides what a seed's files hold.
std::string hash_inputs(const Recipe& recipe, const OutputOptions& outputs, const Platform& platform) {
  Writer writer;
  writer(recipe.files, recipe.overrides, recipe.added_actions, outputs.trajectories, outputs.events, outputs.probes,
         outputs.bodies, outputs.every, outputs.from, outputs.to, outputs.fps, platform.arithmetic);
  return hex(hash_text(writer.bytes(), platform.engine_build));
}

// Without comments and layout. A file that isn't TOML stays as it is.
Recipe without_layout(Recipe recipe) {
  for (auto& file : recipe.files)
    Problems().attempt([&] { file.second = toml_value(parse_toml({.text = file.second})); });
  return recipe;
}

Manifest open_manifest(const std::string& path, const OutputOptions& outputs, const RunInfo& info) {
  Strings params;
  for (const auto& param : info.params) params.push_back(param.first);
  // Release 1.0 hashed the files' whole text, and knew no build of the engine.
  const std::string older_hash = hash_inputs(info.recipe, outputs, {.arithmetic = info.platform.arithmetic});
  Manifest manifest(path, params, {hash_inputs(without_layout(info.recipe), outputs, info.platform), older_hash});
  print_diagnostics(manifest.warnings);
  return manifest;
}

class Batch {
 public:
  Batch(const BatchArguments& given, const RunInfo& info, const std::string& manifest, Seeds seeds)
      : given_(given),
        recipe_(info.recipe),
        manifest_(open_manifest(manifest, given.outputs, info)),
        seeds_(std::move(seeds)) {}

  Exit run() {
    constexpr double default_timeout = 300;
    std::ranges::copy_if(seeds_, std::back_inserter(missing_), [&](std::int64_t seed) { return !is_done(seed); });
    // First, so that no row outlives its files, and a manifest that can't be written stops the batch before it starts.
    for (const std::int64_t seed : missing_) manifest_.rows.erase(seed);
    manifest_.save();
    Progress progress(missing_.size(), "seeds");
    std::uint64_t done = 0;
    run_jobs(missing_.size(),
             {.processes = process_count(given_.jobs),
              .timeout = given_.timeout.value_or(default_timeout),
              .work = [&](std::size_t job) { return to_bytes(run_seed(recipe_, given_.outputs, missing_[job])); },
              .done =
                  [&](std::size_t job, const JobResult& result) {
                    record(missing_[job], result);
                    progress.show(++done);
                    return !stop_;
                  }});
    manifest_.save();
    if (stop_) throw Error(*stop_);
    return report();
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool is_done(std::int64_t seed) const {
    const auto row = manifest_.rows.find(seed);
    return row != manifest_.rows.end() && !row->second.digest.empty() &&
           std::ranges::all_of(outputs_of_seed(given_.outputs, seed).paths(), path_exists);
  }

  void record(std::int64_t seed, const JobResult& job) {
    const SeedResult result =
        job.failure.empty() ? from_bytes<SeedResult>(job.bytes) : SeedResult{.row = {.message = job.failure}};
    if (result.outputs_failed && !stop_) stop_ = Error(result.exit, {error_at({}, result.row.message)});
    if (!result.outputs_failed) manifest_.rows[seed] = result.row;
    exits_[seed] = result.exit;
    if (Clock::now() < next_save_) return;
    const Clock::time_point start = Clock::now();
    manifest_.save();
    // A long manifest is saved less often, so that saving stays a small share of the work.
    next_save_ = Clock::now() + std::max<Clock::duration>(std::chrono::seconds(1), 50 * (Clock::now() - start));
  }

  Exit exit_of(std::int64_t seed) const {
    if (const auto fresh = exits_.find(seed); fresh != exits_.end()) return fresh->second;
    constexpr std::array by_status{Exit::ok, Exit::failed, Exit::broke};
    return by_status.at(static_cast<std::size_t>(manifest_.rows.at(seed).status));
  }

  Exit report() const {
    constexpr std::size_t most_shown = 10;
    Exit exit = Exit::ok;
    std::map<SeedStatus, std::size_t> counts;
    std::size_t shown = 0;
    for (const std::int64_t seed : seeds_) {
      const SeedRow& row = manifest_.rows.at(seed);
      ++counts[row.status];
      exit = std::max(exit, exit_of(seed));
      if (row.status != SeedStatus::ok && shown++ < most_shown)
        print_aside(fmt::format("seed {}: {}\n", seed, row.message));
    }
    print(fmt::format("{}: {} ({} done before): {} ok, {} failed an expectation, {} in error\n", given_.scene,
                      counted(seeds_.size(), "seed"), seeds_.size() - missing_.size(), counts[SeedStatus::ok],
                      counts[SeedStatus::fail], counts[SeedStatus::error]));
    return exit;
  }

  const BatchArguments& given_;
  Recipe recipe_;
  Manifest manifest_;
  Seeds seeds_;
  Seeds missing_;
  std::map<std::int64_t, Exit> exits_;
  std::optional<Error> stop_;
  Clock::time_point next_save_ = Clock::now();
};

Exit run_batch(const BatchArguments& given) {
  check_batch_arguments(given);
  const auto [first, last] = parse_seeds(given.seeds);
  const Shard shard = parse_shard(given.shard);
  const std::string manifest = manifest_path(given, shard);
  if (manifest == "-") refuse("--manifest needs a file, since it is written again as the batch goes");
  const ScenePtr scene = open_for_some_seed(given, first, last);
  RunInfo info = run_info(*scene, 0);
  info.recipe.overrides = given.overrides;
  given.outputs.check(info);

  Seeds seeds;
  for (std::int64_t seed = first; seed <= last; ++seed) {
    if (!shard.takes(static_cast<std::uint64_t>(seed - first))) continue;
    seeds.push_back(seed);
    Strings paths = outputs_of_seed(given.outputs, seed).paths();
    paths.push_back(manifest);
    check_outputs(paths, scene->paths);
  }
  return Batch(given, info, manifest, std::move(seeds)).run();
}

}  // namespace

Command batch_command() {
  const auto given = std::make_shared<BatchArguments>();
  Options outputs = output_options(given->outputs);
  std::erase_if(outputs, [](const Option& option) { return option.names == "--format"; });
  outputs.front().help = "Write each run as .trace, .csv, .jsonl, .npz, .svg or .html; {seed} is filled in";
  return {.name = "batch",
          .summary = "Run a scene once for each seed, in parallel, to make a data set",
          .example = "restep batch scenes/throw.toml --seeds 1..1000 -o 'out/{seed}.npz' --manifest out/manifest.csv",
          .options = Options{{.names = "SCENE", .slot = &given->scene, .help = "A scene file", .required = true},
                             {.names = "--seeds",
                              .value = "A..B",
                              .slot = &given->seeds,
                              .help = "Both ends included",
                              .required = true},
                             {.names = "--manifest",
                              .value = "FILE",
                              .slot = &given->manifest,
                              .help = "A CSV with a row for each seed (default: manifest.csv, with the outputs)"},
                             {.names = "--timeout",
                              .value = "SECONDS",
                              .slot = &given->timeout,
                              .help = "For each seed (default: 300)",
                              .low = 0.001},
                             set_option(given->overrides),
                             jobs_option(given->jobs),
                             shard_option(given->shard)} +
                     outputs,
          .run = [given] { return run_batch(*given); }};
}

}  // namespace restep
