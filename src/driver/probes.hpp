#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "scene/spec/scene.hpp"

namespace restep {

class RunView;

// The values of the probes, inputs and variables. A probe is evaluated once in a frame, however many expressions read
// it.
class Probes {
 public:
  Probes(RunView& run, const Scene& scene);

  // Call it when what they read has changed.
  void invalidate() { is_current_.assign(values_.size(), false); }
  // NaN if what the probe reads doesn't exist now.
  double value(std::size_t index);
  void evaluate_all();
  void assign(std::size_t variable, double value) { values_[variable] = value + 0.0; }
  // At each frame. A restored frame keeps its values, even if `resume --inputs` has replaced the log.
  void set_inputs(std::span<const double> inputs) { std::ranges::copy(inputs, values_.data() + first_input_); }
  std::span<const double> inputs() const { return std::span(values_).subspan(first_input_, input_count_); }
  const std::vector<double>& values() const { return values_; }

  template <class Archive>
  friend void transfer(Archive& archive, Probes& probes) {
    transfer_sized(archive, probes.values_);
  }

 private:
  RunView& run_;
  std::size_t first_input_ = 0;  // The inputs stand together, in their own order.
  std::size_t input_count_;
  std::vector<double> values_;
  std::vector<bool> is_current_;
};

// The probes and variables as they stand, by name. It leaves out the inputs.
std::vector<std::pair<std::string, double>> final_values(const RunView& view);

}  // namespace restep
