#pragma once

#include <vector>

#include "scene/spec/scene.hpp"

namespace restep {

struct Run;

// The values of [probes]. Each is evaluated once in a frame, however many expressions read it.
class Probes {
 public:
  Probes(Run& run, const Scene& scene) : run_(run), values_(scene.probes.size()), is_current_(values_.size(), true) {}

  // Call it when what they read has changed.
  void invalidate() { is_current_.assign(values_.size(), false); }
  // NaN if what the probe reads doesn't exist now.
  double value(std::size_t index);
  void evaluate_all();
  const std::vector<double>& values() const { return values_; }

  template <class Archive>
  friend void transfer(Archive& archive, Probes& probes) {
    transfer_sized(archive, probes.values_);
  }

 private:
  Run& run_;
  std::vector<double> values_;
  std::vector<bool> is_current_;
};

}  // namespace restep
