#pragma once

#include <map>
#include <string>
#include <string_view>

#include "scene/fields/eval_context.hpp"

namespace restep {

// All that could ever exist in a run of a scene, to tell a reference to nothing from one to a later spawn.
class KnownNames {
 public:
  explicit KnownNames(Scene& scene) : scene_(scene) {}

  // `name` may hold `any_number`.
  void add(Kind kind, const std::string& name, const Strings& tags);
  void add_pieces_of(const std::string& name);
  // The kinds of entity that a pattern could match. It too may hold `any_number`.
  unsigned kinds_matching(const std::string& pattern) const;
  unsigned kinds_named(const std::string& name) const;
  // Refuses a pattern that could match none of `kinds`. Returns those of them that the selector could match.
  unsigned check(const Strings& selector, unsigned kinds, const Location& at) const;
  // In a [program], any name may turn out to exist. This notes one, for the run to check.
  void expect_of_program(const std::string& pattern, const Location& at) const;
  std::string suggest(const std::string& name) const;

 private:
  Scene& scene_;
  std::map<std::string, unsigned> names_;
  std::map<std::string, unsigned> patterns_;
  std::map<std::string, unsigned> tags_;
  mutable std::map<std::string, unsigned> answers_;
};

// "a body or a character"
std::string kind_list(unsigned kinds);

// Whether some text matches both. In `name` only `any_number` is wild; in `pattern`, `*` and `?` are too if `glob`.
bool could_match(std::string_view pattern, std::string_view name, bool glob);

}  // namespace restep
