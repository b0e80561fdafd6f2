#pragma once

#include <span>
#include <vector>

namespace restep {

class RunView;

// Where a run's inputs come from: the scene's log or seed (InputPlayer), or a search (HeldInputs).
class InputSource {
 public:
  virtual ~InputSource() = default;
  // A value for each of the scene's inputs, at the view's frame. The bodies are there already; the probes aren't.
  virtual std::span<const double> values_at(RunView& view) = 0;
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
