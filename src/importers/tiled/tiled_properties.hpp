#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "importers/values.hpp"

namespace restep {

// The custom properties of a layer, an object, a tile or a map, with those that it inherits. Names are compared in
// any case and without separators, so `oneWay` is `one_way`. They point into the documents that they came from.
class TiledProperties {
 public:
  TiledProperties() = default;
  explicit TiledProperties(const Node& owner) { add(owner["properties"]); }
  static TiledProperties listed_in(const Node& properties);

  // These, with `inner`'s in place of any that both have.
  TiledProperties with(const TiledProperties& inner) const;
  // The value, or a null node.
  const Node& operator[](std::string_view name) const;

  // Whether they say that their owner takes part in the physics, and which of them says so.
  struct Claim {
    bool solid;
    std::string property;
  };
  std::optional<Claim> claim() const;
  // Static, and neither one-way nor a sensor.
  bool is_plain_solid() const;
  // "static", "kinematic" or "dynamic".
  std::string body_type() const;
  void copy_body_keys(Node& body) const;
  void copy_collider_keys(Node& collider, LevelWarnings& warnings) const;

  // Says which class properties were skipped although they have members such as `mass`.
  void warn_of_other_classes(LevelWarnings& warnings) const;

 private:
  void add(const Node& properties);

  struct Entry {
    std::string name;  // As written.
    const Node* value;
  };
  std::map<std::string, Entry> entries_;
  std::optional<Entry> other_class_;
};

// Tiled has called it `type` and `class` by turns.
std::string class_of(const Node& object_or_tile);

}  // namespace restep
