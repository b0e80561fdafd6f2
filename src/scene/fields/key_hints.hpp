#pragma once

#include <string>

#include "base/text.hpp"

namespace restep {

// What to say after "`key` isn't a key of ...", given the keys that are. It knows other engines' words too.
std::string key_hint(const std::string& key, const Strings& keys);

// The same for a value such as a joint's `type`, where Box2D has another word for it.
std::string word_hint(const std::string& word, const Strings& ours);

}  // namespace restep
