#pragma once

#include <optional>
#include <span>
#include <vector>

#include "driver/input_source.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// The value of each input at any frame. It depends only on the scene and the frame, so there is nothing to save. Going
// from one frame to the next takes the same time however long the log is.
class InputPlayer final : public InputSource {
 public:
  explicit InputPlayer(const Scene& scene) : scene_(scene), values_(scene.inputs.list.size()) {}

  double value(std::size_t input, FrameNumber frame) {
    if (frame != frame_) seek(frame);
    return values_[input];
  }
  std::span<const double> values_at(RunView& view) override;

 private:
  void seek(FrameNumber frame);
  double random_value(std::size_t index, FrameNumber frame, bool is_next) const;

  const Scene& scene_;
  std::optional<FrameNumber> frame_;
  const InputRow* row_ = nullptr;
  std::vector<double> values_;
};

}  // namespace restep
