#include "measure/sweep_plan.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/hash.hpp"
#include "measure/ranking.hpp"
#include "measure/timing.hpp"
#include "scene/fields/eval_context.hpp"
#include "scene/load/combinations.hpp"
#include "scene/load/overrides.hpp"

namespace restep {

namespace {

std::string key_of(const std::string& setting) { return split_setting(setting, "--set").first; }

bool sets_key(const Strings& settings, const std::string& key) {
  return std::ranges::any_of(settings, [&](const std::string& setting) { return key_of(setting) == key; });
}

Node settings_table(const Strings& settings) {
  Node table = Node::table();
  for (const std::string& setting : settings) {
    const auto [key, value] = split_setting(setting, "--vary");
    table.set(key, parse_setting_value(value));
  }
  return table;
}

Strings joined(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class SweepPlanner {
 public:
  SweepPlanner(const SweepRequest& request, const LevelReader& read_level)
      : request_(request),
        read_level_(read_level),
        combinations_(combinations_of(parse_variations(request.variations))) {
    plan_ = {.report = {.shard = request.shard,
                        .machines = {this_machine()},
                        .scenes = request.scenes,
                        .reference = request.reference.empty() ? Strings{"solver.substeps=32"} : request.reference,
                        .requirements = request.requirements,
                        .objective = request.minimize + request.maximize,
                        .maximizes = !request.maximize.empty()},
             .from = request.from};
  }

  SweepPlan plan() {
    check_request();
    const std::uint64_t scenes = read_scenes();
    check_expressions(plan_.report, settings_table(combinations_.front()));
    choose_runs();
    plan_.report.suite = hex(identity(scenes));
    for (const std::string& setting : request_.overrides) plan_.report.conditions.push_back("--set " + setting);
    if (!request_.from.empty()) plan_.report.conditions.push_back("--from " + request_.from);
    for (std::size_t i = 0; i < combinations_.size(); ++i) {
      if (request_.shard.takes(i)) add_row(i + 1, combinations_[i]);
    }
    plan_.inputs = {inputs_.begin(), inputs_.end()};
    return std::move(plan_);
  }

 private:
  void check_request() {
    const Strings& first = combinations_.front();
    for (const std::string& setting : request_.reference) split_setting(setting, "--reference");
    for (const std::string& setting : request_.overrides) {
      if (sets_key(first, key_of(setting))) refuse("`{}` is given to both --set and --vary", key_of(setting));
    }
    if (!request_.minimize.empty() && !request_.maximize.empty()) refuse("give --minimize or --maximize, not both");
    rate_varies_ = sets_key(first, "solver.rate") || sets_key(request_.reference, "solver.rate");
    if (rate_varies_ && parse_number(request_.from).value_or(0) != 0)
      refuse("--from {} is in frames, whose length changes with `solver.rate`; give it in seconds", request_.from);
  }

  // Notes the names of the scenes' values, and returns a hash of their text. Shards may run in different folders, so
  // the paths are no part of it.
  std::uint64_t read_scenes() {
    std::uint64_t hash = 0;
    std::set<std::string> names;
    for (const std::string& path : request_.scenes) {
      const ScenePtr scene = load({.path = path, .overrides = joined(request_.overrides, combinations_.front())});
      hash = hash_text(to_bytes(scene->sources.files), hash);
      for (const Probe& probe : scene->probes) {
        if (probe.role != ProbeRole::input && names.insert(probe.name).second)
          plan_.report.value_names.push_back(probe.name);
      }
    }
    return hash;
  }

  // Timed runs take turns on one core, and a reference run has 32 substeps, so neither is made unless something asks.
  void choose_runs() {
    const auto asks_for = [&](const Strings& names) {
      return std::ranges::find_first_of(plan_.report.asked_names, names) != plan_.report.asked_names.end();
    };
    const bool ranks_by_cost = plan_.report.objective.empty();
    if (ranks_by_cost || request_.runs || asks_for({"ms_per_second", "spread", "pareto"}))
      plan_.runs = request_.runs.value_or(usual_sweep_runs);
    needs_reference_ = (ranks_by_cost && request_.writes_files) || !request_.reference.empty() ||
                       asks_for({"position_error", "chaos", "pareto"});
    if (!needs_reference_) plan_.report.reference.clear();
  }

  std::uint64_t identity(std::uint64_t scenes) const {
    Writer options;
    options(request_.from, plan_.runs, request_.overrides, plan_.report.reference, request_.requirements,
            request_.minimize, request_.maximize, combinations_);
    return hash_text(options.bytes(), scenes);
  }

  void add_row(std::uint64_t number, const Strings& settings) {
    plan_.report.rows.push_back({.number = number, .settings = settings_table(settings)});
    // The reference must be the same scene, so it follows each key that isn't the solver's. It follows the rate too,
    // which decides when actions fire.
    Strings shared = settings;
    std::erase_if(shared, [](const std::string& setting) {
      return setting.starts_with("solver.") && key_of(setting) != "solver.rate";
    });
    const Strings fine = joined(joined(request_.overrides, shared), plan_.report.reference);
    for (const std::string& path : request_.scenes) {
      load(plan_.trials.emplace_back(Trial{.path = path, .overrides = joined(request_.overrides, settings)}));
      if (!needs_reference_) continue;
      const auto [known, is_new] = reference_places_.try_emplace({path, fine}, plan_.references.size());
      if (is_new) load(plan_.references.emplace_back(Trial{.path = path, .overrides = fine}));
      plan_.reference_of.push_back(known->second);
    }
  }

  // The loader's messages call every setting `--set`. This puts `--vary` or `--reference` where the user typed that.
  ScenePtr load_with_settings(const Trial& trial) const {
    try {
      return load_scene(trial.path, trial.overrides, read_level_);
    } catch (Error& error) {
      for (Diagnostic& diagnostic : error.diagnostics) {
        for (const std::string& setting : trial.overrides) {
          if (diagnostic.path == override_source(setting))
            diagnostic.path = fmt::format("{} {}", option_of(setting), setting);
        }
      }
      throw;
    }
  }

  const char* option_of(const std::string& setting) const {
    if (std::ranges::count(request_.overrides, setting) != 0) return "--set";
    return std::ranges::count(request_.reference, setting) != 0 ? "--reference" : "--vary";
  }

  ScenePtr load(const Trial& trial) {
    ScenePtr scene = load_with_settings(trial);
    if (rate_varies_ && scene->first_time_in_frames) {
      refuse(*scene->first_time_in_frames,
             "`solver.rate` can't be varied, since this time is in frames; give it in seconds, as in \"1.5s\"");
    }
    check_has_steps(*scene, trial.path);
    if (first_measured_frame(request_.from, *scene) > scene->last_frame)
      refuse_file(trial.path, "--from {} is after this scene's last frame, {}", request_.from, scene->last_frame);
    inputs_.insert(scene->paths.begin(), scene->paths.end());
    return scene;
  }

  const SweepRequest& request_;
  const LevelReader& read_level_;
  const std::vector<Strings> combinations_;
  SweepPlan plan_;
  bool rate_varies_ = false;
  bool needs_reference_ = false;
  std::map<std::pair<std::string, Strings>, std::size_t> reference_places_;
  std::set<std::string> inputs_;
};

}  // namespace

SweepPlan plan_sweep(const SweepRequest& request, const LevelReader& read_level) {
  return SweepPlanner(request, read_level).plan();
}

FrameNumber first_measured_frame(const std::string& from, const Scene& scene) {
  if (from.empty()) return 0;
  const SourceFile option{.path = "--from " + from};
  Node time = parse_setting_value(from);
  time.at = {.file = &option};
  return EvalContext(scene).time(time);
}

}  // namespace restep
