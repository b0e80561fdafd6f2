// The stream's second layer for Box2D 3: its objects as its getters show them, and the calls that a program makes.
#pragma once

#include <array>
#include <cstdint>

#include "../stream.hpp"
#include "bridge.h"

namespace restep_tap {

// Each of these three is new if its key is, and otherwise has changed.
struct ShownBody {
  Key key;
  RestepBody body;
};

struct ShownShape {
  Key key, body;
  RestepShape shape;
};

struct ShownJoint {
  Key key;
  std::array<Key, 2> bodies;
  RestepJoint joint;
};

// One of a frame's first few calls. Its arguments follow, and then the names of it and of them, each ended by a 0.
struct ShownCall {
  Key subject;
  std::uint32_t digest, count;
};

struct ShownArgument {
  std::uint32_t count, hash;
  Pair numbers;
};

// It comes just before the states.
struct FrameSummary {
  std::array<std::int32_t, 3> version;
  Pair gravity;
  std::uint32_t has_stepped;
  float time;
  std::uint32_t calls_digest;
};

}  // namespace restep_tap
