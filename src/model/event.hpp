#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/words.hpp"
#include "model/entities.hpp"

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

// What an event's `a` and `b` are.
enum class EventSides : std::uint8_t { one, contact, sensor_and_visitor, query_and_hit };

inline EventSides sides_of(EventType type) {
  switch (type) {
    case EventType::contact_begin:
    case EventType::contact_end:
    case EventType::contact_force: return EventSides::contact;
    case EventType::sensor_begin:
    case EventType::sensor_end: return EventSides::sensor_and_visitor;
    case EventType::sleep:
    case EventType::wake:
    case EventType::spawn:
    case EventType::destroy:
    case EventType::body_break:
    case EventType::joint_break: return EventSides::one;
    case EventType::query_hit: return EventSides::query_and_hit;
  }
  unreachable();
}

inline bool is_contact(EventType type) { return sides_of(type) == EventSides::contact; }
inline bool is_sensor_event(EventType type) { return sides_of(type) == EventSides::sensor_and_visitor; }
inline bool has_two_sides(EventType type) { return sides_of(type) != EventSides::one; }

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
    case EventType::contact_end:
    case EventType::sensor_begin:
    case EventType::sensor_end:
    case EventType::sleep:
    case EventType::wake:
    case EventType::spawn:
    case EventType::destroy:
    case EventType::body_break:
    case EventType::joint_break: break;
  }
  return none;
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

// A point at which two colliders touch, in scene units. The normal leads from `a` to `b`, and the impulses are those of
// the frame's last engine step.
struct ContactPoint {
  Id a = no_id;
  Id b = no_id;
  std::array<float, 6> numbers{};
  static constexpr std::array<std::string_view, 6> names{"x",        "y",       "normal_x",
                                                         "normal_y", "impulse", "tangent_impulse"};
};

}  // namespace restep
