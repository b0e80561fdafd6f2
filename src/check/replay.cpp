#include "check/replay.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "check/hash_log.hpp"
#include "scene/fields/tables.hpp"
#include "scene/load/load.hpp"
#include "sim/platform.hpp"
#include "sim/simulation_source.hpp"
#include "sim/snapshot.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

// One process's share of a replay.
struct ReplaySegment {
  Replay replay;
  std::string start;  // A snapshot; if empty, frame 0.
  FrameNumber stop = limit::frames;
  int handover = -1;  // Where the snapshot at `stop` goes.
  FrameNumber record_from = limit::frames + 1;
  int record = -1;
  int digest = -1;  // With no hashes to compare, this is where its digest goes.
};

template <class Archive>
void transfer(Archive& archive, ReplaySegment& segment) {
  archive(segment.replay.sources, segment.replay.hashes, segment.replay.restores, segment.start, segment.stop,
          segment.handover, segment.record_from, segment.record, segment.digest);
}

namespace {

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

// With the first, glibc fills fresh and freed memory, so a read of either changes the result. With the second, the
// server looks up each library function once, for all its jobs.
Strings replay_environment() { return {"MALLOC_PERTURB_=165", "LD_BIND_NOW=1"}; }

std::optional<Divergence> run_segment(const ForkServer& server, const ReplaySegment& segment, int start_file = -1) {
  std::vector files{segment.replay.hashes, segment.handover, segment.record, segment.digest, start_file};
  std::erase(files, -1);
  const JobResult result = server.run(to_bytes(segment), files);
  if (!result.failure.empty()) break_run("the second run {}", result.failure);
  return from_bytes<std::optional<Divergence>>(result.bytes);
}

std::string play_segment(const ReplaySegment& segment, const LevelReader& read_level) {
  const Snapshot start =
      segment.start.empty() ? Snapshot{.sources = segment.replay.sources} : read_snapshot(segment.start);
  const ScenePtr scene = load_scene(start.sources, read_level);
  const RunOptions options{.last_frame = std::min(scene->last_frame, segment.stop)};
  std::optional<HashReader> hashes;
  if (segment.replay.hashes >= 0) hashes.emplace(segment.replay.hashes);
  EarlyRestores early(scene->last_frame);
  std::optional<Simulation> simulation;
  FrameNumber frame = start.frame;
  try {
    segment.start.empty() ? simulation.emplace(scene, options)
                          : simulation.emplace(scene, SavedState{.bytes = start.state}, options);
    for (Writer state;; ++frame, simulation->advance()) {
      if (segment.record < 0 && hashes && !hashes->matches(frame, simulation->hash()))
        return to_bytes(std::optional(Divergence{.frame = frame}));
      if ((hashes ? std::ranges::binary_search(segment.replay.restores, frame)
                  : early.wants(frame, simulation->run().events)) &&
          (segment.start.empty() ? frame != segment.stop : frame != start.frame)) {
        state.clear();
        simulation->save(state);
        simulation.emplace(scene, SavedState{.bytes = state.bytes()}, options);
      }
      if (simulation->at_end() || frame >= segment.record_from) break;
    }
  } catch (const Error& error) {
    return to_bytes(std::optional(Divergence{.frame = frame, .error = error.what()}));  // The first run got further.
  }
  if (segment.digest >= 0) sink_for(segment.digest)(to_bytes(simulation->digest()));
  if (segment.handover >= 0) write_snapshot(*simulation, sink_for(segment.handover));
  if (segment.record >= 0) {
    SimulationSource source(*simulation);
    TraceWriter writer(source.info(), sink_for(segment.record));
    copy_frames(source, writer);
  }
  return to_bytes(std::optional<Divergence>());
}

}  // namespace

Replayer::Replayer()
    : from_start_({replay_command}, replay_environment()), from_snapshot_({replay_command}, replay_environment()) {}

std::optional<Divergence> Replayer::run_segments(ReplaySegment segment) const {
  const std::vector<FrameNumber>& restores = segment.replay.restores;
  const FrameNumber middle = restores.empty() ? limit::frames + 1 : restores[restores.size() / 2];
  if (middle > std::min(segment.stop, segment.record_from)) return run_segment(from_start_, segment);
  const ScratchFile snapshot;
  if (std::optional<Divergence> mismatch =
          run_segment(from_start_, {.replay = segment.replay, .stop = middle, .handover = snapshot.descriptor()}))
    return mismatch;
  segment.start = snapshot.path();
  segment.replay.sources = {};
  return run_segment(from_snapshot_, segment, snapshot.descriptor());
}

std::optional<Divergence> Replayer::replay(const Replay& replay) const { return run_segments({.replay = replay}); }

bool EarlyRestores::wants(FrameNumber frame, const std::vector<Event>& events) {
  const unsigned before = types_;
  for (const Event& event : events) types_ |= bits(event.type);
  const bool is_busiest = events.size() > 2 * most_events_;
  if (is_busiest) most_events_ = events.size();
  return frame < last_frame_ && (types_ != before || is_busiest || frame % (last_frame_ / 8 + 1) == 0);
}

std::optional<std::uint64_t> Replayer::replay_ahead(const Scene& scene) const {
  const ScratchFile digest;
  if (run_segments(
          {.replay = {.sources = scene.sources, .restores = {scene.last_frame / 2}}, .digest = digest.descriptor()}))
    return std::nullopt;
  return from_bytes<std::uint64_t>(digest.read(0, sizeof(std::uint64_t)));
}

void Replayer::record_replay(const Replay& replay, FrameNumber frame, int descriptor) const {
  constexpr FrameNumber window = 120;
  ReplaySegment segment{.replay = replay,
                        .stop = frame + window,
                        .record_from = std::max<FrameNumber>(frame - 1, 0),
                        .record = descriptor};
  std::erase_if(segment.replay.restores, [&](FrameNumber restore) { return restore >= frame; });
  run_segments(segment);
}

void serve_replays(const LevelReader& read_level) {
  const std::vector<std::string> clutter = scatter_heap();
  // Each job would otherwise work these out again. If one fails here, it fails there too, and is reported.
  Problems().attempt([] {
    this_platform();
    all_parts();
  });
  serve_forks([&](const std::string& job) { return play_segment(from_bytes<ReplaySegment>(job), read_level); });
}

}  // namespace restep
