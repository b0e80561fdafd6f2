#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "scene/load/load.hpp"

namespace restep {

// One test: a scene, or one case of a scene that has `[test] vary`.
struct SceneFile {
  std::string path;
  std::string golden_folder;
  std::string key;   // Its golden's place in that folder, with no ending: "a/b", or "a/b@params.hertz=3" for a case.
  Strings settings;  // The case's KEY=VALUE texts.

  // As reports show it: the path, or "a/b.toml[params.hertz=3]". `test`, `review` and `accept` take that as a path.
  std::string name() const;
  // The case's settings as --set takes them, and then `more`.
  Strings overrides(const Strings& more = {}) const;
  std::string golden() const;
  std::string candidate() const { return golden() + ".new"; }
  // Tells it from a scene of the same key under another project's `scenes`.
  std::string long_key() const;
};

// With its case's settings, and then `overrides`. A mistake in a setting is blamed on the `vary` that it came from.
ScenePtr load_case(const SceneFile& file, const Strings& overrides, const LevelReader& read_level);

// Scenes, and the scenes in folders, sorted by path. No paths means `scenes`.
// `warnings` gets a line for each linked folder that was skipped because its scenes are found under another path.
Strings find_scenes(Strings paths, std::vector<Diagnostic>* warnings = nullptr);
// The tests of `find_scenes`, with a test for each case. A path may also be a case's name. With `golden_folder` empty,
// each scene's own is used. Refuses two tests that would share a golden.
std::vector<SceneFile> find_tests(const Strings& paths, const std::string& golden_folder,
                                  std::vector<Diagnostic>* warnings = nullptr);
// Where the golden of a scene with no cases would be.
std::string golden_of(const std::string& scene);
// "@params.hertz=3" for a case's golden. Empty for any other.
std::string case_part_of(const std::string& golden);
// Warnings for goldens whose names differ only in case, which Windows and macOS would check out as one file.
std::vector<Diagnostic> find_case_clashes(const std::vector<SceneFile>& scenes);
// Goldens of those of `paths` that are folders, whose scene doesn't exist. They are sorted.
Strings find_orphans(Strings paths, const std::string& golden_folder);
// Every file below `folder` with that ending.
Strings files_below(const std::string& folder, std::string_view extension);

}  // namespace restep
