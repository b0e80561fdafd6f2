// The preloaded tap's end of the bridge.
#pragma once

#include <array>

#include "../worlds.hpp"
#include "watcher.hpp"

namespace restep_tap {
namespace {

using BridgedWorlds = Worlds<char, BridgedWatcher>;

// `Worlds` tells worlds apart by address, and Box2D 3 by a 16-bit number.
const char* address_of(int world) {
  static std::array<char, 1U << 16U> places{};
  return &places[static_cast<std::uint16_t>(world)];
}

void add_bridged_world(int world, std::uint32_t id, const int* version, const RestepReader* reader) {
  if (!Link::instance().is_open()) return;
  const Notice obstacle{Notice::other_version, {{version[0], version[1]}}};
  const bool is_known = version[0] == 3 && version[1] <= 2;
  BridgedWorlds::instance().add(address_of(world), is_known ? nullptr : &obstacle,
                                BridgedWorld{id, {{version[0], version[1], version[2]}}, reader});
}

void remove_bridged_world(int world) { BridgedWorlds::instance().remove(address_of(world)); }

void note_bridged_call(const RestepCall* call) {
  if (const auto watcher = BridgedWorlds::instance().find(address_of(call->world))) watcher->note_call(*call);
}

void step_bridged_world(int world, float time, int substeps, void (*step)(void*), void* context) {
  const auto watcher = BridgedWorlds::instance().begin_step(address_of(world));
  if (!watcher) return step(context);
  watcher->step(time, substeps, [&] { step(context); });
  BridgedWorlds::instance().end_step();
}

}  // namespace

// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" __attribute__((visibility("default"))) const RestepBridge* restep_bridge_1() {
  static const RestepBridge bridge{add_bridged_world, remove_bridged_world, note_bridged_call, step_bridged_world};
  return Link::instance().is_open() ? &bridge : nullptr;
}

}  // namespace restep_tap
