#include "program/body_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "driver/runtime_context.hpp"
#include "model/selector.hpp"

namespace restep {

void BodyNames::rename(Id body, const std::string& name) {
  ensure(view_.entities.find(name) == no_id, "a program's body would take a name that is in use");
  Body spec = view_.entities.get<Body>(body);
  spec.name = name;
  view_.entities.replace(body, std::move(spec));
  view_.changed.push_back(body);
  for (const Id collider : view_.entities.colliders_of(body)) view_.changed.push_back(collider);
  note_seen(body);
}

void BodyNames::note_seen(Id id) {
  std::erase_if(unseen_, [&](const auto& entry) { return pattern_matches(entry.first, view_.entities.name(id), {}); });
}

void BodyNames::ask(Id body, const std::string& name) {
  const Id holder = view_.entities.find(name);
  if (holder == no_id) return rename(body, name);
  if (holder != body && spec_.used_names.contains(name)) waiting_[name].insert(body);
}

void BodyNames::judge_conditions(Id body) {
  RuntimeEvalContext context(view_, {});
  context.it = body;
  const std::string* matched = nullptr;
  for (const auto& [name, condition] : spec_.names) {
    if (context.value_of(condition) == 0) continue;
    const Id holder = view_.entities.find(name);
    const auto place = [&](Id id) {
      return fmt::format("({:.4g}, {:.4g})", view_.position(id).x, view_.position(id).y);
    };
    if (matched != nullptr)
      refuse(condition.at, "the body at {} matches both `{}` and `{}`", place(body), *matched, name);
    if (holder != no_id && holder != body) {
      refuse(condition.at, "two living bodies match `{}`, at {} and at {}; make its condition narrower", name,
             place(holder), place(body));
    }
    if (holder == no_id) rename(body, name);
    matched = &name;
  }
}

void BodyNames::settle(std::span<const Id> created) {
  const Registry& entities = view_.entities;
  for (auto& [name, bodies] : waiting_) {
    while (!bodies.empty() && !entities.exists(*bodies.begin())) bodies.erase(bodies.begin());
    if (!bodies.empty() && entities.find(name) == no_id) rename(bodies.extract(bodies.begin()).value(), name);
  }
  for (const Id id : created) {
    if (entities.exists(id) && entities.kind(id) == Kind::body) judge_conditions(id);
    if (entities.kind(id) != Kind::collider) note_seen(id);
  }
}

std::vector<Diagnostic> BodyNames::never_seen() const {
  std::vector<Diagnostic> errors;
  for (const auto& [name, at] : unseen_) {
    const auto named = std::ranges::find(spec_.names, name, &std::pair<std::string, Formula>::first);
    if (named != spec_.names.end()) {
      errors.push_back(error_at(named->second.at, fmt::format("no body of the program ever matched `{}`", name)));
      continue;
    }
    errors.push_back(
        error_at(at, fmt::format("the program never had a body or joint `{}`; its bodies are `body_0`, `body_1` "
                                 "and so on, unless `names` under [program] or `restep_name` names them",
                                 name)));
  }
  return errors;
}

}  // namespace restep
