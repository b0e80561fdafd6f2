#pragma once

#include <map>

#include "engine/breakables.hpp"
#include "engine/contacts.hpp"
#include "engine/joints.hpp"
#include "engine/piece_cache.hpp"
#include "engine/sensors.hpp"

namespace restep {

// What is behind a World. Each class keeps its own state, and World's methods call them.
struct Engine : EngineCore {
  using EngineCore::EngineCore;

  // Updates the kinematic and breakable indexes after a change to the body.
  void index(BodyRecord& record);

  Joints joints{*this};
  Sensors sensors{*this};
  PieceCache pieces{*this};
  Breakables breakables;
  Contacts contacts{*this, breakables};
  std::map<Id, b2Body*> kinematic_bodies;
};

}  // namespace restep
