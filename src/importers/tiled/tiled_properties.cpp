#include "importers/tiled/tiled_properties.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <span>

#include "base/text.hpp"

namespace restep {

namespace {

constexpr std::array solid_properties{"collidable", "solid", "collides", "collide", "collision", "collider"};
constexpr std::array body_numbers{"mass",          "angular_velocity", "linear_damping", "angular_damping",
                                  "gravity_scale", "break_speed"};
constexpr std::array body_flags{"fixed_rotation", "bullet", "can_sleep", "awake"};
constexpr std::array collider_numbers{"density",       "friction",       "restitution", "restitution_threshold",
                                      "surface_speed", "force_threshold"};
constexpr std::array collider_flags{"sensor", "one_way"};
constexpr std::array filter_numbers{"category", "mask", "group"};

// `isSensor` is `sensor`, and `categoryBits` is `category`.
std::string plain_spelling(std::string_view name) {
  std::string plain = lower(trim(name));
  std::erase_if(plain, [](char c) { return c == '_' || c == '-' || c == ' '; });
  if (plain.starts_with("is")) plain.erase(0, 2);
  if (plain == "categorybits" || plain == "maskbits") plain.resize(plain.size() - 4);
  return plain == "groupindex" ? "group" : plain;
}

// Only these are kept, so that inheriting costs the same however many others a map has.
bool is_physical(const std::string& plain) {
  static const std::set<std::string> known = [] {
    std::set<std::string> names{"bodytype", "unitspermeter", "pixelspermeter"};
    const auto add = [&](const auto&... lists) {
      (std::ranges::transform(lists, std::inserter(names, names.end()), plain_spelling), ...);
    };
    add(solid_properties, body_numbers, body_flags, collider_numbers, collider_flags, filter_numbers);
    return names;
  }();
  return known.contains(plain);
}

// Whether a class property describes its owner's physics, and not, say, the bullet that the owner fires.
bool sounds_like_physics(const std::string& name) {
  constexpr std::array stems{"phys", "body", "collid", "collis", "fixture", "material", "surface", "box2d", "solid"};
  return std::ranges::any_of(stems, [&](const char* stem) { return lower(name).find(stem) != std::string::npos; });
}

// So that a message names the property, and not Tiled's `value`.
Node keyed(Node value, std::string_view key) {
  value.key = key;
  return value;
}

void copy_keys(const TiledProperties& properties, Node& table, std::span<const char* const> numbers,
               std::span<const char* const> flags) {
  for (const char* key : numbers) {
    if (const Node& value = properties[key]; !value.is_null()) put(table, key, number_in(keyed(value, key)), value);
  }
  for (const std::string_view key : flags) {
    const Node& value = properties[key];
    const bool usual = key == "can_sleep" || key == "awake";
    if (!value.is_null() && flag_in(keyed(value, key)) != usual) put(table, key, !usual, value);
  }
}

}  // namespace

TiledProperties TiledProperties::listed_in(const Node& properties) {
  TiledProperties result;
  result.add(properties);
  return result;
}

// A list of names and values; or a table, as before Tiled 1.2 and in a class.
void TiledProperties::add(const Node& properties) {
  TiledProperties from_classes;
  for (const Node& property : properties.items) {
    const std::string name = properties.is_list() ? text_of(property, "name") : property.key;
    const Node& value = properties.is_list() ? property["value"] : property;
    if (name.empty()) continue;  // An item of a list property.
    if (value.is_list() || value.is_table()) {
      const TiledProperties members = listed_in(value);
      if (sounds_like_physics(name + " " + property["propertytype"].text)) {
        from_classes = from_classes.with(members);
      } else if (!members.entries_.empty()) {
        other_class_ = {.name = name, .value = &property};
      }
    } else if (!value.is_null() && is_physical(plain_spelling(name))) {
      entries_[plain_spelling(name)] = {.name = name, .value = &value};
    }
  }
  *this = from_classes.with(*this);
}

void TiledProperties::warn_of_other_classes(LevelWarnings& warnings) const {
  if (!other_class_) return;
  warnings.add(other_class_->value->at,
               fmt::format("the members of `{}` aren't used as physics properties; if they should be, put \"physics\" "
                           "or \"body\" in the name of the property or of its class",
                           other_class_->name));
}

TiledProperties TiledProperties::with(const TiledProperties& inner) const {
  TiledProperties both = inner;
  if (!both.other_class_) both.other_class_ = other_class_;
  both.entries_.insert(entries_.begin(), entries_.end());
  return both;
}

const Node& TiledProperties::operator[](std::string_view name) const {
  static const Node missing;
  const auto found = entries_.find(plain_spelling(name));
  if (found == entries_.end()) return missing;
  const Node& value = *found->second.value;
  return value.is_text() && trim(value.text).empty() ? missing : value;
}

std::optional<TiledProperties::Claim> TiledProperties::claim() const {
  for (const char* name : solid_properties) {
    // A property with no value, or with a word such as "full", is a mark that says yes.
    const auto found = entries_.find(name);
    if (found == entries_.end()) continue;
    const Node& value = *found->second.value;
    return Claim{.solid = as_flag(value).value_or(lower(trim(value.text)) != "none"), .property = found->second.name};
  }
  if (!(*this)["bodytype"].is_null()) return Claim{.solid = true, .property = entries_.at("bodytype").name};
  for (const char* name : collider_flags) {
    if (as_flag((*this)[name]) == true) return Claim{.solid = true, .property = entries_.at(plain_spelling(name)).name};
  }
  return std::nullopt;
}

bool TiledProperties::is_plain_solid() const {
  return body_type() == "static" &&
         std::ranges::none_of(collider_flags, [&](const char* name) { return as_flag((*this)[name]) == true; });
}

std::string TiledProperties::body_type() const {
  const Node& value = (*this)["bodytype"];
  if (value.is_null()) return "static";
  const std::string given = value.is_number() ? shortest(value.number) : plain_spelling(value.text);
  int index = 0;
  for (std::string type : {"static", "kinematic", "dynamic"}) {
    // Box2D numbers them in this order, and libGDX says "StaticBody".
    if (given == std::to_string(index++) || given == type || given == type + "body") return type;
  }
  refuse(value.at, "`bodyType` must be static, kinematic or dynamic, not {}", shown(value));
}

void TiledProperties::copy_body_keys(Node& body) const {
  const std::string type = body_type();
  if (type != "dynamic") put(body, "type", type);
  if (type != "static") copy_keys(*this, body, body_numbers, body_flags);
  if (type == "kinematic") body.erase("mass");
}

void TiledProperties::copy_collider_keys(Node& collider, LevelWarnings& warnings) const {
  copy_keys(*this, collider, collider_numbers, collider_flags);
  // Games use these words for other things too.
  for (const char* key : filter_numbers) {
    const Node& value = (*this)[key];
    if (value.is_number() || parse_number(trim(value.text))) {
      put(collider, key, number_in(keyed(value, key)), value);
    } else if (!value.is_null()) {
      warnings.add(value.at, fmt::format("`{}` is {}, not a number, so it isn't used as a filter", key, shown(value)));
    }
  }
}

std::string class_of(const Node& object_or_tile) {
  const std::string name = text_of(object_or_tile, "class");
  return name.empty() ? text_of(object_or_tile, "type") : name;
}

}  // namespace restep
