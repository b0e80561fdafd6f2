#pragma once

#include <string>
#include <utility>
#include <vector>

namespace restep {

// Format 2 kept a program's call as a sentence, such as "spawn with radius = 1; density = 2". This leaves the call's
// name in `text`, and returns its arguments. Any other text stays whole.
std::vector<std::pair<std::string, std::string>> split_old_call(std::string& text);

}  // namespace restep
