/* The part of the tap that is compiled into a Box2D 3 game, against that game's own headers. It is C99 and C++. The
 * linker's --wrap sends the game's calls here, and this passes each on, and then tells the preloaded tap of it. */
#ifndef RESTEP_LAYER_H
#define RESTEP_LAYER_H

#include <dlfcn.h>

#include "reader.h"

#ifdef __cplusplus
extern "C" {
#endif

static const RestepBridge* restep_bridge; /* Null unless restep started the game. */
static __thread int restep_depth;         /* A static Box2D's calls to itself come here too. */

__attribute__((constructor(101))) static void restep_find_bridge(void) {
  const RestepBridge* (*get)(void);
  void* found = dlsym(NULL /* RTLD_DEFAULT */, RESTEP_BRIDGE_NAME);
  memcpy(&get, &found, sizeof get);
  if (get != NULL) restep_bridge = get();
  if (get == NULL) dlerror();
}

/* A call's arguments. */

static void restep_put_numbers(RestepCall* call, const char* name, uint32_t count, float first, float second) {
  const RestepArgument argument = {name, count, 0, {first, second}};
  call->arguments[call->count++] = argument;
}
static void restep_put_bytes(RestepCall* call, const char* name, const void* bytes, size_t size) {
  uint32_t hash = 2166136261U; /* FNV-1a */
  for (size_t i = 0; i < size; ++i) hash = (hash ^ ((const unsigned char*)bytes)[i]) * 16777619U;
  const RestepArgument argument = {name, 0, hash, {0, 0}};
  call->arguments[call->count++] = argument;
}
#define RESTEP_PUT_NUMBER(name, value) restep_put_numbers(&call, name, 1, (float)(value), 0)
#define RESTEP_PUT_PAIR(name, value) restep_put_numbers(&call, name, 2, (value).x, (value).y)
#define RESTEP_PUT_ANGLE(name, value) RESTEP_PUT_NUMBER(name, b2Rot_GetAngle(value))
#define RESTEP_PUT_BYTES(name, value) restep_put_bytes(&call, name, &(value), sizeof(value))
#define RESTEP_PUT_POINTED(name, value) RESTEP_PUT_BYTES(name, *(value))
#define RESTEP_PUT_POLYGON(name, value)         \
  RESTEP_PUT_NUMBER("radius", (value)->radius), \
      restep_put_bytes(&call, name, (value)->vertices, (size_t)(value)->count * sizeof(b2Vec2))
#define RESTEP_PUT_EXPLOSION(name, value)                                                       \
  RESTEP_PUT_PAIR("position", (value)->position), RESTEP_PUT_NUMBER("radius", (value)->radius), \
      RESTEP_PUT_NUMBER("falloff", (value)->falloff), RESTEP_PUT_NUMBER("impulsePerLength", (value)->impulsePerLength)
#define RESTEP_PUT_CIRCLE(name, value) \
  RESTEP_PUT_PAIR("center", (value)->center), RESTEP_PUT_NUMBER("radius", (value)->radius)
#define RESTEP_PUT_MATERIAL(name, value)                                                                  \
  RESTEP_PUT_NUMBER("friction", (value).friction), RESTEP_PUT_NUMBER("restitution", (value).restitution), \
      RESTEP_PUT_NUMBER("rollingResistance", (value).rollingResistance),                                  \
      RESTEP_PUT_NUMBER("tangentSpeed", (value).tangentSpeed)
#define RESTEP_PUT_MATERIAL_AT(name, value) RESTEP_PUT_MATERIAL(name, *(value))
#define RESTEP_PUT_FILTER(name, value)                                                                    \
  RESTEP_PUT_BYTES("categoryBits", (value).categoryBits), RESTEP_PUT_BYTES("maskBits", (value).maskBits), \
      RESTEP_PUT_NUMBER("groupIndex", (value).groupIndex)

/* What a call acts on. */

static void restep_on(RestepCall* call, const char* name, enum RestepSubject type, RestepId id, int world) {
  memset(call, 0, sizeof *call);
  call->name = name;
  call->subject_type = type;
  call->subject = id;
  call->world = world;
}
#define RESTEP_ON_World(name) restep_on(&call, name, restep_world, 0, id.index1 - 1)
#define RESTEP_ON_Body(name) restep_on(&call, name, restep_body, restep_from_b2BodyId(id), id.world0)
#define RESTEP_ON_Shape(name) restep_on(&call, name, restep_shape, restep_from_b2ShapeId(id), id.world0)
#define RESTEP_ON_Chain(name) restep_on(&call, name, restep_chain, restep_from_b2ChainId(id), id.world0)
#define RESTEP_ON_Joint(name) restep_on(&call, name, restep_joint, restep_from_b2JointId(id), id.world0)

/* Declaring the function again stops the build if this Box2D gives it other parameters. The real one is weak, since no
 * version has them all. */
#define RESTEP_WRAP(Result, name, parameters)            \
  Result name parameters;                                \
  __attribute__((weak)) Result __real_##name parameters; \
  Result __wrap_##name parameters;                       \
  __attribute__((used)) Result __wrap_##name parameters

#define RESTEP_SETTER(name, Subject, parameters, arguments, puts) \
  RESTEP_WRAP(void, name, parameters) {                           \
    RestepCall call;                                              \
    ++restep_depth;                                               \
    __real_##name arguments;                                      \
    if (--restep_depth > 0 || restep_bridge == NULL) return;      \
    RESTEP_ON_##Subject(#name);                                   \
    puts;                                                         \
    restep_bridge->note_call(&call);                              \
  }
#define RESTEP_CALL0(name, Subject) RESTEP_SETTER(name, Subject, (b2##Subject##Id id), (id), (void)0)
#define RESTEP_CALL1(name, Subject, A, put_a, a) \
  RESTEP_SETTER(name, Subject, (b2##Subject##Id id, A a), (id, a), RESTEP_PUT_##put_a(#a, a))
#define RESTEP_CALL2(name, Subject, A, put_a, a, B, put_b, b)              \
  RESTEP_SETTER(name, Subject, (b2##Subject##Id id, A a, B b), (id, a, b), \
                (RESTEP_PUT_##put_a(#a, a), RESTEP_PUT_##put_b(#b, b)))
#define RESTEP_CALL3(name, Subject, A, put_a, a, B, put_b, b, C, put_c, c)         \
  RESTEP_SETTER(name, Subject, (b2##Subject##Id id, A a, B b, C c), (id, a, b, c), \
                (RESTEP_PUT_##put_a(#a, a), RESTEP_PUT_##put_b(#b, b), RESTEP_PUT_##put_c(#c, c)))
#define RESTEP_FLOAT(name, Subject) RESTEP_CALL1(name, Subject, float, NUMBER, value)
#define RESTEP_FLAG(name, Subject) RESTEP_CALL1(name, Subject, bool, NUMBER, flag)
#define RESTEP_VECTOR(name, Subject) RESTEP_CALL1(name, Subject, b2Vec2, PAIR, value)

/* A creation shows the fields of its definition one by one, since the bytes between them may be anything. */
#define RESTEP_FIELD(put, field) RESTEP_PUT_##put(#field, definition->field)
#define RESTEP_NUMBER(field) RESTEP_FIELD(NUMBER, field)
#define RESTEP_NUMBERS(a, b, c) RESTEP_NUMBER(a), RESTEP_NUMBER(b), RESTEP_NUMBER(c)
#define RESTEP_CREATOR(name, Subject, Result, type, parameters, arguments, ...)           \
  RESTEP_WRAP(Result, name, parameters) {                                                 \
    RestepCall call;                                                                      \
    ++restep_depth;                                                                       \
    const Result result = __real_##name arguments;                                        \
    if (--restep_depth > 0 || restep_bridge == NULL || B2_IS_NULL(result)) return result; \
    RESTEP_ON_##Subject(#name);                                                           \
    call.result_type = type;                                                              \
    call.result = restep_from_##Result(result);                                           \
    __VA_ARGS__;                                                                          \
    restep_bridge->note_call(&call);                                                      \
    return result;                                                                        \
  }

#if RESTEP_MINOR >= 1
#define RESTEP_BY_3_1(before, since) since
#else
#define RESTEP_BY_3_1(before, since) before
#endif
#if RESTEP_MINOR >= 2
#define RESTEP_BY_3_2(before, since) since
#else
#define RESTEP_BY_3_2(before, since) before
#endif

#define RESTEP_SHAPE(name, Geometry, put)                                                                         \
  RESTEP_CREATOR(                                                                                                 \
      name, Body, b2ShapeId, restep_shape, (b2BodyId id, const b2ShapeDef* definition, const Geometry* geometry), \
      (id, definition, geometry), RESTEP_NUMBER(density), RESTEP_NUMBER(isSensor), RESTEP_FIELD(FILTER, filter),  \
      RESTEP_PUT_##put("geometry", geometry),                                                                     \
      RESTEP_BY_3_1((RESTEP_NUMBER(friction), RESTEP_NUMBER(restitution)), (RESTEP_FIELD(MATERIAL, material))))

static void restep_put_joint(RestepCall* call, b2JointId id) {
  RestepId bodies[2];
  restep_read_joint(restep_from_b2JointId(id), &call->joint, bodies);
  restep_put_numbers(call, "localAnchorA", 2, call->joint.anchor_a[0], call->joint.anchor_a[1]);
  restep_put_numbers(call, "localAnchorB", 2, call->joint.anchor_b[0], call->joint.anchor_b[1]);
  restep_put_numbers(call, "localAxisA", 2, call->joint.axis[0], call->joint.axis[1]);
  restep_put_numbers(call, "referenceAngle", 1, call->joint.reference_angle, 0);
  restep_put_numbers(call, "collideConnected", 1, b2Joint_GetCollideConnected(id), 0);
}
#define RESTEP_JOINT(name, Definition, ...)                                                                            \
  RESTEP_CREATOR(name, World, b2JointId, restep_joint, (b2WorldId id, const Definition* definition), (id, definition), \
                 __VA_ARGS__, restep_put_joint(&call, result))
/* Before 3.2, not every version has a getter for these two. */
#define RESTEP_KEEP_ANGLE RESTEP_BY_3_2((call.joint.reference_angle = definition->referenceAngle), (void)0)
#define RESTEP_KEEP_AXIS RESTEP_BY_3_2(restep_copy(call.joint.axis, b2Normalize(definition->localAxisA)), (void)0)
#define RESTEP_DRIVE(lower, upper, strength)                                                    \
  RESTEP_NUMBERS(enableSpring, hertz, dampingRatio), RESTEP_NUMBERS(enableLimit, lower, upper), \
      RESTEP_NUMBERS(enableMotor, motorSpeed, strength)

#include "calls.inc"

RESTEP_WRAP(b2WorldId, b2CreateWorld, (const b2WorldDef* definition)) {
  const b2WorldId id = __real_b2CreateWorld(definition);
  if (restep_bridge == NULL || B2_IS_NULL(id)) return id;
  const b2Version version = b2GetVersion();
  const int numbers[3] = {version.major, version.minor, version.revision};
  restep_bridge->add_world(id.index1 - 1, restep_from_b2WorldId(id), numbers, &restep_reader);
  RestepCall call;
  RESTEP_ON_World("b2CreateWorld");
  RESTEP_FIELD(PAIR, gravity), RESTEP_NUMBER(enableSleep);
  RESTEP_NUMBERS(restitutionThreshold, contactHertz, contactDampingRatio);
  RESTEP_BY_3_1((void)0, (RESTEP_NUMBER(enableContinuous), RESTEP_NUMBER(maximumLinearSpeed)));
  restep_bridge->note_call(&call);
  return id;
}

RESTEP_WRAP(void, b2DestroyWorld, (b2WorldId id)) {
  if (restep_bridge != NULL) restep_bridge->remove_world(id.index1 - 1);
  ++restep_depth;
  __real_b2DestroyWorld(id);
  --restep_depth;
}

typedef struct RestepStep {
  b2WorldId id;
  float time;
  int substeps;
} RestepStep;
static void restep_make_step(void* context);

RESTEP_WRAP(void, b2World_Step, (b2WorldId id, float time, int substeps)) {
  RestepStep step = {id, time, substeps};
  if (restep_bridge != NULL) {
    restep_bridge->step(id.index1 - 1, time, substeps, restep_make_step, &step);
  } else {
    restep_make_step(&step);
  }
}

static void restep_make_step(void* context) {
  const RestepStep* step = (const RestepStep*)context;
  ++restep_depth;
  __real_b2World_Step(step->id, step->time, step->substeps);
  --restep_depth;
}

/* The link flags are the same for Box2D 2.4, whose tap needs these two. Here the preloaded tap says the goodbye. */
void __real__exit(int status);
void __wrap__exit(int status);
void __wrap__Exit(int status);
__attribute__((used)) void __wrap__exit(int status) { __real__exit(status); }
__attribute__((used)) void __wrap__Exit(int status) { __real__exit(status); }

#ifdef __cplusplus
}
#endif

#endif
