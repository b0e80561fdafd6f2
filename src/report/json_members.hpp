#pragma once

#include <string>

#include "base/node.hpp"
#include "base/text.hpp"

namespace restep {

Node list_of(const Strings& texts);
Node text_or_null(const std::string& text);

// For reading a report back. These two refuse a member that is missing or wrong.
const Node& member_of(const Node& table, const char* key, Node::Type type);
int whole_of(const Node& table, const char* key, double most);
Strings texts_of(const Node& list);
// Null stands for NaN.
double number_or_nan(const Node& node);

}  // namespace restep
