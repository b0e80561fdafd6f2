#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "report/outputs.hpp"

namespace restep {

// One instant of a dump. With --fps, `frame` counts display frames.
struct Sample {
  FrameNumber frame = 0;
  double time = 0;
  double position = 0;  // That time in frames of the usual length.
  std::vector<Id> ids;  // In rising order.
  std::vector<BodyState> states;
  std::vector<double> probes;
};

// Applies --bodies, --every, --from, --to and --fps to a run's frames.
class Sampler {
 public:
  using Receiver = std::function<void(const Sample&)>;

  Sampler(const OutputOptions& options, const RunInfo& info);
  bool covers(FrameNumber frame) const { return frame >= from_ && frame <= to_; }
  // Wants every frame, and hands on the samples that each completes: none, one or, with --fps, several.
  void add(const Frame& frame, const EntityTable& entities, const Receiver& receive);

 private:
  void select(const Frame& frame, const EntityTable& entities);
  void resample(const Receiver& receive);
  void blend(double share);

  Strings bodies_;
  FrameNumber every_;
  FrameNumber from_;
  FrameNumber to_;
  std::optional<double> fps_;
  double rate_;

  // Matching names is slow, so it is done only when the bodies change.
  bool entities_changed_ = true;
  std::vector<Id> known_ids_;
  std::vector<std::size_t> chosen_;

  Sample latest_;
  Sample earlier_;
  Sample blended_;
  FrameNumber next_display_frame_ = 0;
};

}  // namespace restep
