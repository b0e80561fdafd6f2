#include "workflow/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/archive.hpp"
#include "base/hash.hpp"
#include "base/io/files.hpp"
#include "base/toml.hpp"
#include "importers/level.hpp"
#include "process/worker_pool.hpp"
#include "run/session_source.hpp"
#include "scene/load/load.hpp"
#include "workflow/batch_seed.hpp"
#include "workflow/shared_table.hpp"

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
  if (given.outputs.paths().empty() || given.outputs.paths().front() == "-") return {};
  const std::string pattern = given.outputs.paths().front();
  return join_path(folder_of(pattern.substr(0, pattern.find(seed_placeholder))),
                   shard.count == 1 ? "manifest.csv" : fmt::format("manifest-{}-of-{}.csv", shard.index, shard.count));
}

void check_batch_arguments(const BatchRequest& given) {
  for (const std::string& path : shared_tables(given.outputs)) {
    const std::string ending = extension_of(without_compression(path));
    // An ending that is no format at all gets its own message later.
    if (path != "-" && ending != ".csv" && ending != ".jsonl" &&
        (ending.empty() || from_word<OutputFormat>(ending.substr(1))))
      refuse(
          "every seed would write `{}`; put {{seed}} in its name, as in 'out/{{seed}}.npz', or write one .csv or "
          ".jsonl",
          path);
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
  if (const std::string later = outputs.view + outputs.follow + outputs.size; !later.empty() || outputs.contacts)
    writer(later, outputs.contacts);
  return hex(hash_text(writer.bytes(), platform.engine_build));
}

// Without comments and layout. A file that isn't TOML stays as it is.
SceneSources without_layout(SceneSources sources) {
  for (auto& file : sources.files) succeeds([&] { file.second = toml_value(parse_toml({.text = file.second})); });
  return sources;
}

Manifest open_manifest(const std::string& path, const OutputOptions& outputs, const RunInfo& info) {
  Strings params;
  for (const auto& param : info.params) params.push_back(param.first);
  OutputOptions plain = outputs;  // "./a.csv" is "a.csv".
  for (std::string& output : plain.trajectories) output = normal_path(output);
  for (std::string* output : {&plain.events, &plain.probes}) {
    if (!output->empty()) *output = normal_path(*output);
  }
  const SceneSources sources = without_layout(info.sources);
  // The last two are what earlier releases wrote. They hashed the paths as given, and the first of them the files'
  // whole text and no build of the engine.
  return {path,
          params,
          info.probes,
          {hash_inputs(sources, plain, info.platform), hash_inputs(sources, outputs, info.platform),
           hash_inputs(info.sources, outputs, {.arithmetic = info.platform.arithmetic})}};
}

class Batch {
 public:
  Batch(const BatchRequest& given, const Scene& scene, const RunInfo& info, const std::string& manifest, Seeds seeds)
      : given_(given),
        // Stored sources never start a program.
        document_(can(scene, Ability::rerun) ? read_document(info.sources, read_level)
                                             : read_document(given.scene, read_level, given.overrides)),
        manifest_(open_manifest(manifest, given.outputs.at_rate(info.rate), info)),
        seeds_(std::move(seeds)),
        may_stop_early_(scene.header.stop_when || !can(scene, Ability::know_length)) {
    for (const std::string& path : shared_tables(given.outputs)) {
      if (!path_exists(path)) new_tables_.push_back(path);
      tables_.try_emplace(path, path, extension_of(without_compression(path)) != ".jsonl");
    }
  }

  BatchResult run(const Observer& observer) {
    observer.warn(
        manifest_.drop_stale_rows([&](std::int64_t seed, const std::string& file) { return writes(seed, file); }));
    std::ranges::copy_if(seeds_, std::back_inserter(missing_), [&](std::int64_t seed) { return !is_done(seed); });
    // First, so that no row outlives its files, and a manifest that can't be written stops the batch before it starts.
    for (const std::int64_t seed : missing_) manifest_.rows.erase(seed);
    std::erase_if(manifest_.rows, [&](const auto& entry) { return is_shared_table(entry.second.file); });
    manifest_.save();
    observer.progress(0, missing_.size());
    run_missing_seeds(observer);
    manifest_.save();
    if (stop_) throw Error(*stop_);
    // Another shard may have finished meanwhile.
    for (const std::string& path : new_tables_) refuse_to_lose_seeds(path, seeds_);
    for (auto& table : tables_) table.second.commit();
    BatchResult result{.done_before = seeds_.size() - missing_.size()};
    result.are_all_alike = seeds_.size() > 1 && std::ranges::all_of(seeds_, [&](std::int64_t seed) {
                             const std::string& digest = manifest_.rows.at(seed).digest;
                             return !digest.empty() && digest == manifest_.rows.at(seeds_[0]).digest;
                           });
    for (const std::int64_t seed : seeds_) {
      result.exit = std::max(result.exit, exit_of(seed));
      result.add(seed, manifest_.rows.at(seed), error_kinds_.contains(seed) ? error_kinds_.at(seed) : "");
    }
    return result;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // A fork would cost as much as a short run, so each worker runs many seeds.
  void run_missing_seeds(const Observer& observer) {
    std::uint64_t done = 0;
    attempt_jobs(
        missing_.size(),
        {.processes = given_.processes, .timeout = given_.timeout.value_or(default_timeout), .keeps_workers = true},
        [&](std::size_t job) { return run_seed(document_, given_.overrides, given_.outputs, missing_[job]); },
        [&](std::size_t job, Attempt<SeedResult> attempt) {
          if (attempt.breakdown)
            attempt.result = {.row = {.message = attempt.breakdown->errors[0].message, .skipped = Strings()},
                              .error_kind = "its process ended"};
          record(job, attempt.result);
          observer.progress(++done, missing_.size());
          return !stop_;
        });
  }

  bool is_shared_table(const std::string& file) const {
    const auto is_file = [&](const auto& table) { return absolute_path(table.first) == absolute_path(file); };
    return !file.empty() && std::ranges::any_of(tables_, is_file);
  }

  // Whether this batch has that seed or table, and writes that file. An empty name asks only about the seed.
  bool writes(std::int64_t seed, const std::string& file) const {
    if (is_shared_table(file)) return true;
    const auto is_file = [&](const std::string& path) { return absolute_path(path) == absolute_path(file); };
    return std::ranges::binary_search(seeds_, seed) &&
           (file.empty() || std::ranges::any_of(outputs_of_seed(given_.outputs, seed).paths(), is_file));
  }

  bool is_done(std::int64_t seed) const {
    if (!tables_.empty()) return false;
    const auto row = manifest_.rows.find(seed);
    // Release 1.0 called a seed ok that ended before its expectations were due, so its word isn't taken for that.
    return row != manifest_.rows.end() && !row->second.digest.empty() && (row->second.skipped || !may_stop_early_) &&
           std::ranges::all_of(outputs_of_seed(given_.outputs, seed).paths(), path_exists);
  }

  void record(std::size_t job, const SeedResult& result) {
    const std::int64_t seed = missing_[job];
    for (auto& [path, table] : tables_)
      table.add(job, result.tables.contains(path) ? std::string_view(result.tables.at(path)) : "");
    if (result.outputs_failed && !stop_) stop_ = Error(result.exit, {error_at({}, result.row.message)});
    if (!result.outputs_failed) manifest_.rows[seed] = result.row;
    if (!result.error_kind.empty()) error_kinds_[seed] = result.error_kind;
    if (result.exit == Exit::bad_input) exits_[seed] = result.exit;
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
  SceneDocument document_;
  std::map<std::string, SharedTable> tables_;
  Manifest manifest_;
  Seeds seeds_;
  Strings new_tables_;  // Those that didn't exist at the start.
  Seeds missing_;
  std::map<std::int64_t, Exit> exits_;
  std::map<std::int64_t, std::string> error_kinds_;  // Unknown for the seeds of an earlier call.
  bool may_stop_early_;
  std::optional<Error> stop_;
  Clock::time_point next_save_ = Clock::now();
};

}  // namespace

void BatchResult::add(std::int64_t seed, const SeedRow& row, const std::string& error_kind) {
  ++counts[row.status];
  const auto add_to = [&](const std::string& key, const std::string& what) {
    const auto [place, is_new] = group_places.try_emplace(key, groups.size());
    if (is_new) groups.push_back({.what = what, .first_seed = seed});
    ++groups[place->second].seeds;
  };
  if (row.status == SeedStatus::error) return add_to("error " + error_kind, row.message);
  if (row.status == SeedStatus::fail && row.failed.empty()) add_to("failed", row.message);
  for (const std::string& name : row.failed) add_to("failed " + name, name);
  for (const std::string& name : row.skipped.value_or(Strings())) add_to("skipped " + name, "skipped: " + name);
}

BatchResult run_batch(const BatchRequest& given, const Observer& observer) {
  check_batch_arguments(given);
  const auto [first, last] = parse_seeds(given.seeds);
  const std::string manifest = manifest_path(given);
  if (manifest == "-") refuse("--manifest needs a file, since it is written again as the batch goes");
  const ScenePtr scene = open_for_some_seed(given, first, last);
  observer.warn(scene->warnings);
  require(*scene, Ability::steer, "be run for each seed");
  RunInfo info = run_info(*scene, 0);
  info.sources.overrides = given.overrides;
  given.outputs.check(info);

  Seeds seeds;
  for (std::int64_t seed = first; seed <= last; ++seed) {
    if (!given.shard.takes(static_cast<std::uint64_t>(seed - first))) continue;
    seeds.push_back(seed);
    if (seeds.size() > 1 && shared_tables(given.outputs) == given.outputs.paths()) continue;
    Strings paths = outputs_of_seed(given.outputs, seed).paths();
    paths.push_back(manifest);
    check_outputs(paths, scene->paths);
  }
  for (const std::string& path : shared_tables(given.outputs)) refuse_to_lose_seeds(path, seeds);
  return Batch(given, *scene, info, manifest, std::move(seeds)).run(observer);
}

}  // namespace restep
