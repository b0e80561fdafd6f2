// Each load of scenes/, as a user of Box2D would write it.
//   plain_box2d LOAD SIZE FRAMES [--print]
// --print lists the last state of each body that isn't static, oldest first: x, y, angle, vx, vy, omega and awake.

#include <box2d/box2d.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace {

// Scenes do their sums in double, and round once.
b2Vec2 point(double x, double y) { return {static_cast<float>(x), static_cast<float>(y)}; }

b2PolygonShape box(double width, double height) {
  b2PolygonShape shape;
  shape.SetAsBox(static_cast<float>(width / 2), static_cast<float>(height / 2));
  return shape;
}

b2CircleShape circle(float radius) {
  b2CircleShape shape;
  shape.m_radius = radius;
  return shape;
}

b2Fixture* attach(b2Body* body, const b2Shape& shape) {
  b2FixtureDef definition;
  definition.shape = &shape;
  definition.density = 1;
  definition.friction = 0.6F;
  return body->CreateFixture(&definition);
}

// Four walls, whose middles are `half` from the origin.
void attach_walls(b2Body* body, float half) {
  for (const b2Vec2 side : {b2Vec2(1, 0), b2Vec2(-1, 0), b2Vec2(0, 1), b2Vec2(0, -1)}) {
    b2PolygonShape wall;
    wall.SetAsBox(side.x != 0 ? 0.5F : half, side.x != 0 ? half : 0.5F, half * side, 0);
    attach(body, wall);
  }
}

class Stage {
 public:
  explicit Stage(int size) : size_(size), origin_(add(b2_staticBody, {0, 0})) {}

  void pyramid() {
    world_.SetAllowSleeping(false);
    add_ground(2 * size_);
    add_pyramid(-size_ / 2.0, size_);
  }

  void many_pyramids() {
    world_.SetAllowSleeping(false);
    add_ground(12 * size_ + 2);
    for (int i = 0; i < size_; ++i) add_pyramid(12 * i - 6 * size_, 10);
  }

  void tumbler() {
    b2Body* drum = add(b2_dynamicBody, {0, 0});
    drum->SetSleepingAllowed(false);
    attach_walls(drum, 10);
    for (int i = 0; i < size_; ++i) {
      for (int j = 0; j < size_; ++j) attach(add(b2_dynamicBody, point(0.4 * i - 9, 0.4 * j - 9)), box(0.25, 0.25));
    }
    b2RevoluteJoint* motor = pin(origin_, drum, {0, 0});
    motor->EnableMotor(true);
    motor->SetMotorSpeed(0.4F);
    motor->SetMaxMotorTorque(1e8F);
  }

  void joint_grid() {
    world_.SetAllowSleeping(false);
    b2Filter apart;
    apart.groupIndex = -1;
    std::map<std::pair<int, int>, b2Body*> knots;
    for (int i = 0; i < size_; ++i) {
      for (int j = 0; j < size_; ++j)
        attach(knots[{i, j}] = add(b2_dynamicBody, point(i, -j)), circle(0.4F))->SetFilterData(apart);
    }
    for (int i = 0; i < size_; ++i) {
      for (int j = 0; j < size_ - 1; ++j) pin(knots[{i, j}], knots[{i, j + 1}], point(i, -j - 0.5));
    }
    for (int i = 0; i < size_ - 1; ++i) {
      for (int j = 0; j < size_; ++j) pin(knots[{i, j}], knots[{i + 1, j}], point(i + 0.5, -j));
    }
    for (int i = std::max(size_ / 2 - 3, 0); i < std::min(size_ / 2 + 3, size_); ++i)
      pin(origin_, knots[{i, 0}], point(i, 0));
  }

  void rain() {
    world_.SetAllowSleeping(false);
    add_ground(4 * size_ + 200);
    for (int i = 0; i < size_; ++i) {
      for (int j = 0; j < 4; ++j) attach(add(b2_staticBody, point(1.5 * i + 0.75 * j, 6 + 1.5 * j)), circle(0.25F));
    }
    raining_ = true;
  }

  void bullets() {
    world_.SetGravity({0, 0});
    attach_walls(add(b2_staticBody, {0, 0}), 20);
    for (int i = 0; i < size_; ++i) {
      b2Body* bullet = add(b2_dynamicBody, point(1.5 * (i % 20) - 15, 1.5 * std::floor(i / 20.0) - 15));
      bullet->SetBullet(true);
      bullet->SetFixedRotation(true);
      bullet->SetLinearVelocity(point(50 * std::cos(i), 50 * std::sin(i)));
      attach(bullet, circle(0.1F))->SetRestitution(1);
    }
  }

  void sleeping() {
    add_ground(2 * size_ + 2);
    for (int i = 0; i < size_; ++i) {
      for (int j = 0; j < 5; ++j) {
        b2Body* crate = add(b2_dynamicBody, point(2 * i - size_, 0.515 + 1.015 * j));
        crate->SetSleepingAllowed(i % 20 != 0);
        attach(crate, box(1, 1));
      }
    }
  }

  void pile() {
    attach_walls(add(b2_staticBody, {0, 0}), 10);
    for (int i = 0; i < size_; ++i) attach(add(b2_dynamicBody, pile_place(i, 0)), box(0.7, 0.5));
    for (int i = 0; i < size_; ++i) attach(add(b2_dynamicBody, pile_place(i, 1)), circle(0.35F));
  }

  void step(int frame) {
    if (raining_ && frame % 15 == 0) shower(frame / 15);
    world_.Step(1.0F / 60, 8, 3);
  }

  void print() const {
    std::vector<const b2Body*> bodies;
    for (const b2Body* body = world_.GetBodyList(); body != nullptr; body = body->GetNext()) {
      if (body->GetType() != b2_staticBody) bodies.push_back(body);
    }
    std::ranges::reverse(bodies);
    for (const b2Body* body : bodies) {
      std::printf("%.9g,%.9g,%.9g,%.9g,%.9g,%.9g,%d\n", body->GetPosition().x, body->GetPosition().y, body->GetAngle(),
                  body->GetLinearVelocity().x, body->GetLinearVelocity().y, body->GetAngularVelocity(),
                  body->IsAwake() ? 1 : 0);
    }
  }

 private:
  static b2Vec2 pile_place(int i, int row) {
    return point(i % 10 - 5 + 0.3 * row + 0.1 * std::sin(i), 2 * std::floor(i / 10.0) + row - 8);
  }

  b2Body* add(b2BodyType type, b2Vec2 position) {
    b2BodyDef definition;
    definition.type = type;
    definition.position = position;
    return world_.CreateBody(&definition);
  }

  void add_ground(double width) { attach(add(b2_staticBody, {0, -0.5F}), box(width, 1)); }

  void add_pyramid(double left, int rows) {
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < rows - row; ++i)
        attach(add(b2_dynamicBody, point(left + 1.125 * (i + row / 2.0), 0.515 + 1.015 * row)), box(1, 1));
    }
  }

  b2RevoluteJoint* pin(b2Body* a, b2Body* b, b2Vec2 anchor) {
    b2RevoluteJointDef definition;
    definition.Initialize(a, b, anchor);
    return static_cast<b2RevoluteJoint*>(world_.CreateJoint(&definition));
  }

  // A row of drops falls, and the row of five seconds ago dries up.
  void shower(int row) {
    for (int i = 0; i < size_; ++i)
      attach(drops_.emplace_back(add(b2_dynamicBody, point(1.5 * i + 0.3 * std::sin(i + row), 14))), circle(0.2F));
    for (int i = 0; i < size_ && row >= 20; ++i) {
      world_.DestroyBody(drops_.front());
      drops_.pop_front();
    }
  }

  const int size_;
  b2World world_{{0, -9.81F}};
  b2Body* origin_;  // Stands for the world in joints.
  bool raining_ = false;
  std::deque<b2Body*> drops_;
};

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (Stage::*)()> loads{
      {"pyramid", &Stage::pyramid},   {"many_pyramids", &Stage::many_pyramids},
      {"tumbler", &Stage::tumbler},   {"joint_grid", &Stage::joint_grid},
      {"rain", &Stage::rain},         {"bullets", &Stage::bullets},
      {"sleeping", &Stage::sleeping}, {"pile", &Stage::pile}};
  if (count < 4 || !loads.contains(arguments[1]) || std::atoi(arguments[2]) < 1) {
    std::fputs("usage: plain_box2d LOAD SIZE FRAMES [--print]\n", stderr);
    return 2;
  }
  Stage stage(std::atoi(arguments[2]));
  (stage.*loads.at(arguments[1]))();
  for (int frame = 0, frames = std::atoi(arguments[3]); frame < frames; ++frame) stage.step(frame);
  if (count > 4) stage.print();
}
