#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "driver/driver.hpp"
#include "program/body_names.hpp"
#include "program/program_run.hpp"
#include "program/program_sides.hpp"
#include "program/program_world.hpp"

namespace restep {

// Shows what a [program] does as a run, so that outputs, goldens and expectations work as for any scene.
class ProgramDriver final : public Driver {
 public:
  static unsigned abilities(const ProgramSpec& spec) {
    return spec.table ? bits(Ability::steer) : bits(Ability::steer, Ability::lockstep);
  }

  // Starts the program, and waits for its first step.
  ProgramDriver(const Scene& scene, const ProgramSpec& spec, ProgramOptions options);

  RunView& view() override { return world_; }
  void start() override { take_frame(); }
  void advance(std::span<const double> /*inputs*/) override { take_frame(); }
  void read_poses(std::vector<Id>& ids, std::vector<BodyState>& states, std::vector<Event>& changes) override {
    world_.read_poses(ids, states, changes);
  }
  void measure() override;
  void describe_run(RunInfo& info) const override;
  std::vector<Diagnostic> warnings() const override { return program_.warnings(); }
  // For each name in the scene that nothing has had, or else for each forbidden event that couldn't have happened.
  std::vector<Diagnostic> vacuous_expectations() const override;

 private:
  struct Touching {
    int contacts = 0;  // A chain has one for each edge.
    Event event;       // Its sides, and the type of its begin.
  };

  void take_frame();
  void take_probes(const std::map<std::string, double>& probes);
  Id id_of(ProgramKey key, Kind kind) const;
  Id existing(ProgramKey key) const;
  void leave_world();
  void create(EntityChange& change);
  void update(const EntityChange& change);
  void destroy(Id id);
  void add_touches(const std::vector<restep_tap::TouchChange>& touches);
  void add_notes(ProgramFrame& frame);

  const ProgramSpec& spec_;
  std::function<void(const ProgramFrame&)> on_frame_;
  std::uint64_t program_hash_;
  std::string engine_;  // As in RunInfo.
  ProgramWorld world_;
  ProgramRun program_;
  BodyNames names_{world_, spec_};
  ProgramSides sides_{world_.scene};
  std::unordered_map<ProgramKey, Id> ids_;
  std::unordered_map<Id, ProgramKey> keys_;
  std::vector<Id> created_;  // In this frame.
  std::vector<Id> leaving_;  // Destroyed in the last frame.
  std::map<std::pair<Id, Id>, Touching> touching_;
  std::vector<double> inputs_;
  std::map<std::string, double> unlisted_probes_;  // Set by the game, and no column of the run.
};

}  // namespace restep
