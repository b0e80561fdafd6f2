#pragma once

#include <cstdint>
#include <vector>

#include "explore/search_space.hpp"

namespace restep {

// A player who holds each input for a while.
class RandomPlayer {
 public:
  // `held` are the inputs as it finds them. A gentle player leaves half of them at rest.
  RandomPlayer(const SearchSpace& space, std::vector<double> held, std::uint64_t seed, bool is_gentle);

  const std::vector<double>& inputs() const { return inputs_; }
  // The frames for which it has yet to wait, as for a lift, before it plays.
  FrameNumber waiting() const { return waiting_; }
  void next_frame();
  // From 0 up to 1.
  double uniform();

 private:
  std::size_t pick(std::size_t count) { return static_cast<std::size_t>(uniform() * static_cast<double>(count)); }
  void draw(std::size_t input);

  const SearchSpace& space_;
  std::vector<double> inputs_;
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
  std::vector<double> chances_;  // That each input is drawn again in a frame.
  FrameNumber waiting_ = 0;
};

}  // namespace restep
