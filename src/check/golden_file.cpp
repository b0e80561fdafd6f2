#include "check/golden_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "base/io/output_file.hpp"
#include "check/scene_files.hpp"
#include "sim/simulation_source.hpp"
#include "trace/summary.hpp"
#include "trace/trace_reader.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

namespace {

constexpr std::size_t golden_budget = std::size_t{128} << 10;

// Nothing, if it would be larger than `most`.
std::optional<std::string> thinned(const ScratchFile& whole, const Thinning& thinning, std::size_t most) {
  TraceReader reader(whole.path());
  std::string bytes;
  constexpr int compression = 6;
  RunInfo info = reader.info();
  info.last_frame = reader.end().last_frame;  // `stop_when` may have ended it sooner than planned.
  TraceWriter writer(info, [&](std::string_view more) { bytes += more; }, thinning, compression);
  for (const Frame* frame = nullptr; bytes.size() <= most && (frame = reader.next()) != nullptr;)
    writer.add(*frame, reader.entities());
  writer.finish(reader.end());
  return bytes.size() <= most ? std::optional(std::move(bytes)) : std::nullopt;
}

// The least value from `low` to `high` that passes, given that `high` does. It tries small values first.
FrameNumber least_passing(FrameNumber low, FrameNumber high, const std::function<bool(FrameNumber)>& passes) {
  for (FrameNumber stride = 0; low < high; stride = 3 * stride + 1) {
    const FrameNumber middle = low + std::min(stride, (high - low) / 2);
    if (passes(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
    stride = std::min(stride, high);
  }
  return high;
}

std::string summary_of(const std::string& golden) {
  TraceReader reader(golden);
  return summarize(reader);
}

}  // namespace

std::string record_golden(const ScenePtr& scene) {
  ScratchFile whole;
  SceneSource source(scene);
  TraceWriter writer(source.info(), [&](std::string_view bytes) { whole.write(bytes); });
  copy_frames(source, writer);
  if (source.failure) throw Error(*source.failure);

  const FrameNumber last = source.end().last_frame;
  const std::optional<Time> chosen = scene->golden.every;
  Thinning thinning{.every = chosen ? chosen->frame : 1, .keep_last = true, .bodies = scene->golden.bodies};
  if (std::optional<std::string> all = thinned(whole, thinning, golden_budget)) return std::move(*all);
  const auto fits = [&](FrameNumber every, FrameNumber events_to, std::size_t most) {
    thinning.every = every;
    thinning.events_to = events_to;
    return thinned(whole, thinning, most);
  };
  // The hashes, the scene and the last poses must stay. Events get up to half of what is left, and poses the rest.
  const FrameNumber sparsest = chosen ? chosen->frame : last + 1;
  // With a tolerance, all events must stay too: under other arithmetic, nothing else could tell that one went missing.
  const FrameNumber events_needed = scene->golden.tolerance ? last : -1;
  const std::size_t bare = fits(sparsest, events_needed, SIZE_MAX).value_or("").size();
  const std::size_t budget = std::max(golden_budget, bare + golden_budget / 4);
  const std::size_t for_events = chosen ? budget : (bare + budget) / 2;
  const FrameNumber events_to = last - least_passing(0, last - events_needed, [&](FrameNumber dropped) {
                                  return fits(sparsest, last - dropped, for_events).has_value();
                                });
  const FrameNumber every = least_passing(
      chosen ? sparsest : 1, sparsest, [&](FrameNumber tried) { return fits(tried, events_to, budget).has_value(); });
  return fits(every, events_to, SIZE_MAX).value_or("");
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

std::optional<Diagnostic> check_summary(const std::string& golden) {
  SourceFile file{.path = summary_path(golden)};
  try {
    file = read_text_file(file.path);
  } catch (const Error&) {
    return warning_at({.file = &file},
                      "this golden's summary is missing or unreadable; `restep test --update` writes it");
  }
  if (const std::size_t marker = ("\n" + file.text).find("\n<<<<<<< "); marker != std::string::npos) {
    return error_at(location_of_offset(file, marker),
                    "this summary holds Git conflict markers, so its golden is from one side of a merge; run `restep "
                    "test --update`");
  }
  if (trim(file.text) == trim(summary_of(golden))) return std::nullopt;
  return warning_at({.file = &file}, "this summary doesn't match its golden; `restep test --update` writes it again");
}

}  // namespace restep
