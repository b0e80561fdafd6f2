#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "driver/history.hpp"
#include "driver/probes.hpp"
#include "driver/registry.hpp"
#include "model/live_info.hpp"
#include "trace/frame.hpp"

namespace restep {

// What a character is up against.
struct Footing {
  bool grounded = false;
  bool ceiling = false;
  int wall = 0;
  Vec ground_normal;
  bool is_driven = false;  // By `drive`, so that it doesn't fall.
};

struct QueryResult {
  bool has_run = false;
  std::uint32_t count = 0;
  std::array<float, 6> nearest{};  // As in a query_hit event.
};

template <class Archive>
void transfer(Archive& archive, QueryResult& q) {
  archive(q.has_run, q.count, q.nearest);
}

// A run at its current frame, as its Driver shows it to expressions, expectations and the search. Lengths are metres.
// An id must be that of something that exists.
class RunView {
 public:
  explicit RunView(const Scene& source) : scene(source) {}
  RunView(const RunView&) = delete;
  RunView& operator=(const RunView&) = delete;
  virtual ~RunView() = default;

  // The usual length of a frame, in seconds.
  double dt() const { return 1 / rate; }
  // The sum of the steps so far.
  double time() const { return static_cast<double>(frame) / rate + time_shift; }
  // Scene units in a metre.
  double scale() const { return scene.world.units_per_meter; }

  // A character is a body here too.
  virtual BodyInfo body(Id id) const = 0;
  virtual Vec position(Id id) const = 0;
  // In rising order of id. It leaves out characters.
  virtual void for_each_body(const std::function<void(const BodyInfo&)>& visit) const = 0;
  virtual JointInfo joint(Id id) const = 0;
  virtual std::pair<Id, Id> bodies_of(Id joint) const = 0;
  virtual Vec gravity() const = 0;
  virtual std::size_t character_count() const { return 0; }

  // Only a run that restep simulates has the rest. The loader refuses any other scene that would read them.
  // The pairs of colliders that touch, sorted. With a body, only that body's, and its own collider is first in each.
  virtual std::vector<std::pair<Id, Id>> touching(Id /*body*/) const { unreachable(); }
  virtual double max_penetration() const { unreachable(); }
  virtual double max_joint_error() const { unreachable(); }
  virtual const QueryResult& query_result(Id /*query*/) const { unreachable(); }
  virtual Footing footing(Id /*character*/) const { unreachable(); }
  // Whether a kinematic body has squeezed a character against something, and gone into it.
  virtual bool is_crushed(Id /*character*/) const { unreachable(); }
  // `action` is a place in the scene's list.
  virtual bool has_fired(std::size_t /*action*/) const { unreachable(); }
  // Whether a character rests against a body or a collider that `is_wanted`.
  virtual bool rests_against(Id /*character*/, const std::function<bool(Id)>& /*is_wanted*/) const { unreachable(); }
  // A `contact_begin` event with no numbers for each collider that a character touches, sorted by the sides' ids.
  virtual std::vector<Event> character_touches() const { return {}; }

  const Scene& scene;
  double rate = scene.solver.rate;  // A program has its own.
  unsigned missing_fields = 0;      // The set of BodyState::Field that the driver doesn't know.
  Registry entities{scene};
  Probes probes{*this, scene};
  History history{*this, scene};

  FrameNumber frame = 0;
  double step_excess = 0;                  // How much longer than `dt` the last step was. A program's steps may vary.
  double time_shift = 0;                   // The sum of those.
  std::int32_t world_number = 0;           // A program may go from one world to the next.
  bool is_blank = false;                   // The driver knows nothing of this frame, so nothing is judged in it.
  std::uint64_t unlisted_probes_hash = 0;  // Of those that a game sets, and the scene doesn't name.
  bool has_quit = false;                   // The driver has no later frame.
  bool has_stopped = false;                // By that, or by `stop_when`.
  std::vector<Event> events;
  std::vector<Note> notes;
  std::vector<Id> gone;     // Removed since the last frame.
  std::vector<Id> changed;  // Spawned, or given a new description, since the last frame.
};

}  // namespace restep
