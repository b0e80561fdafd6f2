// The preloaded tap was compiled against restep's Box2D, and the program's library may have other layouts: 2.4.0 and
// 2.4.1 give the same version number, and B2_USER_SETTINGS changes sizes. So the tap builds a small world with that
// library, and looks whether each value is where it expects.
#pragma once

#include <box2d/box2d.h>
#include <sys/mman.h>

#include <array>
#include <cstring>

#include "../hook.hpp"
#include "values.hpp"

namespace restep_tap {

class LayoutProof {
 public:
  // `function` is any of the library's.
  explicit LayoutProof(const void* function) : library_(function) {}
  LayoutProof(const LayoutProof&) = delete;
  LayoutProof& operator=(const LayoutProof&) = delete;
  ~LayoutProof() {
    if (world_ != nullptr) call<void>("_ZN7b2WorldD1Ev", world_);
    if (memory_ != MAP_FAILED) munmap(memory_, slots * slot_size);
  }

  // Each step is safe, whatever the layout, once the earlier ones have held.
  bool holds() {
    return memory_ != MAP_FAILED && has_functions() && fits_world() && fits_bodies() && fits_fixture() && fits_joint();
  }

 private:
  static constexpr std::size_t slots = 4;
  static constexpr std::size_t slot_size = std::size_t{16} << 20;
  static constexpr const char* make_world = "_ZN7b2WorldC1ERK6b2Vec2";
  static constexpr const char* make_body = "_ZN7b2World10CreateBodyEPK9b2BodyDef";
  static constexpr const char* make_fixture = "_ZN6b2Body13CreateFixtureEPK7b2Shapef";
  static constexpr const char* make_joint = "_ZN7b2World11CreateJointEPK10b2JointDef";
  static constexpr const char* polygon_table = "_ZTV14b2PolygonShape";
  static constexpr const char* set_as_box = "_ZN14b2PolygonShape8SetAsBoxEff";
  static constexpr const char* define_hinge = "_ZN18b2RevoluteJointDef10InitializeEP6b2BodyS1_RK6b2Vec2";

  void* symbol(const char* name) const {
    void* own = symbol_near(library_, name);
    return own != nullptr ? own : global_symbol(name);
  }
  template <class Result, class... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(symbol(name))(arguments...);
  }
  // Zeros, with room for an object that is far larger than ours.
  template <class Object>
  Object* blank(std::size_t slot) const {
    return reinterpret_cast<Object*>(static_cast<char*>(memory_) + slot * slot_size);
  }

  bool has_functions() const {
    for (const char* name : {make_world, "_ZN7b2WorldD1Ev", make_body, make_fixture, polygon_table, set_as_box}) {
      if (symbol(name) == nullptr) return false;
    }
    return true;
  }

  bool fits_world() {
    const b2Vec2 gravity(3, -7);
    world_ = blank<b2World>(0);
    call<void>(make_world, world_, &gravity);
    return world_->GetGravity() == gravity && world_->GetWarmStarting() && !world_->GetSubStepping() &&
           world_->GetContactManager().m_allocator == static_cast<void*>(world_);
  }

  // The tap reads no b2BodyDef and no user data, so a body may differ in those.
  bool fits_bodies() {
    auto* definition = blank<b2BodyDef>(1);
    definition->type = b2_dynamicBody;
    definition->angularDamping = 5;
    for (b2Body*& body : bodies_) {
      definition->position.x += 2;
      body = call<b2Body*>(make_body, world_, definition);
      if (body->GetWorld() != world_ || body->GetPosition() != definition->position || body->GetAngularDamping() != 5)
        return false;
    }
    return world_->GetBodyCount() == 2;
  }

  bool fits_fixture() {
    auto* box = blank<b2PolygonShape>(2);
    void* const* table = static_cast<void* const*>(symbol(polygon_table)) + 2;  // Past the offset and the type's info.
    std::memcpy(static_cast<void*>(box), static_cast<const void*>(&table), sizeof table);
    box->m_type = b2Shape::e_polygon;
    call<void>(set_as_box, box, 1.0F, 2.0F);
    if (box->m_count != 4 || box->m_normals[0] != b2Vec2(0, -1)) return false;
    const SurfaceValues found = values_of(*call<b2Fixture*>(make_fixture, bodies_[0], box, 3.0F));
    return found.density == 3 && found.friction == 0.2F && found.restitution_threshold > 0 && found.category == 1 &&
           found.mask == 0xffff && bodies_[0]->GetMass() == 24;
  }

  // A Box2D that was linked into a plug-in may lack these functions, and the program then has no hinges.
  bool fits_joint() {
    if (symbol(define_hinge) == nullptr || symbol(make_joint) == nullptr) return true;
    auto* hinge = blank<b2RevoluteJointDef>(3);
    const b2Vec2 anchor(3, 1);
    call<void>(define_hinge, hinge, bodies_[0], bodies_[1], &anchor);
    if (hinge->bodyA != bodies_[0] || hinge->bodyB != bodies_[1] || hinge->localAnchorB != b2Vec2(-1, 1)) return false;
    hinge->type = e_revoluteJoint;
    hinge->upperAngle = 0.5F;
    hinge->motorSpeed = 6;
    JointValues found = values_of(*hinge);
    read_settings(*call<b2Joint*>(make_joint, world_, hinge), found);
    return found.limits[1] == 0.5F && found.motor_speed == 6;
  }

  const void* library_;
  void* memory_ =
      mmap(nullptr, slots* slot_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  b2World* world_ = nullptr;
  std::array<b2Body*, 2> bodies_{};
};

// Whether the tap can read the worlds of the library that has this function. If not, `obstacle` says why.
inline bool can_read_library(const void* function, Notice& obstacle) {
  const KeptErrno kept;
  const auto* version = static_cast<const b2Version*>(symbol_near(function, "b2_version"));
  if (version != nullptr && (version->major != 2 || version->minor != 4)) {
    obstacle = {Notice::other_version, {{version->major, version->minor}}};
    return false;
  }
  obstacle = {Notice::other_layout, {}};
  return version != nullptr && LayoutProof(function).holds();
}

}  // namespace restep_tap
