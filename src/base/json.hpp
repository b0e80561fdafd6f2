#pragma once

#include <string>

#include "base/node.hpp"

namespace restep {

// The nodes point into `file`, which must outlive them. Comments are allowed.
Node parse_json(const SourceFile& file);

// Numbers that aren't finite become null. With `pretty` it is indented and ends with a newline.
std::string to_json(const Node& node, bool pretty = true);

}  // namespace restep
