#pragma once

#include <map>
#include <set>
#include <string>

namespace restep {

// The files in a game's home at one moment. A game's forks share that folder, and one must not load what another saved.
class SavedHome {
 public:
  explicit SavedHome(std::string folder);

  // Files of more than 1 MiB, such as caches, are left as they are, unless they are new.
  void restore() const;

 private:
  std::string folder_;
  std::set<std::string> paths_;  // Of all that was there.
  std::set<std::string> folders_;
  std::map<std::string, std::string> contents_;
};

}  // namespace restep
