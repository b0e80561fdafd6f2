#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scene/spec/scene.hpp"

namespace restep {

// What something is, or may become during a run.
enum class Trait : std::uint8_t {
  dynamic,
  moving,  // Dynamic, kinematic or a character.
  solid,
  sensor,
  character,
  force_threshold,
  breakable,
  spawned,
  destroyed,
  destroyed_alone,  // A collider that an action destroys without its body.
  whole,            // The pattern names the entity itself, and not only one of its colliders.
};

// What the entities of a scene may ever be, given its `set`, `spawn` and `destroy` actions. Where it can't be sure, it
// takes a trait as possible.
class Capabilities {
 public:
  explicit Capabilities(const Scene& scene) : scene_(scene) {}

  // What `spawn` actions create. A name may hold `any_number`, and `table` is the entity as written.
  void add_spawned(const BodyPlan& plan, const Node& table);
  void add_spawned(const Joint& joint);
  void add_spawned(const Character& character);
  void add_spawned(const Collider& collider, const Strings& bodies, const Node& table);
  // After those: adds the scene's own entities, and what its other actions do.
  void finish();

  // One collider of a body, a body with no collider, a character, a joint or an area.
  struct Part {
    Kind kind = Kind::body;
    unsigned traits = 0;
    std::set<std::string> materials;  // "*" is any.
  };
  // The different parts that one pattern of a selector may match. An empty pattern matches all.
  const std::vector<Part>& parts_matching(const std::string& pattern) const;

 private:
  struct NamedPart : Part {
    NamedPart(Kind its_kind, unsigned its_traits, std::string name, Strings its_tags)
        : names{std::move(name)}, tags(std::move(its_tags)) {
      kind = its_kind;
      traits = its_traits;
    }
    Strings names;  // Its body's and its own.
    Strings tags;
    std::size_t body_tags = SIZE_MAX;  // How many of `tags`, from the first, are its body's.
  };

  static bool matches(const NamedPart& part, const std::string& pattern, bool by_collider_too);

  void add_body(const BodyPlan& plan, unsigned traits, bool is_computed);
  void add(NamedPart part);
  std::vector<std::size_t> places_matching(const std::string& pattern) const;
  void apply_actions();
  void apply(const Action& action);

  const Scene& scene_;
  std::deque<NamedPart> parts_;
  std::multimap<std::string, std::size_t> by_name_;
  std::vector<std::size_t> with_wild_names_;
  std::vector<std::pair<Strings, NamedPart>> added_colliders_;  // With the selector of their bodies.
  mutable std::map<std::string, std::vector<Part>> answers_;
};

}  // namespace restep
