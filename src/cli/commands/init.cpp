#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <string>

#include "base/io/embedded.hpp"
#include "base/io/output_file.hpp"
#include "check/golden_file.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"

namespace restep {

namespace {

// Returns whether it called `write`.
bool unless_present(const std::string& path, const std::function<void()>& write) {
  const bool missing = !path_exists(path);
  if (missing) write();
  print(fmt::format("{} {}\n", missing ? "wrote" : "kept ", path));
  return missing;
}

bool add_starter_file(const std::string& path, const std::string& source) {
  return unless_present(path, [&] { write_file(path, embedded_files().at("cli/starter/" + source)); });
}

// Most projects have this file already, so the line is added to what it holds.
void ignore_new_goldens(const std::string& gitignore) {
  const std::string line = "*.trace.new";
  const std::string before = path_exists(gitignore) ? read_file(gitignore) : "";
  const bool has_line = std::ranges::count(split(before, '\n'), line, trim) != 0;
  if (!has_line) write_file(gitignore, before + (before.empty() || before.ends_with('\n') ? "" : "\n") + line + "\n");
  print(fmt::format("{} {}\n", has_line ? "kept " : before.empty() ? "wrote" : "added to", gitignore));
}

Exit start_project(const std::string& folder) {
  if (path_exists(folder) && !is_folder(folder)) refuse_file(folder, "this is a file, and `init` needs a folder");
  const auto inside = [&](const char* name) { return normal_path(join_path(folder, name)); };
  const std::string scene = inside("scenes/bounce.toml");
  // A scene that was there is the user's own, and only they can say that its run is right.
  if (add_starter_file(scene, "bounce.toml")) {
    const std::string golden = inside("golden/bounce.trace");
    unless_present(golden, [&] { write_file(golden, record_golden({.scene = open_scene(scene, {})})); });
    unless_present(summary_path(golden), [&] { write_summary(golden); });
  }
  const SourceFile attributes{.path = inside(".gitattributes")};
  if (!add_starter_file(attributes.path, "gitattributes") &&
      read_file(attributes.path).find("*.trace") == std::string::npos) {
    print_diagnostics(
        {warning_at({.file = &attributes}, "add the line `*.trace binary`, so that Git never converts a golden")});
  }
  ignore_new_goldens(inside(".gitignore"));
  add_starter_file(inside(".github/workflows/restep.yml"), "workflow.yml");
  print(fmt::format("\nNext: {}restep test\n", folder == "." ? "" : "cd " + shell_word(folder) + " && "));
  return Exit::ok;
}

}  // namespace

Command init_command() {
  const auto folder = std::make_shared<std::string>(".");
  return {.name = "init",
          .summary = "Start a project with a scene, its golden and a CI workflow; overwrite nothing",
          .example = "restep init && restep test",
          .options = {{.names = "DIR", .slot = folder.get(), .help = "The project's folder (default: this one)"}},
          .run = [folder] { return start_project(*folder); }};
}

}  // namespace restep
