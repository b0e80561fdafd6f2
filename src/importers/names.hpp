#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace restep {

struct NameRequest {
  std::string name;  // As the level has it; it may be empty, or repeat.
  std::string kind;  // Stands in for an empty name.
  std::string mark;  // Tells it from its namesakes, and depends on nothing but the thing itself.
};

// Hands out a level's names. One that occurs once is kept; others become NAME_MARK, which no other thing can move.
class LevelNames {
 public:
  // Earlier calls win a name that is wished for again.
  Strings grant(const std::vector<NameRequest>& requests);

 private:
  std::set<std::string> used_{"world", "event", "it"};
};

// Six letters and digits that stand for `content`.
std::string mark_of(std::string_view content);
// `text` as a name or a tag that a scene reads literally and a selector can match.
std::string literal_name(std::string_view text);

}  // namespace restep
