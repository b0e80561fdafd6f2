#include "check/replay.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "check/hash_log.hpp"
#include "run/platform.hpp"
#include "run/session_source.hpp"
#include "run/snapshot.hpp"
#include "scene/fields/tables.hpp"
#include "scene/load/load.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

// One process's share of a replay. The numbers from `hashes` on are open files, or -1.
struct ReplaySegment {
  Replay replay;
  std::string start;  // A snapshot; if empty, frame 0.
  FrameNumber stop = 0;
  FrameNumber record_from = limit::frames + 1;
  int hashes = -1;
  int handover = -1;  // Where the snapshot at `stop` goes.
  int trace = -1;     // Where the frames from `record_from` on go.
};

template <class Archive>
void transfer(Archive& archive, ReplaySegment& segment) {
  archive(segment.replay.sources, segment.replay.last_frame, segment.replay.restores, segment.start, segment.stop,
          segment.record_from, segment.hashes, segment.handover, segment.trace);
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

ReplayResult run_segment(const ForkServer& server, const ReplaySegment& segment, int start_file = -1) {
  std::vector files{segment.hashes, segment.handover, segment.trace, start_file};
  std::erase(files, -1);
  const ProcessResult result = server.run(to_bytes(segment), files);
  if (!result.failure.empty()) break_run("the second run {}", result.failure);
  return from_bytes<ReplayResult>(result.bytes);
}

ReplayResult play_segment(const ReplaySegment& segment, const LevelReader& read_level) {
  const bool is_resumed = !segment.start.empty();
  const Snapshot start = is_resumed ? read_snapshot(segment.start) : Snapshot{.sources = segment.replay.sources};
  const ScenePtr scene = load_scene(start.sources, read_level);
  const RunOptions options{.last_frame = segment.stop};
  HashLog hashes(segment.hashes);
  RestorePicker picker(segment.replay.last_frame);
  ReplayResult result{.frame = start.frame};
  std::optional<Session> simulation;
  try {
    if (is_resumed) {
      simulation.emplace(scene, SavedState{.bytes = start.state}, options);
      result.restores.push_back(start.frame);
    } else {
      simulation.emplace(scene, options);
    }
    for (Writer state;; ++result.frame, simulation->advance()) {
      const bool is_new = !is_resumed || result.frame > start.frame;
      if (is_new && segment.hashes >= 0) hashes.add(simulation->hash());
      if (simulation->at_end()) break;
      if (is_new && segment.replay.restores && picker.wants(result.frame, simulation->run().events)) {
        result.restores.push_back(result.frame);
        state.clear();
        simulation->save(state);
        simulation.emplace(scene, SavedState{.bytes = state.bytes()}, options);
      }
      if (result.frame >= segment.record_from) break;
    }
  } catch (const Error& error) {
    result.error = error.what();
  }
  if (segment.hashes >= 0) hashes.flush();
  if (!result.error.empty()) return result;
  if (segment.handover >= 0) write_snapshot(*simulation, sink_for(segment.handover));
  if (segment.trace >= 0) {
    SessionSource source(*simulation);
    TraceWriter writer(source.info(), sink_for(segment.trace));
    copy_frames(source, writer);
  }
  return result;
}

}  // namespace

Replayer::Replayer()
    : from_start_({replay_command}, replay_environment()), from_snapshot_({replay_command}, replay_environment()) {}

ReplayResult Replayer::run_segments(ReplaySegment segment) const {
  const FrameNumber middle = segment.replay.last_frame / 2;
  if (!segment.replay.restores || middle > segment.record_from) return run_segment(from_start_, segment);
  const ScratchFile snapshot;
  ReplayResult first = run_segment(
      from_start_,
      {.replay = segment.replay, .stop = middle, .hashes = segment.hashes, .handover = snapshot.descriptor()});
  if (!first.error.empty() || first.frame < middle) return first;
  segment.start = snapshot.path();
  segment.replay.sources = {};
  ReplayResult second = run_segment(from_snapshot_, segment, snapshot.descriptor());
  second.restores.insert(second.restores.begin(), first.restores.begin(), first.restores.end());
  return second;
}

ReplayResult Replayer::replay(const Replay& replay, int hashes) const {
  return run_segments({.replay = replay, .stop = replay.last_frame, .hashes = hashes});
}

void Replayer::record_replay(const Replay& replay, FrameNumber frame, int trace) const {
  constexpr FrameNumber window = 120;
  run_segments({.replay = replay,
                .stop = std::min(frame + window, replay.last_frame),
                .record_from = std::max<FrameNumber>(frame - 1, 0),
                .trace = trace});
}

bool RestorePicker::wants(FrameNumber frame, const std::vector<Event>& events) {
  const unsigned before = types_;
  for (const Event& event : events) types_ |= bits(event.type);
  const bool is_busiest = events.size() > 2 * most_events_;
  if (is_busiest) most_events_ = events.size();
  return frame < last_frame_ && (types_ != before || is_busiest || frame % (last_frame_ / 8 + 1) == 0);
}

void serve_replays(const LevelReader& read_level) {
  const std::vector<std::string> clutter = scatter_heap();
  // Each job would otherwise work these out again. If one fails here, it fails there too, and is reported.
  succeeds([] {
    this_platform();
    all_parts();
  });
  serve_forks(
      [&](const std::string& job) { return to_bytes(play_segment(from_bytes<ReplaySegment>(job), read_level)); });
}

}  // namespace restep
