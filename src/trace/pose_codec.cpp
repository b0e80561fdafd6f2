#include "trace/pose_codec.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <string_view>
#include <utility>

namespace restep {

void PoseCodec::align(const std::vector<Id>& ids) {
  std::vector<BodyState> aligned(ids.size());
  for (std::size_t i = 0, old = 0; i < ids.size(); ++i) {
    while (old < ids_.size() && ids_[old] < ids[i]) ++old;
    if (old < ids_.size() && ids_[old] == ids[i]) aligned[i] = states_[old];
  }
  ids_ = ids;
  states_ = std::move(aligned);
}

void PoseCodec::encode(const std::vector<Id>& ids, const std::vector<BodyState>& states, Writer& writer) {
  const bool new_ids = ids != ids_;
  writer(new_ids);
  if (new_ids) {
    std::vector<Id> steps(ids.size());
    std::adjacent_difference(ids.begin(), ids.end(), steps.begin());
    writer(steps);
    align(ids);
  }
  const std::size_t count = ids.size();
  if (count == 0) return;
  column_.resize(count);
  plane_.resize(count);
  for (std::size_t field = 0; field < BodyState::field_count; ++field) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t change = std::bit_cast<std::uint32_t>(states[i].values[field]) -
                                   std::bit_cast<std::uint32_t>(states_[i].values[field]);
      column_[i] = (change << 1U) ^ (0U - (change >> 31U));  // Zigzag: small changes of either sign stay small.
    }
    for (unsigned shift = 0; shift < 32; shift += 8) {
      std::ranges::transform(column_, plane_.begin(),
                             [shift](std::uint32_t value) { return static_cast<std::uint8_t>(value >> shift); });
      writer.raw(plane_.data(), count);
    }
  }
  states_ = states;
}

void PoseCodec::decode(Reader& reader, std::vector<Id>& ids, std::vector<BodyState>& states) {
  bool new_ids = false;
  reader(new_ids);
  if (new_ids) {
    reader(ids);
    std::partial_sum(ids.begin(), ids.end(), ids.begin());
    reader.require(std::ranges::adjacent_find(ids, std::greater_equal<>()) == ids.end(), "bodies are out of order");
    align(ids);
  }
  const std::size_t count = ids_.size();
  for (std::size_t field = 0; field < BodyState::field_count; ++field) {
    const std::string_view planes = reader.take(4 * count);
    for (std::size_t i = 0; i < count; ++i) {
      std::uint32_t zigzag = 0;
      for (std::size_t plane = 0; plane < 4; ++plane)
        zigzag |= std::uint32_t{static_cast<std::uint8_t>(planes[plane * count + i])} << (8 * plane);
      float& value = states_[i].values[field];
      value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) + ((zigzag >> 1U) ^ (0U - (zigzag & 1U))));
    }
  }
  ids = ids_;
  states = states_;
}

}  // namespace restep
