#include "workflow/git_goldens.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/io/encoding.hpp"
#include "base/io/files.hpp"
#include "check/scene_files.hpp"
#include "process/process.hpp"

namespace restep {

namespace {

// On a failure, `bytes` are what Git said of it.
ProcessResult try_git(Strings arguments) {
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks"});
  const ScratchFile messages;
  Process git([&](int socket) {
    dup2(socket, STDOUT_FILENO);
    dup2(messages.descriptor(), STDERR_FILENO);
    execute("git", arguments);
  });
  ProcessResult result = git.finish();
  if (!result.failure.empty()) result.bytes = as_utf8(trim(messages.read(0, 1000)));
  return result;
}

std::string git(const Strings& arguments) {
  const ProcessResult result = try_git(arguments);
  if (!result.failure.empty()) refuse("--against needs Git, which says: {}", result.bytes);
  return result.bytes;
}

Strings git_list(Strings arguments, const Strings& pathspecs) {
  arguments.emplace_back("--");
  arguments.insert(arguments.end(), pathspecs.begin(), pathspecs.end());
  Strings fields = split(git(arguments), '\0');
  std::erase(fields, "");
  return fields;
}

std::string commit_of(const std::string& revision) {
  const ProcessResult found = try_git({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (found.failure.empty()) return std::string(trim(found.bytes));
  if (trim(git({"rev-parse", "--is-shallow-repository"})) == "true") {
    const std::string branch = revision.starts_with("origin/") ? revision.substr(7) : revision;
    refuse(
        "this is a shallow clone, and lacks `{}`; run `git fetch --depth 1 origin {}` and give `--against FETCH_HEAD`, "
        "or "
        "clone the whole history (`fetch-depth: 0` on GitHub)",
        revision, shell_word(branch));
  }
  const bool is_remote = try_git({"rev-parse", "--verify", "--quiet", "origin/" + revision}).failure.empty();
  refuse("this repository has no revision `{}`{}", revision,
         is_remote ? "; did you mean `origin/" + revision + "`?" : "");
}

// A path's own goldens, and those of the scenes in it, with their summaries.
Strings pathspecs_for(const std::string& path) {
  const auto escaped = [](std::string text) {
    for (const std::string special : {"\\", "*", "?", "["}) text = replace_all(text, special, "\\" + special);
    return text;
  };
  const auto is_scene = extension_of(path) == ".toml";
  if (!is_scene && extension_of(path) == ".trace") return {":(literal)" + path};
  const std::string golden = golden_of(is_scene ? path : join_path(path, "any.toml"));
  if (!is_scene) return {":(literal)" + path, ":(literal)" + folder_of(golden)};
  const std::string stem = escaped(without_extension(golden));
  return {stem + ".trace", stem + ".txt", stem + "@*"};
}

}  // namespace

GitGoldens::GitGoldens(const std::string& revision, const Strings& paths) {
  if (!is_on_path("git")) refuse("--against needs Git; install it with `sudo apt install git`");
  top_ = trim(git({"rev-parse", "--show-toplevel"}));
  commit_ = commit_of(revision);
  Strings pathspecs;
  for (const std::string& path : paths.empty() ? Strings{"."} : paths) {
    const Strings own = pathspecs_for(relative_path(real_path(path), real_path(".")));
    const auto has_golden = [&](const Strings& arguments) {
      return std::ranges::count(git_list(arguments, own), ".trace", extension_of) != 0;
    };
    if (!has_golden({"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--with-tree=" + commit_}))
      refuse_file(path, "there is no golden here, now or in {}, so nothing would be compared", revision);
    pathspecs.insert(pathspecs.end(), own.begin(), own.end());
  }
  read_changes(pathspecs);
}

std::string GitGoldens::from_top(const std::string& path) const {
  return relative_path(join_path(top_, path), real_path("."));
}

void GitGoldens::read_changes(const Strings& pathspecs) {
  std::set<std::string> added;
  std::set<std::string> removed;
  std::set<std::string> modified;
  const Strings fields =
      git_list({"diff", "-z", "--name-status", "--no-renames", "--no-relative", "--no-ext-diff", commit_}, pathspecs);
  for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
    if (extension_of(fields[i + 1]) != ".trace") continue;
    std::set<std::string>& kind = fields[i] == "A" ? added : fields[i] == "D" ? removed : modified;
    kind.insert(from_top(fields[i + 1]));
  }
  for (const std::string& path : git_list({"ls-files", "-z", "--others", "--exclude-standard"}, pathspecs)) {
    if (extension_of(path) == ".trace") (removed.erase(path) != 0 ? modified : added).insert(path);
  }
  for (const std::string& path : git_list({"ls-files", "-z", "--cached"}, pathspecs)) {
    if (extension_of(path) == ".trace" && !added.contains(path) && !removed.contains(path) && !modified.contains(path))
      ++unchanged_;
  }
  for (const std::string& path : modified) changes_.push_back({.before = path, .after = path});
  for (const std::string& path : added) changes_.push_back({.after = path});
  for (const std::string& path : removed) changes_.push_back({.before = path});
}

std::string GitGoldens::stored_bytes(const std::string& path) const {
  return git({"cat-file", "--filters", commit_ + ":./" + path});
}

}  // namespace restep
