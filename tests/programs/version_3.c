/* A game on Box2D 3, in C and in C++, with every kind of shape and joint, a sensor, and bodies that come and go.
 * Its arguments are its jump, and whether its hero has sensor events. It writes its own log to $GAME_LOG. */
#include <box2d/box2d.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef B2_NULL_ID /* 3.2 */
#define JOIN(definition, a, b, x) \
  (definition.base.bodyIdA = a, definition.base.bodyIdB = b, definition.base.localFrameA.p = vec(x, 6))
#else
#define JOIN(definition, a, b, x) (definition.bodyIdA = a, definition.bodyIdB = b, definition.localAnchorA = vec(x, 6))
#endif

static b2WorldId world;
static b2BodyId bodies[64];
static int count;

static b2Vec2 vec(float x, float y) {
  const b2Vec2 v = {x, y};
  return v;
}

static b2BodyId add_body(b2BodyType type, float x, float y) {
  b2BodyDef definition = b2DefaultBodyDef();
  definition.type = type;
  definition.position = vec(x, y);
  return bodies[count++] = b2CreateBody(world, &definition);
}

static b2BodyId add_disc(float x, float y) {
  const b2BodyId body = add_body(b2_dynamicBody, x, y);
  const b2ShapeDef shape = b2DefaultShapeDef();
  const b2Circle circle = {{0, 0}, 0.25F};
  b2CreateCircleShape(body, &shape, &circle);
  return body;
}

static void add_joints(b2BodyId ground) {
  b2RevoluteJointDef hinge = b2DefaultRevoluteJointDef();
  JOIN(hinge, ground, add_disc(-20, 6), -20);
  hinge.enableMotor = true;
  hinge.motorSpeed = 10;
  hinge.maxMotorTorque = 1000;
  b2CreateRevoluteJoint(world, &hinge);
  b2PrismaticJointDef slider = b2DefaultPrismaticJointDef();
  JOIN(slider, ground, add_disc(-22, 6), -22);
  slider.enableMotor = true;
  slider.motorSpeed = -1;
  slider.maxMotorForce = 1000;
  b2CreatePrismaticJoint(world, &slider);
  b2DistanceJointDef rod = b2DefaultDistanceJointDef();
  JOIN(rod, ground, add_disc(21, 6), 20);
  b2CreateDistanceJoint(world, &rod);
  b2WeldJointDef weld = b2DefaultWeldJointDef();
  JOIN(weld, ground, add_disc(24, 6), 24);
  b2CreateWeldJoint(world, &weld);
  b2WheelJointDef wheel = b2DefaultWheelJointDef();
  JOIN(wheel, ground, add_disc(26, 6), 26);
  b2CreateWheelJoint(world, &wheel);
  b2MotorJointDef motor = b2DefaultMotorJointDef();
#ifdef B2_NULL_ID
  JOIN(motor, ground, add_disc(28, 6), 28);
#else
  motor.bodyIdA = ground;
  motor.bodyIdB = add_disc(28, 6);
  motor.linearOffset = vec(28, 6);
  b2MouseJointDef mouse = b2DefaultMouseJointDef();
  mouse.bodyIdA = ground;
  mouse.bodyIdB = add_disc(30, 6);
  mouse.target = vec(30, 6);
  b2CreateMouseJoint(world, &mouse);
#endif
  b2CreateMotorJoint(world, &motor);
}

static void write_log(FILE* log, int frame) {
  for (int i = 0; log != NULL && i < count; ++i) {
    if (!b2Body_IsValid(bodies[i]) || b2Body_GetType(bodies[i]) == b2_staticBody) continue;
    const b2Vec2 at = b2Body_GetPosition(bodies[i]);
    const b2Vec2 velocity = b2Body_GetLinearVelocity(bodies[i]);
    fprintf(log, "%d,%d,%.9g,%.9g,%.9g,%.9g,%.9g,%.9g\n", frame, i, at.x, at.y,
            b2Rot_GetAngle(b2Body_GetRotation(bodies[i])), velocity.x, velocity.y,
            b2Body_GetAngularVelocity(bodies[i]));
  }
}

int main(int argument_count, char** arguments) {
  const float jump = argument_count > 1 ? (float)atof(arguments[1]) : 5;
  FILE* log = getenv("GAME_LOG") != NULL ? fopen(getenv("GAME_LOG"), "w") : NULL;
  if (log != NULL) fputs("frame,body,x,y,angle,vx,vy,omega\n", log);
  const b2WorldDef settings = b2DefaultWorldDef();
  world = b2CreateWorld(&settings);
  b2ShapeDef shape = b2DefaultShapeDef();
  shape.enableContactEvents = false;

  const b2BodyId ground = add_body(b2_staticBody, 0, 0);
  const b2Segment floor = {{-5, 0}, {5, 0}};
  b2CreateSegmentShape(ground, &shape, &floor);
  const b2Vec2 points[4] = {{15, 0}, {12, 0}, {6, 0}, {5, 0}};
  b2ChainDef chain = b2DefaultChainDef();
  chain.points = points;
  chain.count = 4;
  const b2ChainId ledge = b2CreateChain(ground, &chain);

  const b2BodyId hero = add_body(b2_dynamicBody, 0, 0.5F);
  const b2Capsule capsule = {{-0.5F, 0}, {0.5F, 0}, 0.5F};
  shape.enableSensorEvents = argument_count < 3 || atoi(arguments[2]) != 0;
  b2CreateCapsuleShape(hero, &shape, &capsule);
#ifdef B2_PI
  b2Body_SetName(hero, "hero");
#endif
  const b2Polygon rounded = b2MakeRoundedBox(0.4F, 0.2F, 0.1F);
  const b2ShapeId crate = b2CreatePolygonShape(add_body(b2_dynamicBody, 9, 2.1F), &shape, &rounded);
  const b2Circle coin = {{0, 0}, 0.2F};
  shape.isSensor = shape.enableSensorEvents = true;
  b2CreateCircleShape(add_body(b2_staticBody, 0, 1.4F), &shape, &coin);
  add_joints(ground);

  b2BodyId bullet = b2_nullBodyId;
  for (int frame = 0; frame < 90; ++frame) {
    if (frame == 0) write_log(log, 0);
    if (frame == 20) b2Body_ApplyLinearImpulseToCenter(hero, vec(0, jump), true);
    if (frame == 30) bullet = add_disc(-3, 0.3F);
    if (frame == 50) b2DestroyBody(bullet);
    if (frame == 55) b2DestroyBody(bodies[7]); /* With its weld. */
    if (frame == 60) b2Shape_SetCircle(crate, &coin);
    if (frame == 80) b2DestroyChain(ledge);
    b2World_Step(world, 1 / 60.0F, 4);
    write_log(log, frame + 1);
  }
  b2DestroyWorld(world);
  return log != NULL ? fclose(log) : 0;
}
