/* Between the layer that is compiled into a Box2D 3 game (layer.h) and the preloaded tap (watcher.hpp). The layer knows
 * Box2D's headers and nothing else. The tap knows the stream, and asks the layer for what it needs. It is C99 and C++.
 */
#ifndef RESTEP_BRIDGE_H
#define RESTEP_BRIDGE_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming) */
#include <stdint.h>

/* The preloaded tap's function that returns a RestepBridge. Raise its number with any change to this file. */
#define RESTEP_BRIDGE_NAME "restep_bridge_1"

/* The bytes of a body's, shape's, chain's or joint's id. 0 is none. */
typedef uint64_t RestepId;
enum RestepSubject { restep_world, restep_body, restep_shape, restep_chain, restep_joint };

/* These three also travel in the stream, so they have no padding. */
typedef struct RestepBody {
  uint32_t type; /* Static, kinematic, dynamic. */
  uint32_t enabled, awake, fixed_rotation, bullet;
  float position[2], angle, gravity_scale, mass, inertia, local_center[2];
} RestepBody;

enum { restep_most_points = 32 };
typedef struct RestepShape {
  uint32_t is_sensor;
  uint32_t hides_sensor_events; /* Box2D may not report an overlap of this shape. */
  uint32_t count;               /* All within `radius` of a point, a segment or a polygon. */
  float radius, points[restep_most_points][2];
} RestepShape;

enum RestepJointType {
  restep_other_joint,
  restep_distance,
  restep_prismatic,
  restep_revolute,
  restep_weld,
  restep_wheel,
  restep_mouse
};
typedef struct RestepJoint {
  uint32_t type, has_limits;
  float anchor_a[2], anchor_b[2], axis[2], reference_angle, limits[2], target[2];
} RestepJoint;

typedef struct RestepContact {
  RestepId a, b;
  float point[2], normal[2], speed, impulse;
} RestepContact;

/* An argument of a call: one or two numbers, or else a hash. */
typedef struct RestepArgument {
  const char* name;
  uint32_t count, hash;
  float numbers[2];
} RestepArgument;

typedef struct RestepCall {
  const char* name;
  int world; /* Its place in Box2D's table of worlds. */
  enum RestepSubject subject_type, result_type;
  RestepId subject, result; /* What it acts on, and what it has created. */
  int count;
  RestepArgument arguments[16];
  RestepJoint joint; /* For a new joint: what no getter gives. */
} RestepCall;

/* Those that return an int return 0 for something that is gone. The lists are the layer's, until it is next asked. */
typedef struct RestepReader {
  int (*body)(RestepId id, RestepBody* body, const char** name);
  void (*state)(RestepId body, float state[7]);
  int (*shape)(RestepId id, RestepShape* shape);
  int (*joint)(RestepId id, RestepJoint* joint, RestepId bodies[2]);
  const RestepId* (*shapes_of)(RestepId body, int* count);
  /* Pairs of ids. `contact` has the details of the pair at a place in that list. */
  const RestepId* (*contacts_of)(RestepId body, int* pairs);
  void (*contact)(int place, RestepContact* contact);
  /* Pairs of a sensor and its visitor, that began or ended to overlap in the last step. */
  const RestepId* (*sensor_events)(uint32_t world_id, int begins, int* pairs);
  void (*world)(uint32_t world_id, float gravity[2], int* bodies);
} RestepReader;

typedef struct RestepBridge {
  void (*add_world)(int world, uint32_t world_id, const int version[3], const RestepReader* reader);
  void (*remove_world)(int world);
  /* After the call has been made. */
  void (*note_call)(const RestepCall* call);
  /* Makes the step, by `step(context)`. */
  void (*step)(int world, float time, int substeps, void (*step)(void*), void* context);
} RestepBridge;
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
