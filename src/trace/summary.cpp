#include "trace/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace restep {

namespace {

std::string poses_table(const Frame& frame, const EntityTable& entities) {
  constexpr std::size_t most = 40;
  std::vector<std::size_t> moving;
  std::size_t width = 4;
  for (std::size_t i = 0; i < frame.ids.size(); ++i) {
    if (entities[frame.ids[i]].motion == Motion::fixed) continue;
    moving.push_back(i);
    width = std::max(width, std::min<std::size_t>(display_width(entities[frame.ids[i]].name), 40));
  }
  if (moving.empty()) return {};
  std::string text = fmt::format("\n{:{}} {:>12} {:>12} {:>12} {:>12} {:>12} {:>12}  at frame {}\n", "body", width, "x",
                                 "y", "angle", "vx", "vy", "omega", frame.number);
  // Spread evenly, so that a change anywhere in a large scene is likely to show.
  const std::size_t shown = std::min(most, moving.size());
  for (std::size_t row = 0; row < shown; ++row) {
    const std::size_t i = moving[row * moving.size() / shown];
    const BodyState& state = frame.states[i];
    text += fmt::format("{:{}}", entities[frame.ids[i]].name, width);
    for (std::size_t field = 0; field < BodyState::awake; ++field)
      text += fmt::format(" {:12.6g}", state.values[field]);
    text += state.values[BodyState::awake] != 0 ? "\n" : "  asleep\n";
  }
  return shown < moving.size() ? text + fmt::format("and {} more\n", moving.size() - shown) : text;
}

}  // namespace

std::string describe(const Platform& platform) {
  return fmt::format("{} on {}, arithmetic {}{}", platform.engine, platform.architecture, hex(platform.arithmetic),
                     platform.engine_build != 0 ? ", build " + hex(platform.engine_build) : "");
}

std::string describe(const SceneSources& sources, const Platform& platform) {
  Strings files;
  for (const auto& file : sources.files) files.push_back(file.first);
  const std::string overrides =
      sources.overrides.empty() ? "" : fmt::format("overrides  {}\n", join(sources.overrides, " "));
  return fmt::format("scene      {}\n{}engine     {}\n", join(files, ", "), overrides, describe(platform));
}

std::string summarize(FrameSource& trace) {
  const RunInfo& info = trace.info();
  std::vector<std::uint64_t> counts(words<EventType>().size());
  std::uint64_t with_poses = 0;
  std::uint64_t kept_events = 0;
  Frame last;
  std::string poses;
  while (const Frame* frame = trace.next()) {
    for (const Event& event : frame->events) ++counts[static_cast<std::size_t>(event.type)];
    kept_events += frame->events.size();
    if (!frame->has_poses) continue;
    ++with_poses;
    last.probes = frame->probes;
    if (frame->number == trace.end().last_frame) poses = poses_table(*frame, trace.entities());
  }
  const RunEnd end = trace.end();
  std::string text = describe(info.sources, info.platform);
  text += fmt::format("frames     {} to {} at {} Hz, {} with poses\nbodies     {}\ndigest     {}\n", info.first_frame,
                      end.last_frame, shortest(info.rate), with_poses, end.bodies, hex(end.digest));
  text += fmt::format("events     {}{}\n", end.events,
                      kept_events < end.events ? fmt::format(", of which {} are kept", kept_events) : "");
  for (std::size_t type = 0; type < counts.size(); ++type) {
    if (counts[type] != 0) text += fmt::format("  {:14} {}\n", words<EventType>()[type], counts[type]);
  }
  for (std::size_t i = 0; i < last.probes.size(); ++i)
    text += fmt::format("probe      {} = {:.9g}\n", info.probes[i], last.probes[i]);
  if (!end.failure.empty()) text += fmt::format("broke      {}\n", end.failure);
  return text + poses;
}

}  // namespace restep
