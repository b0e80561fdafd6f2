#include "support/play.hpp"

#include "driver/runtime_context.hpp"
#include "scene/load/load.hpp"

namespace restep {

ScenePtr scene_from(const std::string& text) { return load_scene(SceneSources{.files = {{"test.toml", text}}}, {}); }

std::string toml_of(Vec point) { return fmt::format("[{:.4f}, {:.4f}]", point.x, point.y); }

std::string toml_of(const Points& points) {
  Strings pairs;
  for (const Vec point : points) pairs.push_back(toml_of(point));
  return "[" + join(pairs, ", ") + "]";
}

bool Play::until(FrameNumber last) {
  if (frame() >= last) return false;
  simulation_.advance();
  const Registry& entities = simulation_.view().entities;
  for (const Event& event : simulation_.frame().events) {
    history_.push_back({.frame = frame(),
                        .type = event.type,
                        .sides = {entities.name(event.a), event.b != no_id ? entities.name(event.b) : ""}});
  }
  return true;
}

Play& Play::to(FrameNumber last) {
  while (until(last)) {
  }
  return *this;
}

double Play::operator()(const std::string& context) const {
  const Run& run = simulation_.run();
  const std::string name = context.substr(0, context.find('.'));
  const std::string property = context.substr(name.size() + 1);
  if (name == "world") return view_.read(property, world_property(run, property));
  const Id id = run.entities.find(name);
  if (property == "exists") return id != no_id ? 1 : 0;
  if (id == no_id) throw std::out_of_range(name + " doesn't exist");
  return view_.read(property, property_of(run, id, property));
}

Frames Play::frames_of(EventType type, const std::string& name) const {
  Frames frames;
  for (const Happening& happening : history_) {
    if (happening.type == type && std::ranges::count(happening.sides, name) != 0) frames.push_back(happening.frame);
  }
  return frames;
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.text();
  }
  return {};
}

}  // namespace restep
