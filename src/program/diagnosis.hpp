#pragma once

#include <cstdint>
#include <string>

#include "scene/spec/scene.hpp"

namespace restep {

// What restep learns from a program's file, without running it.

// Of its content. 0 if it has no file that can be read.
std::uint64_t hash_of_program(const ProgramSpec& program);
// A sentence on why the tap may have seen no step, and what to do.
std::string advice_for_unseen_engine(const ProgramSpec& program);

}  // namespace restep
