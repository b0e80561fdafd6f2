#pragma once

#include <span>
#include <vector>

#include "model/entities.hpp"

namespace restep {

class RunView;
struct Frame;

// Where a run's inputs come from: the scene's log or seed (InputPlayer), a search (HeldInputs) or a Controller.
class InputSource {
 public:
  virtual ~InputSource() = default;
  // A value for each of the scene's inputs, at the view's frame. The bodies are there already; the probes aren't.
  virtual std::span<const double> values_at(RunView& view) = 0;

  // A source that decides by what it sees is first shown the frame, with the probes as the earlier inputs leave them.
  // It isn't shown the run's last frame.
  virtual bool previews(FrameNumber /*frame*/) const { return false; }
  virtual void preview(const RunView& /*view*/, const Frame& /*poses*/) {}
};

// Values that their owner changes between frames.
class HeldInputs final : public InputSource {
 public:
  explicit HeldInputs(const std::vector<double>& values) : values_(values) {}
  std::span<const double> values_at(RunView& /*view*/) override { return values_; }

 private:
  const std::vector<double>& values_;
};

}  // namespace restep
