#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "trace/frame.hpp"

namespace restep {

struct PushedBody {
  std::string name;
  std::uint64_t frames = 0;  // In which the game pushed it, or set something of it.
  std::string condition;     // For `names` under [program]. Empty if none that is simple picks it out.
};

// Finds the bodies that a game steers, which are those that its author will want to name.
class PushCounter {
 public:
  void add(const Frame& frame);
  // A body that is made again, as a hero is for each level, counts as one.
  std::vector<PushedBody> most_pushed(std::size_t count) const;

 private:
  struct Life {
    std::string name;
    double mass = 0;
    Vec start;
    FrameNumber first = 0;
    FrameNumber end = INT64_MAX;  // The first frame without it.
    FrameNumber last_push = 0;
    std::uint64_t pushes = 0;
  };

  std::map<Id, Life> lives_;
};

}  // namespace restep
