#pragma once

#include "model/scene_sources.hpp"

namespace restep {

// This program, its engine, and a fingerprint of their arithmetic on this machine.
const Platform& this_platform();

}  // namespace restep
