#include "run/drivers.hpp"

#include "program/diagnosis.hpp"
#include "program/program_driver.hpp"
#include "sim/scene_driver.hpp"

namespace restep {

std::unique_ptr<Driver> make_driver(const Scene& scene, const ProgramOptions& options) {
  if (scene.program) return std::make_unique<ProgramDriver>(scene, *scene.program, options);
  return std::make_unique<SceneDriver>(scene);
}

std::unique_ptr<Driver> make_driver(const Scene& scene, Reader& checkpoint, Restore mode) {
  ensure(can(scene, Ability::save), "a checkpoint is of a driver that can't save");
  return std::make_unique<SceneDriver>(scene, checkpoint, mode);
}

std::uint64_t program_hash(const Scene& scene) { return scene.program ? hash_of_program(*scene.program) : 0; }

bool can(const Scene& scene, Ability ability) {
  return !scene.program || has(ProgramDriver::abilities(*scene.program), ability);
}

void require(const Scene& scene, Ability ability, const char* what) {
  if (scene.program && !can(scene, ability))
    refuse(scene.program->at, "a [program] can't {}; make a scene of it with `restep record -o FILE.toml`", what);
}

}  // namespace restep
