#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace restep {

std::string bash_completion(const std::vector<Command>& commands);
std::string zsh_completion(const std::vector<Command>& commands);

}  // namespace restep
