#pragma once

#include <map>
#include <string>

#include "scene/fields/eval_context.hpp"

namespace restep {

// Replaces plain names, such as `i` or `t`, in every expression of a table, those in braces too.
void replace_names(Node& table, const std::map<std::string, std::string>& replacements);
// Replaces each expression that is constant with its value.
void fold_constants(Node& table, EvalContext& context);

}  // namespace restep
