#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/small_vector.hpp"
#include "geometry/convex.hpp"
#include "model/body_state.hpp"
#include "model/live_info.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

class Reader;
class Writer;
struct Engine;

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
  Bounds bounds;        // Of the shape.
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
  // From `pieces_within` or `sweep`, two pieces with one serial number are the same piece in the same place.
  std::uint64_t serial = 0;
};

// They are good until the world next changes.
using PieceList = SmallVector<const Piece*, 16>;

// Which pieces a search wants. Leaving one out here saves working out where it is.
struct PieceChoice {
  bool sensors = true;
  bool only_dynamic = false;
  bool only_awake = false;
  Id except = no_id;  // A body.
};

// What holds a body down: cargo, a roof or a tether.
struct Load {
  std::vector<std::pair<Vec, double>> forces;  // A world point, and the downward force there.
  double mass = 0;  // Of all that the body would have to lift in order to rise. Infinite if any of it is immovable.
};

// A point at which another body holds one back.
struct Support {
  Id body = no_id;
  Vec point;
};

enum class Restore : std::uint8_t {
  exact,
  cold,  // Only poses and velocities carry over, as in most games' saves.
};

// The boundary around Box2D. Values are in metres, kilograms, seconds and radians, and points and vectors are in the
// world's frame, unless a comment says otherwise. An id must be that of something that exists. Nothing is validated
// here: the scene loader has done that.
class World {
 public:
  // Empty, with the scene's gravity and solver settings. The scene must outlive it.
  explicit World(const Scene& scene);
  // From what `save` wrote. Throws if the bytes are damaged.
  World(const Scene& scene, Reader& reader, Restore mode);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  // Between frames only. Equal states give equal bytes.
  void save(Writer& writer) const;

  // Each new id must be above the earlier ones of its kind. Add a body, then its colliders, then call `update_mass`.
  void add_body(Id id, const Body& body, bool is_character = false);
  void add_collider(Id id, Id body, const Collider& collider);
  // Sets mass, centre and inertia. Call it after any change to a body's type or colliders. It keeps the velocity.
  void update_mass(Id id, const Body& body, std::span<const Collider* const> colliders);
  // Whether too many other shapes cover the middle of its newest one; see base/limits.hpp.
  bool exceeds_overlap_limit(Id body) const;
  // Applies all of the body's keys but its pose, velocity, mass and sleep. Only a change of type wakes it.
  void update_body(Id id, const Body& body);
  // Applies the material and the filter. With `rebuild` it also makes the fixtures again, which ends their contacts.
  void update_collider(Id id, const Collider& collider, bool rebuild);
  // Remove its joints and colliders first.
  void remove_body(Id id);
  // Its contacts and sensor overlaps get their end events.
  void remove_collider(Id id);

  // These four are for `rules = "box2d"`, under which Box2D itself weighs a body when its fixtures change, and
  // `update_mass` only applies the body's own mass keys.
  void refilter(Id collider);
  // For the next frame only.
  void add_contact_rule(Id collider, Id other, const ContactRule& rule);
  void pause_next_frame() { is_paused_ = true; }
  // In the next frame, the two points of a contact are solved one after the other.
  void skip_block_solver() { uses_block_solver_ = false; }

  // Moves the body's origin at once. It keeps the velocity, wakes nothing and carries no riders.
  void teleport(Id id, std::optional<Vec> position, std::optional<double> angle);
  // Of the centre of mass. It wakes nothing, and does nothing to a static body.
  void set_velocity(Id id, Vec velocity, double omega);
  // Putting a body to sleep also stops it.
  void set_awake(Id id, bool awake);
  // Wakes the bodies that are joined to this one, or within 5 cm of it.
  void wake_around(Id body);
  // Wakes the dynamic bodies that may overlap `bounds`.
  void wake_within(const Bounds& bounds);
  // At `point`, or else at the centre of mass. It wakes the body, and does nothing to a disabled one.
  void apply_impulse(Id id, Vec impulse, std::optional<Vec> point, double angular);
  // At the centre of mass, for the next engine step only. Without `keep_awake`, a sleeping body ignores it.
  void apply_force(Id id, Vec force, double torque, bool keep_awake);
  // Wakes every body.
  void set_gravity(Vec gravity);
  // A character doesn't collide with the body that carries it. Set it before each frame; a snapshot doesn't keep it.
  void set_ground(Id character, Id ground);

  // `a` may be no_id, for the world. Defaults such as `length` come from the bodies' present poses. It wakes nothing.
  // A gear also needs its two joints, which must be enabled when it is, and `a` and `b` are their second bodies.
  void add_joint(Id id, Id a, Id b, const Joint& joint, std::array<Id, 2> geared = {});
  // Remove them before the joint is removed or disabled.
  std::vector<Id> gears_of(Id joint) const;
  // Keeps its accumulated impulses, and wakes nothing. A joint that is enabled again is built anew.
  void update_joint(Id id, const Joint& joint);
  // Wakes both bodies.
  void remove_joint(Id id);
  // In rising order, disabled ones too.
  std::vector<Id> joints_of(Id body) const;
  std::pair<Id, Id> bodies_of(Id joint) const;

  // A frame calls these five in this order, the first two once for each substep.
  // One Box2D step; then overloaded joints break. Throws if Box2D asserts.
  void step();
  // Finds what entered, left or crossed a sensor in that step.
  void sense();
  // The bodies whose `break_speed` this frame's contacts exceeded. The caller breaks them.
  std::vector<Id> take_broken_bodies();
  // Appends the frame's contact, sensor and joint events. Their numbers are in scene units.
  void finish_frame(std::vector<Event>& events);
  // Fills `ids` and `states` for every body and character, in scene units, and appends sleep and wake events.
  void observe(std::vector<Id>& ids, std::vector<BodyState>& states, std::vector<Event>& events);

  // The first body that wasn't finite or was beyond the world's extent, or no_id. After that the world must not be
  // stepped.
  Id first_out_of_range_body() const { return out_of_range_body_; }
  // The first body that met Box2D's speed cap, or no_id.
  Id first_speed_capped_body() const { return speed_capped_body_; }

  Vec gravity() const;
  BodyInfo body(Id id) const;
  Vec position(Id id) const;  // Of a body's origin.
  // In rising order of id. It leaves out characters.
  void for_each_body(const std::function<void(const BodyInfo&)>& visit) const;
  Filter filter_of(Id collider) const;
  JointInfo joint(Id id) const;
  double max_joint_error() const;
  // As the solver measures it, so with the polygons' skin.
  double max_penetration() const;
  // How deep the body is in whatever lies towards the unit vector `side`. Characters don't count.
  double penetration_towards(Id body, Vec side) const;
  // What pressed or pulled the body against the unit vector `up` in the last step.
  Load load_on(Id body, Vec up) const;
  // The contact points, as the bodies stand now, that would not slip under a force along the unit vector `direction`.
  std::vector<Support> supports_of(Id body, Vec direction) const;
  // Box2D starts each step from the last step's contact impulses. This clears those of the body, and of the dynamic
  // bodies below `heaviest` that touch it, directly or through each other.
  void forget_impulses(Id body, double heaviest);
  // The pairs of colliders that touch, sorted. With a body, only that body's, and its own collider is first in each.
  std::vector<std::pair<Id, Id>> touching(Id body = no_id) const;

  // Of the contacts that `touching` lists, with bodies for sides.
  std::vector<ContactPoint> contact_points() const;

  // Visits the pieces that may overlap `bounds` as it moves by `motion`, roughly nearest first. A visit returns the
  // fraction of the motion that is still of interest, and pieces beyond that are skipped.
  void sweep(const Bounds& bounds, Vec motion, const std::function<double(const Piece&)>& visit) const;
  // Of enabled bodies.
  std::size_t piece_count() const;
  // Those that may overlap `bounds`. The caller makes the exact test.
  PieceList pieces_within(const Bounds& bounds, const PieceChoice& choice = {}) const;
  // For each `solid_inside` outline that `point` is inside, the edge of it that lies straight towards +y.
  PieceList outlines_around(Vec point) const;
  // The pieces of one collider don't overlap each other.
  std::vector<Piece> pieces_of(Id body) const;

 private:
  std::unique_ptr<Engine> engine_;
  Id out_of_range_body_ = no_id;
  Id speed_capped_body_ = no_id;
  bool step_aborted_ = false;
  bool is_paused_ = false;
  bool uses_block_solver_ = true;
};

// A digest of what this Box2D library does with polygons, sleep, continuous collision and each of its joints. It tells
// apart builds that give the same version number. It uses Box2D alone, so no change to restep moves it.
std::uint64_t engine_fingerprint();

}  // namespace restep
