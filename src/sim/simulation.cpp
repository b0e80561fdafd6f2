#include "sim/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/archive.hpp"
#include "base/hash.hpp"
#include "sim/characters.hpp"
#include "sim/expectations.hpp"
#include "sim/live_reading.hpp"

namespace restep {

namespace {

template <class Work>
void naming_frame(FrameNumber frame, const Work& work) {
  try {
    work();
  } catch (Error& error) {
    for (Diagnostic& diagnostic : error.diagnostics)
      diagnostic.message = fmt::format("at frame {}: {}", frame, diagnostic.message);
    throw;
  }
}

}  // namespace

Simulation::Simulation(ScenePtr scene) : scene_(std::move(scene)), run_(*scene_) {
  fit_state();
  create_scene(run_);
  naming_frame(0, [&] { record(); });
}

Simulation::Simulation(ScenePtr scene, std::string_view state, Restore mode, const std::string& source,
                       std::uint32_t version)
    : Simulation(std::move(scene), Reader(state, source, version), mode) {}

Simulation::Simulation(ScenePtr scene, Reader&& reader, Restore mode)
    : scene_(std::move(scene)), run_(*scene_, reader, mode) {
  run_.things.restore(reader);
  State& state = run_.state;
  reader(state);
  const auto is_known = [&](const auto& memory) { return memory.first.first < scene_->memories.size(); };
  const auto has_material = [&](const Event& event) {
    return std::max(event.material_a, event.material_b) <= scene_->materials.size();
  };
  reader.require(reader.at_end() && state.frame >= 0 && state.frame <= limit::frames &&
                     std::ranges::all_of(state.memories, is_known) && std::ranges::all_of(state.events, has_material),
                 "its state doesn't fit its scene");
  fit_state();
  run_.probed.assign(run_.probed.size(), true);
  summary_ = {.last_frame = state.frame, .digest = state.digest, .events = state.event_count};
}

void Simulation::fit_state() {
  State& state = run_.state;
  state.firings.resize(scene_->actions.size());
  state.queries.resize(scene_->queries.size());
  state.tallies.resize(scene_->expectations.size());
  state.probes.resize(scene_->probes.size());
  run_.probed.resize(scene_->probes.size());
}

void Simulation::save(Writer& writer) const {
  run_.world.save(writer);
  run_.things.save(writer);
  writer(run_.state);
}

void Simulation::advance() {
  State& state = run_.state;
  // The last frame's events still name what has gone, and its actions must see them.
  const std::vector<Id> gone = std::exchange(state.gone, {});
  frame_.events.swap(state.events);
  state.events.clear();
  run_.changed.clear();
  naming_frame(state.frame, [&] { apply_actions(run_, frame_.events); });
  for (const Id id : gone) run_.things.forget(id);
  naming_frame(state.frame + 1, [&] {
    step();
    ++state.frame;
    record();
  });
}

void Simulation::step() {
  World& world = run_.world;
  std::erase_if(run_.pushes, [&](const Push& push) { return !run_.things.exists(push.body); });
  for (const auto& held : run_.state.held) run_.pushes.push_back(held.second);
  const std::vector<Footing> footings = brace_characters(run_);
  for (std::int64_t left = scene_->solver.substeps; left > 0; --left) {
    // The engine clears forces after each of its steps.
    for (const Push& push : run_.pushes) world.apply_force(push.body, push.force, push.torque, push.keeps_awake);
    apply_areas(run_);
    world.step();
    check_range();
    if (left == 1) {
      finish_moves(run_);
      move_characters(run_, footings);
    }
    world.sense();
  }
  run_.pushes.clear();
  for (const Id body : world.jolted()) break_body(run_, body);
  std::vector<Event>& events = run_.state.events;
  world.finish_frame(events);
  for (const Event& event : events) {
    if (event.type == EventType::joint_break && run_.things.exists(event.a)) remove_thing(run_, event.a, {});
  }
}

void Simulation::check_range() const {
  const Id id = run_.world.runaway();
  if (id == no_id) return;
  const Vec at = run_.world.body(id).pose.origin;
  const char* what = std::isfinite(at.x + at.y) && std::max(std::abs(at.x), std::abs(at.y)) > limit::coordinate
                         ? "is more than 10 km away"
                         : "is no longer finite";
  const Location scene{.file = &*std::ranges::find(scene_->files, scene_->recipe.files[0].first, &SourceFile::name)};
  throw Error(Exit::broke,
              {error_at(scene, fmt::format("the body `{}` {}; it fell out of the world, or the solver blew up",
                                           run_.things.name(id), what))});
}

void Simulation::record() {
  State& state = run_.state;
  run_.world.observe(frame_.ids, frame_.states, state.events);
  observed_ = true;
  copied_ = false;
  check_range();
  if (const Id capped = run_.world.capped(); state.capped.empty() && capped != no_id)
    state.capped = run_.things.name(capped);
  run_.looks.clear();
  run_.probed.assign(run_.probed.size(), false);
  age_memories(run_);
  run_queries(run_);
  record_probes_and_memories(run_);
  state.hash = frame_hash();
  state.digest = hash_mix(state.digest, state.hash);
  state.event_count += state.events.size();
  summary_ = {.last_frame = state.frame,
              .digest = state.digest,
              .bodies = frame_.ids.size() - state.walkers.size(),
              .events = state.event_count};
  judge_expectations(run_);
}

// By names, not ids, so that it depends on nothing that a user can't observe.
std::uint64_t Simulation::frame_hash() {
  const Registry& things = run_.things;
  if (frame_.ids != named_ids_) {
    std::vector<std::uint64_t> hashes;
    hashes.reserve(frame_.ids.size());
    for (std::size_t old = 0; const Id id : frame_.ids) {
      while (old < named_ids_.size() && named_ids_[old] < id) ++old;
      hashes.push_back(old < named_ids_.size() && named_ids_[old] == id ? name_hashes_[old] : things.name_hash(id));
    }
    named_ids_ = frame_.ids;
    name_hashes_ = std::move(hashes);
    names_hash_ = hash_text(bytes_of<std::uint64_t>(name_hashes_));
  }
  std::uint64_t hash = hash_text(bytes_of<BodyState>(frame_.states), frame_.ids.empty() ? 0 : names_hash_);
  for (const Event& event : run_.state.events) {
    const auto name = [&](Id id) { return id != no_id ? things.name_hash(id) : 0; };
    std::array<std::uint64_t, 8> words{static_cast<std::uint64_t>(event.type), name(event.a), name(event.b),
                                       name(event.collider_a), name(event.collider_b)};
    std::memcpy(&words[5], event.numbers.data(), sizeof event.numbers);
    hash = hash_text(bytes_of<std::uint64_t>(words), hash);
  }
  return run_.state.probes.empty() ? hash : hash_text(bytes_of<double>(run_.state.probes), hash);
}

const Frame& Simulation::frame() {
  if (!std::exchange(observed_, true)) {
    std::vector<Event> none;
    run_.world.observe(frame_.ids, frame_.states, none);
    summary_.bodies = frame_.ids.size() - run_.state.walkers.size();
  }
  if (std::exchange(copied_, true)) return frame_;
  frame_.number = number();
  frame_.hash = hash();
  frame_.events = run_.state.events;
  frame_.probes = run_.state.probes;
  frame_.gone = run_.state.gone;
  frame_.looks.swap(run_.looks);
  frame_.figures.clear();
  return frame_;
}

const Frame& Simulation::describe_frame(bool everything) {
  frame();
  std::vector<Id> ids = everything ? run_.things.all() : run_.changed;
  if (everything) ids.insert(ids.end(), frame_.gone.begin(), frame_.gone.end());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  frame_.figures.clear();
  for (const Id id : ids) frame_.figures.push_back(figure_of(run_, id));
  return frame_;
}

RunEnd Simulation::summary() const { return summary_; }

Judgement Simulation::judgement() const { return sum_up_expectations(run_, summary_.last_frame); }

std::vector<Diagnostic> Simulation::warnings() const {
  std::vector<Diagnostic> found;
  const Node* warned = nullptr;
  for (std::size_t i = 0; i < scene_->actions.size() && number() >= scene_->horizon; ++i) {
    const Action& action = scene_->actions[i];
    if (run_.state.firings[i] == 0 && std::exchange(warned, action.table) != action.table)
      found.push_back(warning_at(action.origin.at, "this action never fired"));
  }
  if (!run_.state.capped.empty()) {
    const double cap = 2 * scene_->solver.rate * static_cast<double>(scene_->solver.substeps) * run_.scale();
    const auto own = scene_->ids.find(run_.state.capped);
    const Location at = own != scene_->ids.end() && run_.things.kind(own->second) == Kind::body
                            ? scene_->bodies[scene_->entries[own->second - 1].index].at
                            : Location{};
    found.push_back(warning_at(
        at,
        fmt::format(
            "the engine capped the speed of `{}` at {:g} units a second, or a quarter turn a step; raise `substeps`",
            run_.state.capped, cap)));
  }
  return found;
}

}  // namespace restep
