#pragma once

#include "run/session.hpp"
#include "support/viewpoint.hpp"

namespace restep {

ScenePtr scene_from(const std::string& text);
// The text of the Error that `work` throws. Empty if it throws none.
std::string error_of(const std::function<void()>& work);
// As TOML.
std::string toml_of(Vec point);
std::string toml_of(const Points& points);

// A scene that a test steps and questions, in metres with y up whatever its viewpoint.
class Play {
 public:
  explicit Play(const std::string& text, const Viewpoint& view = {})
      : view_(view), simulation_(scene_from(view.rewrite(text))) {}

  FrameNumber frame() const { return simulation_.number(); }
  // Steps, unless the frame is already `last`.
  bool until(FrameNumber last);
  Play& to(FrameNumber last);

  // "hero.x", "world.contacts"
  double operator()(const std::string& context) const;
  Vec position(const std::string& name) const { return {(*this)(name + ".x"), (*this)(name + ".y")}; }
  // The frames so far with such an event, once for each. Either side may have the name.
  std::vector<FrameNumber> frames_of(EventType type, const std::string& name) const;
  Session& simulation() { return simulation_; }

 private:
  struct Happening {
    FrameNumber frame;
    EventType type;
    std::array<std::string, 2> sides;
  };

  Viewpoint view_;
  Session simulation_;
  std::vector<Happening> history_;
};

using Frames = std::vector<FrameNumber>;

}  // namespace restep
