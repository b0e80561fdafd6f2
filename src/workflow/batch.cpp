#include "workflow/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include "base/archive.hpp"
#include "base/hash.hpp"
#include "base/io/attempt.hpp"
#include "base/io/files.hpp"
#include "base/io/process_pool.hpp"
#include "base/toml.hpp"
#include "importers/level.hpp"
#include "scene/load/load.hpp"
#include "sim/simulation_source.hpp"
#include "workflow/batch_seed.hpp"

namespace restep {

namespace {

using Seeds = std::vector<std::int64_t>;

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
  if (static_cast<std::size_t>(last - first) >= limit::entities)
    refuse("--seeds {} is more than the limit of {} seeds at a time", text, limit::entities);
  return {first, last};
}

std::string manifest_path(const BatchRequest& given) {
  const Shard& shard = given.shard;
  if (!given.manifest.empty()) return given.manifest;
  const std::string pattern = given.outputs.paths().front();
  return join_path(folder_of(pattern.substr(0, pattern.find(seed_placeholder))),
                   shard.count == 1 ? "manifest.csv" : fmt::format("manifest-{}-of-{}.csv", shard.index, shard.count));
}

void check_batch_arguments(const BatchRequest& given) {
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
ScenePtr open_for_some_seed(const BatchRequest& given, std::int64_t first, std::int64_t last) {
  constexpr std::int64_t tries = 10;
  for (std::int64_t seed = first;; ++seed) {
    Strings overrides = given.overrides;
    overrides.push_back(seed_override(seed));
    try {
      return load_scene(given.scene, overrides, read_level);
    } catch (const Error&) {
      if (seed == std::min(last, first + tries - 1)) throw;
    }
  }
}

// All but the seed that decides what a seed's files hold.
std::string hash_inputs(const SceneSources& sources, const OutputOptions& outputs, const Platform& platform) {
  Writer writer;
  writer(sources.files, sources.overrides, sources.added_actions, outputs.trajectories, outputs.events, outputs.probes,
         outputs.bodies, outputs.every, outputs.from, outputs.to, outputs.fps, platform.arithmetic);
  return hex(hash_text(writer.bytes(), platform.engine_build));
}

// Without comments and layout. A file that isn't TOML stays as it is.
SceneSources without_layout(SceneSources sources) {
  for (auto& file : sources.files)
    Problems().attempt([&] { file.second = toml_value(parse_toml({.text = file.second})); });
  return sources;
}

Manifest open_manifest(const std::string& path, const OutputOptions& outputs, const RunInfo& info) {
  Strings params;
  for (const auto& param : info.params) params.push_back(param.first);
  // Release 1.0 hashed the files' whole text, and knew no build of the engine.
  const std::string older_hash = hash_inputs(info.sources, outputs, {.arithmetic = info.platform.arithmetic});
  return {path, params, {hash_inputs(without_layout(info.sources), outputs, info.platform), older_hash}};
}

class Batch {
 public:
  Batch(const BatchRequest& given, const RunInfo& info, const std::string& manifest, Seeds seeds)
      : given_(given),
        sources_(info.sources),
        manifest_(open_manifest(manifest, given.outputs, info)),
        seeds_(std::move(seeds)) {}

  BatchResult run(const Observer& observer) {
    observer.warn(manifest_.warnings);
    constexpr double default_timeout = 300;
    std::ranges::copy_if(seeds_, std::back_inserter(missing_), [&](std::int64_t seed) { return !is_done(seed); });
    // First, so that no row outlives its files, and a manifest that can't be written stops the batch before it starts.
    for (const std::int64_t seed : missing_) manifest_.rows.erase(seed);
    manifest_.save();
    std::uint64_t done = 0;
    observer.progress(done, missing_.size());
    attempt_jobs(
        missing_.size(), given_.processes, given_.timeout.value_or(default_timeout),
        [&](std::size_t job) { return run_seed(sources_, given_.outputs, missing_[job]); },
        [](std::size_t /*job*/, const std::string& reason) { return error_at({}, reason); },
        [&](std::size_t job, const Attempt<SeedResult>& attempt) {
          record(missing_[job], attempt.breakdown ? SeedResult{.row = {.message = attempt.breakdown->errors[0].message}}
                                                  : attempt.result);
          observer.progress(++done, missing_.size());
          return !stop_;
        });
    manifest_.save();
    if (stop_) throw Error(*stop_);
    BatchResult result{.done_before = seeds_.size() - missing_.size()};
    for (const std::int64_t seed : seeds_) {
      result.rows[seed] = manifest_.rows.at(seed);
      result.exit = std::max(result.exit, exit_of(seed));
    }
    return result;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool is_done(std::int64_t seed) const {
    const auto row = manifest_.rows.find(seed);
    return row != manifest_.rows.end() && !row->second.digest.empty() &&
           std::ranges::all_of(outputs_of_seed(given_.outputs, seed).paths(), path_exists);
  }

  void record(std::int64_t seed, const SeedResult& result) {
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
    switch (manifest_.rows.at(seed).status) {
      case SeedStatus::ok: return Exit::ok;
      case SeedStatus::fail: return Exit::failed;
      case SeedStatus::error: return Exit::broke;
    }
    unreachable();
  }

  const BatchRequest& given_;
  SceneSources sources_;
  Manifest manifest_;
  Seeds seeds_;
  Seeds missing_;
  std::map<std::int64_t, Exit> exits_;
  std::optional<Error> stop_;
  Clock::time_point next_save_ = Clock::now();
};

}  // namespace

BatchResult run_batch(const BatchRequest& given, const Observer& observer) {
  check_batch_arguments(given);
  const auto [first, last] = parse_seeds(given.seeds);
  const std::string manifest = manifest_path(given);
  if (manifest == "-") refuse("--manifest needs a file, since it is written again as the batch goes");
  const ScenePtr scene = open_for_some_seed(given, first, last);
  observer.warn(scene->warnings);
  RunInfo info = run_info(*scene, 0);
  info.sources.overrides = given.overrides;
  given.outputs.check(info);

  Seeds seeds;
  for (std::int64_t seed = first; seed <= last; ++seed) {
    if (!given.shard.takes(static_cast<std::uint64_t>(seed - first))) continue;
    seeds.push_back(seed);
    Strings paths = outputs_of_seed(given.outputs, seed).paths();
    paths.push_back(manifest);
    check_outputs(paths, scene->paths);
  }
  return Batch(given, info, manifest, std::move(seeds)).run(observer);
}

}  // namespace restep
