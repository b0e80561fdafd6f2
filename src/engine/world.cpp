#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "base/limits.hpp"
#include "engine/engine.hpp"

namespace restep {

namespace {

// Written so that NaN fails.
inline bool is_in_range(const b2Body& body) {
  constexpr auto far = static_cast<float>(limit::coordinate);
  const float sum =
      body.m_sweep.a * 0 + body.m_linearVelocity.x * 0 + body.m_linearVelocity.y * 0 + body.m_angularVelocity * 0;
  return std::abs(body.m_xf.p.x) <= far && std::abs(body.m_xf.p.y) <= far && sum == 0;
}

}  // namespace

Engine::Engine(const Scene& source)
    : scene(source),
      step_time(1.0F / narrow(source.solver.rate) / static_cast<float>(source.solver.substeps)),
      up(narrow(source.world.up())),
      world(narrow(source.world.gravity_or_default())) {
  check_box2d_library();
  constexpr std::size_t many_bodies = 500;
  if (scene.bodies.size() >= many_bodies) prefer_huge_pages();
  world.SetAllowSleeping(scene.solver.sleep);
  world.SetWarmStarting(scene.solver.warm_starting);
  world.SetContinuousPhysics(scene.solver.continuous);
  world.SetAutoClearForces(false);  // That walks every body, so `apply_force` turns it on for one step.
  world.SetContactListener(this);
  world.SetContactFilter(this);
  const b2BodyDef definition;
  anchor = world.CreateBody(&definition);
}

World::World(const Scene& scene) : engine_(std::make_unique<Engine>(scene)) {}

World::~World() {
  if (engine_->wrecked) std::ignore = engine_.release();
}

Vec World::gravity() const { return wide(engine_->world.GetGravity()); }

void World::set_gravity(Vec gravity) {
  engine_->world.SetGravity(narrow(gravity));
  engine_->bodies.for_each([](const BodyRecord& record) { record.body->SetAwake(true); });
}

void World::step() {
  Engine& engine = *engine_;
  // Box2D would put a slow platform to sleep, and stop it.
  for (const auto& [id, record] : engine.kinematic) {
    b2Body& body = *record->body;
    if (body.IsAwake() && (body.m_linearVelocity != b2Vec2_zero || body.m_angularVelocity != 0)) body.SetAwake(true);
  }
  for (const auto& [id, record] : engine.breakable)
    engine.jolts.try_emplace(id, Jolt{.start_velocity = record->body->m_linearVelocity});
  if (!engine.sensors.empty()) engine.note_start_poses();
  const Solver& solver = engine.scene.solver;
  const char* failure = guarded_step(engine.world, engine.step_time, static_cast<int>(solver.velocity_iterations),
                                     static_cast<int>(solver.position_iterations));
  engine.wrecked = failure != nullptr;
  engine.world.SetAutoClearForces(false);
  // One more step after a NaN can take minutes, and so can a search near one. Otherwise `observe` finds it in time.
  if (engine.wrecked || solver.substeps > 1 || !engine.sensors.empty() || !engine.kinematic.empty()) {
    engine.bodies.for_each([&](const BodyRecord& record) {
      if (engine.runaway == no_id && !is_in_range(*record.body)) engine.runaway = record.id;
    });
  }
  if (engine.runaway != no_id) return;
  if (engine.wrecked) break_run("the engine gave up: `{}` is false", failure);
  engine.break_joints();
}

std::vector<Id> World::jolted() {
  std::vector<Id> ids;
  for (const auto& [id, record] : engine_->breakable) {
    const b2Body& body = *record->body;
    const auto jolt = engine_->jolts.find(id);
    if (jolt == engine_->jolts.end()) continue;
    // Contacts that only hold a body up against a push don't change its velocity, and a push alone is no contact.
    const double by_contacts = length(jolt->second.contact_impulse) * body.m_invMass;
    if (std::min(by_contacts, length(wide(body.m_linearVelocity - jolt->second.start_velocity))) > record->break_speed)
      ids.push_back(id);
  }
  engine_->jolts.clear();
  return ids;
}

void World::finish_frame(std::vector<Event>& events) {
  engine_->note_dormant_pairs();
  engine_->add_contact_events(events);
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
  Id* id = ids.data();
  BodyState* state = states.data();
  engine.bodies.for_each([&](BodyRecord& record) {
    const b2Body& body = *record.body;
    const bool awake = body.IsAwake();
    *id++ = record.id;
    std::array<float, BodyState::field_count>& values = (state++)->values;
    values = {body.m_xf.p.x,           body.m_xf.p.y,          body.m_sweep.a,     body.m_linearVelocity.x,
              body.m_linearVelocity.y, body.m_angularVelocity, awake ? 1.0F : 0.0F};
    if (scale != 1) {
      for (const auto field : {BodyState::x, BodyState::y, BodyState::vx, BodyState::vy})
        values[field] = narrow(values[field] * scale);
    }
    if (!awake && !record.was_awake) return;
    if (awake != std::exchange(record.was_awake, awake))
      events.push_back({.type = awake ? EventType::wake : EventType::sleep, .a = record.id});
    if (!is_in_range(body) && engine.runaway == no_id) engine.runaway = record.id;
    const bool too_fast =
        body.m_linearVelocity.LengthSquared() > top_speed * top_speed || std::abs(body.m_angularVelocity) > top_spin;
    if (too_fast && !record.is_character && engine.capped == no_id) engine.capped = record.id;
  });
}

Id World::runaway() const { return engine_->runaway; }

Id World::capped() const { return engine_->capped; }

}  // namespace restep
