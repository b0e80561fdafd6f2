#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace restep {

struct SceneFile {
  std::string path;
  std::string golden_folder;
  std::string key;  // Its golden's place in that folder, with no ending: "a/b".

  std::string golden() const;
  std::string candidate() const { return golden() + ".new"; }
  // Tells it from a scene of the same key under another project's `scenes`.
  std::string long_key() const;
};

// Scenes, and the scenes in folders, sorted by path. No paths means `scenes`.
// `warnings` gets a line for each linked folder that was skipped because its scenes are found under another path.
Strings find_scenes(Strings paths, std::vector<Diagnostic>* warnings = nullptr);
// With `golden_folder` empty, each scene's own is used. Refuses two scenes that would share a golden.
std::vector<SceneFile> locate_goldens(const Strings& scenes, const std::string& golden_folder);
// Warnings for goldens whose names differ only in case, which Windows and macOS would check out as one file.
std::vector<Diagnostic> find_case_clashes(const std::vector<SceneFile>& scenes);
// Goldens of those of `paths` that are folders, whose scene doesn't exist. They are sorted.
Strings find_orphans(Strings paths, const std::string& golden_folder);
// Every file below `folder` with that ending.
Strings files_below(const std::string& folder, std::string_view extension);

}  // namespace restep
