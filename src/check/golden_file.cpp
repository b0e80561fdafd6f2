#include "check/golden_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <tuple>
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

// Writes a whole trace again with less in it.
class Thinner {
 public:
  Thinner(const ScratchFile& whole, Strings bodies) : whole_(whole), bodies_(std::move(bodies)) {}

  // Above `most` it stops early, and the size is an estimate.
  std::size_t size(FrameNumber every, FrameNumber events_to, std::size_t most) {
    const auto [known, is_new] = sizes_.try_emplace({every, events_to, most});
    if (is_new) known->second = write(every, events_to, most);
    return known->second;
  }

  std::string trace(FrameNumber every, FrameNumber events_to) {
    if (!traces_.contains({every, events_to})) write(every, events_to, SIZE_MAX);
    return traces_.at({every, events_to});
  }

 private:
  std::size_t write(FrameNumber every, FrameNumber events_to, std::size_t most) {
    if (const auto known = traces_.find({every, events_to}); known != traces_.end()) return known->second.size();
    TraceReader reader(whole_.path());
    std::string bytes;
    constexpr int compression = 6;
    RunInfo info = reader.info();
    info.last_frame = reader.end().last_frame;  // `stop_when` may have ended it sooner than planned.
    TraceWriter writer(
        info, [&](std::string_view more) { bytes += more; },
        {.every = every, .keep_last = true, .events_to = events_to, .bodies = bodies_}, compression);
    while (const Frame* frame = reader.next()) {
      writer.add(*frame, reader.entities());
      if (bytes.size() > most)
        return bytes.size() * static_cast<std::size_t>(info.last_frame + 1) /
               static_cast<std::size_t>(frame->number + 1);
    }
    writer.finish(reader.end());
    return (traces_[{every, events_to}] = std::move(bytes)).size();
  }

  const ScratchFile& whole_;
  Strings bodies_;
  std::map<std::pair<FrameNumber, FrameNumber>, std::string> traces_;
  std::map<std::tuple<FrameNumber, FrameNumber, std::size_t>, std::size_t> sizes_;
};

// An amount from `low` to `high` that uses most of `budget`, given that `low` fits. Each try reads the whole run, so it
// guesses by interpolation, and stops when four fifths of the room are used.
FrameNumber amount_that_fits(FrameNumber low, FrameNumber high, std::size_t budget,
                             const std::function<std::size_t(FrameNumber)>& size_of) {
  const auto excess = [&](FrameNumber amount) {
    return static_cast<double>(size_of(amount)) - static_cast<double>(budget);
  };
  double over = excess(high);
  if (over <= 0) return high;
  double under = excess(low);
  const double good_enough = under / 5;
  for (int tries = 0; high - low > 1 && under < good_enough; ++tries) {
    // Where sizes are far from a straight line, halving does better.
    const double share = tries % 3 == 2 ? 0.5 : (good_enough / 2 - under) / (over - under);
    const FrameNumber middle =
        std::clamp(low + static_cast<FrameNumber>(share * static_cast<double>(high - low)), low + 1, high - 1);
    const double found = excess(middle);
    (found > 0 ? high : low) = middle;
    (found > 0 ? over : under) = found;
  }
  return low;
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
  Thinner thinner(whole, scene->golden.bodies);
  const FrameNumber densest = chosen ? chosen->frame : 1;
  if (thinner.size(densest, last, golden_budget) <= golden_budget) return thinner.trace(densest, last);
  // The hashes, the scene and the last poses must stay. Events get up to half of what is left, and poses the rest.
  const FrameNumber sparsest = chosen ? chosen->frame : last + 1;
  // With a tolerance, all events must stay too: under other arithmetic, nothing else could tell that one went missing.
  const FrameNumber events_needed = scene->golden.tolerance ? last : -1;
  const std::size_t bare = thinner.size(sparsest, events_needed, SIZE_MAX);
  const std::size_t budget = std::max(golden_budget, bare + golden_budget / 4);
  const std::size_t for_events = chosen ? budget : (bare + budget) / 2;
  const FrameNumber events_to = amount_that_fits(
      events_needed, last, for_events, [&](FrameNumber tried) { return thinner.size(sparsest, tried, for_events); });
  if (chosen) return thinner.trace(sparsest, events_to);
  const auto every_for = [&](FrameNumber poses) { return last / poses + 1; };
  const FrameNumber poses = amount_that_fits(
      1, last + 1, budget, [&](FrameNumber tried) { return thinner.size(every_for(tried), events_to, budget); });
  return thinner.trace(every_for(poses), events_to);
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
