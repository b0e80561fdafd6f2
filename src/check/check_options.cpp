#include "check/check_options.hpp"

#include <optional>

namespace restep {

CheckChoice CheckChoice::parse(const Strings& names, const Location& at) {
  CheckChoice choice{.has_default = names.empty()};
  if (names.empty()) return choice;
  for (const std::string& name : split(join(names, ","), ',')) {
    const std::optional<Check> check = from_word<Check>(replace_all(name, "_", "-"));
    if (!check && name != "all" && name != "default") {
      refuse(at, "there is no check `{}`; there are {}, and `default` or `all`{}", name, join(words<Check>(), ", "),
             did_you_mean(name, words<Check>()));
    }
    if (check) choice.named |= bits(*check);
    if (name == "all") choice.named |= default_checks | bits(Check::rollback, Check::cold_restore, Check::order);
    choice.has_default = choice.has_default || name == "default";
    choice.has_all = choice.has_all || name == "all";
  }
  return choice;
}

unsigned CheckChoice::for_scene(const Scene& scene) const {
  const CheckChoice own = parse(scene.test.checks, scene.test.checks_at);
  const unsigned explores = scene.explore ? bits(Check::explore) : 0;
  const unsigned usual = own.likely() | (own.has_default || own.has_all ? explores : 0);
  return named | (has_default ? usual : 0) | (has_all ? explores : 0);
}

CheckChoice CheckOptions::checks() const {
  CheckChoice choice = CheckChoice::parse(call.checks);
  if (update) choice.named |= bits(Check::golden);
  return choice;
}

}  // namespace restep
