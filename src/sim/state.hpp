#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "geometry/vec.hpp"
#include "model/event.hpp"

namespace restep {

// All that changes in a run, beside the engine's world and the registry.

struct Push {
  Id body = no_id;
  Vec force;
  double torque = 0;
  bool keeps_awake = true;
};

// What a character did to a dynamic body in the last frame, from which it learns how hard the body resists.
struct Effort {
  Id body = no_id;
  double force = 0;
  double speed = 0;  // Of the point that it acted on, along the force.
};

struct CapsuleSize {
  double radius = 0;
  double length = 0;

  bool operator==(const CapsuleSize&) const = default;
};

struct Walker {
  Vec position;  // In double, so that a slow walk far from the origin isn't lost to rounding.
  Vec velocity;  // As it really moved.
  double walk = 0;
  double rise = 0;  // Its upward speed in the air.
  std::optional<double> jump;
  std::optional<Vec> drive;
  bool grounded = false;
  bool ceiling = false;
  std::int8_t wall = 0;
  Vec ground_normal;
  std::vector<Id> dropping_through;
  Effort push;
  Effort weight;
  bool upside_down = false;               // Gravity pulls it towards the scene's top, so its "up" is the scene's down.
  std::optional<CapsuleSize> growing_to;  // The size that `set` asked for, while there is no room for it.
};

struct QueryResult {
  bool has_run = false;
  std::uint32_t count = 0;
  std::array<float, 6> nearest{};  // As in a query_hit event.
};

struct Tally {
  std::uint64_t count = 0;  // Judgements, or matching events.
  std::string failure;
  // For `eventually`: each subject's last values while it isn't yet true of it; then nothing.
  std::map<Id, std::string> awaited;
};

struct Remembered {
  std::optional<double> earlier;  // At frame 0 for initial(); at the frame before for previous().
  std::optional<double> latest;
};

struct State {
  FrameNumber frame = 0;
  std::uint64_t hash = 0;
  std::uint64_t digest = 0;
  std::uint64_t event_count = 0;
  std::vector<Event> events;  // Of this frame; its actions have yet to see them.
  std::vector<double> probes;
  std::vector<Id> gone;  // Since the last frame.
  std::map<Id, Push> held;
  std::vector<Id> arrived;  // Moved by move_to, and due to stop.
  std::map<Id, Walker> walkers;
  std::vector<std::uint64_t> firings;  // For each action.
  std::vector<QueryResult> queries;
  std::vector<Tally> tallies;
  std::map<std::pair<std::uint32_t, Id>, Remembered> memories;  // By the scene's Memory, and by `it`.
  std::string capped;                                           // The first body that met the engine's speed cap.
};

template <class Archive>
void transfer(Archive& archive, Push& p) {
  archive(p.body, p.force, p.torque);
}
template <class Archive>
void transfer(Archive& archive, Effort& e) {
  archive(e.body, e.force, e.speed);
}
template <class Archive>
void transfer(Archive& archive, CapsuleSize& size) {
  archive(size.radius, size.length);
  archive.require(size.radius > 0 && size.length >= 0 && size.radius + size.length <= 4 * limit::coordinate,
                  "a character has a false size");
}

template <class Archive>
void transfer(Archive& archive, Walker& w) {
  archive(w.position, w.velocity, w.walk, w.rise, w.jump, w.drive, w.grounded, w.ceiling, w.wall, w.ground_normal,
          w.dropping_through, w.push, w.weight);
  if (archive.version() >= 2) archive(w.upside_down, w.growing_to);
  archive.require(std::isfinite(w.position.x + w.position.y + w.walk + w.rise), "a character is nowhere");
}
template <class Archive>
void transfer(Archive& archive, QueryResult& q) {
  archive(q.has_run, q.count, q.nearest);
}
template <class Archive>
void transfer(Archive& archive, Tally& t) {
  archive(t.count, t.failure, t.awaited);
}
template <class Archive>
void transfer(Archive& archive, Remembered& r) {
  archive(r.earlier, r.latest);
}
template <class Archive>
void transfer(Archive& archive, State& s) {
  archive(s.frame, s.hash, s.digest, s.event_count, s.events, s.probes, s.gone, s.held, s.arrived, s.walkers, s.firings,
          s.queries, s.tallies, s.memories, s.capped);
}

}  // namespace restep
