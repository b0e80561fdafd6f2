#include "workflow/diff_against.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/hash.hpp"
#include "base/io/files.hpp"
#include "check/scene_files.hpp"
#include "process/worker_pool.hpp"
#include "report/picture/html.hpp"
#include "report/suite/golden_changes_text.hpp"
#include "trace/trace_reader.hpp"
#include "workflow/diff.hpp"
#include "workflow/git_goldens.hpp"

namespace restep {

namespace {

using GitChange = GitGoldens::Change;

ScratchFile stored_copy(const GitGoldens& git, const std::string& path) {
  ScratchFile copy;
  copy.write(git.stored_bytes(path));
  return copy;
}

// What a golden may keep when its scene is renamed, from the surest on: its scene's text, its digest, its file's name.
Strings marks_of(const std::string& file, const std::string& path) {
  const TraceReader reader(file);
  const auto& files = reader.info().sources.files;
  return {hex(hash_text(files.empty() ? "" : files[0].second)) + case_part_of(path), hex(reader.end().digest),
          name_of(path)};
}

// Joins a removed golden and an added one if they alone share a mark.
std::vector<GitChange> with_renames(const GitGoldens& git, const PoolOptions& pool) {
  std::vector<GitChange> changes = git.changes();
  const auto is_added = [](const GitChange& change) { return change.before.empty(); };
  const auto is_removed = [](const GitChange& change) { return change.after.empty(); };
  if (std::ranges::none_of(changes, is_added) || std::ranges::none_of(changes, is_removed)) return changes;
  std::vector<Strings> marks(changes.size());
  attempt_jobs(
      changes.size(), pool,
      [&](std::size_t i) {
        if (is_added(changes[i])) return marks_of(changes[i].after, changes[i].after);
        return is_removed(changes[i]) ? marks_of(stored_copy(git, changes[i].before).path(), changes[i].before)
                                      : Strings();
      },
      [&](std::size_t i, Attempt<Strings> attempt) {
        marks[i] = std::move(attempt.result);
        return true;
      });
  constexpr std::size_t kinds_of_mark = 3;
  for (std::size_t kind = 0; kind < kinds_of_mark; ++kind) {
    std::map<std::string, std::vector<std::size_t>> sharing;
    for (std::size_t i = 0; i < changes.size(); ++i) {
      if (!marks[i].empty()) sharing[marks[i][kind]].push_back(i);
    }
    for (const auto& [mark, pair] : sharing) {
      // Added goldens come before removed ones.
      if (pair.size() != 2 || !is_added(changes[pair[0]]) || !is_removed(changes[pair[1]])) continue;
      changes[pair[0]].before = std::exchange(changes[pair[1]].before, "");
      marks[pair[0]].clear();
      marks[pair[1]].clear();
    }
  }
  std::erase_if(changes, [&](const GitChange& change) { return is_added(change) && is_removed(change); });
  return changes;
}

GoldenChange compare_change(const GitGoldens& git, const GitChange& change, const AgainstRequest& given,
                            std::size_t number) {
  if (change.after.empty()) return {.status = GoldenStatus::removed};
  if (change.before.empty()) {
    const TraceReader added(change.after);  // So that a damaged one is an error.
    return {.status = GoldenStatus::added,
            .details = {counted(static_cast<std::uint64_t>(added.end().last_frame), "frame")}};
  }
  const ScratchFile before = stored_copy(git, change.before);
  GoldenChange found{.status = GoldenStatus::changed};
  DiffRequest request{
      .expected = before.path(), .actual = change.after, .expected_name = given.revision, .is_review = true};
  if (!given.index.empty()) {
    found.page = fmt::format("{}_pages/{}.html", without_extension(name_of(given.index)), number + 1);
    request.html = join_path(folder_of(given.index), found.page);
  }
  try {
    DiffResult result = diff_runs(request, {});
    if (result.comparison.equal())
      return {.status = change.before != change.after ? GoldenStatus::renamed : GoldenStatus::same,
              .details = result.causes};
    found.details = std::move(result.explanation);
    found.difference = result.comparison.first;
  } catch (Error& error) {
    for (Diagnostic& diagnostic : error.diagnostics) {
      if (diagnostic.path == before.path()) diagnostic.path = given.revision + ":" + change.before;
    }
    throw;
  }
  return found;
}

}  // namespace

GoldenChanges diff_against(const AgainstRequest& given) {
  const GitGoldens git(given.revision, given.paths);
  const PoolOptions pool{.processes = given.processes, .timeout = default_timeout, .keeps_workers = true};
  const std::vector<GitChange> changes = with_renames(git, pool);
  if (!given.index.empty()) remove_linked_pages(given.index);
  GoldenChanges all{
      .revision = given.revision, .goldens = std::vector<GoldenChange>(changes.size()), .unchanged = git.unchanged()};
  attempt_jobs(
      changes.size(), pool, [&](std::size_t i) { return compare_change(git, changes[i], given, i); },
      [&](std::size_t i, Attempt<GoldenChange> attempt) {
        GoldenChange& change = all.goldens[i] = std::move(attempt.result);
        if (attempt.breakdown) change.details = split(trim(to_text(attempt.breakdown->errors[0])), '\n');
        change.golden = changes[i].after.empty() ? changes[i].before : changes[i].after;
        if (changes[i].before != change.golden) change.renamed_from = changes[i].before;
        return true;
      });
  std::ranges::sort(all.goldens, {}, [](const GoldenChange& change) { return std::tie(change.status, change.golden); });
  if (given.index.empty()) return all;
  std::vector<IndexEntry> entries;
  for (const GoldenChange& change : all.goldens)
    entries.push_back({.scene = heading_of(change), .page = change.page, .report = join(change.details, "\n")});
  write_index_page(given.index, "diff", totals_of(all), entries);
  return all;
}

}  // namespace restep
