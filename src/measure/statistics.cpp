#include "measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace restep {

namespace {

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// The fastest sample, and the share by which the next misses it.
std::pair<double, double> fastest_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  return {samples[0], samples.size() > 1 ? samples[1] / samples[0] - 1 : 0};
}

}  // namespace

Cost cost_of(std::vector<double> samples) {
  const double median = median_of(samples);
  std::vector<double> distances;
  distances.reserve(samples.size());
  for (const double sample : samples) distances.push_back(std::abs(sample - median));
  constexpr double to_standard_deviation = 1.4826;  // From the median distance, for a normal distribution.
  const double deviation = to_standard_deviation * median_of(distances);
  // Among very steady runs, one that is a hundredth off isn't worth a mention.
  const double far = std::max(3.5 * deviation, 0.01 * median);
  const auto outliers = std::ranges::count_if(distances, [&](double distance) { return distance > far; });
  return {.samples = std::move(samples),
          .median = median,
          .spread = median > 0 ? deviation / median : 0,
          .outliers = static_cast<std::uint64_t>(outliers)};
}

FrameTimes frame_times_of(std::vector<float> milliseconds) {
  const FrameNumber worst_frame = std::ranges::max_element(milliseconds) - milliseconds.begin() + 1;
  std::ranges::sort(milliseconds);
  const auto percentile = [&](std::size_t percent) {
    return widen(milliseconds[(milliseconds.size() * percent + 99) / 100 - 1]);
  };
  return {.p50 = percentile(50), .p99 = percentile(99), .worst = percentile(100), .worst_frame = worst_frame};
}

// By the fastest runs: a busy machine only ever adds time, and can move a median by as much as a real regression.
BaselineChange change_between(const Cost& before, const Cost& now, double limit) {
  const auto [old_time, old_doubt] = fastest_of(before.samples);
  const auto [new_time, new_doubt] = fastest_of(now.samples);
  const double change = new_time / old_time - 1;
  const double noise = old_doubt + new_doubt;
  return {.before = before.median, .change = change, .noise = noise, .regressed = change > std::max(limit, noise)};
}

}  // namespace restep
