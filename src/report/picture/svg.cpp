#include "report/picture/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "report/picture/framing.hpp"
#include "report/picture/svg_map.hpp"
#include "report/picture/svg_pen.hpp"

namespace restep {

namespace {

// With more moving bodies than these, earlier poses and trails would hide the picture.
constexpr std::size_t most_bodies_with_echoes = 40;
constexpr std::size_t most_trails = 60;
constexpr std::uint64_t most_trail_points = 400;

constexpr std::string_view svg_style =
    "path{stroke-width:1.2;stroke-linejoin:round;stroke-linecap:round}"
    ".static{fill:#d9dee6;stroke:#7c8798}.awake{fill:#ffc46b;stroke:#b4690e}.asleep{fill:#a9c6ee;stroke:#4470ad}"
    ".kinematic{fill:#cdb8f5;stroke:#7551c2}.character{fill:#ff9fb4;stroke:#c2385c}"
    ".sensor{fill:#2fbf8f;fill-opacity:.16;stroke:#159a70;stroke-dasharray:5 3}"
    ".area{fill:#38b2e8;fill-opacity:.16;stroke:#38b2e8}.disabled{fill:none;stroke:#9aa3b0;stroke-dasharray:2 3}"
    ".open{fill:none;stroke-width:2}.joint{fill:none;stroke:#33404f}.pin{stroke:#33404f;stroke-width:5}"
    ".trail{fill:none;stroke:#d9822b;stroke-opacity:.6}.query{fill:none;stroke:#d6336c;stroke-dasharray:4 3}"
    ".ghost{fill:none;stroke:#0a8f9e;stroke-dasharray:4 3}"
    "text{font:12px sans-serif;fill:#5b6675}";

std::string_view look_of(const EntityInfo& part, const EntityInfo& body, const Frame& frame) {
  if (!part.enabled || !body.enabled) return "disabled";
  if (part.kind == Kind::area || part.kind == Kind::character) return word(part.kind);
  if (part.sensor) return "sensor";
  if (body.motion != Motion::dynamic) return word(body.motion);
  const auto place = static_cast<std::size_t>(std::ranges::lower_bound(frame.ids, body.id) - frame.ids.begin());
  return frame.states.at(place).values[BodyState::awake] != 0 ? "awake" : "asleep";
}

class SvgPicture {
 public:
  SvgPicture(const Recording& recording, const RunInfo& info, const PictureOptions& options,
             const Recording* expected = nullptr)
      : recording_(recording),
        info_(info),
        options_(options),
        pen_(view_of(recording, expected, options), info.y_down, options.size) {
    if (!options.follow.empty()) find_followed();
  }

  // One frame alone.
  std::string still(const Frame& frame, const EntityTable& entities, const Frame* ghost,
                    const EntityTable* ghost_entities) {
    follow(frame, entities);
    last_time_ = info_.time_of(frame);
    add_last(frame, entities);
    echoes_ = ghost != nullptr && ghost_entities != nullptr ? shapes(*ghost, *ghost_entities, Layer::ghost) : "";
    std::swap(echoes_, foreground_);  // The ghost goes on top.
    return text(frame.number);
  }

  void add(const Frame& frame, const EntityTable& entities) {
    constexpr std::uint64_t echoes = 8;
    const std::uint64_t seen = seen_++;
    const bool last = frame.number == recording_.last_frame();
    if (last || seen % (recording_.frames() / most_trail_points + 1) == 0) extend_trails(frame, entities);
    if (last) {
      last_time_ = info_.time_of(frame);
      add_last(frame, entities);
    } else if (seen % (recording_.frames() / echoes + 1) == 0 && moving(frame, entities) <= most_bodies_with_echoes) {
      const double opacity = 0.14 + 0.26 * static_cast<double>(seen) / static_cast<double>(recording_.frames());
      echoes_ += fmt::format("<g opacity=\"{:.2f}\">\n{}</g>\n", opacity, shapes(frame, entities, Layer::echo));
    }
  }

  void extend_trails(const Frame& frame, const EntityTable& entities) {
    for (std::size_t i = 0; i < frame.ids.size() && trails_.size() <= most_trails; ++i) {
      if (entities[frame.ids[i]].motion == Motion::fixed) continue;
      const Vec place{frame.states[i].values[BodyState::x], frame.states[i].values[BodyState::y]};
      Points& trail = trails_[frame.ids[i]];
      if (trail.empty() || pen_.pixels(length(place - trail.back())) >= 1) trail.push_back(place);
    }
  }

  std::string text(FrameNumber frame) const {
    const Vec size = pen_.size();
    const std::string caption = fmt::format("{}  ·  frame {}  ·  {:.2f} s", info_.scene_name(), frame, last_time_);
    // A size that was asked for includes the caption.
    const double caption_height = options_.map.routes.empty() ? 26 : 46;
    const double height = size.y + (options_.size ? 0 : caption_height);
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{2}\" viewBox=\"0 0 {0} {2}\" role=\"img\">\n"
        "<title>{3}</title>\n<desc>{4}</desc>\n<style>{5}</style>\n"
        "<rect width=\"{0}\" height=\"{2}\" fill=\"#fbfcfd\"/>\n<svg width=\"{0}\" height=\"{1}\">\n{6}</svg>\n"
        "<text x=\"10\" y=\"{7}\">{8}</text>\n{9}</svg>\n",
        size.x, size.y, height, escape_markup(info_.scene_name()), escape_markup(info_.description), svg_style,
        map_ground(options_.map, pen_) + scenery_ + echoes_ + trails() + foreground_ + map_marks(options_.map, pen_),
        height - 9, escape_markup(caption), map_legend(options_.map, height - 29));
  }

 private:
  enum class Layer : std::uint8_t { scenery, echo, bodies, ghost };

  static Bounds view_of(const Recording& recording, const Recording* expected, const PictureOptions& options) {
    if (options.follow.empty() || options.view) return frame_the_action(recording, options, expected);
    const Vec half = Vec{8, 5} * recording.play().info().units_per_meter;
    return {.low = -half, .high = half};
  }

  bool follow(const Frame& frame, const EntityTable& entities) {
    if (options_.follow.empty()) return false;
    for (const Id id : frame.ids) {
      if (entities[id].name != options_.follow) continue;
      pen_.look_at(pose_in(frame, id).value_or(Pose{}).origin);
      return true;
    }
    return false;
  }

  // A still picture looks at where it was last.
  void find_followed() {
    bool is_found = false;
    TraceReader run = recording_.play();
    while (const Frame* frame = run.next()) is_found = follow(*frame, run.entities()) || is_found;
    if (!is_found) refuse("--follow `{}` is no body of this run", options_.follow);
  }

  static std::size_t moving(const Frame& frame, const EntityTable& entities) {
    return static_cast<std::size_t>(
        std::ranges::count_if(frame.ids, [&](Id id) { return entities[id].motion != Motion::fixed; }));
  }

  std::string trails() const {
    std::string text;
    if (trails_.size() > most_trails) return text;
    for (const auto& [id, trail] : trails_) {
      if (trail.size() > 1) text += element("trail", pen_.line(trail));
    }
    return text;
  }

  void add_last(const Frame& frame, const EntityTable& entities) {
    scenery_ = shapes(frame, entities, Layer::scenery);
    foreground_ = shapes(frame, entities, Layer::bodies);
    for (const EntityInfo* entity : entities.all()) {
      if (entity->kind == Kind::joint && entity->enabled && !is_gone(frame, *entity)) add_joint(frame, *entity);
    }
    for (const QueryShape& look : frame.query_shapes)
      foreground_ += element("query", pen_.path(look.outline, {}), entities[look.query].name);
  }

  void add_joint(const Frame& frame, const EntityInfo& joint) {
    const auto a = joint.body == no_id ? Pose{} : pose_in(frame, joint.body);
    const auto b = pose_in(frame, joint.other);
    if (!a || !b || joint.outlines.empty()) return;
    const Vec from = a->to_world(joint.outlines.front().points.front());
    const Vec to = b->to_world(joint.outlines.front().points.back());
    Points path = joint.outlines.size() > 1 ? joint.outlines[1].points : Points();
    path.insert(path.begin(), from);
    path.push_back(to);
    foreground_ += element("joint", pen_.line(path), joint.name);
    foreground_ += element("pin", pen_.line({from, from}) + pen_.line({to, to}));
  }

  std::string shapes(const Frame& frame, const EntityTable& entities, Layer layer) const {
    std::string text;
    for (const EntityInfo* part : entities.all()) {
      const EntityInfo& body = part->kind == Kind::collider ? entities[part->body] : *part;
      const bool still = part->kind == Kind::area || body.motion == Motion::fixed;
      const auto pose = part->kind == Kind::area ? Pose{} : pose_in(frame, body.id);
      if (!pose || still != (layer == Layer::scenery) || is_gone(frame, *part)) continue;
      for (const Outline& outline : part->outlines) {
        const std::string look = fmt::format("{}{}", layer == Layer::ghost ? "ghost" : look_of(*part, body, frame),
                                             outline.form == Outline::Form::line ? " open" : "");
        text += element(look, pen_.path(outline, *pose), layer == Layer::echo ? "" : part->name);
      }
    }
    return text;
  }

  static bool is_gone(const Frame& frame, const EntityInfo& entity) {
    return std::ranges::find(frame.gone, entity.id) != frame.gone.end();
  }

  static std::string element(std::string_view look, const std::string& data, const std::string& name = {}) {
    const std::string end = name.empty() ? "/>" : fmt::format("><title>{}</title></path>", escape_markup(name));
    return fmt::format("<path class=\"{}\" d=\"{}\"{}\n", look, data, end);
  }

  const Recording& recording_;
  const RunInfo& info_;
  const PictureOptions& options_;
  SvgPen pen_;
  std::uint64_t seen_ = 0;
  std::map<Id, Points> trails_;
  std::string scenery_;
  std::string echoes_;
  double last_time_ = 0;
  std::string foreground_;
};

}  // namespace

std::string draw_svg(const Recording& recording, const PictureOptions& options) {
  TraceReader run = recording.play();
  SvgPicture picture(recording, run.info(), options);
  while (const Frame* frame = run.next()) {
    if (frame->has_poses) picture.add(*frame, run.entities());
  }
  return picture.text(recording.last_frame());
}

void draw_svg_frames(const Recording& recording, const Recording* expected, const PictureOptions& options,
                     const std::function<bool(FrameNumber)>& wants,
                     const std::function<void(FrameNumber, const std::string&)>& take) {
  TraceReader run = recording.play();
  TraceReader other = (expected != nullptr ? *expected : recording).play();
  SvgPicture picture(recording, run.info(), options, expected);
  const Frame* ghost = expected != nullptr ? other.next() : nullptr;
  while (const Frame* frame = run.next()) {
    while (ghost != nullptr && ghost->number < frame->number) ghost = other.next();
    const bool has_ghost = ghost != nullptr && ghost->number == frame->number && ghost->has_poses;
    if (frame->has_poses && !options.map.routes.empty()) picture.extend_trails(*frame, run.entities());
    if (frame->has_poses && wants(frame->number))
      take(frame->number, picture.still(*frame, run.entities(), has_ghost ? ghost : nullptr, &other.entities()));
  }
}

}  // namespace restep
