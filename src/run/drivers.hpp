#pragma once

#include <cstdint>
#include <memory>

#include "driver/driver.hpp"
#include "engine/world.hpp"
#include "program/program_run.hpp"

namespace restep {

// The driver that a scene asks for. drivers.cpp is the one place that knows which there are, and what each can do.
std::unique_ptr<Driver> make_driver(const Scene& scene, const ProgramOptions& options);
// Reads the first part of a checkpoint; Driver::restore reads the rest.
std::unique_ptr<Driver> make_driver(const Scene& scene, Reader& checkpoint, Restore mode);

// Of what a run depends on besides the scene's sources: RunInfo::program_hash, as a run would have it now.
std::uint64_t program_hash(const Scene& scene);

bool can(const Scene& scene, Ability ability);
// Refuses a scene whose driver lacks the ability. `what` is "be measured", for example.
void require(const Scene& scene, Ability ability, const char* what);

}  // namespace restep
