#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "geometry/convex.hpp"
#include "model/body_state.hpp"
#include "scene/scene.hpp"

namespace restep {

class Reader;
class Writer;
struct Engine;

struct BodyReading {
  Pose pose;
  double angle = 0;
  Vec center;
  Vec velocity;
  double omega = 0;
  double mass = 0;
  double inertia = 0;
  double gravity_scale = 1;
  Motion motion = Motion::fixed;
  bool awake = false;
  bool enabled = false;

  Vec force;  // Applied so far for the next step.
  double torque = 0;

  Vec velocity_at(Vec point) const { return velocity + perpendicular(point - center) * omega; }
};

struct JointReading {
  Vec local_anchor_a;
  Vec local_anchor_b;
  double angle = 0;
  double translation = 0;
  double speed = 0;
  double length = 0;
  double force = 0;
  double torque = 0;
  double error = 0;
  bool turns = false;  // Its speed is angular.
};

struct Filter {
  std::uint32_t category = 1;
  std::uint32_t mask = ~0U;
  std::int32_t group = 0;

  bool meets(const Filter& other) const {
    if (group != 0 && group == other.group) return group > 0;
    return (mask & other.category) != 0 && (other.mask & category) != 0;
  }
};

// A convex part of a collider: its true outline, where it is now.
struct Piece {
  Convex shape;
  Id collider = no_id;  // A character's is its own id.
  Id body = no_id;
  Motion motion = Motion::fixed;
  Filter filter;
  std::uint32_t material = 0;
  bool sensor = false;
  bool one_way = false;
  bool character = false;
  double surface_speed = 0;
  Vec up;  // Turned with the body.
};

// What holds a body down: cargo, a roof or a tether.
struct Load {
  std::vector<std::pair<Vec, double>> forces;  // A world point, and the downward force there.
  double mass = 0;  // Of all that the body would have to lift in order to rise. Infinite if any of it is immovable.
};

enum class Restore : std::uint8_t {
  exact,
  cold,  // Only poses and velocities carry over, as in most games' saves.
};

// The boundary around Box2D. All is in metres, but for what `finish_frame` and `observe` hand out.
class World {
 public:
  explicit World(const Scene& scene);
  World(const Scene& scene, Reader& reader, Restore mode);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();
  // Between frames only.
  void save(Writer& writer) const;

  // Ids must rise. A body is added, then its colliders, and then it is weighed.
  void add_body(Id id, const Body& body, bool is_character = false);
  void add_collider(Id id, Id body, const Collider& collider);
  // After any change to a body's type or colliders. It keeps the velocity.
  void weigh(Id id, const Body& body, std::span<const Collider* const> colliders);
  bool is_heaped(Id body) const;
  // All of the body's keys but its pose, velocity and sleep.
  void update_body(Id id, const Body& body);
  // Without `rebuild`, its contacts go on.
  void update_collider(Id id, const Collider& collider, bool rebuild);
  void remove_body(Id id);  // Its joints and colliders must be gone.
  void remove_collider(Id id);

  void teleport(Id id, std::optional<Vec> position, std::optional<double> angle);
  void set_velocity(Id id, Vec velocity, double omega);  // Wakes nothing.
  void set_awake(Id id, bool awake);
  void wake_around(Id body);
  void wake_within(const Bounds& bounds);
  void apply_impulse(Id id, Vec impulse, std::optional<Vec> point, double angular);
  void apply_force(Id id, Vec force, double torque, bool keep_awake);  // For one engine step.
  void set_gravity(Vec gravity);
  // A character doesn't collide with the body that carries it.
  void set_ground(Id character, Id ground);

  void add_joint(Id id, Id a, Id b, const Joint& joint);
  void update_joint(Id id, const Joint& joint);
  void remove_joint(Id id);
  std::vector<Id> joints_of(Id body) const;
  std::pair<Id, Id> bodies_of(Id joint) const;

  // A frame is, for each substep, `step` and then `sense`. Then come `jolted`, `finish_frame` and `observe`.
  void step();
  void sense();
  std::vector<Id> jolted();  // The bodies that should break.
  void finish_frame(std::vector<Event>& events);
  // Adds sleep and wake events.
  void observe(std::vector<Id>& ids, std::vector<BodyState>& states, std::vector<Event>& events);
  // What the last `step` or `observe` found: a body that isn't finite or is 10 km away, and one at the speed cap.
  Id runaway() const;
  Id capped() const;

  Vec gravity() const;
  BodyReading body(Id id) const;
  void for_each_body(const std::function<void(const BodyReading&)>& visit) const;  // Not characters.
  JointReading joint(Id id) const;
  double max_joint_error() const;
  double max_penetration() const;
  // How deep the body is in whatever lies on that side of it. Characters don't count.
  double penetration_towards(Id body, Vec direction) const;
  // What pressed or pulled the body against the unit vector `up` in the last step.
  Load load_on(Id body, Vec up) const;
  // The colliders that touch, each pair once; with a body, only its own, and with its collider first.
  std::vector<std::pair<Id, Id>> touching(Id body = no_id) const;

  // Visits the pieces that may overlap `bounds` as it shifts by `motion`. A visit returns how much of the motion is
  // still of interest.
  void sweep(const Bounds& bounds, Vec motion, const std::function<double(const Piece&)>& visit) const;
  std::size_t piece_count() const;
  std::vector<Piece> pieces_within(const Bounds& bounds) const;
  std::vector<Piece> pieces_of(Id body) const;  // They don't overlap within a collider.

 private:
  std::unique_ptr<Engine> engine_;
};

// A digest of what this Box2D library does with polygons, sleep, continuous collision and each of its joints. It tells
// apart builds that give the same version number. It uses Box2D alone, so no change to restep moves it.
std::uint64_t engine_fingerprint();

}  // namespace restep
