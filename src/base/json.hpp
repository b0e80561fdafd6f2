#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "base/node.hpp"
#include "base/text.hpp"

namespace restep {

// For large files, since a Node takes a hundred times the room of a short number.
struct JsonOptions {
  // In a list under one of these keys, leading numbers from 0 to 2^32 - 1 go in its `text`, each followed by a comma.
  Strings packed_lists;
  // May remove what isn't needed from an object that has been read whole.
  std::function<void(Node& object, const Node& parent)> trim;
  std::size_t most_values = SIZE_MAX;
};

// The nodes point into `file`, which must outlive them. Comments are allowed.
Node parse_json(const SourceFile& file, const JsonOptions& options = {});

// Numbers that aren't finite become null. With `pretty` it is indented and ends with a newline.
std::string to_json(const Node& node, bool pretty = true);

}  // namespace restep
