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
#include "check/check_scene.hpp"
#include "check/golden_file.hpp"
#include "check/moved_scenes.hpp"
#include "check/replay.hpp"
#include "importers/level.hpp"
#include "process/interrupts.hpp"
#include "process/worker_pool.hpp"
#include "report/picture/html.hpp"
#include "report/picture/recording.hpp"
#include "report/suite/verdict_text.hpp"
#include "results/explanation.hpp"
#include "run/session_source.hpp"
#include "scene/load/load.hpp"
#include "scene/load/overrides.hpp"
#include "workflow/last_failures.hpp"

namespace restep {

namespace {

// Keeps the two runs of a mismatch until the scene's whole report is known.
struct FailurePage {
  std::optional<Recording> expected;
  std::optional<Recording> actual;
  Comparison comparison;

  // Empty if the scene can't even start.
  std::string draw(const SceneFile& file, const Strings& overrides, const PictureOptions& options) {
    if (expected && actual) return draw_diff_page(*expected, *actual, comparison, options);
    std::string page;
    succeeds([&] {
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
    if (filter.find_first_of("*?") == std::string::npos) return file.name().find(filter) != std::string::npos;
    return std::ranges::any_of(Strings{file.path, file.name(), without_extension(name_of(file.path)), file.key,
                                       file.key + ".toml", name_of(file.key), name_of(file.path)},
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
      options_{.call = given, .update = given.update, .force = given.force, .read_level = read_level} {
  options_.checks();  // Refuses a wrong name before any scene is read.
  for (const std::string& setting : given.overrides) split_setting(setting, "--set");
  if (given.update && !options_.may_record())
    refuse(
        "--update won't record a run made with --set or --inputs as the scene's own golden; give it a folder with "
        "--golden DIR");
  suite_.shard = given.shard;
  suite_.review = suggest(Suggestion::review, given, given.paths);
  suite_.accept = suggest(Suggestion::accept, given, given.paths);
  select_scenes();
}

void Suite::select_scenes() {
  const bool is_filtered = !given_.filters.empty() || !given_.tags.empty();
  if (given_.prune && (is_filtered || given_.only_failed || suite_.shard.count > 1))
    refuse("--prune needs the whole suite, so it doesn't go with --filter, --tag, --failed or --shard");
  // With no paths, --failed takes in whatever failed, wherever it is.
  const bool is_anywhere = given_.only_failed && given_.paths.empty();
  const bool has_failures = !last_failures_.scenes().empty() || !last_failures_.orphan_calls().empty();
  std::vector<SceneFile> all;
  if (!is_anywhere || !has_failures || path_exists("scenes")) {
    std::vector<Diagnostic> warnings;
    all = find_tests(given_.paths, given_.golden, &warnings);
    observer_.warn(warnings);
    observer_.warn(find_case_clashes(all));
    if ((has(options_.checks().likely(), Check::golden) || given_.prune) && !is_filtered) look_for_orphans(given_);
  }
  if (given_.only_failed && !is_filtered) {
    for (const TestCall& call : std::vector(last_failures_.orphan_calls())) {
      if (is_anywhere || call.paths == given_.paths) look_for_orphans(call);
    }
  }
  moved_from_ = find_moved_scenes(all, suite_.orphans);
  if (given_.only_failed) all = scenes_that_failed(std::move(all));
  Strings inputs{inputs_override(given_.overrides).value_or("")};
  std::set<std::string> outlined;
  const bool replaces_a_file = std::ranges::any_of(given_.reports, is_regular_file);
  for (const SceneFile& file : all) {
    inputs.insert(inputs.end(), {file.path, file.golden(), summary_path(file.golden())});
    if (replaces_a_file && outlined.insert(file.path).second)
      std::ranges::move(outline_scene(file.path, read_level).paths, std::back_inserter(inputs));
    keys_.insert(file.key);
    golden_folders_.insert(file.golden_folder);
  }
  check_outputs(given_.reports, inputs);
  std::erase_if(all, [&](const SceneFile& file) { return !is_selected(file, given_); });
  if (all.empty() && suite_.orphans.empty())
    refuse("{}", is_filtered ? "no scene matches the --filter and --tag given" : "nothing that failed is left to test");
  options_.may_overlap = std::ssize(all) < given_.processes;
  for (std::size_t i = 0; i < all.size(); ++i) {
    // One shard's run shortens the list of failures, so there a scene's place in the list can't decide its shard.
    if (suite_.shard.takes(given_.only_failed ? hash_text(all[i].key) : i)) files_.push_back(all[i]);
  }
  if (given_.needs_identity) suite_.suite = hex(identity_of(all));
}

void Suite::look_for_orphans(const TestCall& call) {
  const Strings found = find_orphans(call.paths, call.golden);
  last_failures_.note_orphans(call, !found.empty() && !given_.prune);
  if (!found.empty()) suite_.prune = suggest(Suggestion::prune, call, call.paths);
  Strings all;
  std::ranges::set_union(suite_.orphans, found, std::back_inserter(all));
  suite_.orphans = std::move(all);
}

// Each is tested with the checks that it failed, and with the options of that call unless this one has its own.
std::vector<SceneFile> Suite::scenes_that_failed(std::vector<SceneFile> among) {
  std::map<std::string, SceneFile> known;  // By the names that LastFailures has.
  for (const SceneFile& file : among) known[absolute_path(file.path) + file.name().substr(file.path.size())] = file;
  std::vector<SceneFile> failed;
  std::vector<std::pair<std::string, std::string>> gone;  // By that name, and by the one to show.
  for (const auto& [absolute, earlier] : last_failures_.scenes()) {
    if (!known.contains(absolute) && !given_.paths.empty()) continue;
    const std::size_t path_size = std::min(absolute.find(".toml["), absolute.size() - 1) + 1;
    const std::string name = known.contains(absolute)
                                 ? known[absolute].name()
                                 : relative_path(absolute.substr(0, path_size), ".") + absolute.substr(path_size);
    TestCall call = given_;
    if (call.checks.empty()) call.checks = {"default"};
    call.checks.insert(call.checks.end(), earlier.checks.begin(), earlier.checks.end());
    if (call.overrides.empty() && call.golden.empty() && !given_.update) {
      call.overrides = earlier.overrides;
      call.golden = earlier.golden;
    }
    if (!call.rollback_depth && !call.rollback_seconds) {
      call.rollback_depth = earlier.rollback_depth;
      call.rollback_seconds = earlier.rollback_seconds;
    }
    std::vector<SceneFile> tests;
    if (known.contains(absolute) && call.golden == given_.golden) {
      tests = {known[absolute]};
    } else {
      succeeds([&] { tests = find_tests({name}, call.golden); });
    }
    if (tests.empty()) gone.emplace_back(absolute, name);
    for (const SceneFile& test : tests) {
      if (repeated_calls_.try_emplace(test.name(), call).second) failed.push_back(test);
    }
  }
  // One that is gone may only have another name now.
  for (const auto& [absolute, name] : gone) {
    observer_.say(fmt::format("{} failed last time and is gone, so all scenes run", name));
    last_failures_.forget(absolute);
  }
  if (!gone.empty()) {
    std::erase_if(among, [&](const SceneFile& file) { return repeated_calls_.contains(file.name()); });
    failed.insert(failed.end(), among.begin(), among.end());
  }
  if (!failed.empty() || !suite_.orphans.empty()) return failed;
  observer_.say("none of these scenes failed last time, so all of them run");
  return among;
}

const TestCall& Suite::call_for(const SceneFile& file) const {
  const auto repeated = repeated_calls_.find(file.name());
  return repeated != repeated_calls_.end() ? repeated->second : given_;
}

// All that the verdicts depend on, so that `merge` can tell whether shards belong together.
std::uint64_t Suite::identity_of(const std::vector<SceneFile>& scenes) const {
  Writer options;
  const unsigned checks = options_.checks().likely();
  options(given_.overrides, checks, given_.rollback_depth, given_.rollback_seconds, given_.update,
          suite_.orphans.size(), given_.golden.empty() ? std::string() : relative_path(given_.golden, "."));
  std::uint64_t identity = hash_text(options.bytes());
  const auto add_file = [&](const std::string& path, bool is_text) {
    // A file that can't be read counts as empty, and its scene's row says why.
    succeeds([&] { identity = hash_text(is_text ? read_text_file(path).text : read_file(path, SIZE_MAX), identity); });
  };
  if (const std::optional<std::string> log = inputs_override(given_.overrides); log && *log != "random")
    add_file(*log, true);
  std::set<std::string> hashed;
  for (const SceneFile& file : scenes) {
    identity = hash_text(file.key, identity);
    if (hashed.insert(file.path).second) {
      for (const std::string& path : outline_scene(file.path, read_level).paths) add_file(path, true);
    }
    if (const std::optional<std::string> log = inputs_override(file.overrides())) add_file(*log, true);
    // With --update, the shards themselves change the goldens.
    if (has(checks, Check::golden) && !given_.update) add_file(file.golden(), false);
  }
  return identity;
}

SceneResult Suite::check_in_child(const SceneFile& file, const Replayer& replayer) const {
  CheckOptions options = options_;
  options.call = call_for(file);
  options.replayer = &replayer;
  const std::string key = keys_.count(file.key) > 1 ? file.long_key() : file.key;
  if (given_.keeps_candidates) options.candidate = file.candidate();
  if (!given_.actual.empty()) options.collected = join_path(given_.actual, key + ".trace");
  if (const auto old = moved_from_.find(file.name()); old != moved_from_.end()) options.moved_from = old->second;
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
  if (!result.accept.empty()) shown.report.push_back(labelled("accept it", result.accept));
  try {
    const std::string name = key + (key == "index" ? ".scene.html" : ".html");
    if (const std::string html = page.draw(file, file.overrides(options.call.overrides), shown); !html.empty())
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
  if (attempt.breakdown) {
    blame_file(*attempt.breakdown, file.path);
    result = {.exit = attempt.breakdown->exit, .diagnostics = attempt.breakdown->errors};
    const unsigned asked = CheckChoice::parse(call_for(file).checks).likely();
    for (std::size_t i = 0; i < words<Check>().size(); ++i) {
      if (has(asked, i)) result.checks.push_back({.check = static_cast<Check>(i)});
    }
  }
  result.scene = file.name();
  result.path = file.path;
  result.seconds = attempt.seconds;
  result.reproduce = suggest(Suggestion::reproduce, call_for(file), {file.name()});
  return result;
}

void Suite::tidy_goldens() {
  if (given_.update) {
    for (const SceneFile& file : files_) {
      const auto old = moved_from_.extract(file.name());
      if (!old) continue;
      move_golden(old.mapped(), file.golden());
      observer_.say(fmt::format("MOVED {} to {}", old.mapped(), file.golden()));
    }
    for (const std::string& folder : golden_folders_) observer_.warn(separate_linked_goldens(folder));
  }
  if (!given_.prune) return;
  for (const std::string& orphan : suite_.orphans) {
    remove_golden(orphan);
    observer_.say("PRUNED " + orphan);
  }
  suite_.orphans.clear();
}

const SuiteResult& Suite::run(const std::function<void(const SceneResult&)>& finished) {
  tidy_goldens();
  if (!given_.html.empty()) remove_linked_pages(join_path(given_.html, "index.html"));
  observer_.progress(0, files_.size());
  run_scenes(finished);
  suite_.not_run = files_.size() - suite_.scenes.size();
  if (!given_.html.empty()) write_index();
  for (std::size_t i = 0; i < suite_.scenes.size(); ++i) last_failures_.note(suite_.scenes[i], call_for(files_[i]));
  last_failures_.save();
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
      files_.size(), {.processes = given_.processes, .timeout = given_.timeout.value_or(default_timeout)},
      [&](std::size_t index) { return check_in_child(files_[index], replayer); },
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
    failures.push_back({.scene = orphan, .report = orphan_message(suite_, orphan)});
  if (const Strings lines = left_out_lines(suite_); !lines.empty())
    failures.push_back({.scene = "Skipped or left out", .report = join(lines, "\n")});
  write_index_page(join_path(given_.html, "index.html"), "test", totals_of(suite_), failures);
}

}  // namespace restep
