#include "run/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "base/archive.hpp"
#include "base/hash.hpp"
#include "driver/entity_info.hpp"
#include "driver/inputs.hpp"
#include "driver/runtime_context.hpp"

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

// A broken invariant is our bug, unless the state came from a file.
template <class Work>
void Session::blaming_snapshot(const Work& work) const {
  try {
    work();
  } catch (const InternalError&) {
    if (snapshot_path_.empty()) throw;
    refuse_file(snapshot_path_, "the stored state is damaged: it doesn't fit its scene");
  }
}

void Session::attach(std::unique_ptr<Driver> driver) {
  driver_ = std::move(driver);
  view_ = &driver_->view();
  tally_ = std::make_unique<RunTally>(*view_);
  if (options_.inputs != nullptr || scene_->inputs.list.empty()) return;
  own_inputs_ = std::make_unique<InputPlayer>(*scene_);
  options_.inputs = own_inputs_.get();
}

Session::Session(ScenePtr scene, const RunOptions& options) : scene_(std::move(scene)), options_(options) {
  options_.program.launch.frames = last_frame();
  attach(make_driver(*scene_, options_.program));
  naming_frame(0, [&] {
    driver_->start();
    forget_setup();
    record();
  });
}

// Setup actions produce no events.
void Session::forget_setup() {
  for (const Id id : std::exchange(view_->gone, {})) view_->entities.purge(id);
  std::erase_if(view_->notes, [&](const Note& note) { return note.a != no_id && !view_->entities.exists(note.a); });
  view_->changed.clear();
  view_->events.clear();
}

ExpectationResults Session::judgement() const {
  const FrameNumber last = summary_.last_frame;
  RunEnding ending = RunEnding::unfinished;
  if (last >= last_frame()) ending = last < scene_->horizon ? RunEnding::frames_option : RunEnding::last_frame;
  if (view_->has_stopped) ending = has_met_stop_condition() ? RunEnding::stop_when : RunEnding::program_quit;
  ExpectationResults results = expectations().sum_up(last, ending);
  if (ending == RunEnding::program_quit && scene_->header.frames && last > 0) {
    const std::string message = fmt::format("{}, before frame {}", describe(ending, last), last_frame());
    results.failures.push_back({.kind = FailureKind::cut_short,
                                .frame = last,
                                .name = "the run ended early",
                                .diagnostic = error_at({.file = &scene_->files->front()}, message)});
  }
  if (view_->has_stopped || number() >= scene_->horizon) {
    for (const Diagnostic& error : driver_->vacuous_expectations())
      results.failures.push_back(
          {.kind = FailureKind::nothing_judged, .frame = last, .name = error.message, .diagnostic = error});
  }
  return results;
}

std::optional<double> Session::value_of(const Term& term, const Origin& origin, Id it) {
  RuntimeEvalContext context(*view_, origin);
  context.it = it;
  try {
    return evaluate(term, context);
  } catch (const ExpressionError&) {
    return std::nullopt;
  }
}

Session::Session(ScenePtr scene, const SavedState& saved, const RunOptions& options)
    : scene_(std::move(scene)), options_(options), snapshot_path_(saved.path) {
  if (!can(*scene_, Ability::save)) refuse_file(saved.path, "a snapshot can't hold a [program], and never starts one");
  Reader reader(saved.bytes, saved.path, saved.version);
  blaming_snapshot([&] { attach(make_driver(*scene_, reader, saved.mode)); });
  driver_->restore(reader, *tally_);
  reader.require(reader.at_end() && number() >= 0 && number() <= limit::frames, "its state doesn't fit its scene");
  summary_ = {.last_frame = number(), .digest = digest(), .events = tally_->event_count};
}

void Session::save(Writer& writer) const {
  require(*scene_, Ability::save, "be saved in a snapshot");
  driver_->save(writer, *tally_);
}

void Session::advance() {
  RunView& view = *view_;
  // The last frame's events still name what has gone, and its actions must see them.
  const std::vector<Id> gone = std::exchange(view.gone, {});
  frame_.events.swap(view.events);
  view.events.clear();
  view.changed.clear();
  view.notes.clear();
  blaming_snapshot([&] {
    naming_frame(view.frame, [&] { driver_->react(frame_.events); });
    for (const Id id : gone) view.entities.purge(id);
    naming_frame(view.frame + 1, [&] {
      driver_->advance(view.probes.inputs());
      ++view.frame;
      record();
    });
  });
}

bool Session::meets_stop_condition() const {
  const Formula& stop = scene_->header.stop_when;
  return stop && !view_->is_blank && RuntimeEvalContext(*view_, {}).value_of(stop) != 0;
}

// Measures the frame with the earlier inputs, and leaves no trace of that, so that a log gives the same run.
void Session::preview(InputSource& source) {
  RunView& view = *view_;
  if (view.frame == 0) view.probes.set_inputs(scene_->inputs.starting_values());
  const std::size_t events = view.events.size();
  driver_->measure();
  view.probes.evaluate_all();
  view.events.resize(events);
  if (!meets_stop_condition()) source.preview(view, frame_);
  view.probes.invalidate();
}

void Session::record() {
  RunView& view = *view_;
  driver_->read_poses(frame_.ids, frame_.states, view.events);
  has_poses_ = true;
  is_filled_ = false;
  view.probes.invalidate();
  view.history.begin_frame();
  if (InputSource* source = options_.inputs) {
    if (source->previews(view.frame) && view.frame < last_frame()) preview(*source);
    view.probes.set_inputs(source->values_at(view));
  }
  driver_->measure();
  view.probes.evaluate_all();
  view.history.record();
  const bool is_due_to_stop = meets_stop_condition();
  // A game often exits as soon as the scene's condition is met, and that is no early end.
  if (is_due_to_stop) view.has_quit = false;
  view.has_stopped = is_due_to_stop || view.has_quit;
  RunTally& tally = *tally_;
  tally.hash = frame_hash();
  tally.digest = hash_mix(tally.digest, tally.hash);
  tally.event_count += view.events.size();
  summary_ = {.last_frame = view.frame,
              .digest = tally.digest,
              .bodies = frame_.ids.size() - view.character_count(),
              .events = tally.event_count};
  if (options_.judges_expectations && !view.is_blank) tally.expectations.judge_due();
}

// By names, not ids, so that it depends on nothing that a user can't observe.
std::uint64_t Session::frame_hash() {
  const Registry& entities = view_->entities;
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
  for (const Event& event : view_->events) {
    const auto name = [&](Id id) { return id != no_id ? entities.name_hash(id) : 0; };
    std::array<std::uint64_t, 8> words{static_cast<std::uint64_t>(event.type), name(event.a), name(event.b),
                                       name(event.collider_a), name(event.collider_b)};
    std::memcpy(&words[5], event.numbers.data(), sizeof event.numbers);
    hash = hash_text(bytes_of<std::uint64_t>(words), hash);
  }
  if (view_->unlisted_probes_hash != 0) hash = hash_mix(hash, view_->unlisted_probes_hash);
  const std::vector<double>& probes = view_->probes.values();
  return probes.empty() ? hash : hash_text(bytes_of<double>(probes), hash);
}

const Frame& Session::frame() {
  if (!has_poses_) {
    std::vector<Event> none;
    driver_->read_poses(frame_.ids, frame_.states, none);
    summary_.bodies = frame_.ids.size() - view_->character_count();
    has_poses_ = true;
  }
  if (is_filled_) return frame_;
  is_filled_ = true;
  frame_.number = number();
  frame_.hash = hash();
  frame_.time_shift = view_->time_shift;
  frame_.events = view_->events;
  frame_.probes = view_->probes.values();
  frame_.gone = view_->gone;
  const std::span<const QueryShape> shapes = driver_->query_shapes();
  frame_.query_shapes.assign(shapes.begin(), shapes.end());
  frame_.entities.clear();
  return frame_;
}

Frame& Session::describe_frame(bool everything) {
  frame();
  frame_.notes = view_->notes;
  std::vector<Id> ids = everything ? view_->entities.all() : view_->changed;
  if (everything) ids.insert(ids.end(), frame_.gone.begin(), frame_.gone.end());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  frame_.entities.clear();
  blaming_snapshot([&] {
    for (const Id id : ids) frame_.entities.push_back(entity_info(*view_, id));
  });
  return frame_;
}

}  // namespace restep
