#include "driver/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <type_traits>

#include "base/hash.hpp"
#include "base/limits.hpp"
#include "model/selector.hpp"
#include "scene/fields/spec_archive.hpp"
#include "scene/spec/properties.hpp"

namespace restep {

namespace {

Kind kind_of(const Body& /*spec*/) { return Kind::body; }
Kind kind_of(const Collider& /*spec*/) { return Kind::collider; }
Kind kind_of(const Character& /*spec*/) { return Kind::character; }
Kind kind_of(const Joint& /*spec*/) { return Kind::joint; }
Kind kind_of(const Area& /*spec*/) { return Kind::area; }
Kind kind_of(const Registry::Spec& spec) {
  return std::visit([](const auto& value) { return kind_of(value); }, spec);
}

Registry::Spec blank_spec(Kind kind) {
  switch (kind) {
    case Kind::collider: return Collider{};
    case Kind::character: return Character{};
    case Kind::joint: return Joint{};
    case Kind::area: return Area{};
    case Kind::body: return Body{};
    case Kind::query: break;  // It can't be changed or spawned.
  }
  unreachable();
}

[[noreturn]] void fail_invariant() { throw InternalError("the registry doesn't fit its scene"); }

}  // namespace

void Registry::save(Writer& writer) const {
  std::vector<Id> gone(spawned_and_gone_.begin(), spawned_and_gone_.end());
  for (auto next = gone_.begin(); (next = std::find(next, gone_.end(), true)) != gone_.end(); ++next)
    gone.push_back(static_cast<Id>(next - gone_.begin() + 1));
  writer(own_count_, next_id_, unnamed_);
  writer.count(specs_.size());
  for (const auto& [id, spec] : specs_) {
    writer(id, owner(id), kind_of(spec));
    std::visit([&](const auto& value) { writer(value); }, spec);
  }
  writer(gone);
}

void Registry::restore(Reader& reader) {
  Id own = 0;
  reader(own, next_id_, unnamed_);
  if (own != own_count_ || next_id_ <= own) fail_invariant();
  std::vector<std::pair<Id, Id>> owners;
  for (std::size_t left = reader.count(); left > 0; --left) {
    Id id = no_id;
    Id owner = no_id;
    Kind stored = Kind::body;
    reader(id, owner, stored);
    const bool fits =
        id > own ? id < next_id_ && (owner != no_id) == (stored == Kind::collider) && owner < id : kind(id) == stored;
    if (!fits || stored == Kind::query || specs_.contains(id)) fail_invariant();
    std::visit([&](auto& value) { reader(value); }, specs_[id] = blank_spec(stored));
    if (id > own) owners.emplace_back(id, owner);
  }
  std::vector<Id> gone;
  reader(gone);
  for (const Id id : gone) {
    if (id == no_id) fail_invariant();
    if (id <= own) {
      gone_[id - 1] = true;
    } else {
      spawned_and_gone_.insert(id);
    }
  }
  for (const auto& [id, owner] : owners) enter(id, owner);
}

const Entry& Registry::spawned_entry(Id id) const {
  const auto found = spawned_.find(id);
  if (found == spawned_.end()) fail_invariant();
  return found->second;
}

const std::string& Registry::name(Id id) const {
  const Entry& own = entry(id);
  return own.name->empty() && own.owner != no_id ? *entry(own.owner).name : *own.name;
}

bool Registry::matches(Id id, const Strings& selector) const {
  const Entry& own = entry(id);
  // A pattern that is some entity's very name, as "why?" may be, means that entity alone.
  return std::ranges::any_of(selector, [&](const std::string& pattern) {
    return pattern == *own.name || (pattern_matches(pattern, *own.name, *own.tags) &&
                                    (!own.name->empty() || pattern[0] == '#') && !scene_.ids.contains(pattern));
  });
}

template <class T>
const T& Registry::get(Id id) const {
  if (const auto found = specs_.find(id); found != specs_.end()) {
    if (!std::holds_alternative<T>(found->second)) fail_invariant();
    return std::get<T>(found->second);
  }
  const Entry& own = entry(id);
  static const Kind wanted = kind_of(T{});
  if (own.kind != wanted) fail_invariant();
  if constexpr (std::is_same_v<T, Body>) return scene_.bodies[own.index].body;
  if constexpr (std::is_same_v<T, Collider>) return scene_.bodies[own.index].colliders[id - own.owner - 1];
  if constexpr (std::is_same_v<T, Character>) return scene_.characters[own.index].spec;
  if constexpr (std::is_same_v<T, Joint>) return scene_.joints[own.index].spec;
  if constexpr (std::is_same_v<T, Area>) return scene_.areas[own.index].spec;
}

template const Body& Registry::get(Id) const;
template const Collider& Registry::get(Id) const;
template const Character& Registry::get(Id) const;
template const Joint& Registry::get(Id) const;
template const Area& Registry::get(Id) const;

Id Registry::find(const std::string& name) const {
  if (const auto own = scene_.ids.find(name); own != scene_.ids.end() && exists(own->second)) return own->second;
  const auto spawned = names_.find(name);
  return spawned != names_.end() ? spawned->second : no_id;
}

std::vector<Id> Registry::select(const Strings& selector, unsigned kinds) const {
  std::vector<Id> ids;
  const auto offer = [&](Id id) {
    if (exists(id) && has(kinds, kind(id))) ids.push_back(id);
  };
  for (const std::string& pattern : selector) {
    if (const Id exact = find(pattern); exact != no_id || (!is_glob(pattern) && !pattern.starts_with('#'))) {
      offer(exact);
      continue;
    }
    for (const Id id : matching(scene_, pattern)) offer(id);
    const Strings one{pattern};
    for (const auto& [id, own] : spawned_) {
      if (has(kinds, own.kind) && matches(id, one)) offer(id);
    }
  }
  if (selector.size() > 1) std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

std::size_t Registry::count(const std::string& pattern) const {
  const auto [known, is_new] = counts_.try_emplace(pattern);
  if (is_new) known->second = select({pattern}, all_kinds).size();
  return known->second;
}

std::vector<Id> Registry::all() const {
  std::vector<Id> ids;
  for (Id id = 1; id <= own_count_; ++id) ids.push_back(id);
  for (const auto& spawned : spawned_) ids.push_back(spawned.first);
  std::erase_if(ids, [&](Id id) { return !exists(id); });
  return ids;
}

std::vector<Id> Registry::colliders_of(Id body) const {
  std::vector<Id> ids;
  for (Id id = body + 1; id <= own_count_ && owner(id) == body; ++id) {
    if (exists(id)) ids.push_back(id);
  }
  for (auto next = owned_.lower_bound({body, no_id}); next != owned_.end() && next->first == body; ++next)
    ids.push_back(next->second);
  return ids;
}

void Registry::enter(Id id, Id owner) {
  counts_.clear();
  const Spec& spec = specs_.at(id);
  Entry& own = spawned_[id] = {.kind = kind_of(spec), .owner = owner};
  std::visit([&](const auto& value) { std::tie(own.name, own.tags) = std::pair(&value.name, &value.tags); }, spec);
  own.name_hash = own.name->empty() && owner != no_id ? name_hash(owner) : hash_text(*own.name);
  if (!exists(id)) return;
  if (!own.name->empty() && !names_.emplace(*own.name, id).second) fail_invariant();
  if (owner != no_id) owned_.emplace(owner, id);
}

Id Registry::add(Spec spec, Id owner, const Location& at) {
  const std::string& wanted = std::visit([](const auto& value) -> const std::string& { return value.name; }, spec);
  if (find(wanted) != no_id)
    refuse(at, "the name `{}` is in use; put {{n}} in it, so that each spawn has its own", wanted);
  if (next_id_ - own_count_ > 2 * limit::entities)
    refuse(at, "more than the limit of {} entities have been spawned", limit::entities);
  specs_.emplace_hint(specs_.end(), next_id_, std::move(spec));
  enter(next_id_, owner);
  return next_id_++;
}

void Registry::replace(Id id, Spec spec) {
  // The index of names points into the spec.
  if (id > own_count_) names_.erase(*entry(id).name);
  specs_[id] = std::move(spec);
  if (id <= own_count_) return;
  const std::uint64_t hash = name_hash(id);
  enter(id, owner(id));
  spawned_[id].name_hash = hash;
}

void Registry::remove(Id id) {
  counts_.clear();
  if (id <= own_count_) {
    gone_[id - 1] = true;
    return;
  }
  names_.erase(*entry(id).name);
  owned_.erase({owner(id), id});
  spawned_and_gone_.insert(id);
}

void Registry::purge(Id id) {
  if (exists(id)) fail_invariant();
  spawned_and_gone_.erase(id);
  spawned_.erase(id);
  specs_.erase(id);
}

std::string Registry::next_name(std::string_view kind) {
  std::string name;
  while (name.empty() || scene_.ids.contains(name) || names_.contains(name))
    name = fmt::format("{}_{}", kind, unnamed_[std::string(kind)]++);
  return name;
}

}  // namespace restep
