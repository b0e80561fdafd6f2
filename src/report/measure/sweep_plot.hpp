#pragma once

#include <string>

#include "results/measurement.hpp"

namespace restep {

// Markup with a plot of each error against the cost. An error that no row has gets none.
std::string plot_sweep(const SweepReport& report);

}  // namespace restep
