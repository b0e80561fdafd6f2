// Each scene here stands beside the Box2D program that it describes, and the two must end on the same bits.

#include <box2d/box2d.h>
#include <fmt/format.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "support/box2d_version.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

extern B2_API bool g_blockSolve;  // NOLINT(readability-identifier-naming): Box2D's, which no header declares.

namespace restep {
namespace {

struct PlainWorld {
  b2Body* body(b2Vec2 position, const b2Shape& shape, b2BodyType type = b2_dynamicBody) {
    b2BodyDef definition;
    definition.type = type;
    definition.position = position;
    b2Body* added = bodies.emplace_back(world.CreateBody(&definition));
    b2FixtureDef fixture;
    fixture.shape = &shape;
    fixture.density = 1;
    fixture.friction = 0.6F;
    added->CreateFixture(&fixture);
    return added;
  }
  b2Body* box(b2Vec2 position, float half) {
    b2PolygonShape shape;
    shape.SetAsBox(half, half);
    return body(position, shape);
  }
  b2Body* ball(b2Vec2 position, float radius) {
    b2CircleShape shape;
    shape.m_radius = radius;
    return body(position, shape);
  }
  b2Joint* hinge(b2Body* moving, float speed) {
    b2RevoluteJointDef definition;
    definition.Initialize(ground, moving, moving->GetPosition());
    definition.enableMotor = speed != 0;
    definition.motorSpeed = speed;
    definition.maxMotorTorque = 5;
    return world.CreateJoint(&definition);
  }
  void step(int frames) {
    for (; frames > 0; --frames) world.Step(1.0F / 60, 8, 3);
  }

  b2World world{{0, -9.81F}};
  b2BodyDef blank;
  b2Body* ground = world.CreateBody(&blank);
  std::vector<b2Body*> bodies;
};

// In pixels, at a scale that rounds nothing, the bits are the same. With y down the motion is mirrored, as far as
// rounding allows in the first second.
void check_same_bits(const PlainWorld& plain, const std::string& scene) {
  for (const double units : {1.0, 32.0}) {
    Play play(scene, {.units = units});
    const std::vector<BodyState>& states = play.to(400).simulation().frame().states;
    REQUIRE(states.size() == plain.bodies.size());
    const auto scale = static_cast<float>(units);
    for (std::size_t i = 0; i < states.size(); ++i) {
      const b2Body& body = *plain.bodies[i];
      CHECK(states[i].values == std::array{body.GetPosition().x * scale, body.GetPosition().y * scale, body.GetAngle(),
                                           body.GetLinearVelocity().x * scale, body.GetLinearVelocity().y * scale,
                                           body.GetAngularVelocity(), body.IsAwake() ? 1.0F : 0.0F});
    }
  }
  Play up(scene);
  Play down(scene, {.units = 50, .up = -1});
  const Vec start = up.position("x");
  CHECK(length(up.to(40).position("x") - start) > 0.05);
  CHECK(length(down.to(40).position("x") - up.position("x")) < 0.01);
}

}  // namespace

TEST_CASE("A pulley gives plain Box2D's bits") {
  PlainWorld plain;
  b2Body* a = plain.box({0, 0}, 0.5F);
  b2Body* b = plain.box({3, 1}, 0.625F);
  b2PulleyJointDef pulley;
  pulley.Initialize(a, b, {-1, 30}, {4, 30}, {0.25F, 0.5F}, {3, 1}, 1.5F);
  plain.world.CreateJoint(&pulley);
  plain.step(400);
  check_same_bits(plain, R"(body = [
{name = 'a', shape = 'box', size = [1, 1]},
{name = 'x', shape = 'box', size = [1.25, 1.25], position = [3, 1]},
]
joint = [{type = 'pulley', a = 'a', b = 'x', ground_a = [-1, 30], ground_b = [4, 30], anchor_a = [0.25, 0.5], ratio = 1.5, collide_connected = true}])");
}

TEST_CASE("Steps without the block solver give plain Box2D's bits") {
  const auto drop = [](PlainWorld& plain, bool block_solver) {
    b2PolygonShape floor;
    floor.SetAsBox(4, 0.5F);
    plain.body({0, -0.5F}, floor, b2_staticBody);
    const b2Body* box = plain.box({0, 1}, 0.5F);
    g_blockSolve = block_solver;
    plain.step(25);
    g_blockSolve = true;
    plain.step(375);
    return box->GetPosition();
  };
  PlainWorld plain;
  PlainWorld usual;
  REQUIRE(drop(plain, false) != drop(usual, true));
  check_same_bits(plain, R"(body = [
{type = 'static', shape = 'box', size = [8, 1], position = [0, -0.5]},
{name = 'x', shape = 'box', size = [1, 1], position = [0, 1]},
]
world.rules = 'box2d'
action = [{from = 0, to = 24, do = 'skip_block_solver'}])");
}

TEST_CASE("Gears give plain Box2D's bits, between hinges and on a slider") {
  PlainWorld plain;
  b2GearJointDef gear;
  gear.bodyA = plain.ball({0, 0}, 1);
  gear.bodyB = plain.ball({3, 0}, 0.5F);
  b2Body* rack = plain.box({6, 0}, 0.25F);
  gear.joint1 = plain.hinge(gear.bodyA, 2);
  gear.joint2 = plain.hinge(gear.bodyB, 0);
  b2PrismaticJointDef slider;
  slider.Initialize(plain.ground, rack, {6, -0.5F}, {0, 1});
  slider.localAnchorA.y -= 0.25F;
  b2Joint* sliding = plain.world.CreateJoint(&slider);
  gear.ratio = 0.5F;
  plain.world.CreateJoint(&gear);
  gear.bodyA = std::exchange(gear.bodyB, rack);
  gear.joint1 = std::exchange(gear.joint2, sliding);
  gear.ratio = -3;
  plain.world.CreateJoint(&gear);
  plain.step(400);
  check_same_bits(plain, R"(body = [
{name = 'a', shape = 'circle', radius = 1},
{name = 'b', shape = 'circle', radius = 0.5, position = [3, 0]},
{name = 'x', shape = 'box', size = [0.5, 0.5], position = [6, 0]},
]
joint = [
{name = 'ja', type = 'revolute', b = 'a', motor_speed = 2, max_motor_torque = 5},
{name = 'jb', type = 'revolute', b = 'b'},
{name = 'jx', type = 'prismatic', b = 'x', axis = [0, 1], anchor_a = [6, -0.75], anchor_b = [0, -0.5]},
{type = 'gear', joint_a = 'ja', joint_b = 'jb', ratio = 0.5},
{name = 'rack', type = 'gear', joint_a = 'jb', joint_b = 'jx', ratio = -3},
])");
}

TEST_CASE("A mouse joint gives plain Box2D's bits") {
  PlainWorld plain;
  b2MouseJointDef mouse;
  mouse.bodyA = plain.ground;
  mouse.bodyB = plain.box({1, 2}, 0.5F);
  mouse.target = {1.25F, 2.25F};
  mouse.maxForce = 30;
  b2LinearStiffness(mouse.stiffness, mouse.damping, 2, 0.25F, mouse.bodyA, mouse.bodyB);
  auto* joint = static_cast<b2MouseJoint*>(plain.world.CreateJoint(&mouse));
  plain.step(10);
  joint->SetTarget({4, 5});
  plain.step(390);
  check_same_bits(plain, R"(body = [{name = 'x', shape = 'box', size = [1, 1], position = [1, 2]}]
joint = [{name = 'hand', type = 'mouse', b = 'x', anchor = [1.25, 2.25], max_force = 30, hertz = 2, damping_ratio = 0.25}]
action = [{at = 10, do = 'set', target = 'hand', values = {target = [4, 5]}}])");
}

TEST_CASE("A spring with limits gives plain Box2D's bits") {
  PlainWorld plain;
  b2DistanceJointDef spring;
  spring.bodyA = plain.ground;
  spring.bodyB = plain.ball({1.5F, 0.5F}, 0.25F);
  spring.length = 2;
  spring.minLength = 1.5F;
  spring.maxLength = 2.5F;
  b2LinearStiffness(spring.stiffness, spring.damping, 0.5F, 0.125F, spring.bodyA, spring.bodyB);
  plain.world.CreateJoint(&spring);
  plain.step(400);
  check_same_bits(plain, R"(body = [{name = 'x', shape = 'circle', radius = 0.25, position = [1.5, 0.5]}]
joint = [{type = 'distance', b = 'x', length = 2, min_length = 1.5, max_length = 2.5, hertz = 0.5, damping_ratio = 0.125}])");
}

TEST_CASE("A chain gives plain Box2D's bits, open or as a turning loop") {
  const bool turns = GENERATE(false, true);
  const std::array<b2Vec2, 6> points{{{4, 3}, {2, -1}, {0.5F, -1.5F}, {-2, -1}, {-4, 3}, {0, 6}}};
  b2ChainShape chain;
  turns ? chain.CreateLoop(points.data(), 6) : chain.CreateChain(points.data(), 5, {6, 3}, {-6, 7});
  PlainWorld plain;
  plain.body({0, 0}, chain, turns ? b2_kinematicBody : b2_staticBody)->SetAngularVelocity(turns ? 0.75F : 0);
  std::string bodies;
  for (int i = 0; i < 8; ++i) {
    const b2Vec2 at{static_cast<float>(i % 4) * 0.875F - 1.5F, i < 4 ? 0.0F : 1.0F};
    i % 2 == 0 ? plain.box(at, 0.375F) : plain.ball(at, 0.375F);
    bodies +=
        fmt::format("{{{}{}, position = [{}, {}]}},\n", i == 0 ? "name = 'x', " : "",
                    i % 2 == 0 ? "shape = 'box', size = [0.75, 0.75]" : "shape = 'circle', radius = 0.375", at.x, at.y);
  }
  plain.step(400);
  check_same_bits(
      plain,
      fmt::format("body = [\n{{shape = 'chain', points = [[4, 3], [2, -1], [0.5, -1.5], [-2, -1], [-4, 3]{}}},\n{}]",
                  turns ? ", [0, 6]], loop = true, type = 'kinematic', angular_velocity = 0.75"
                        : "], before = [6, 3], type = 'static'",
                  bodies));
}

TEST_CASE("Shapes thinner than 1 cm give plain Box2D's bits, and a warning") {
  PlainWorld plain;
  b2PolygonShape shape;
  shape.SetAsBox(4, 0.002F);
  plain.body({0, 0}, shape, b2_staticBody);
  const std::array<b2Vec2, 3> points{{{0, 0}, {0.5F, 0.25F}, {0.25F, 0.128F}}};
  shape.Set(points.data(), 3);
  plain.body({0, 3}, shape);
  plain.ball({2, 1}, 0.003F);
  plain.step(400);
  const std::string scene = R"(body = [
{type = 'static', shape = 'box', size = [8, 0.004]},
{name = 'x', shape = 'polygon', points = [[0, 0], [0.5, 0.25], [0.25, 0.128]], position = [0, 3]},
{shape = 'circle', radius = 0.003, position = [2, 1]},
])";
  if (!box2d_simplifies_polygons) check_same_bits(plain, scene);
  CHECK(
      scene_from("body = [{shape = 'polygon', points = [[0, 0], [1, 0], [1, 0.004], [0, 0.004]]}]")->warnings.size() ==
      1);
  CHECK(scene_from(scene)->warnings.at(0).message.find("thinner than 1 cm") != std::string::npos);
}

}  // namespace restep
