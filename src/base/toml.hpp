#pragma once

#include <string>
#include <string_view>

#include "base/node.hpp"

namespace restep {

// The nodes point into `file`, which must outlive them.
Node parse_toml(const SourceFile& file);

// A key, quoted if it must be.
std::string toml_key(std::string_view key);
// A value on one line.
std::string toml_value(const Node& node);

}  // namespace restep
