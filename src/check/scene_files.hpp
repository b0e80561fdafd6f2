#pragma once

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
Strings find_scenes(Strings paths);
// With `golden_folder` empty, each scene's own is used. Refuses two scenes that would share a golden.
std::vector<SceneFile> locate_goldens(const Strings& scenes, const std::string& golden_folder);
// Goldens of those of `paths` that are folders, which belong to no scene.
Strings find_orphans(Strings paths, const std::string& golden_folder, const std::vector<SceneFile>& scenes);
// Every file below `folder` with that ending.
Strings files_below(const std::string& folder, std::string_view extension);

}  // namespace restep
