#include "workflow/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

#include "base/archive.hpp"
#include "base/hash.hpp"
#include "base/io/output_file.hpp"
#include "base/io/process_pool.hpp"
#include "check/check_scene.hpp"
#include "check/golden_file.hpp"
#include "check/moved_scenes.hpp"
#include "check/replay.hpp"
#include "importers/level.hpp"
#include "program/process.hpp"
#include "report/picture/html.hpp"
#include "report/picture/recording.hpp"
#include "report/suite/verdict_text.hpp"
#include "results/explanation.hpp"
#include "scene/load/load.hpp"
#include "scene/load/overrides.hpp"
#include "sim/simulation_source.hpp"
#include "workflow/last_failures.hpp"

namespace restep {

namespace {

CheckChoice parse_checks(const SuiteRequest& given) {
  CheckChoice choice = CheckChoice::parse(given.checks);
  if (given.update) choice.named |= bits(Check::golden);
  return choice;
}

// Keeps the two runs of a mismatch until the scene's whole report is known.
struct FailurePage {
  std::optional<Recording> expected;
  std::optional<Recording> actual;
  Comparison comparison;

  // Empty if the scene can't even start.
  std::string draw(const SceneFile& file, const Strings& overrides, const PictureOptions& options) {
    if (expected && actual) return draw_diff_page(*expected, *actual, comparison, options);
    std::string page;
    Problems().attempt([&] {
      SceneSource source(load_scene(file.path, overrides, read_level));
      Recording run(source.info());
      run.take(source);
      page = draw_page(run, options);
    });
    return page;
  }
};

bool is_selected(const SceneFile& file, const SuiteRequest& given) {
  const auto named = [&](const std::string& filter) {
    if (filter.find_first_of("*?") == std::string::npos) return file.path.find(filter) != std::string::npos;
    return std::ranges::any_of(Strings{file.path, file.key, file.key + ".toml", name_of(file.key), name_of(file.path)},
                               [&](const std::string& name) { return glob_matches(filter, name); });
  };
  if (!given.filters.empty() && std::ranges::none_of(given.filters, named)) return false;
  if (given.tags.empty()) return true;
  // One that can't be read may have the tag, and mustn't be passed over in silence.
  const SceneOutline outline = outline_scene(file.path, read_level);
  return !outline.is_whole || std::ranges::find_first_of(outline.tags, given.tags) != outline.tags.end();
}

}  // namespace

Suite::Suite(const SuiteRequest& given, Observer observer)
    : given_(given),
      observer_(std::move(observer)),
      options_{.checks = parse_checks(given),
               .has_timeout = given.timeout.has_value(),
               .rollback_seconds = given.rollback_seconds,
               .overrides = given.overrides,
               .update = given.update,
               .force = given.force,
               .may_record = given.overrides.empty() || !given.golden.empty(),
               .rollback_depth = given.rollback_depth.value_or(2),
               .read_level = read_level} {
  for (const std::string& setting : given.overrides) split_setting(setting, "--set");
  if (given.update && !options_.may_record)
    refuse(
        "--update won't record a run made with --set or --inputs as the scene's own golden; give it a folder with "
        "--golden DIR");
  suite_.shard = given.shard;
  select_scenes();
}

void Suite::select_scenes() {
  std::vector<Diagnostic> warnings;
  std::vector<SceneFile> all = locate_goldens(find_scenes(given_.paths, &warnings), given_.golden);
  observer_.warn(warnings);
  observer_.warn(find_case_clashes(all));
  const bool is_whole = given_.filters.empty() && given_.tags.empty() && !given_.only_failed;
  if (given_.prune && (!is_whole || suite_.shard.count > 1))
    refuse("--prune needs the whole suite, so it doesn't go with --filter, --tag, --failed or --shard");
  if ((has(options_.checks.likely(), Check::golden) || given_.prune) && is_whole)
    suite_.orphans = find_orphans(given_.paths, given_.golden, all);
  moved_from_ = find_moved_scenes(all, suite_.orphans);
  Strings inputs{inputs_override(given_.overrides).value_or("")};
  const bool replaces_a_file = std::ranges::any_of(given_.reports, is_regular_file);
  for (const SceneFile& file : all) {
    inputs.insert(inputs.end(), {file.path, file.golden(), summary_path(file.golden())});
    if (replaces_a_file) std::ranges::move(outline_scene(file.path, read_level).paths, std::back_inserter(inputs));
    keys_.insert(file.key);
    golden_folders_.insert(file.golden_folder);
  }
  check_outputs(given_.reports, inputs);
  std::erase_if(all, [&](const SceneFile& file) { return !is_selected(file, given_); });
  if (all.empty()) refuse("no scene matches the --filter and --tag given");
  if (given_.only_failed) {
    const std::set<std::string> failed = read_last_failures();
    const auto has_passed = [&](const SceneFile& file) { return !failed.contains(absolute_path(file.path)); };
    if (std::ranges::all_of(all, has_passed)) {
      observer_.say("none of these scenes failed last time, so all of them run");
    } else {
      std::erase_if(all, has_passed);
    }
  }
  options_.may_overlap = std::ssize(all) < given_.processes;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (suite_.shard.takes(i)) files_.push_back(all[i]);
  }
  if (given_.needs_identity) suite_.suite = hex(identity_of(all));
}

// All that the verdicts depend on, so that `merge` can tell whether shards belong together.
std::uint64_t Suite::identity_of(const std::vector<SceneFile>& scenes) const {
  Writer options;
  options(given_.overrides, options_.checks.likely(), options_.rollback_depth, given_.update, suite_.orphans.size(),
          given_.golden.empty() ? std::string() : relative_path(given_.golden, "."));
  std::uint64_t identity = hash_text(options.bytes());
  const auto add_file = [&](const std::string& path, bool is_text) {
    // A file that can't be read counts as empty, and its scene's row says why.
    Problems().attempt(
        [&] { identity = hash_text(is_text ? read_text_file(path).text : read_file(path, SIZE_MAX), identity); });
  };
  if (const std::optional<std::string> log = inputs_override(given_.overrides); log && *log != "random")
    add_file(*log, true);
  for (const SceneFile& file : scenes) {
    identity = hash_text(file.key, identity);
    for (const std::string& path : outline_scene(file.path, read_level).paths) add_file(path, true);
    // With --update, the shards themselves change the goldens.
    if (has(options_.checks.likely(), Check::golden) && !given_.update) add_file(file.golden(), false);
  }
  return identity;
}

SceneResult Suite::check_in_child(const SceneFile& file, const Replayer& replayer) const {
  CheckOptions options = options_;
  options.replayer = &replayer;
  const std::string key = keys_.count(file.key) > 1 ? file.long_key() : file.key;
  if (given_.keeps_candidates) options.candidate = file.candidate();
  if (!given_.actual.empty()) options.collected = join_path(given_.actual, key + ".trace");
  if (const auto old = moved_from_.find(file.path); old != moved_from_.end()) options.moved_from = old->second;
  if (!given_.timeout) limit_job_time(default_scene_timeout);
  FailurePage page;
  if (!given_.html.empty()) {
    options.draw = [&](FrameSource& expected, FrameSource& actual, const Comparison& comparison) {
      page.expected.emplace(expected.info()).take(expected);
      page.actual.emplace(actual.info()).take(actual);
      page.comparison = comparison;
    };
  }
  check_outputs({options.collected}, {file.golden()});
  SceneResult result = check_scene(file, options);
  if (result.files.empty()) result.files = outline_scene(file.path, read_level).paths;
  if (given_.html.empty() || result.exit == Exit::ok) return result;
  PictureOptions shown{.report = split(trim(replace_all("\n" + report_of(result), "\n  ", "\n")), '\n'),
                       .index = relative_path("index.html", folder_of(key).empty() ? "." : folder_of(key))};
  if (page.actual)
    shown.report.push_back(labelled("accept it", result.pending ? "restep accept " + shell_word(file.path)
                                                                : "restep test --update " + shell_word(file.path)));
  try {
    const std::string name = key + (key == "index" ? ".scene.html" : ".html");
    if (const std::string html = page.draw(file, given_.overrides, shown); !html.empty())
      write_file(join_path(given_.html, result.page = name), html);
  } catch (const Error& error) {
    // A page that can't be written must not hide the verdict.
    result.page.clear();
    result.exit = std::max(result.exit, error.exit);
    result.diagnostics.push_back(error.diagnostics[0]);
  }
  return result;
}

SceneResult Suite::result_of(const SceneFile& file, Attempt<SceneResult> attempt) const {
  SceneResult result = std::move(attempt.result);
  if (attempt.breakdown)
    result = {.scene = file.path, .exit = attempt.breakdown->exit, .diagnostics = attempt.breakdown->errors};
  result.seconds = attempt.seconds;
  result.reproduce = "restep test " + shell_word(file.path.starts_with('-') ? "./" + file.path : file.path);
  if (!given_.checks.empty()) result.reproduce += " --check " + shell_word(join(given_.checks, ","));
  if (!given_.golden.empty()) result.reproduce += " --golden " + shell_word(given_.golden);
  if (given_.rollback_depth) result.reproduce += fmt::format(" --rollback-depth {}", *given_.rollback_depth);
  if (are_programs_allowed()) result.reproduce += " --allow-programs";
  if (given_.timeout) result.reproduce += " --timeout " + shortest(*given_.timeout);
  for (const std::string& setting : given_.overrides) result.reproduce += " --set " + shell_word(setting);
  return result;
}

void Suite::tidy_goldens() {
  for (const SceneFile& file : given_.update ? files_ : std::vector<SceneFile>()) {
    const auto old = moved_from_.extract(file.path);
    if (!old) continue;
    move_golden(old.mapped(), file.golden());
    observer_.say(fmt::format("MOVED {} to {}", old.mapped(), file.golden()));
  }
  for (const std::string& orphan : given_.prune ? std::exchange(suite_.orphans, {}) : Strings()) {
    remove_golden(orphan);
    observer_.say("PRUNED " + orphan);
  }
}

const SuiteResult& Suite::run(const std::function<void(const SceneResult&)>& finished) {
  tidy_goldens();
  for (const std::string& page :
       given_.html.empty() ? Strings() : pages_linked_from(join_path(given_.html, "index.html")))
    remove_file(join_path(given_.html, page));
  for (const std::string& folder : given_.update ? golden_folders_ : std::set<std::string>())
    observer_.warn(separate_linked_goldens(folder));
  observer_.progress(0, files_.size());
  run_scenes(finished);
  suite_.not_run = files_.size() - suite_.scenes.size();
  if (!given_.html.empty()) write_index();
  update_last_failures(suite_);
  return suite_;
}

void Suite::run_scenes(const std::function<void(const SceneResult&)>& finished) {
  const DeferredInterrupts interrupts;  // Until the replayer's processes have ended too.
  const Replayer replayer;
  suite_.scenes.reserve(files_.size());
  std::map<std::size_t, SceneResult> early;
  std::uint64_t ended = 0;
  bool stopping = false;
  const auto stopped = [&] {
    return given_.fail_fast && !suite_.scenes.empty() && suite_.scenes.back().exit != Exit::ok;
  };
  attempt_jobs(
      files_.size(), given_.processes, given_.timeout.value_or(0),
      [&](std::size_t index) { return check_in_child(files_[index], replayer); },
      [&](std::size_t index, const std::string& reason) { return lost_run(files_[index].path, reason); },
      [&](std::size_t index, Attempt<SceneResult> attempt) {
        const SceneResult& result = early[index] = result_of(files_[index], std::move(attempt));
        stopping = stopping || (result.exit != Exit::ok && given_.fail_fast);
        while (early.contains(suite_.scenes.size()) && !stopped())
          finished(suite_.scenes.emplace_back(std::move(early.extract(suite_.scenes.size()).mapped())));
        observer_.progress(++ended, files_.size());
        return !stopping;
      });
}

void Suite::write_index() const {
  std::vector<IndexEntry> failures;
  for (const SceneResult& result : suite_.scenes) {
    if (result.exit != Exit::ok)
      failures.push_back({.scene = result.scene, .page = result.page, .report = report_of(result)});
  }
  for (const std::string& orphan : suite_.orphans)
    failures.push_back({.scene = orphan, .report = orphan_message(orphan)});
  write_index_page(join_path(given_.html, "index.html"), totals_of(suite_), failures);
}

}  // namespace restep
