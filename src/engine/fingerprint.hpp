#pragma once

#include <cstdint>

namespace restep {

// A digest of what this Box2D library does with polygons, sleep, continuous collision and each of its joints. It tells
// apart builds that give the same version number. It uses Box2D alone, so no change to restep moves it.
std::uint64_t engine_fingerprint();

}  // namespace restep
