#pragma once

#include <string>

#include "report/grid.hpp"
#include "results/measurement.hpp"

namespace restep {

// What `bench` or `sweep` has to say, ready for a terminal, Markdown or a page. All but `plots` is plain text.
struct Findings {
  std::string command;
  std::string title;
  Grid grid;
  Strings notes;
  std::string conclusion;
  std::string toml;
  std::string plots;  // Markup.
};

Findings findings_of(const BenchReport& report);
Findings findings_of(const SweepReport& report);

std::string to_text(const Findings& findings);
std::string to_markdown(const Findings& findings);
std::string to_html(const Findings& findings);

}  // namespace restep
