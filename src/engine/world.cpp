#include <cmath>
#include <tuple>

#include "base/limits.hpp"
#include "engine/engine.hpp"

extern B2_API bool g_blockSolve;  // NOLINT(readability-identifier-naming): Box2D's, which no header declares.

namespace restep {

namespace {

// Written so that NaN fails.
inline bool is_in_range(const b2Body& body, float far) {
  const float sum = body.GetAngle() * 0 + body.GetLinearVelocity().x * 0 + body.GetLinearVelocity().y * 0 +
                    body.GetAngularVelocity() * 0;
  return std::abs(body.GetTransform().p.x) <= far && std::abs(body.GetTransform().p.y) <= far && sum == 0;
}

}  // namespace

EngineCore::EngineCore(const Scene& source)
    : scene(source),
      // Some floats aren't the reciprocal of any other, and a program may step by one of those.
      step_time((source.world.flags().takes_values_verbatim ? to_b2(1 / source.solver.rate)
                                                            : 1.0F / to_b2(source.solver.rate)) /
                static_cast<float>(source.solver.substeps)),
      up(to_b2(source.world.up())),
      rules(source.world.flags()),
      world(to_b2(source.world.gravity_or_default())) {
  check_box2d_library();

  world.SetAllowSleeping(scene.solver.sleep);
  world.SetWarmStarting(scene.solver.warm_starting);
  world.SetContinuousPhysics(scene.solver.continuous);
  world.SetAutoClearForces(false);  // That walks every body, so `apply_force` turns it on for one step.
}

World::World(const Scene& scene) : engine_(std::make_unique<Engine>(scene)) {}

World::~World() {
  // After an assert failed in mid-step, the world can't even be destroyed.
  if (step_aborted_) std::ignore = engine_.release();
}

Vec World::gravity() const { return from_b2(engine_->world.GetGravity()); }

void World::set_gravity(Vec gravity) {
  engine_->world.SetGravity(to_b2(gravity));
  if (!engine_->rules.wakes_on_change) return;
  engine_->bodies.for_each([](const BodyRecord& record) { record.body->SetAwake(true); });
}

void World::step() {
  Engine& engine = *engine_;
  // Box2D would put a slow platform to sleep, and stop it.
  for (const auto& [id, body] : engine.kinematic_bodies) {
    if (engine.rules.wakes_on_change && body->IsAwake() &&
        (body->GetLinearVelocity() != b2Vec2_zero || body->GetAngularVelocity() != 0))
      body->SetAwake(true);
  }
  engine.breakables.begin_step();
  engine.sensors.begin_step();
  const Solver& solver = engine.scene.solver;
  g_blockSolve = uses_block_solver_;
  const char* failure =
      guarded_step(engine.world, is_paused_ ? 0 : engine.step_time, static_cast<int>(solver.velocity_iterations),
                   static_cast<int>(solver.position_iterations));
  g_blockSolve = true;
  step_aborted_ = failure != nullptr;
  engine.world.SetAutoClearForces(false);
  // One more step after a NaN can take minutes, and so can a search near one. Otherwise `observe` finds it in time.
  if (step_aborted_ || solver.substeps > 1 || !engine.sensors.empty() || !engine.kinematic_bodies.empty()) {
    const float extent = to_b2(engine.scene.world.extent);
    engine.bodies.for_each([&](const BodyRecord& record) {
      if (record.body->GetType() != b2_staticBody && !is_in_range(*record.body, extent) && out_of_range_body_ == no_id)
        out_of_range_body_ = record.id;
    });
  }
  if (out_of_range_body_ != no_id) return;
  if (step_aborted_) break_run("the engine gave up: `{}` is false", failure);
  engine.joints.break_overloaded();
}

void World::finish_frame(std::vector<Event>& events) {
  is_paused_ = false;
  uses_block_solver_ = true;
  engine_->contacts.rules.clear();
  engine_->contacts.finish_frame(events);
  events.insert(events.end(), engine_->events.begin(), engine_->events.end());
  engine_->events.clear();
}

void World::observe(std::vector<Id>& ids, std::vector<BodyState>& states, std::vector<Event>& events) {
  Engine& engine = *engine_;
  ids.resize(engine.bodies.size());
  states.resize(ids.size());
  const double scale = engine.scene.world.units_per_meter;
  const float top_speed = 0.9999F * b2_maxTranslation / engine.step_time;
  const float top_spin = 0.9999F * b2_maxRotation / engine.step_time;
  const float extent = to_b2(engine.scene.world.extent);
  Id* id = ids.data();
  BodyState* state = states.data();
  engine.bodies.for_each([&](BodyRecord& record) {
    const b2Body& body = *record.body;
    const bool awake = body.IsAwake();
    *id++ = record.id;
    std::array<float, BodyState::field_count>& values = (state++)->values;
    values = {body.GetTransform().p.x,    body.GetTransform().p.y,   body.GetAngle(),    body.GetLinearVelocity().x,
              body.GetLinearVelocity().y, body.GetAngularVelocity(), awake ? 1.0F : 0.0F};
    if (scale != 1) {
      for (const auto field : {BodyState::x, BodyState::y, BodyState::vx, BodyState::vy})
        values[field] = to_b2(values[field] * scale);
    }
    if (!awake && !record.was_awake) return;
    if (awake != record.was_awake)
      events.push_back({.type = awake ? EventType::wake : EventType::sleep, .a = record.id});
    record.was_awake = awake;
    if (!is_in_range(body, extent) && out_of_range_body_ == no_id) out_of_range_body_ = record.id;
    const bool too_fast = body.GetLinearVelocity().LengthSquared() > top_speed * top_speed ||
                          std::abs(body.GetAngularVelocity()) > top_spin;
    if (too_fast && !record.is_character && speed_capped_body_ == no_id) speed_capped_body_ = record.id;
  });
}

void World::add_contact_rule(Id collider, Id other, const ContactRule& rule) {
  engine_->contacts.rules.add(collider, other, rule);
}

void World::sense() { engine_->sensors.update(); }
std::vector<Id> World::take_broken_bodies() { return engine_->breakables.take_broken_bodies(); }

void World::add_joint(Id id, Id a, Id b, const Joint& joint, std::array<Id, 2> geared) {
  engine_->joints.add(id, a, b, joint, geared);
}
std::vector<Id> World::gears_of(Id joint) const { return engine_->joints.gears_of(joint); }
void World::update_joint(Id id, const Joint& joint) { engine_->joints.update(id, joint); }
void World::remove_joint(Id id) { engine_->joints.remove(id); }
std::vector<Id> World::joints_of(Id body) const { return engine_->joints.attached_to(body); }
std::pair<Id, Id> World::bodies_of(Id joint) const { return engine_->joints.bodies_of(joint); }
JointInfo World::joint(Id id) const { return engine_->joints.info(id); }
double World::max_joint_error() const { return engine_->joints.max_error(); }

std::vector<std::pair<Id, Id>> World::touching(Id body) const { return engine_->contacts.touching(body); }
std::vector<ContactPoint> World::contact_points() const { return engine_->contacts.points(); }
double World::max_penetration() const { return engine_->contacts.max_penetration(); }
double World::penetration_towards(Id body, Vec side) const { return engine_->contacts.penetration_towards(body, side); }

}  // namespace restep
