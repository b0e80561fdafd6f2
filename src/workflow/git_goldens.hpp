#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace restep {

// Asks Git which goldens differ from those of a revision. Paths are from the working folder.
class GitGoldens {
 public:
  // `paths` are scenes, goldens or folders of either; none means the working folder. Refuses a revision that the
  // repository lacks, and paths that have no golden on either side.
  GitGoldens(const std::string& revision, const Strings& paths);

  // A golden whose bytes or place differ. One that was added has no `before`, and one that was removed no `after`.
  struct Change {
    std::string before;
    std::string after;
  };
  const std::vector<Change>& changes() const { return changes_; }
  std::uint64_t unchanged() const { return unchanged_; }
  // The revision's file as a checkout would write it, so through Git LFS too.
  std::string stored_bytes(const std::string& path) const;

 private:
  void read_changes(const Strings& pathspecs);
  std::string from_top(const std::string& path) const;

  std::string top_;
  std::string commit_;
  std::vector<Change> changes_;
  std::uint64_t unchanged_ = 0;
};

}  // namespace restep
