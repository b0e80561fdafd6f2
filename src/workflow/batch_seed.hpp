#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/diagnostic.hpp"
#include "report/dump/manifest.hpp"
#include "scene/load/document.hpp"
#include "workflow/batch_plan.hpp"

namespace restep {

struct SeedResult {
  BatchRun run;
  SeedRow row;
  Exit exit = Exit::broke;
  std::string error_kind;                     // See Error::kind.
  bool outputs_failed = false;                // A full disk or a wrong option: the next seed would fare no better.
  std::map<std::string, std::string> tables;  // As in SeedTables.
};

template <class Archive>
void transfer(Archive& archive, SeedResult& result) {
  archive(result.run.seed, result.run.variant, result.row, result.exit, result.error_kind, result.outputs_failed,
          result.tables);
}

// Makes the runs of a batch, in a worker.
class SeedRunner {
 public:
  // The scene's files are read here, so that an edit during the batch changes nothing.
  SeedRunner(const BatchRequest& given, const BatchPlan& plan);

  SeedResult run(const BatchRun& run);
  // After its last run.
  void finish() { controller_.reset(); }

 private:
  ScenePtr compile_scene(const BatchRun& run) const;
  void play(const ScenePtr& scene, SeedResult& result);

  const BatchRequest& given_;
  const BatchPlan& plan_;
  std::optional<SceneDocument> document_;  // Nothing if each run has its own log.
  std::optional<Controller> controller_;
};

}  // namespace restep
