#pragma once

#include <span>
#include <string>
#include <vector>

#include "driver/driver.hpp"
#include "sim/chronicle.hpp"
#include "sim/run.hpp"

namespace restep {

// Simulates a scene: fires its actions, steps Box2D, moves its characters and runs its queries.
class SceneDriver final : public Driver {
 public:
  explicit SceneDriver(const Scene& scene);
  // Reads the world and the entities of a checkpoint. `restore` reads the rest.
  SceneDriver(const Scene& scene, Reader& reader, Restore mode);

  RunView& view() override { return run_; }
  void start() override { run_.actions.apply_setup(); }
  void react(const std::vector<Event>& events) override;
  // Actions read the inputs as they read probes.
  void advance(std::span<const double> inputs) override;
  void read_poses(std::vector<Id>& ids, std::vector<BodyState>& states, std::vector<Event>& changes) override;
  void measure() override { run_.queries.run_due(); }
  void save(Writer& writer, const RunTally& tally) const override;
  void restore(Reader& reader, RunTally& tally) override;
  std::span<const QueryShape> query_shapes() const override { return run_.queries.shapes(); }
  void annotate(Frame& frame, bool lists_contacts) override;
  // Of actions that never fired, and of the speed cap.
  std::vector<Diagnostic> warnings() const override;

 private:
  template <class Self, class Tally, class Archive>
  static void transfer_state(Self& self, Tally& tally, Archive& archive);
  void check_range() const;

  Run run_;
  Chronicle chronicle_;
  std::string speed_capped_body_;  // The first that met the engine's speed cap.
};

}  // namespace restep
