#pragma once

#include <string>

#include "base/text.hpp"

namespace restep {

// What to say after "`key` isn't a key of ...", given the keys that are. It knows other engines' words too.
std::string key_hint(const std::string& key, const Strings& keys);

}  // namespace restep
