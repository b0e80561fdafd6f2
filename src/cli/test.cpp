#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/archive.hpp"
#include "base/hash.hpp"
#include "base/output_file.hpp"
#include "base/process_pool.hpp"
#include "check/check_scene.hpp"
#include "check/golden_file.hpp"
#include "check/replay.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/suite_reports.hpp"
#include "cli/terminal.hpp"
#include "importers/level.hpp"
#include "report/html.hpp"
#include "report/verdict_text.hpp"
#include "scene/load.hpp"
#include "scene/overrides.hpp"

namespace restep {

namespace {

struct TestArguments {
  Strings paths;
  Strings checks;
  bool update = false;
  bool force = false;
  std::string golden;
  Strings overrides;
  Strings filters;
  Strings tags;
  std::optional<std::int64_t> jobs;
  std::string shard;
  std::optional<double> timeout;
  std::optional<std::int64_t> rollback_depth;
  bool fail_fast = false;
  bool list = false;
  SuiteReports reports;
  std::string html;
  std::string actual;
};

unsigned parse_checks(const TestArguments& given) {
  unsigned checks = given.checks.empty() ? default_checks : 0;
  for (const std::string& name : given.checks.empty() ? Strings() : split(join(given.checks, ","), ',')) {
    const std::optional<Check> check = from_word<Check>(replace_all(name, "_", "-"));
    if (!check && name != "all" && name != "default") {
      refuse("there is no check `{}`; there are {}, and `default` or `all`{}", name, join(words<Check>(), ", "),
             did_you_mean(name, words<Check>()));
    }
    const unsigned group = name == "all" ? (1U << words<Check>().size()) - 1 : default_checks;
    checks |= check ? bits(*check) : group;
  }
  return given.update ? checks | bits(Check::golden) : checks;
}

bool is_selected(const SceneFile& file, const TestArguments& given) {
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

class TestRun {
 public:
  explicit TestRun(const TestArguments& given)
      : given_(given),
        options_{.checks = parse_checks(given),
                 .overrides = given.overrides,
                 .update = given.update,
                 .force = given.force,
                 .may_record = given.overrides.empty() || !given.golden.empty(),
                 .rollback_depth = given.rollback_depth.value_or(2),
                 .read_level = read_level} {
    for (const std::string& setting : given.overrides) split_setting(setting, "--set");
    if (given.update && !options_.may_record)
      refuse(
          "--update won't record a run made with --set as the scene's own golden; give it a folder with --golden DIR");
    suite_.shard = parse_shard(given.shard);
    select_scenes();
  }

  Exit run() {
    if (given_.list) {
      for (const SceneFile& file : files_) print(file.path + "\n");
      return Exit::ok;
    }
    for (const std::string& folder : given_.update ? golden_folders_ : std::set<std::string>())
      print_diagnostics(separate_linked_goldens(folder));
    run_scenes();
    if (!given_.html.empty()) write_index();
    given_.reports.finish(suite_);
    return suite_.exit();
  }

 private:
  void select_scenes() {
    std::vector<Diagnostic> warnings;
    std::vector<SceneFile> all = locate_goldens(find_scenes(given_.paths, &warnings), given_.golden);
    print_diagnostics(warnings);
    print_diagnostics(find_case_clashes(all));
    if (has(options_.checks, Check::golden) && given_.filters.empty() && given_.tags.empty())
      suite_.orphans = find_orphans(given_.paths, given_.golden, all);
    Strings inputs;
    const bool replaces_a_file = std::ranges::any_of(given_.reports.paths(), is_regular_file);
    for (const SceneFile& file : all) {
      inputs.insert(inputs.end(), {file.path, file.golden(), summary_path(file.golden())});
      if (replaces_a_file) std::ranges::move(outline_scene(file.path, read_level).paths, std::back_inserter(inputs));
      keys_.insert(file.key);
      golden_folders_.insert(file.golden_folder);
    }
    check_outputs(given_.reports.paths(), inputs);
    std::erase_if(all, [&](const SceneFile& file) { return !is_selected(file, given_); });
    if (all.empty()) refuse("no scene matches the --filter and --tag given");
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (suite_.shard.takes(i)) files_.push_back(all[i]);
    }
    if (!given_.reports.json.empty()) suite_.suite = hex(identity_of(all));
  }

  // All that the verdicts depend on, so that `merge` can tell whether shards belong together.
  std::uint64_t identity_of(const std::vector<SceneFile>& scenes) const {
    Writer options;
    options(given_.overrides, options_.checks, options_.rollback_depth, given_.update, suite_.orphans.size(),
            given_.golden.empty() ? std::string() : relative_path(given_.golden, "."));
    std::uint64_t identity = hash_text(options.bytes());
    const auto add_file = [&](const std::string& path, bool is_text) {
      // A file that can't be read counts as empty, and its scene's row says why.
      Problems().attempt(
          [&] { identity = hash_text(is_text ? read_text_file(path).text : read_file(path, SIZE_MAX), identity); });
    };
    for (const SceneFile& file : scenes) {
      identity = hash_text(file.key, identity);
      for (const std::string& path : outline_scene(file.path, read_level).paths) add_file(path, true);
      // With --update, the shards themselves change the goldens.
      if (has(options_.checks, Check::golden) && !given_.update) add_file(file.golden(), false);
    }
    return identity;
  }

  std::string check_in_child(const SceneFile& file) const {
    CheckOptions options = options_;
    const std::string key = keys_.count(file.key) > 1 ? file.long_key() : file.key;
    if (!environment_says("CI")) options.candidate = file.candidate();
    if (!given_.actual.empty()) options.collected = join_path(given_.actual, key + ".trace");
    std::string page;
    if (!given_.html.empty()) {
      options.draw = [&](FrameSource& expected, FrameSource& actual, const Comparison& comparison) {
        page = key + (key == "index" ? ".scene.html" : ".html");
        write_diff_page(join_path(given_.html, page), expected, actual, comparison);
      };
    }
    try {
      check_outputs({options.collected}, {file.golden()});
    } catch (const Error& error) {
      return to_bytes(SceneResult{.scene = file.path, .exit = error.exit, .diagnostics = error.diagnostics});
    }
    SceneResult result = check_scene(file, options);
    result.page = page;
    return to_bytes(result);
  }

  SceneResult result_of(const SceneFile& file, const JobResult& job) const {
    SceneResult result = job.failure.empty()
                             ? from_bytes<SceneResult>(job.bytes)
                             : SceneResult{.scene = file.path,
                                           .exit = Exit::broke,
                                           .diagnostics = {{.path = file.path, .message = "the run " + job.failure}}};
    result.seconds = job.seconds;
    result.reproduce = "restep test " + shell_word(file.path.starts_with('-') ? "./" + file.path : file.path);
    if (!given_.checks.empty()) result.reproduce += " --check " + shell_word(join(given_.checks, ","));
    if (!given_.golden.empty()) result.reproduce += " --golden " + shell_word(given_.golden);
    if (given_.rollback_depth) result.reproduce += fmt::format(" --rollback-depth {}", *given_.rollback_depth);
    if (given_.timeout) result.reproduce += " --timeout " + shortest(*given_.timeout);
    for (const std::string& setting : given_.overrides) result.reproduce += " --set " + shell_word(setting);
    return result;
  }

  // Results are taken in the order of the paths, whatever order they end in.
  void run_scenes() {
    constexpr double default_timeout = 300;
    Progress progress(files_.size(), "scenes");
    std::map<std::size_t, SceneResult> early;
    std::uint64_t ended = 0;
    bool stopping = false;
    const auto stopped = [&] {
      return given_.fail_fast && !suite_.scenes.empty() && suite_.scenes.back().exit != Exit::ok;
    };
    run_jobs(files_.size(),
             {.processes = process_count(given_.jobs),
              .timeout = given_.timeout.value_or(default_timeout),
              .work = [&](std::size_t index) { return check_in_child(files_[index]); },
              .done =
                  [&](std::size_t index, const JobResult& job) {
                    stopping = ((early[index] = result_of(files_[index], job)).exit != Exit::ok && given_.fail_fast) ||
                               stopping;
                    while (early.contains(suite_.scenes.size()) && !stopped()) {
                      given_.reports.print_scene(
                          suite_.scenes.emplace_back(std::move(early.extract(suite_.scenes.size()).mapped())));
                    }
                    progress.show(++ended);
                    return !stopping;
                  }});
    suite_.not_run = files_.size() - suite_.scenes.size();
  }

  void write_index() const {
    std::vector<IndexEntry> failures;
    for (const SceneResult& result : suite_.scenes) {
      if (result.exit != Exit::ok)
        failures.push_back({.scene = result.scene, .page = result.page, .report = report_of(result)});
    }
    for (const std::string& orphan : suite_.orphans)
      failures.push_back({.scene = orphan, .report = orphan_message(orphan)});
    write_index_page(join_path(given_.html, "index.html"), failures);
  }

  const TestArguments& given_;
  CheckOptions options_;
  std::vector<SceneFile> files_;
  std::multiset<std::string> keys_;
  std::set<std::string> golden_folders_;
  SuiteResult suite_;
};

}  // namespace

Command test_command() {
  const auto given = std::make_shared<TestArguments>();
  const Options own{
      scene_paths_option(given->paths),
      {.names = "--check",
       .value = "LIST",
       .slot = &given->checks,
       .help = "Of expect, golden, determinism, continuation (together: default), rollback, cold-restore and order; or "
               "all"},
      {.names = "--update", .slot = &given->update, .help = "Record the goldens that are missing or differ"},
      force_option(given->force),
      golden_option(given->golden),
      set_option(given->overrides),
      {.names = "--filter", .value = "GLOB", .slot = &given->filters, .help = "Only scenes whose path or name matches"},
      {.names = "--tag", .value = "TAG", .slot = &given->tags, .help = "Only scenes with this tag"},
      jobs_option(given->jobs),
      shard_option(given->shard),
      {.names = "--timeout",
       .value = "SECONDS",
       .slot = &given->timeout,
       .help = "For each scene (default: 300)",
       .low = 0.001},
      {.names = "--rollback-depth",
       .value = "N",
       .slot = &given->rollback_depth,
       .help = "Frames that the rollback check goes back (default: 2)",
       .low = 1,
       .high = 10'000},
      {.names = "--fail-fast", .slot = &given->fail_fast, .help = "Stop at the first scene that fails"},
      {.names = "--list", .slot = &given->list, .help = "Only list the scenes that would run"},
      {.names = "--html",
       .value = "DIR",
       .slot = &given->html,
       .help = "Write a page for each mismatch, and an index of the failures"},
      {.names = "--actual",
       .value = "DIR",
       .slot = &given->actual,
       .help = "Collect the new goldens there, for `restep accept --from`"},
  };
  return {.name = "test",
          .summary = "Check scenes against their expectations, their goldens and themselves",
          .example = "restep test scenes --check default,rollback --junit report.xml",
          .options = own + given->reports.options(),
          .run = [given] { return TestRun(*given).run(); }};
}

Command replay_server_command() {
  const auto job = std::make_shared<std::string>();
  return {.name = replay_command, .options = {{.names = "JOB", .slot = job.get(), .required = true}}, .run = [job] {
            report_aborts_to_parent();
            print(serve_replay(*job, read_level));
            return Exit::ok;
          }};
}

}  // namespace restep
