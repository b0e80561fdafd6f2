#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "measure/trial.hpp"
#include "results/measurement.hpp"

namespace restep {

// What `bench`, `sweep` and `merge` share.
struct MeasurementReports {
  std::string json;
  std::string csv;
  std::string markdown;
  std::string html;

  Options options();
  Strings paths() const { return {json, csv, markdown, html}; }
  // These print the table and write the files.
  Exit finish(const BenchReport& report) const;
  Exit finish(const SweepReport& report) const;
};

Option runs_option(std::optional<std::int64_t>& runs, std::int64_t usual);
// It moves `progress` on at each run.
TrialRunner runner_for(Progress& progress, std::optional<double> timeout);

}  // namespace restep
