#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "trace/stream.hpp"

namespace restep {

// An event as the dumps hold it: by names, and with the same columns for every type.
struct EventRow {
  static constexpr std::array<std::string_view, 5> text_columns{"type", "a", "b", "collider_a", "collider_b"};
  static constexpr std::array<std::string_view, 9> number_columns{"x",       "y",     "normal_x", "normal_y", "speed",
                                                                  "impulse", "force", "distance", "fraction"};

  FrameNumber frame = 0;
  double time_shift = 0;
  std::array<std::string, text_columns.size()> texts;  // Empty where the event has none.
  std::array<std::optional<float>, number_columns.size()> numbers{};
  std::string material;  // Of the collider that a query hit.
};

template <class Archive>
void transfer(Archive& archive, EventRow& row) {
  archive(row.frame, row.time_shift, row.texts, row.numbers, row.material);
}

inline EventRow event_row(const Event& event, const Frame& frame, const EntityTable& entities,
                          const Strings& materials) {
  EventRow row{.frame = frame.number,
               .time_shift = frame.time_shift,
               .texts = {word(event.type), entities[event.a].name, entities[event.b].name,
                         entities[event.collider_a].name, entities[event.collider_b].name}};
  const Strings& names = number_names(event.type);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto column = std::ranges::find(EventRow::number_columns, names[i]) - EventRow::number_columns.begin();
    row.numbers.at(static_cast<std::size_t>(column)) = event.numbers[i];
  }
  if (event.type == EventType::query_hit && event.material_b != 0) row.material = materials.at(event.material_b - 1);
  return row;
}

}  // namespace restep
