#include "check/replay.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/process_pool.hpp"
#include "check/hash_log.hpp"
#include "scene/load.hpp"
#include "sim/simulation_source.hpp"
#include "sim/snapshot.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

namespace {

// One process's share of a replay.
struct Leg {
  Replay replay;
  std::string start;  // A snapshot; if empty, frame 0.
  FrameNumber stop = limit::frames;
  int handover = -1;  // Where the snapshot at `stop` goes.
  FrameNumber record_from = limit::frames + 1;
  int record = -1;
};

template <class Archive>
void transfer(Archive& archive, Leg& leg) {
  archive(leg.replay.recipe, leg.replay.hashes, leg.replay.restores, leg.start, leg.stop, leg.handover, leg.record_from,
          leg.record);
}

// Holes of many sizes, so that later allocations fall in another order than in the first run.
std::vector<std::string> scatter_heap() {
  std::vector<std::string> blocks;
  for (std::size_t i = 0; i < 400; ++i) blocks.emplace_back(16 + i * 7919 % (i % 16 == 0 ? 40'000 : 700), '\0');
  for (std::size_t i = 0; i < blocks.size(); i += 1 + i % 3) std::string().swap(blocks[i]);
  return blocks;
}

ByteSink sink_for(int descriptor) {
  return [descriptor](std::string_view bytes) {
    if (!write_all(descriptor, bytes)) break_run("can't write a temporary file; set TMPDIR");
  };
}

std::optional<Divergence> run_leg(const Leg& leg) {
  ScratchFile job;
  job.write(to_bytes(leg));
  // glibc then fills fresh and freed memory with this, so a read of either changes the result.
  const JobResult result = run_self({replay_command, job.path()}, {"MALLOC_PERTURB_=165"});
  if (!result.failure.empty()) break_run("the second run {}", result.failure);
  return from_bytes<std::optional<Divergence>>(result.bytes);
}

std::optional<Divergence> run_legs(Leg leg) {
  const std::vector<FrameNumber>& restores = leg.replay.restores;
  const FrameNumber middle = restores.empty() ? limit::frames + 1 : restores[restores.size() / 2];
  if (middle > std::min(leg.stop, leg.record_from)) return run_leg(leg);
  const ScratchFile snapshot;
  if (std::optional<Divergence> mismatch =
          run_leg({.replay = leg.replay, .stop = middle, .handover = snapshot.descriptor()}))
    return mismatch;
  leg.start = snapshot.path();
  leg.replay.recipe = {};
  return run_leg(leg);
}

}  // namespace

std::optional<Divergence> replay(const Replay& replay) { return run_legs({.replay = replay}); }

void record_replay(const Replay& replay, FrameNumber frame, int descriptor) {
  constexpr FrameNumber window = 120;
  Leg leg{.replay = replay,
          .stop = frame + window,
          .record_from = std::max<FrameNumber>(frame - 1, 0),
          .record = descriptor};
  std::erase_if(leg.replay.restores, [&](FrameNumber restore) { return restore >= frame; });
  run_legs(leg);
}

std::string serve_replay(const std::string& job_path, const LevelReader& read_level) {
  const std::vector<std::string> clutter = scatter_heap();
  const auto leg = from_bytes<Leg>(read_file(job_path, SIZE_MAX));
  const Snapshot start = leg.start.empty() ? Snapshot{.recipe = leg.replay.recipe} : read_snapshot(leg.start);
  const ScenePtr scene = load_scene(start.recipe, read_level);
  const RunOptions options{.last_frame = std::min(scene->last_frame, leg.stop)};
  HashReader hashes(leg.replay.hashes);
  std::optional<Simulation> simulation;
  FrameNumber frame = start.frame;
  try {
    leg.start.empty() ? simulation.emplace(scene, options)
                      : simulation.emplace(scene, SavedState{.bytes = start.state}, options);
    for (Writer state;; ++frame, simulation->advance()) {
      if (leg.record < 0 && !hashes.matches(frame, simulation->hash()))
        return to_bytes(std::optional(Divergence{.frame = frame}));
      if (std::ranges::binary_search(leg.replay.restores, frame) &&
          (leg.start.empty() ? frame != leg.stop : frame != start.frame)) {
        state.clear();
        simulation->save(state);
        simulation.emplace(scene, SavedState{.bytes = state.bytes()}, options);
      }
      if (simulation->at_end() || frame >= leg.record_from) break;
    }
  } catch (const Error& error) {
    return to_bytes(std::optional(Divergence{.frame = frame, .error = error.what()}));  // The first run got further.
  }
  if (leg.handover >= 0) write_snapshot(*simulation, sink_for(leg.handover));
  if (leg.record >= 0) {
    SimulationSource source(*simulation);
    TraceWriter writer(source.info(), sink_for(leg.record));
    pour(source, writer);
  }
  return to_bytes(std::optional<Divergence>());
}

}  // namespace restep
