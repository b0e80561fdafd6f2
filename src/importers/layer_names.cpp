#include "importers/layer_names.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"

namespace restep {

namespace {

// "Solid Level 2", "tileCollisions" and "BGWalls" have two words each.
Strings words_in(std::string_view name) {
  const auto is_small = [&](std::size_t i) { return i < name.size() && name[i] >= 'a' && name[i] <= 'z'; };
  const auto is_capital = [&](std::size_t i) { return name[i] >= 'A' && name[i] <= 'Z'; };
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is_capital(i) && (is_small(i - 1) || is_small(i + 1))) spaced += ' ';
    spaced += is_small(i) || is_capital(i) ? name[i] : ' ';
  }
  Strings words = split(lower(spaced), ' ');
  std::erase(words, "");
  return words;
}

bool is_one_of(std::string_view word, const char* choices) {
  return std::ranges::count(split(choices, ' '), word) != 0;
}

bool is_solid_word(std::string_view word) {
  return is_one_of(word,
                   "collision collisions collider colliders collide collides colliding collidable collidables solid "
                   "solids physics");
}

bool is_wall_word(std::string_view word) {
  return is_one_of(word, "wall walls ground grounds terrain terrains platform platforms");
}

// "no collision", "nonsolid" and "collisions off" do, and "solid, no grip" doesn't.
bool denies_solidity(const Strings& words) {
  bool after_negation = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const bool before_off = i + 2 == words.size() && is_one_of(words[i + 1], "no none off false disabled");
    if ((is_solid_word(word) || is_wall_word(word)) && (after_negation || before_off)) return true;
    for (const std::string_view negation : {"no", "non", "not", "without"}) {
      if (word.starts_with(negation) && is_solid_word(word.substr(negation.size()))) return true;
      after_negation = after_negation || word == negation;
    }
  }
  return false;
}

}  // namespace

NameHint hint_in(std::string_view name) {
  const Strings words = words_in(name);
  const auto has_one_of = [&](const char* choices) {
    return std::ranges::any_of(words, [&](const std::string& word) { return is_one_of(word, choices); });
  };
  if (denies_solidity(words)) return NameHint::not_solid;
  if (std::ranges::any_of(words, is_solid_word)) return NameHint::solid;
  if (has_one_of("background backgrounds backdrop back bg deco decor decoration decorations shadow shadows"))
    return NameHint::background;
  if (std::ranges::any_of(words, is_wall_word)) return NameHint::walls;
  return has_one_of("foreground fg") ? NameHint::foreground : NameHint::none;
}

}  // namespace restep
