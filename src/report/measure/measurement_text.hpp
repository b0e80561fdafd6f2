#pragma once

#include <string>

#include "report/text_grid.hpp"
#include "results/measurement.hpp"

namespace restep {

// What `bench` or `sweep` has to say, ready for a terminal, Markdown or a page. All but `plots` is plain text.
struct MeasurementSummary {
  std::string command;
  std::string title;
  TextGrid grid;
  Strings notes;
  std::string conclusion;
  std::string toml;
  std::string plots;  // Markup.
};

MeasurementSummary findings_of(const BenchReport& report);
MeasurementSummary findings_of(const SweepReport& report);

std::string to_text(const MeasurementSummary& findings);
std::string to_markdown(const MeasurementSummary& findings);
std::string to_html(const MeasurementSummary& findings);

}  // namespace restep
