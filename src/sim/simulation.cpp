#include "sim/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/archive.hpp"
#include "base/hash.hpp"
#include "sim/character/characters.hpp"
#include "sim/entity_info.hpp"
#include "sim/life_cycle.hpp"
#include "sim/program/program_mirror.hpp"
#include "sim/script/expectations.hpp"
#include "sim/script/runtime_context.hpp"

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

// The order is part of the snapshot format.
template <class Self, class Archive>
void Simulation::transfer_state(Self& self, Archive& archive) {
  Run& run = *self.run_;
  archive(run.frame, self.hash_, self.digest_, self.event_count_, run.events, run.probes, run.gone, run.forces,
          run.moves, run.characters, run.actions, run.queries, run.expectations, run.history, self.speed_capped_body_);
  if (archive.version() >= 2) archive(run.has_stopped);
}

// A broken invariant is our bug, unless the state came from a file.
template <class Work>
void Simulation::blaming_snapshot(const Work& work) const {
  try {
    work();
  } catch (const InternalError&) {
    if (snapshot_path_.empty()) throw;
    refuse_file(snapshot_path_, "the stored state is damaged: it doesn't fit its scene");
  }
}

Simulation::Simulation(ScenePtr scene, const RunOptions& options)
    : scene_(std::move(scene)), options_(options), run_(std::make_unique<Run>(*scene_)) {
  if (scene_->program) {
    options_.program.launch.frames = last_frame();
    mirror_ = std::make_unique<ProgramMirror>(*run_, options_.program);
  }
  run_->probes.steer(options.steering);
  create_scene(*run_);
  naming_frame(0, [&] {
    mirror_ ? mirror_->advance() : run_->actions.apply_setup();
    forget_setup();
    record();
  });
}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

// What happened before frame 0 is no news.
void Simulation::forget_setup() {
  for (const Id id : std::exchange(run_->gone, {})) run_->entities.purge(id);
  std::erase_if(run_->notes, [&](const Note& note) { return note.a != no_id && !run_->entities.exists(note.a); });
  run_->changed.clear();
  run_->events.clear();
}

ExpectationResults Simulation::judgement() const {
  const FrameNumber last = summary_.last_frame;
  RunEnding ending = RunEnding::unfinished;
  if (last >= last_frame()) ending = last < scene_->horizon ? RunEnding::frames_option : RunEnding::last_frame;
  if (run_->has_stopped) ending = has_met_stop_condition() ? RunEnding::stop_when : RunEnding::program_quit;
  ExpectationResults results = run_->expectations.sum_up(last, ending);
  if (mirror_ && (run_->has_stopped || number() >= scene_->horizon)) {
    for (const Diagnostic& error : mirror_->unchecked_expectations())
      results.failures.push_back(
          {.kind = FailureKind::nothing_judged, .frame = last, .name = error.message, .diagnostic = error});
  }
  return results;
}

std::optional<double> Simulation::value_of(const Term& term) {
  RuntimeEvalContext context(*run_, {});
  try {
    return evaluate(term, context);
  } catch (const ExpressionError&) {
    return std::nullopt;
  }
}

bool Simulation::has_met_stop_condition() const { return run_->has_stopped && !(mirror_ && mirror_->has_ended()); }

Simulation::Simulation(ScenePtr scene, const SavedState& saved, const RunOptions& options)
    : scene_(std::move(scene)), options_(options), snapshot_path_(saved.path) {
  if (scene_->program) refuse_file(saved.path, "a snapshot can't hold a [program], and never starts one");
  Reader reader(saved.bytes, saved.path, saved.version);
  blaming_snapshot([&] {
    run_ = std::make_unique<Run>(*scene_, reader, saved.mode);
    run_->entities.restore(reader);
  });
  transfer_state(*this, reader);
  run_->probes.steer(options.steering);
  const auto has_material = [&](const Event& event) {
    return std::max(event.material_a, event.material_b) <= scene_->materials.size();
  };
  reader.require(
      reader.at_end() && number() >= 0 && number() <= limit::frames && std::ranges::all_of(run_->events, has_material),
      "its state doesn't fit its scene");

  summary_ = {.last_frame = number(), .digest = digest_, .events = event_count_};
}

void Simulation::save(Writer& writer) const {
  refuse_program(*scene_, "be saved in a snapshot");
  run_->world.save(writer);
  run_->entities.save(writer);
  transfer_state(*this, writer);
}

void Simulation::advance() {
  Run& run = *run_;
  // The last frame's events still name what has gone, and its actions must see them.
  const std::vector<Id> gone = std::exchange(run.gone, {});
  frame_.events.swap(run.events);
  run.events.clear();
  run.changed.clear();
  run.notes.clear();
  blaming_snapshot([&] {
    run.moves.stop_arrived(run.entities);
    naming_frame(run.frame, [&] { run.actions.apply(frame_.events); });
    for (const Id id : gone) run.entities.purge(id);
    naming_frame(run.frame + 1, [&] {
      mirror_ ? mirror_->advance() : step();
      ++run.frame;
      record();
    });
  });
}

void Simulation::step() {
  Run& run = *run_;
  World& world = run.world;
  run.forces.begin_frame();
  run.characters.pre_step();
  for (std::int64_t left = scene_->solver.substeps; left > 0; --left) {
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
    if (event.type == EventType::joint_break && run_->entities.exists(event.a)) remove_entity(run, event.a, {});
  }
}

void Simulation::check_range() const {
  const Id id = run_->world.first_out_of_range_body();
  if (id == no_id) return;
  const Vec at = run_->world.body(id).pose.origin;
  const double extent = scene_->world.extent;
  const std::string what = std::isfinite(at.x + at.y) && std::max(std::abs(at.x), std::abs(at.y)) > extent
                               ? fmt::format("is more than {:g} km away", extent / 1000)
                               : "is no longer finite";
  const Location scene{.file = &scene_->files->front()};
  Error error(Exit::broke,
              {error_at(scene, fmt::format("the body `{}` {}; it fell out of the world, or the solver blew up",
                                           run_->entities.name(id), what))});
  error.kind = "a body is out of range";
  error.subjects = {run_->entities.name(id)};
  throw Error(error);
}

void Simulation::record() {
  Run& run = *run_;
  run.world.observe(frame_.ids, frame_.states, run.events);
  has_poses_ = true;
  is_filled_ = false;
  check_range();
  if (const Id capped = run.world.first_speed_capped_body(); speed_capped_body_.empty() && capped != no_id)
    speed_capped_body_ = run.entities.name(capped);
  run.probes.invalidate();
  run.probes.read_inputs();
  run.history.begin_frame();
  run.queries.run_due();
  run.probes.evaluate_all();
  run.history.record();
  const bool is_blank = mirror_ && mirror_->is_blank();
  if (const Formula& stop = scene_->header.stop_when; stop && !is_blank)
    run.has_stopped = RuntimeEvalContext(run, {}).value_of(stop) != 0;
  if (mirror_ && mirror_->has_ended()) run.has_stopped = true;
  hash_ = frame_hash();
  digest_ = hash_mix(digest_, hash_);
  event_count_ += run.events.size();
  summary_ = {.last_frame = run.frame,
              .digest = digest_,
              .bodies = frame_.ids.size() - run.characters.count(),
              .events = event_count_};
  if (options_.judges_expectations && !is_blank) run.expectations.judge_due();
}

// By names, not ids, so that it depends on nothing that a user can't observe.
std::uint64_t Simulation::frame_hash() {
  const Registry& entities = run_->entities;
  if (frame_.ids != named_ids_) {
    std::vector<std::uint64_t> hashes;
    hashes.reserve(frame_.ids.size());
    for (std::size_t old = 0; const Id id : frame_.ids) {
      while (old < named_ids_.size() && named_ids_[old] < id) ++old;
      hashes.push_back(old < named_ids_.size() && named_ids_[old] == id ? name_hashes_[old] : entities.name_hash(id));
    }
    named_ids_ = frame_.ids;
    name_hashes_ = std::move(hashes);
    names_hash_ = hash_text(bytes_of<std::uint64_t>(name_hashes_));
  }
  std::uint64_t hash = hash_text(bytes_of<BodyState>(frame_.states), frame_.ids.empty() ? 0 : names_hash_);
  for (const Event& event : run_->events) {
    const auto name = [&](Id id) { return id != no_id ? entities.name_hash(id) : 0; };
    std::array<std::uint64_t, 8> words{static_cast<std::uint64_t>(event.type), name(event.a), name(event.b),
                                       name(event.collider_a), name(event.collider_b)};
    std::memcpy(&words[5], event.numbers.data(), sizeof event.numbers);
    hash = hash_text(bytes_of<std::uint64_t>(words), hash);
  }
  const std::vector<double>& probes = run_->probes.values();
  return probes.empty() ? hash : hash_text(bytes_of<double>(probes), hash);
}

const Frame& Simulation::frame() {
  if (!std::exchange(has_poses_, true)) {
    std::vector<Event> none;
    run_->world.observe(frame_.ids, frame_.states, none);
    summary_.bodies = frame_.ids.size() - run_->characters.count();
  }
  if (std::exchange(is_filled_, true)) return frame_;
  frame_.number = number();
  frame_.hash = hash();
  frame_.events = run_->events;
  frame_.probes = run_->probes.values();
  frame_.gone = run_->gone;
  frame_.query_shapes = run_->queries.shapes();
  frame_.entities.clear();
  return frame_;
}

Frame& Simulation::describe_frame(bool everything) {
  frame();
  frame_.notes = run_->notes;
  std::vector<Id> ids = everything ? run_->entities.all() : run_->changed;
  if (everything) ids.insert(ids.end(), frame_.gone.begin(), frame_.gone.end());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  frame_.entities.clear();
  blaming_snapshot([&] {
    for (const Id id : ids) frame_.entities.push_back(entity_info(*run_, id));
  });
  return frame_;
}

std::vector<Diagnostic> Simulation::warnings() const {
  if (mirror_) return mirror_->program().warnings();
  std::vector<Diagnostic> found;
  const Node* warned = nullptr;
  for (std::size_t i = 0; i < scene_->actions.size() && (number() >= scene_->horizon || run_->has_stopped); ++i) {
    const Action& action = scene_->actions[i];
    if (!run_->actions.has_fired(i) && action.schedule.first() < number() &&
        std::exchange(warned, action.table) != action.table)
      found.push_back(warning_at(action.origin.at, "this action never fired"));
  }
  if (!speed_capped_body_.empty()) {
    const double cap = 2 * scene_->solver.rate * static_cast<double>(scene_->solver.substeps) * run_->scale();
    const auto own = scene_->ids.find(speed_capped_body_);
    const Location at = own != scene_->ids.end() && run_->entities.kind(own->second) == Kind::body
                            ? scene_->bodies[scene_->entries[own->second - 1].index].at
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
