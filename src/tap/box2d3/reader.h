/* Reads a Box2D 3 world through its public getters, which change nothing. */
#ifndef RESTEP_READER_H
#define RESTEP_READER_H

#include <box2d/box2d.h>
#include <stdlib.h>
#include <string.h>

#include "bridge.h"

/* Box2D's headers have no version number. */
#if defined(B2_NULL_ID)
#define RESTEP_MINOR 2
#elif defined(B2_PI)
#define RESTEP_MINOR 1
#else
#define RESTEP_MINOR 0
#endif

#define RESTEP_ID_TYPE(Type, Bits)                                  \
  static Bits restep_from_##Type(Type id) {                         \
    Bits bits;                                                      \
    memcpy(&bits, &id, sizeof bits);                                \
    return bits;                                                    \
  }                                                                 \
  __attribute__((unused)) static Type restep_to_##Type(Bits bits) { \
    Type id;                                                        \
    memcpy(&id, &bits, sizeof id);                                  \
    return id;                                                      \
  }
RESTEP_ID_TYPE(b2WorldId, uint32_t)
RESTEP_ID_TYPE(b2BodyId, RestepId)
RESTEP_ID_TYPE(b2ShapeId, RestepId)
RESTEP_ID_TYPE(b2ChainId, RestepId)
RESTEP_ID_TYPE(b2JointId, RestepId)

static void restep_copy(float to[2], b2Vec2 from) {
  to[0] = from.x;
  to[1] = from.y;
}

/* Only the thread that steps the recorded world reads. */
typedef struct RestepBuffer {
  void* bytes;
  size_t size;
} RestepBuffer;
static RestepBuffer restep_ids, restep_objects;

static void* restep_room(RestepBuffer* buffer, int count, size_t each) {
  const size_t size = (size_t)(count + 1) * each;
  if (size > buffer->size && (buffer->bytes = realloc(buffer->bytes, buffer->size = 2 * size)) == NULL) abort();
  return buffer->bytes;
}

static int restep_read_body(RestepId bits, RestepBody* body, const char** name) {
  const b2BodyId id = restep_to_b2BodyId(bits);
  if (!b2Body_IsValid(id)) return 0;
  const b2MassData mass = b2Body_GetMassData(id);
  const b2BodyType type = b2Body_GetType(id);
  body->type = type == b2_staticBody ? 0 : type == b2_kinematicBody ? 1 : 2;
  body->enabled = b2Body_IsEnabled(id);
  body->awake = b2Body_IsAwake(id);
  body->bullet = b2Body_IsBullet(id);
  restep_copy(body->position, b2Body_GetPosition(id));
  body->angle = b2Rot_GetAngle(b2Body_GetRotation(id));
  body->gravity_scale = b2Body_GetGravityScale(id);
  body->mass = mass.mass;
  body->inertia = mass.rotationalInertia;
  restep_copy(body->local_center, mass.center);
#if RESTEP_MINOR >= 2
  body->fixed_rotation = b2Body_GetMotionLocks(id).angularZ;
#else
  body->fixed_rotation = b2Body_IsFixedRotation(id);
#endif
#if RESTEP_MINOR >= 1
  *name = b2Body_GetName(id);
#else
  *name = NULL;
#endif
  return 1;
}

static void restep_read_state(RestepId bits, float state[7]) {
  const b2BodyId id = restep_to_b2BodyId(bits);
  const b2Transform pose = b2Body_GetTransform(id);
  restep_copy(state, pose.p);
  state[2] = b2Rot_GetAngle(pose.q);
  restep_copy(state + 3, b2Body_GetLinearVelocity(id));
  state[5] = b2Body_GetAngularVelocity(id);
  state[6] = b2Body_IsAwake(id) ? 1.0F : 0.0F;
}

static void restep_outline(RestepShape* shape, const b2Vec2* points, int count, float radius) {
  shape->count = (uint32_t)(count < restep_most_points ? count : restep_most_points);
  shape->radius = radius;
  for (uint32_t i = 0; i < shape->count; ++i) restep_copy(shape->points[i], points[i]);
}

static int restep_read_shape(RestepId bits, RestepShape* shape) {
  const b2ShapeId id = restep_to_b2ShapeId(bits);
  if (!b2Shape_IsValid(id)) return 0;
  const b2ShapeType type = b2Shape_GetType(id);
  shape->is_sensor = b2Shape_IsSensor(id);
  /* In 3.0 one side's flag is enough. Later, both sides need it. */
  shape->hides_sensor_events = !b2Shape_AreSensorEventsEnabled(id) && (RESTEP_MINOR >= 1 || shape->is_sensor);
  if (type == b2_circleShape) {
    const b2Circle circle = b2Shape_GetCircle(id);
    restep_outline(shape, &circle.center, 1, circle.radius);
  } else if (type == b2_polygonShape) {
    const b2Polygon polygon = b2Shape_GetPolygon(id);
    restep_outline(shape, polygon.vertices, polygon.count, polygon.radius);
  } else if (type == b2_capsuleShape) {
    const b2Capsule capsule = b2Shape_GetCapsule(id);
    const b2Vec2 ends[2] = {capsule.center1, capsule.center2};
    restep_outline(shape, ends, 2, capsule.radius);
  } else {
#if RESTEP_MINOR >= 1
    const b2Segment segment = type == b2_segmentShape ? b2Shape_GetSegment(id) : b2Shape_GetChainSegment(id).segment;
#else
    const b2Segment segment = type == b2_segmentShape ? b2Shape_GetSegment(id) : b2Shape_GetSmoothSegment(id).segment;
#endif
    const b2Vec2 ends[2] = {segment.point1, segment.point2};
    restep_outline(shape, ends, 2, 0);
  }
  return 1;
}

static void restep_limit(RestepJoint* joint, bool is_on, float low, float high) {
  joint->has_limits = is_on;
  joint->limits[0] = low;
  joint->limits[1] = high;
}

static int restep_read_joint(RestepId bits, RestepJoint* joint, RestepId bodies[2]) {
  const b2JointId id = restep_to_b2JointId(bits);
  if (!b2Joint_IsValid(id)) return 0;
  const b2JointType type = b2Joint_GetType(id);
  bodies[0] = restep_from_b2BodyId(b2Joint_GetBodyA(id));
  bodies[1] = restep_from_b2BodyId(b2Joint_GetBodyB(id));
#if RESTEP_MINOR >= 2
  const b2Transform a = b2Joint_GetLocalFrameA(id);
  const b2Transform b = b2Joint_GetLocalFrameB(id);
  restep_copy(joint->anchor_a, a.p);
  restep_copy(joint->anchor_b, b.p);
  restep_copy(joint->axis, b2Rot_GetXAxis(a.q));
  joint->reference_angle = b2Rot_GetAngle(b2InvMulRot(b.q, a.q));
#else
  restep_copy(joint->anchor_a, b2Joint_GetLocalAnchorA(id));
  restep_copy(joint->anchor_b, b2Joint_GetLocalAnchorB(id));
  if (type == b2_mouseJoint) {
    joint->type = restep_mouse;
    restep_copy(joint->target, b2MouseJoint_GetTarget(id));
  }
#endif
  if (type == b2_revoluteJoint) joint->type = restep_revolute;
  if (type == b2_weldJoint) joint->type = restep_weld;
  if (type == b2_prismaticJoint) {
    joint->type = restep_prismatic;
    restep_limit(joint, b2PrismaticJoint_IsLimitEnabled(id), b2PrismaticJoint_GetLowerLimit(id),
                 b2PrismaticJoint_GetUpperLimit(id));
  } else if (type == b2_wheelJoint) {
    joint->type = restep_wheel;
    restep_limit(joint, b2WheelJoint_IsLimitEnabled(id), b2WheelJoint_GetLowerLimit(id),
                 b2WheelJoint_GetUpperLimit(id));
  } else if (type == b2_distanceJoint) {
    joint->type = restep_distance;
    restep_limit(joint, b2DistanceJoint_IsLimitEnabled(id), b2DistanceJoint_GetMinLength(id),
                 b2DistanceJoint_GetMaxLength(id));
    if (!b2DistanceJoint_IsSpringEnabled(id))
      restep_limit(joint, true, b2DistanceJoint_GetLength(id), b2DistanceJoint_GetLength(id));
  }
  return 1;
}

static const RestepId* restep_read_shapes_of(RestepId bits, int* count) {
  const b2BodyId id = restep_to_b2BodyId(bits);
  const int capacity = b2Body_GetShapeCount(id);
  b2ShapeId* shapes = (b2ShapeId*)restep_room(&restep_objects, capacity, sizeof *shapes);
  RestepId* ids = (RestepId*)restep_room(&restep_ids, capacity, sizeof *ids);
  *count = b2Body_GetShapes(id, shapes, capacity);
  for (int i = 0; i < *count; ++i) ids[i] = restep_from_b2ShapeId(shapes[i]);
  return ids;
}

/* It lists all that touch, whether or not their shapes have contact events. */
static const RestepId* restep_read_contacts_of(RestepId bits, int* pairs) {
  const b2BodyId id = restep_to_b2BodyId(bits);
  const int capacity = b2Body_GetContactCapacity(id);
  b2ContactData* contacts = (b2ContactData*)restep_room(&restep_objects, capacity, sizeof *contacts);
  RestepId* ids = (RestepId*)restep_room(&restep_ids, 2 * capacity, sizeof *ids);
  *pairs = capacity > 0 ? b2Body_GetContactData(id, contacts, capacity) : 0;
  for (int i = 0; i < *pairs; ++i) {
    ids[2 * i] = restep_from_b2ShapeId(contacts[i].shapeIdA);
    ids[2 * i + 1] = restep_from_b2ShapeId(contacts[i].shapeIdB);
  }
  return ids;
}

static void restep_read_contact(int place, RestepContact* contact) {
  const b2ContactData* data = (const b2ContactData*)restep_objects.bytes + place;
  const b2Manifold* manifold = &data->manifold;
  b2Vec2 middle = b2Vec2_zero;
  for (int i = 0; i < manifold->pointCount; ++i) {
    const b2ManifoldPoint* point = &manifold->points[i];
#if RESTEP_MINOR >= 2
    const b2Vec2 where = b2Add(b2Body_GetWorldCenter(b2Shape_GetBody(data->shapeIdA)), point->anchorA);
#else
    const b2Vec2 where = point->point;
#endif
#if RESTEP_MINOR >= 1
    contact->impulse += point->totalNormalImpulse;
#else
    contact->impulse += point->maxNormalImpulse;
#endif
    middle = b2MulAdd(middle, 1.0F / (float)manifold->pointCount, where);
    if (i == 0 || -point->normalVelocity > contact->speed) contact->speed = -point->normalVelocity;
  }
  restep_copy(contact->point, middle);
  restep_copy(contact->normal, manifold->normal);
}

static const RestepId* restep_read_sensor_events(uint32_t world, int begins, int* pairs) {
  const b2SensorEvents events = b2World_GetSensorEvents(restep_to_b2WorldId(world));
  *pairs = begins ? events.beginCount : events.endCount;
  RestepId* ids = (RestepId*)restep_room(&restep_ids, 2 * *pairs, sizeof *ids);
  for (int i = 0; i < *pairs; ++i) {
    ids[2 * i] =
        restep_from_b2ShapeId(begins ? events.beginEvents[i].sensorShapeId : events.endEvents[i].sensorShapeId);
    ids[2 * i + 1] =
        restep_from_b2ShapeId(begins ? events.beginEvents[i].visitorShapeId : events.endEvents[i].visitorShapeId);
  }
  return ids;
}

static void restep_read_world(uint32_t world, float gravity[2], int* bodies) {
  restep_copy(gravity, b2World_GetGravity(restep_to_b2WorldId(world)));
  *bodies = b2World_GetCounters(restep_to_b2WorldId(world)).bodyCount;
}

static const RestepReader restep_reader = {restep_read_body,    restep_read_state,         restep_read_shape,
                                           restep_read_joint,   restep_read_shapes_of,     restep_read_contacts_of,
                                           restep_read_contact, restep_read_sensor_events, restep_read_world};

#endif
