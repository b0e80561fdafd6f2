#include "scene/lint/known_names.hpp"

#include <set>
#include <vector>

#include "model/selector.hpp"

namespace restep {

bool could_match(std::string_view pattern, std::string_view name, bool glob) {
  const auto numeric = [](char c) { return is_digit(c) || c == '-' || c == '.' || c == any_number; };
  std::vector<char> row(name.size() + 1);
  std::vector<char> above(name.size() + 1);
  for (std::size_t p = 0; p <= pattern.size(); ++p) {
    row.swap(above);
    row[0] = static_cast<char>(p == 0 || (above[0] != 0 && glob && pattern[p - 1] == '*'));
    for (std::size_t n = 1; n <= name.size(); ++n) {
      const char want = p > 0 ? pattern[p - 1] : '\0';
      const char have = name[n - 1];
      const bool star = glob && want == '*';
      const bool fits = star || (glob && want == '?') || want == have || (want == any_number && numeric(have)) ||
                        (have == any_number && numeric(want));
      const bool stretched =
          ((star || want == any_number) && row[n - 1] != 0) || ((star || have == any_number) && above[n] != 0);
      row[n] = static_cast<char>(p > 0 && fits && (above[n - 1] != 0 || stretched));
    }
  }
  return row.back() != 0;
}

namespace {

bool has_number(const std::string& text) { return text.find(any_number) != std::string::npos; }

}  // namespace

std::string kind_list(unsigned kinds) {
  Strings list;
  for (std::size_t kind = 0; kind < words<Kind>().size(); ++kind) {
    if (has(kinds, kind)) list.push_back((static_cast<Kind>(kind) == Kind::area ? "an " : "a ") + words<Kind>()[kind]);
  }
  return join(list, " or ");
}

void KnownNames::add(Kind kind, const std::string& name, const Strings& tags) {
  if (!name.empty()) (has_number(name) ? patterns_ : names_)[name] |= bits(kind);
  for (const std::string& tag : tags) tags_[tag] |= bits(kind);
  answers_.clear();
}

void KnownNames::add_pieces_of(const std::string& name) { add(Kind::body, name + "_piece_" + any_number, {}); }

void KnownNames::expect_of_program(const std::string& pattern, const Location& at) const {
  if (scene_.program) scene_.program->used_names.try_emplace(pattern, at);
}

unsigned KnownNames::kinds_named(const std::string& name) const {
  if (scene_.program) return bits(Kind::body, Kind::joint);
  unsigned kinds = 0;
  if (const auto found = scene_.ids.find(name); found != scene_.ids.end())
    kinds |= bits(scene_.entries[found->second - 1].kind);
  if (const auto found = names_.find(name); found != names_.end()) kinds |= found->second;
  if (kinds != 0) return kinds;
  for (const auto& [pattern, set] : patterns_) kinds |= could_match(name, pattern, false) ? set : 0;
  return kinds;
}

unsigned KnownNames::kinds_matching(const std::string& pattern) const {
  const bool is_tag = pattern.starts_with('#');
  if (!is_tag && (scene_.program || (!is_glob(pattern) && !has_number(pattern)))) return kinds_named(pattern);
  const auto [answer, is_new] = answers_.try_emplace(pattern, 0);
  unsigned& kinds = answer->second;
  if (!is_new) return kinds;
  const std::string glob = replace_all(pattern, {&any_number, 1}, "*");
  for (const Id id : matching(scene_, glob)) kinds |= bits(scene_.entries[id - 1].kind);
  for (const auto* known : is_tag ? std::vector{&tags_} : std::vector{&names_, &patterns_}) {
    for (const auto& [name, set] : *known)
      kinds |= (set & ~kinds) != 0 && could_match(pattern.substr(is_tag ? 1 : 0), name, true) ? set : 0;
  }
  return kinds;
}

unsigned KnownNames::check(const Strings& selector, unsigned kinds, const Location& at) const {
  unsigned found = 0;
  for (const std::string& pattern : selector) {
    const unsigned matched = kinds_matching(pattern);
    expect_of_program(pattern, at);
    const std::string shown = replace_all(pattern, {&any_number, 1}, "{...}");
    if (matched == 0)
      refuse(at, "nothing in the scene {} `{}`{}",
             is_glob(pattern) || pattern.starts_with('#') ? "matches" : "is named", shown, suggest(pattern));
    if ((matched & kinds) == 0)
      refuse(at, "`{}` is {}, and {} is needed here", shown, kind_list(matched), kind_list(kinds));
    found |= matched & kinds;
  }
  return found;
}

std::string KnownNames::suggest(const std::string& name) const {
  std::set<std::string> candidates;
  const auto offer = [&](const std::string& known) {
    candidates.insert(is_glob(name) ? known.substr(0, known.find_last_not_of("0123456789\x01") + 1) + "*" : known);
  };
  for (const Entry& entry : scene_.entries) {
    offer(*entry.name);
    for (const std::string& tag : *entry.tags) candidates.insert("#" + tag);
  }
  for (const auto& entry : names_) offer(entry.first);
  for (const auto& entry : tags_) candidates.insert("#" + entry.first);
  candidates.erase("");
  return did_you_mean(name, {candidates.begin(), candidates.end()});
}

}  // namespace restep
