// What stands in for a player's desktop while a game is tested.
#pragma once

#include <string>

#include "process/process.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// A temporary folder for one run of a game.
class GameFolder {
 public:
  GameFolder();
  GameFolder(const GameFolder&) = delete;
  GameFolder& operator=(const GameFolder&) = delete;
  ~GameFolder();

  const std::string& path() const { return path_; }
  // It starts with no files.
  std::string home() const { return path_ + "/home"; }
  // The Xauthority file of the private display.
  std::string display_key() const { return path_ + "/display_key"; }

 private:
  std::string path_;
};

// An Xvfb that only this run's game can use. It has no files, and ends with this process.
class PrivateDisplay {
 public:
  PrivateDisplay(const GameFolder& folder, const ProgramSpec& program);

  int number() const { return number_; }

 private:
  Process server_;
  int number_ = 0;
};

}  // namespace restep
