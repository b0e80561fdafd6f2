#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace restep {

// restep(1), in roff.
std::string manual_page(const std::vector<Command>& commands);

}  // namespace restep
