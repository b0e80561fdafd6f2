#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/words.hpp"
#include "model/things.hpp"

namespace restep {

enum class EventType : std::uint8_t {
  contact_begin,
  contact_end,
  contact_force,
  sensor_begin,
  sensor_end,
  sleep,
  wake,
  spawn,
  destroy,
  body_break,
  joint_break,
  query_hit
};
constexpr std::string_view spelling(EventType /*tag*/) {
  return "contact_begin contact_end contact_force sensor_begin sensor_end sleep wake spawn destroy break joint_break "
         "query_hit";
}

constexpr bool is_contact(EventType type) { return type <= EventType::contact_force; }
constexpr bool is_sensor_event(EventType type) {
  return type == EventType::sensor_begin || type == EventType::sensor_end;
}
constexpr bool has_two_sides(EventType type) { return type <= EventType::sensor_end || type == EventType::query_hit; }

// The names of the leading `numbers` that an event of this type fills.
inline const Strings& number_names(EventType type) {
  static const Strings begin{"x", "y", "normal_x", "normal_y", "speed", "impulse"};
  static const Strings force{"force"};
  static const Strings hit{"x", "y", "normal_x", "normal_y", "distance", "fraction"};
  static const Strings none;
  switch (type) {
    case EventType::contact_begin: return begin;
    case EventType::contact_force: return force;
    case EventType::query_hit: return hit;
    default: return none;
  }
}

struct Event {
  EventType type = EventType::spawn;
  Id a = no_id;
  Id b = no_id;
  Id collider_a = no_id;
  Id collider_b = no_id;
  // Places in the scene's list of materials, from 1; 0 is none.
  std::uint32_t material_a = 0;
  std::uint32_t material_b = 0;
  std::array<float, 6> numbers{};  // In scene units.
};

template <class Archive>
void transfer(Archive& archive, Event& event) {
  archive(event.type, event.a);
  if (has_two_sides(event.type))
    archive(event.b, event.collider_a, event.collider_b, event.material_a, event.material_b);
  for (std::size_t i = 0, count = number_names(event.type).size(); i < count; ++i) archive(event.numbers[i]);
}

}  // namespace restep
