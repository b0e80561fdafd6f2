#include "workflow/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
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
#include "run/drivers.hpp"
#include "run/session_source.hpp"
#include "scene/load/load.hpp"
#include "scene/load/overrides.hpp"
#include "workflow/batch_seed.hpp"
#include "workflow/result_queue.hpp"
#include "workflow/shared_table.hpp"

namespace restep {

namespace {

// A seed may draw values that are refused, so the scene is at fault only if several seeds in a row do.
ScenePtr open_for_some_seed(const BatchRequest& given, const BatchPlan& plan, std::size_t variant) {
  constexpr std::int64_t tries = 10;
  for (std::int64_t seed = plan.first_seed();; ++seed) {
    try {
      return load_scene(given.scene, plan.overrides_of({.seed = seed, .variant = variant}), read_level);
    } catch (const Error&) {
      if (seed == std::min(plan.last_seed(), plan.first_seed() + tries - 1)) throw;
    }
  }
}

// All but the seed that decides what a seed's files hold.
std::string hash_inputs(const SceneSources& sources, const OutputOptions& outputs, const Platform& platform,
                        const ControllerOptions& controller = {}) {
  Writer writer;
  writer(sources.files, sources.overrides, sources.added_actions, outputs.trajectories, outputs.events, outputs.probes,
         outputs.bodies, outputs.every, outputs.from, outputs.to, outputs.fps, platform.arithmetic);
  if (const std::string later = outputs.view + outputs.follow + outputs.size; !later.empty() || outputs.contacts)
    writer(later, outputs.contacts);
  if (!controller.command.empty()) writer(controller.command, controller.decide_every);
  return hex(hash_text(writer.bytes(), platform.engine_build));
}

// Without comments and layout. A file that isn't TOML stays as it is.
SceneSources without_layout(SceneSources sources) {
  for (auto& file : sources.files) succeeds([&] { file.second = toml_value(parse_toml({.text = file.second})); });
  return sources;
}

// The first is the one to write. The others are what earlier releases wrote: they hashed the paths as given, and the
// first of them the files' whole text and no build of the engine.
Strings input_hashes(const BatchRequest& given, const RunInfo& info) {
  const OutputOptions outputs = given.outputs.at_rate(info.rate);
  OutputOptions plain = outputs;  // "./a.csv" is "a.csv".
  for (std::string& output : plain.trajectories) output = normal_path(output);
  for (std::string* output : {&plain.events, &plain.probes}) {
    if (!output->empty()) *output = normal_path(*output);
  }
  const SceneSources sources = without_layout(info.sources);
  const std::string own = hash_inputs(sources, plain, info.platform, given.controller);
  if (!given.controller.command.empty()) return {own};
  return {own, hash_inputs(sources, outputs, info.platform),
          hash_inputs(info.sources, outputs, {.arithmetic = info.platform.arithmetic})};
}

// What the batch knows of its scene before any run.
struct BatchScene {
  ScenePtr scene;  // Of the first variant.
  RunInfo info;
  ManifestLayout layout;
  // Whether an earlier row with the same `inputs` shows what a run would give now. That hash can't cover what a program
  // or a controller reads, nor a log for each seed.
  bool trusts_rows = true;
  bool may_stop_early = false;
};

BatchScene open_batch_scene(const BatchRequest& given, const BatchPlan& plan) {
  BatchScene opened{.layout = {.varied = plan.varied_keys()}};
  for (std::size_t variant = 0; variant < plan.variant_count(); ++variant) {
    const ScenePtr scene = open_for_some_seed(given, plan, variant);
    require(*scene, Ability::steer, "be run for each seed");
    RunInfo info = run_info(*scene, 0);
    info.sources.overrides = plan.settings_of(variant);
    if (plan.has_log_for_each_seed() && scene->inputs.log_file != nullptr)
      std::erase_if(info.sources.files, [&](const auto& file) { return file.first == scene->inputs.log_file->name; });
    given.outputs.check(info);
    Strings params;
    for (const auto& param : info.params) params.push_back(param.first);
    if (variant > 0 && (params != opened.layout.params || info.probes != opened.layout.probes))
      refuse("--vary changes which params or probes the scene has, so its runs can't share a manifest");
    opened.layout.variants.push_back(
        {.input_hashes = input_hashes(given, info), .values = plan.varied_values(variant)});
    opened.may_stop_early = opened.may_stop_early || scene->header.stop_when;
    if (variant > 0) continue;
    opened.scene = scene;
    opened.layout.params = params;
    opened.layout.probes = info.probes;
    opened.info = std::move(info);
  }
  opened.trusts_rows =
      can(*opened.scene, Ability::rerun) && given.controller.command.empty() && !plan.has_log_for_each_seed();
  return opened;
}

class Batch {
 public:
  Batch(const BatchRequest& given, const BatchPlan& plan, BatchScene opened)
      : given_(given),
        plan_(plan),
        opened_(std::move(opened)),
        manifest_(plan.manifest_path(), opened_.layout),
        is_done_(plan.size()) {
    for (const std::string& path : plan.shared_tables()) {
      if (!path_exists(path)) new_tables_.push_back(path);
      tables_.try_emplace(path, path, opened_.info, plan.varied_keys());
    }
  }

  BatchResult run(const Observer& observer) {
    const auto is_stored = [&](const std::string& file) { return is_shared_table(file) && path_exists(file); };
    if (const std::optional<std::string> value = manifest_.other_varied_value(is_stored))
      refuse(
          "the table holds runs with {}, and would lose them; vary all the values at once, name another table, or "
          "delete this one",
          *value);
    observer.warn(
        manifest_.drop_stale_rows([&](std::int64_t seed, const std::string& file) { return writes(seed, file); }));
    take_finished_rows();
    // First, so that no row outlives its files, and a manifest that can't be written stops the batch before it starts.
    manifest_.save();
    ResultQueue queue(journal_path(), journal_identity(),
                      [&](std::size_t /*job*/, std::string_view result) { record(from_bytes<SeedResult>(result)); });
    run_jobs(queue, observer);
    if (!stop_) {
      // Another shard may have finished meanwhile.
      for (const std::string& path : new_tables_)
        refuse_to_lose_seeds(path, [&](std::int64_t seed) { return plan_.has_seed(seed); });
      for (auto& table : tables_) table.second.commit();
    }
    if (!stop_ || tables_.empty()) manifest_.save();
    if (!stop_ || queue.is_empty()) queue.remove_journal();
    if (stop_) throw Error(*stop_);
    ensure(result_.runs() == plan_.size(), "a batch has lost a run");
    return std::move(result_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool is_shared_table(const std::string& file) const {
    const auto is_file = [&](const auto& table) { return absolute_path(table.first) == absolute_path(file); };
    return !file.empty() && std::ranges::any_of(tables_, is_file);
  }

  // Whether this batch has that seed or table, and writes that file. An empty name asks only about the seed.
  bool writes(std::int64_t seed, const std::string& file) const {
    if (is_shared_table(file)) return true;
    if (!plan_.has_seed(seed) || file.empty()) return plan_.has_seed(seed);
    const auto is_file = [&](const std::string& path) { return absolute_path(path) == absolute_path(file); };
    for (std::size_t variant = 0; variant < plan_.variant_count(); ++variant) {
      if (std::ranges::any_of(plan_.outputs_of({seed, variant}).paths(), is_file)) return true;
    }
    return false;
  }

  bool is_finished(const BatchRun& run, const SeedRow& row) const {
    // Release 1.0 called a seed ok that ended before its expectations were due, so its word isn't taken for that.
    return tables_.empty() && opened_.trusts_rows && !row.digest.empty() && (row.skipped || !opened_.may_stop_early) &&
           std::ranges::all_of(plan_.outputs_of(run).paths(), path_exists);
  }

  // Counts the manifest's rows that needn't run again, and drops the others of this batch.
  void take_finished_rows() {
    std::erase_if(manifest_.earlier_rows, [&](const auto& entry) {
      const BatchRun run{entry.first.first, entry.first.second};
      const SeedRow& row = entry.second;
      const std::optional<std::size_t> place = plan_.place_of(run);
      if (!place) return is_shared_table(row.file);
      if (!is_finished(run, row)) return true;
      is_done_[*place] = true;
      ++result_.done_before;
      result_.add(run.seed, {.row = row, .exit = row.status == SeedStatus::error ? Exit::broke : Exit::ok});
      return false;
    });
  }

  // A shared table appears only at the end, so until then its runs are kept beside it.
  std::string journal_path() const {
    for (const std::string& path : plan_.shared_tables()) {
      if (path != "-" && !descriptor_named_by(path) && (!path_exists(path) || is_regular_file(path)))
        return join_path(folder_of(path), "." + name_of(path) + ".journal");
    }
    return {};
  }

  std::uint64_t journal_identity() const {
    Writer writer;
    writer(std::string(RESTEP_VERSION), plan_.first_seed(), plan_.last_seed(), given_.shard.index, given_.shard.count,
           program_hash(*opened_.scene));
    for (const ManifestVariant& variant : opened_.layout.variants) writer(variant.input_hashes.front());
    std::uint64_t identity = hash_text(writer.bytes());
    const auto add_file = [&](const std::string& path) {
      if (is_regular_file(path)) succeeds([&] { identity = hash_text(read_file(path, SIZE_MAX), identity); });
    };
    if (plan_.shared_tables().empty()) return identity;
    if (!given_.controller.command.empty())
      std::ranges::for_each(controller_words(given_.controller.command), add_file);
    for (std::size_t place = 0; plan_.has_log_for_each_seed() && place < plan_.size(); ++place)
      add_file(inputs_override(plan_.overrides_of(plan_[place])).value_or(""));
    return identity;
  }

  void run_jobs(ResultQueue& queue, const Observer& observer) {
    // The queue numbers the runs that have no row. Where some have, a list says which those are.
    std::vector<std::uint32_t> missing;
    for (std::uint32_t place = 0; result_.done_before > 0 && tables_.empty() && place < plan_.size(); ++place) {
      if (!is_done_[place]) missing.push_back(place);
    }
    const std::size_t count = plan_.size() - result_.done_before;
    const auto run_of = [&](std::size_t job) { return plan_[missing.empty() ? job : missing[job]]; };
    // The journal's jobs are nearly all the first ones, so the rest start after those.
    std::size_t first = 0;
    while (first < count && queue.has(first)) ++first;
    std::uint64_t done = first;
    result_.done_before += first;
    observer.progress(done, count);
    SeedRunner runner(given_, plan_);
    attempt_jobs(
        stop_ ? 0 : count - first,
        {.processes = given_.processes,
         .timeout = given_.timeout.value_or(default_timeout),
         .keeps_workers = true,  // A fork would cost as much as a short run.
         .before_exit = [&] { runner.finish(); }},
        [&](std::size_t job) { return runner.run(run_of(first + job)); },
        [&](std::size_t job, Attempt<SeedResult> attempt) {
          if (attempt.breakdown)
            attempt.result = {.run = run_of(first + job),
                              .row = {.message = attempt.breakdown->errors[0].message, .skipped = Strings()},
                              .error_kind = "its process ended"};
          if (attempt.result.outputs_failed && !stop_)
            stop_ = Error(attempt.result.exit, {error_at({}, attempt.result.row.message)});
          if (!attempt.result.outputs_failed && !queue.has(first + job))
            queue.add(first + job, to_bytes(attempt.result));
          observer.progress(++done, count);
          return !stop_;
        });
  }

  void record(const SeedResult& result) {
    for (auto& [path, table] : tables_) {
      table.add(result.run.seed, plan_.varied_values(result.run.variant),
                result.tables.contains(path) ? std::string_view(result.tables.at(path)) : "");
    }
    manifest_.add({result.run.seed, result.run.variant}, result.row);
    result_.add(result.run.seed, result);
    if (!tables_.empty() || Clock::now() < next_save_) return;
    const Clock::time_point start = Clock::now();
    manifest_.save();
    // A long manifest is saved less often, so that saving stays a small share of the work.
    next_save_ = Clock::now() + std::max<Clock::duration>(std::chrono::seconds(1), 50 * (Clock::now() - start));
  }

  const BatchRequest& given_;
  const BatchPlan& plan_;
  BatchScene opened_;
  Manifest manifest_;
  std::vector<bool> is_done_;  // By place in the plan.
  std::map<std::string, SharedTable> tables_;
  Strings new_tables_;  // Those that didn't exist at the start.
  BatchResult result_;
  std::optional<Error> stop_;
  Clock::time_point next_save_ = Clock::now();
};

}  // namespace

void BatchResult::add(std::int64_t seed, const SeedResult& result) {
  const SeedRow& row = result.row;
  if (runs() == 0) first_digest = row.digest;
  are_all_alike = (runs() == 1 || are_all_alike) && !row.digest.empty() && row.digest == first_digest;
  ++counts[row.status];
  exit = std::max({exit, result.exit, row.status == SeedStatus::ok ? Exit::ok : Exit::failed});
  const auto add_to = [&](const std::string& key, const std::string& what) {
    const auto [place, is_new] = group_places.try_emplace(key, groups.size());
    if (is_new) groups.push_back({.what = what, .first_seed = seed});
    SeedGroup& group = groups[place->second];
    group.first_seed = std::min(group.first_seed, seed);
    ++group.seeds;
  };
  if (row.status == SeedStatus::error) return add_to("error " + result.error_kind, row.message);
  if (row.status == SeedStatus::fail && row.failed.empty()) add_to("failed", row.message);
  for (const std::string& name : row.failed) add_to("failed " + name, name);
  for (const std::string& name : row.skipped.value_or(Strings())) add_to("skipped " + name, "skipped: " + name);
}

std::size_t BatchResult::runs() const {
  std::size_t all = 0;
  for (const auto& entry : counts) all += entry.second;
  return all;
}

BatchResult run_batch(const BatchRequest& given, const Observer& observer) {
  const BatchPlan plan(given);
  const std::string manifest = plan.manifest_path();
  BatchScene opened = open_batch_scene(given, plan);
  observer.warn(opened.scene->warnings);
  if (given.controller.command == "-") refuse("`--controller -` is for `restep run`; give `batch` a command");
  check_controller(given.controller, *opened.scene, given.overrides);
  const bool has_own_files = plan.shared_tables() != given.outputs.paths();
  for (std::size_t place = 0; place < (has_own_files ? plan.size() : std::min<std::size_t>(plan.size(), 1)); ++place) {
    Strings paths = plan.outputs_of(plan[place]).paths();
    paths.push_back(manifest);
    Strings inputs = opened.scene->paths;
    inputs.push_back(inputs_override(plan.overrides_of(plan[place])).value_or(""));
    check_outputs(paths, inputs);
  }
  for (const std::string& path : plan.shared_tables())
    refuse_to_lose_seeds(path, [&](std::int64_t seed) { return plan.has_seed(seed); });
  return Batch(given, plan, std::move(opened)).run(observer);
}

}  // namespace restep
