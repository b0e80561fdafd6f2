// What the tap, inside a user's program, sends to restep. Each message is a MessageHeader and then `size` bytes.
//
// The stream has two layers. This file has what any engine shows: worlds, names, touches and poses. An engine's own
// folder has its calls, from which restep learns of bodies, shapes and joints, and makes a digest for each frame.
//
// This folder is compiled into users' programs, so it keeps to C++14 and needs nothing but the engine.
#pragma once

#include <array>
#include <cstdint>

namespace restep_tap {

// Both ends must agree, so raise it with any change to either layer.
constexpr std::uint32_t stream_version = 2;
// See ChannelSettings.
constexpr const char* settings_variable = "RESTEP_TAP";

// A world's bodies, fixtures and joints are numbered together from 1, and no number is used twice.
using Key = std::uint32_t;
using Pair = std::array<float, 2>;

// NOLINTBEGIN(performance-enum-size): so that no struct has padding.
enum class Message : std::uint32_t {
  hello,    // The stream's version.
  world,    // The number of the world that all later messages are about. It replaces the one before.
  name,     // A Key, then the text.
  destroy,  // A Key. A body's fixtures go with it.
  gravity,  // Pair
  touch,    // TouchChange
  states,   // BodyState's seven floats for each body, oldest first. It ends a frame.
  notice,   // Notice
  goodbye,  // The program is ending by its own choice.

  // In box2d2/calls.hpp.
  body = 100,    // BodyChange
  fixture,       // NewFixture, then `count` points, then a polygon's normals.
  surface,       // SurfaceChange
  joint,         // JointChange
  joint_reset,   // JointReset
  last_changes,  // The changes that follow were found at the start of Step.
  force,         // SteadyForce
  step,          // StepSettings
  rule,          // RuleChange, then a ContactAnswer for each update, or one for all.
  unreplayable,  // Text: what the program did that a scene can't repeat.

  // In box2d3/messages.hpp.
  shown_body = 200,  // ShownBody
  shown_shape,       // ShownShape
  shown_joint,       // ShownJoint
  gone,              // A Key. A body's shapes go with it.
  shown_call,        // ShownCall
  summary,           // FrameSummary
};

// What the tap can't do for this program.
struct Notice {
  enum Kind : std::uint32_t {
    worlds_alternate,  // The two numbers are the worlds'.
    other_version,     // Box2D's major and minor version.
    other_layout,
    unseen_bodies,  // How many the world has, and how many the tap knows.
    usual_heap,     // It was asked for another heap. The recording goes on, as it does after no other notice.
  };
  Kind kind;
  std::array<std::int32_t, 2> numbers;
};
// NOLINTEND(performance-enum-size)

struct MessageHeader {
  Message type;
  std::uint32_t size;
};

struct TouchChange {
  Key a, b;
  std::uint32_t begins, sensor_a, sensor_b;
  Pair point, normal;
  float speed, impulse;
};

}  // namespace restep_tap
