#include "sim/scene_driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/life_cycle.hpp"

namespace restep {

SceneDriver::SceneDriver(const Scene& scene) : run_(scene) { create_scene(run_); }

SceneDriver::SceneDriver(const Scene& scene, Reader& reader, Restore mode) : run_(scene, reader, mode) {
  run_.entities.restore(reader);
}

// The order is part of the snapshot format.
template <class Self, class Tally, class Archive>
void SceneDriver::transfer_state(Self& self, Tally& tally, Archive& archive) {
  auto& run = self.run_;
  archive(run.frame, tally.hash, tally.digest, tally.event_count, run.events, run.probes, run.gone, run.forces,
          run.moves, run.characters, run.actions, run.queries, tally.expectations, run.history,
          self.speed_capped_body_);
  if (archive.version() >= 2) archive(run.has_stopped);
}

void SceneDriver::save(Writer& writer, const RunTally& tally) const {
  run_.world.save(writer);
  run_.entities.save(writer);
  transfer_state(*this, tally, writer);
}

void SceneDriver::restore(Reader& reader, RunTally& tally) {
  transfer_state(*this, tally, reader);
  const auto has_material = [&](const Event& event) {
    return std::max(event.material_a, event.material_b) <= run_.scene.materials.size();
  };
  reader.require(std::ranges::all_of(run_.events, has_material), "its state doesn't fit its scene");
}

void SceneDriver::react(const std::vector<Event>& events) {
  run_.moves.stop_arrived(run_.entities);
  run_.actions.apply(events);
}

void SceneDriver::advance(std::span<const double> /*inputs*/) {
  Run& run = run_;
  World& world = run.world;
  run.forces.begin_frame();
  run.characters.pre_step();
  for (std::int64_t left = run.scene.solver.substeps; left > 0; --left) {
    run.forces.apply();
    run.areas.apply();
    world.step();
    check_range();
    if (left == 1) {
      run.moves.finish();
      run.characters.move();
    }
    world.sense();
  }
  run.forces.end_frame();
  for (const Id body : world.take_broken_bodies()) break_body(run, body);
  std::vector<Event>& events = run.events;
  world.finish_frame(events);
  for (const Event& event : events) {
    if (event.type == EventType::joint_break && run.entities.exists(event.a)) remove_entity(run, event.a, {});
  }
}

void SceneDriver::check_range() const {
  if (const Id id = run_.world.first_out_of_range_body(); id != no_id) break_out_of_range(run_, id);
}

void SceneDriver::read_poses(std::vector<Id>& ids, std::vector<BodyState>& states, std::vector<Event>& changes) {
  run_.world.observe(ids, states, changes);
  check_range();
  if (const Id capped = run_.world.first_speed_capped_body(); speed_capped_body_.empty() && capped != no_id)
    speed_capped_body_ = run_.entities.name(capped);
}

void SceneDriver::annotate(Frame& frame, bool lists_contacts) {
  if (lists_contacts) frame.contacts = run_.world.contact_points();
  chronicle_.add_notes(run_, frame.notes);
}

std::vector<Diagnostic> SceneDriver::warnings() const {
  const Scene& scene = run_.scene;
  std::vector<Diagnostic> found;
  const Node* warned = nullptr;
  // With [explore], this run is one play of many, and the search tells which actions never fire.
  const bool is_whole_story = !scene.explore && (run_.frame >= scene.horizon || run_.has_stopped);
  for (std::size_t i = 0; i < scene.actions.size() && is_whole_story; ++i) {
    const Action& action = scene.actions[i];
    if (!run_.actions.has_fired(i) && action.schedule.first() < run_.frame &&
        std::exchange(warned, action.table) != action.table)
      found.push_back(warning_at(action.origin.at, "this action never fired"));
  }
  if (!speed_capped_body_.empty()) {
    const double cap = 2 * scene.solver.rate * static_cast<double>(scene.solver.substeps) * run_.scale();
    const auto own = scene.ids.find(speed_capped_body_);
    const Location at = own != scene.ids.end() && run_.entities.kind(own->second) == Kind::body
                            ? scene.bodies[scene.entries[own->second - 1].index].at
                            : Location{};
    found.push_back(warning_at(
        at,
        fmt::format(
            "the engine capped the speed of `{}` at {:g} units a second, or a quarter turn a step; raise `substeps`",
            speed_capped_body_, cap)));
  }
  return found;
}

}  // namespace restep
