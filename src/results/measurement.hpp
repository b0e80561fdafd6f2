#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/node.hpp"
#include "results/verdict.hpp"

namespace restep {

// Processor milliseconds of stepping for each simulated second.
struct Cost {
  std::vector<double> samples;  // One a run, in the order taken.
  double median = NAN;
  double spread = NAN;  // A standard deviation that outliers don't move, as a share of the median.
  std::uint64_t outliers = 0;
};

// In milliseconds. Each frame counts with the least time that any run took over it.
struct FrameTimes {
  double p50 = NAN;
  double p99 = NAN;
  double worst = NAN;
  FrameNumber worst_frame = 0;
};

// How much there was to do.
struct Workload {
  std::uint64_t bodies = 0;  // The most at any frame.
  double contacts = NAN;     // The mean over the frames.
  double awake = NAN;        // The share of the bodies that can move, over all frames.
};

// Shares are of the baseline's median.
struct BaselineChange {
  double before = 0;
  double change = 0;
  double noise = 0;
  bool regressed = false;
  bool same_digest = true;
};

struct BenchRow {
  std::string scene;
  Exit exit = Exit::ok;
  std::vector<Diagnostic> errors;  // Why it has no timing.
  std::string digest;
  FrameNumber frames = 0;
  Workload workload;
  Cost cost;
  FrameTimes frame_times;
  std::optional<BaselineChange> baseline;
};

struct BenchReport {
  std::string machine;
  Strings overrides;
  std::vector<BenchRow> rows;
  Strings notes;
};

// In scene units. NaN is unknown.
struct Accuracy {
  double max_penetration = NAN;
  double max_joint_error = NAN;
  double energy_gain = NAN;
  double position_error = NAN;
};

struct AccuracyMetric {
  const char* name;
  double Accuracy::* value;
};
inline constexpr std::array<AccuracyMetric, 4> accuracy_metrics{{{"max_penetration", &Accuracy::max_penetration},
                                                                 {"max_joint_error", &Accuracy::max_joint_error},
                                                                 {"energy_gain", &Accuracy::energy_gain},
                                                                 {"position_error", &Accuracy::position_error}}};

// One scene's share of a row.
struct SceneFigures {
  std::string scene;
  Accuracy accuracy;
  Node values = Node::table();
  std::string failed_expectation;  // The first.
};

struct SweepRow {
  std::uint64_t number = 0;  // Among all shards' rows, from 1.
  Node settings;             // A table, by the keys as they were given.
  std::string error;         // Why a run broke. Such a row has no figures.
  Cost cost;
  double awake = NAN;
  Accuracy accuracy;
  Node values = Node::table();  // Of the probes and variables at the last frame: the largest over the scenes.
  std::vector<SceneFigures> scenes;
  double objective = NAN;
  double chaos = NAN;              // The position error of the reference, nudged by one bit.
  std::string reference_error;     // Why the position error or the chaos is unknown.
  Verdict verdict;                 // Of the scenes' expectations.
  std::uint64_t expectations = 0;  // That the scenes have.
  std::string failed_expectation;  // The first.
  bool requirements_pass = false;
  Strings missed;  // Each requirement that it misses, with the row's own figures.
  bool pareto = false;

  bool expectations_pass() const {
    return error.empty() && (verdict.passed() || (expectations == 0 && !verdict.failed()));
  }
  bool passes() const { return expectations_pass() && requirements_pass; }
};

// What a probe or a variable is called in a sweep: its own name, or `final.NAME` if a row has another use for that.
inline std::string value_column(const std::string& name) {
  static const Strings taken = split(
      "row verdict ms_per_second spread runs outliers awake expectations_pass max_penetration max_joint_error "
      "energy_gain position_error chaos pareto requirements_pass error recommended left_out objective seed frames",
      ' ');
  return std::ranges::count(taken, name) != 0 ? "final." + name : name;
}

// A requirement such as `max_penetration < 0.05`, as a line for a plot.
struct RequiredLimit {
  std::string figure;
  double value = 0;
};

struct SweepReport {
  std::string suite;  // The same for all shards of one sweep.
  Shard shard;
  Strings machines;
  Strings scenes;
  Strings reference;
  Strings requirements;
  std::string objective;  // What --minimize or --maximize gave. If it is empty, the cost is minimised.
  bool maximizes = false;
  Strings value_names;  // Of the scenes' probes and variables.
  Strings asked_names;  // Those that the requirements and the objective read.
  std::vector<SweepRow> rows;
  std::optional<std::size_t> recommended;  // Its place in `rows`.
  std::string recommended_toml;
  Strings conditions;  // The --set and --from that every row ran with.
  std::vector<RequiredLimit> limits;
  std::vector<std::uint64_t> ties;  // The numbers of the passing rows that can't be told from the best.

  bool has_criteria() const {
    return !requirements.empty() || !objective.empty() || std::ranges::any_of(rows, [](const SweepRow& row) {
      return row.expectations > 0 || !row.failed_expectation.empty();
    });
  }
};

template <class Archive>
void transfer(Archive& archive, Workload& w) {
  archive(w.bodies, w.contacts, w.awake);
}
template <class Archive>
void transfer(Archive& archive, Accuracy& a) {
  archive(a.max_penetration, a.max_joint_error, a.energy_gain, a.position_error);
}

}  // namespace restep
