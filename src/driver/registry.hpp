#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "scene/spec/scene.hpp"

namespace restep {

class Reader;
class Writer;

// Every entity of a run, by id, name and tag. The scene's own are only pointed to until they change, so that saving
// and restoring don't copy them.
class Registry {
 public:
  using Spec = std::variant<Body, Collider, Character, Joint, Area>;

  explicit Registry(const Scene& scene)
      : scene_(scene), gone_(scene.entries.size()), next_id_(static_cast<Id>(scene.entries.size() + 1)) {}
  void save(Writer& writer) const;
  void restore(Reader& reader);

  bool exists(Id id) const { return id <= own_count_ ? id != no_id && !gone_[id - 1] : spawned_exists(id); }
  // These work for an entity that is gone too, until it is purged.
  Kind kind(Id id) const { return entry(id).kind; }
  Id owner(Id id) const { return entry(id).owner; }
  std::uint64_t name_hash(Id id) const { return entry(id).name_hash; }
  const std::string& name(Id id) const;  // An unnamed collider has its body's.
  const Strings& tags(Id id) const { return *entry(id).tags; }
  bool matches(Id id, const Strings& selector) const;
  // Its keys as written or last `set`. A body's present pose and velocity are in World::body.
  template <class T>
  const T& get(Id id) const;
  const Query& query(Id id) const { return scene_.queries[entry(id).index]; }

  // These know only what exists, and give ids in rising order.
  Id find(const std::string& name) const;
  std::vector<Id> select(const Strings& selector, unsigned kinds) const;
  std::size_t count(const std::string& pattern) const;
  std::vector<Id> all() const;
  std::vector<Id> colliders_of(Id body) const;

  // Refuses a name that is in use.
  Id add(Spec spec, Id owner, const Location& at);
  // A spawned entity may get another name this way, and keeps its `name_hash`.
  void replace(Id id, Spec spec);
  // It no longer exists, but events may still name it.
  void remove(Id id);
  // Drops all that is known of a removed entity, once the next frame's actions have seen its events.
  void purge(Id id);
  // The first free name of the form "body_7".
  std::string next_name(std::string_view kind);

 private:
  const Entry& entry(Id id) const {
    return id != no_id && id <= own_count_ ? scene_.entries[id - 1] : spawned_entry(id);
  }
  const Entry& spawned_entry(Id id) const;
  bool spawned_exists(Id id) const { return spawned_.contains(id) && !spawned_and_gone_.contains(id); }
  void enter(Id id, Id owner);

  const Scene& scene_;
  Id own_count_ = static_cast<Id>(scene_.entries.size());  // Higher ids are of the spawned.
  std::vector<bool> gone_;                                 // Of the scene's own.
  std::map<Id, Spec> specs_;                               // Of the changed and the spawned.
  std::map<Id, Entry> spawned_;
  std::set<Id> spawned_and_gone_;
  std::map<std::string, std::uint64_t> unnamed_;
  Id next_id_;
  // Indexes of the spawned that exist.
  std::unordered_map<std::string_view, Id> names_;
  std::set<std::pair<Id, Id>> owned_;
  mutable std::map<std::string, std::size_t> counts_;  // The answers of `count` since an entity last came or went.
};

}  // namespace restep
