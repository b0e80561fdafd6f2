#include "report/picture/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>

#include "base/io/embedded.hpp"
#include "base/json.hpp"
#include "report/page.hpp"
#include "report/picture/framing.hpp"
#include "report/picture/page_track.hpp"

namespace restep {

namespace {

// What a browser opens quickly and plays smoothly.
constexpr std::size_t most_page_data = 14'500'000;
constexpr std::uint64_t most_page_poses = 1'300'000;
constexpr std::uint64_t most_page_frames = 20'000;
constexpr std::size_t most_page_events = 30'000;

struct PageTracks {
  TrackDetail detail;
  PackedTrack actual;
  std::optional<PackedTrack> expected;

  std::size_t size() const { return actual.size() + (expected ? expected->size() : 0); }
};

PageTracks pack_tracks(const Recording& actual, const Recording* expected, const TrackDetail& detail) {
  if (expected == nullptr) return {.detail = detail, .actual = pack_track(actual, detail)};
  // The run with fewer frames chooses first, and the other keeps those too, so that there is something to compare.
  const bool expected_leads = expected->frames() <= actual.frames();
  const auto pack = [&](bool of_expected, const std::set<FrameNumber>& also) {
    TrackDetail own = detail;
    own.also.insert(also.begin(), also.end());
    if (of_expected) own.events_per_type /= 4;
    return pack_track(of_expected ? *expected : actual, own);
  };
  PackedTrack leader = pack(expected_leads, {});
  PackedTrack follower = pack(!expected_leads, leader.frames);
  if (!expected_leads) std::swap(leader, follower);
  return {.detail = detail, .actual = std::move(follower), .expected = std::move(leader)};
}

// Gives up digits first, and then frames. A diff keeps its digits, since it is about the last of them.
PageTracks pack_to_fit(const Recording& actual, const Recording* expected, std::set<FrameNumber> needed) {
  const std::uint64_t poses = actual.poses() + (expected != nullptr ? expected->poses() : 0);
  const std::uint64_t frames = std::max(actual.frames(), expected != nullptr ? expected->frames() : 0);
  TrackDetail detail{.stride = std::max(poses / most_page_poses, frames / most_page_frames) + 1,
                     .also = std::move(needed),
                     .events_per_type = most_page_events};
  for (;;) {
    PageTracks tracks = pack_tracks(actual, expected, detail);
    if (tracks.size() <= most_page_data || detail.stride >= frames) return tracks;
    if (expected == nullptr && !detail.rounded) {
      detail.rounded = true;
    } else {
      detail.stride = detail.stride * tracks.size() / most_page_data + 1;
      detail.events_per_type = detail.events_per_type * 3 / 4;
    }
  }
}

// What the recording itself lacks, as when it was made with --every or --bodies, or is a golden.
void add_gaps(const Recording& recording, Node& notices) {
  TraceReader run = recording.play();
  std::uint64_t frames = 0;
  std::uint64_t with_events = 0;
  while (const Frame* frame = run.next()) {
    ++frames;
    with_events += frame->has_events ? 1 : 0;
  }
  if (run.info().sources.files.empty()) return;
  if (recording.frames() < frames)
    notices.items.emplace_back(
        fmt::format("Left out: poses were kept for {} of {}.", recording.frames(), counted(frames, "frame")));
  if (with_events < frames)
    notices.items.emplace_back(
        fmt::format("Left out: events were kept for {} of {}.", with_events, counted(frames, "frame")));
  if (!run.info().kept_bodies.empty())
    notices.items.emplace_back(fmt::format("Left out: all moving bodies but {}.", join(run.info().kept_bodies, ", ")));
}

Node page_notices(const PageTracks& tracks, const Recording& actual, const Recording* expected) {
  const TraceReader run = actual.play();
  Node notices = Node::list();
  add_gaps(actual, notices);
  const auto add = [&](const std::string& text) { notices.items.emplace_back(text); };
  if (!run.end().failure.empty()) add("The run broke: " + run.end().failure);
  if (tracks.actual.frames.size() < actual.frames()) {
    add(fmt::format("Thinned to fit: this page holds {} of {}. Use {}--from, --to or --bodies to see a part in full.",
                    tracks.actual.frames.size(), counted(actual.frames(), "frame"),
                    expected != nullptr ? "`restep diff` with " : ""));
  }
  if (tracks.detail.rounded) add("Values are rounded to about five digits; the dumps are exact.");
  if (!tracks.actual.cut_events.empty()) add("Events left out to fit: " + join(tracks.actual.cut_events, ", ") + ".");
  if (expected != nullptr && expected->frames() < actual.frames())
    add(fmt::format("The expected run has poses for {}; its ghost shows on those.",
                    counted(expected->frames(), "frame")));
  return notices;
}

Node comparison_node(const Comparison& comparison) {
  Node node = Node::table({{"compared", Node::list({comparison.compared.begin(), comparison.compared.end()})},
                           {"eventDifference", comparison.first_event_difference},
                           {"valuesFrame", comparison.values_frame},
                           {"tolerance", comparison.tolerance},
                           {"first", Node()}});
  if (const auto& first = comparison.first) {
    node.set("first", Node::table({{"frame", first->frame},
                                   {"body", first->body},
                                   {"field", first->field},
                                   {"expected", first->expected},
                                   {"actual", first->actual}}));
  }
  return node;
}

// `scene` is the recording that has outlines and units; another program's table has neither.
Node run_node(const Recording& scene, const Bounds& view) {
  const TraceReader run = scene.play();
  const RunInfo& info = run.info();

  Node event_numbers = Node::table();
  for (std::size_t type = 0; type < words<EventType>().size(); ++type) {
    const Strings& names = number_names(static_cast<EventType>(type));
    event_numbers.set(words<EventType>()[type], Node::list({names.begin(), names.end()}));
  }
  return Node::table({{"scene", info.scene_name()},
                      {"description", info.description},
                      {"rate", info.rate},
                      {"inputs", Node::list({info.probes.end() - info.variable_count - info.input_count,
                                             info.probes.end() - info.variable_count})},
                      {"unitsPerMeter", info.units_per_meter},
                      {"yDown", info.y_down},
                      {"view", Node::list({view.low.x, view.low.y, view.high.x, view.high.y})},
                      {"eventNumbers", event_numbers}});
}

Node track_node(PackedTrack& track, const Recording& recording) {
  const Strings probes = recording.play().info().probes;
  track.data.set("probes", Node::list({probes.begin(), probes.end()}));
  return std::move(track.data);
}

Node map_points(const Points& points) {
  Node list = Node::list();
  for (const Vec point : points)
    list.items.push_back(Node::list({static_cast<float>(point.x), static_cast<float>(point.y)}));
  return list;
}

// `used` is the size of the first route's track, which the page holds as its own run.
Node map_node(const ReachMap& map, std::size_t used) {
  Node rock = Node::list();
  for (const Points& outline : map.rock) rock.items.push_back(map_points(outline));
  Node marks = Node::list();
  for (const ReachMap::Mark& mark : map.marks) {
    marks.items.push_back(Node::table({{"place", Node::list({mark.place.x, mark.place.y})},
                                       {"label", mark.has_label ? mark.text : ""},
                                       {"kind", word(mark.kind)}}));
  }
  Node routes = Node::list();
  for (const ReachMap::Route& route : map.routes) {
    Node& item = routes.items.emplace_back(Node::table({{"label", route.label}}));
    if (routes.items.size() == 1) continue;
    PageTracks tracks = pack_to_fit(*route.recording, nullptr, {});
    used += tracks.size();
    if (used > most_page_data) {
      routes.items.pop_back();
      break;
    }
    item.set("track", track_node(tracks.actual, *route.recording));
  }
  return Node::table({{"square", map.square},
                      {"squares", map_points(map.squares)},
                      {"trapped", map_points(map.trapped)},
                      {"rock", std::move(rock)},
                      {"passed", map.passed},
                      {"marks", std::move(marks)},
                      {"routes", std::move(routes)}});
}

std::string viewer_page(const Recording& actual, const Recording* expected, const Comparison* comparison,
                        const PictureOptions& options) {
  std::set<FrameNumber> needed;
  if (comparison != nullptr && comparison->first)
    needed = {comparison->first->frame - 1, comparison->first->frame, comparison->values_frame};
  PageTracks tracks = pack_to_fit(actual, expected, needed);
  Node data = run_node(expected != nullptr && actual.play().info().sources.files.empty() ? *expected : actual,
                       frame_the_action(actual, options, expected));
  if (!options.title.empty()) data.set("scene", options.title);
  data.set("report", join(options.report, "\n"));
  data.set("index", options.index);
  data.set("follow", options.follow);
  data.set("map", map_node(options.map, tracks.size()));
  data.set("hasBroken", !actual.play().end().failure.empty());
  data.set("notices", page_notices(tracks, actual, expected));
  data.set("actual", track_node(tracks.actual, actual));
  if (tracks.expected && expected != nullptr) data.set("expected", track_node(*tracks.expected, *expected));
  if (comparison != nullptr) data.set("comparison", comparison_node(*comparison));
  // Inside a script element only `<` means anything, and JSON has another spelling for it.
  const std::string json = replace_all(to_json(data, false), "<", "\\u003c");
  return to_html({.title = data["scene"].text + " · restep",
                  .styles = {"report/styles/viewer.css", "report/styles/panels.css"},
                  .body = fmt::format("{}<script id=\"data\" type=\"application/json\">{}</script>\n",
                                      embedded_files().at("report/viewer/viewer.html"), json),
                  .script = "report/viewer.js"});
}

}  // namespace

std::string draw_page(const Recording& recording, const PictureOptions& options) {
  return viewer_page(recording, nullptr, nullptr, options);
}

std::string draw_diff_page(const Recording& expected, const Recording& actual, const Comparison& comparison,
                           const PictureOptions& options) {
  return viewer_page(actual, &expected, &comparison, options);
}

}  // namespace restep
