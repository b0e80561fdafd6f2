#include "check/golden_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "base/io/output_file.hpp"
#include "check/scene_files.hpp"
#include "trace/summary.hpp"
#include "trace/trace_reader.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

namespace {

constexpr std::size_t golden_budget = std::size_t{128} << 10;

// A whole trace again, with less in it. Nothing if that is more than `most` bytes.
std::optional<std::string> thinned(const ScratchFile& whole, const Thinning& thinning, std::size_t most = SIZE_MAX) {
  constexpr int compression = 6;
  TraceReader reader(whole.path());
  RunInfo info = reader.info();
  info.last_frame = reader.end().last_frame;  // `stop_when` may have ended it sooner than planned.
  std::string bytes;
  TraceWriter writer(info, [&](std::string_view more) { bytes += more; }, thinning, compression);
  while (const Frame* frame = reader.next()) {
    writer.add(*frame, reader.entities());
    if (bytes.size() > most) return std::nullopt;
  }
  writer.finish(reader.end());
  return bytes.size() <= most ? std::optional(std::move(bytes)) : std::nullopt;
}

std::string summary_of(const std::string& golden) {
  TraceReader reader(golden);
  return summarize(reader);
}

}  // namespace

std::string record_golden(const JudgedRun& run) {
  const ScenePtr& scene = run.scene;
  ScratchFile whole;
  const std::unique_ptr<FrameSource> source = run.open();
  TraceWriter writer(source->info(), [&](std::string_view bytes) { whole.write(bytes); });
  copy_frames(*source, writer);
  if (!source->end().failure.empty()) break_run("{}", source->end().failure);

  const FrameNumber last = source->end().last_frame;
  const std::optional<Time> chosen = scene->golden.every;
  const Thinning densest{
      .every = chosen ? chosen->frame : 1, .keep_last = true, .events_to = last, .bodies = scene->golden.bodies};
  // Under a tolerance the hashes settle nothing, and a frame that wasn't kept could never be judged.
  if (scene->golden.tolerance) return *thinned(whole, densest);
  if (std::optional<std::string> bytes = thinned(whole, densest, golden_budget)) return *bytes;

  // The hashes, the scene and the last poses must stay. Events get up to half of what is left, and poses the rest.
  Thinning thinning = densest;
  thinning.every = chosen ? chosen->frame : last + 1;
  thinning.events_to = -1;
  std::string best = *thinned(whole, thinning);
  const std::size_t budget = std::max(golden_budget, best.size() + golden_budget / 4);
  const std::size_t for_events = chosen ? budget : (best.size() + budget) / 2;
  const auto fits = [&](const Thinning& tried, std::size_t most) {
    std::optional<std::string> bytes = thinned(whole, tried, most);
    if (!bytes) return false;
    best = std::move(*bytes);
    thinning = tried;
    return true;
  };
  // A try that is too large stops early, so each search starts from the largest, and reads the run about twice.
  Thinning tried = thinning;
  tried.events_to = last;
  while (tried.events_to > 0 && !fits(tried, for_events)) tried.events_to /= 2;
  if (chosen) return best;
  tried = thinning;
  tried.every = 1;
  while (tried.every <= last && !fits(tried, budget)) tried.every *= 2;
  return best;
}

std::string summary_path(const std::string& golden) { return without_extension(golden) + ".txt"; }

void install_golden(const std::string& path, std::string_view bytes) {
  write_file(path, bytes, Durability::synced);
  write_summary(path);
}

void write_summary(const std::string& golden) {
  write_file(summary_path(golden), summary_of(golden), Durability::synced);
}

std::vector<Diagnostic> separate_linked_goldens(const std::string& folder) {
  std::vector<Diagnostic> warnings;
  for (const char* extension : {".trace", ".txt"}) {
    const Strings files = files_below(folder, extension);
    std::map<std::string, Strings> names;  // By the file that they lead to.
    for (const std::string& file : files) names[real_path(file)].push_back(file);
    for (const std::string& file : files) {
      const Strings& sharing = names[real_path(file)];
      if (sharing.size() < 2 || !is_link(file)) continue;
      const std::string bytes = read_file(file, SIZE_MAX);
      remove_file(file);
      write_file(file, bytes, Durability::synced);
      warnings.push_back(
          {.path = file,
           .message = fmt::format("this was a symbolic link that shared a golden with {}; it is now a copy",
                                  sharing[sharing[0] == file ? 1 : 0]),
           .warning = true});
    }
  }
  return warnings;
}

std::optional<Diagnostic> check_summary(const std::string& golden, const std::string& update) {
  SourceFile file{.path = summary_path(golden)};
  try {
    file = read_text_file(file.path);
  } catch (const Error&) {
    return warning_at({.file = &file},
                      fmt::format("this golden's summary is missing or unreadable; `{}` writes it", update));
  }
  if (const std::size_t marker = ("\n" + file.text).find("\n<<<<<<< "); marker != std::string::npos) {
    return error_at(
        location_of_offset(file, marker),
        fmt::format("this summary holds Git conflict markers, so its golden is from one side of a merge; run `{}`",
                    update));
  }
  if (trim(file.text) == trim(summary_of(golden))) return std::nullopt;
  return warning_at({.file = &file},
                    fmt::format("this summary doesn't match its golden; `{}` writes it again", update));
}

}  // namespace restep
