#pragma once

#include <vector>

#include "scene/spec/scene.hpp"
#include "sim/script/inputs.hpp"

namespace restep {

struct Run;

// The values of the probes, inputs and variables. A probe is evaluated once in a frame, however many expressions read
// it.
class Probes {
 public:
  Probes(Run& run, const Scene& scene);

  // Call it when what they read has changed.
  void invalidate() { is_current_.assign(values_.size(), false); }
  // NaN if what the probe reads doesn't exist now.
  double value(std::size_t index);
  void evaluate_all();
  void assign(std::size_t variable, double value) { values_[variable] = value + 0.0; }
  // At each frame. A restored frame keeps its values, even if `resume --inputs` has replaced the log.
  void read_inputs();
  // From the next frame on, the inputs have these values, whatever the scene's log says. Null undoes that.
  void steer(const std::vector<double>* inputs) { steering_ = inputs; }
  const std::vector<double>& values() const { return values_; }

  template <class Archive>
  friend void transfer(Archive& archive, Probes& probes) {
    transfer_sized(archive, probes.values_);
  }

 private:
  Run& run_;
  InputPlayer inputs_;
  const std::vector<double>* steering_ = nullptr;
  std::vector<double> values_;
  std::vector<bool> is_current_;
};

}  // namespace restep
