#pragma once

#include <cstdint>
#include <vector>

#include "base/archive.hpp"
#include "trace/frame.hpp"

namespace restep {

// Turns a frame's poses into bytes that compress well: each float's bits less those of the same body in the frame
// before, with the bytes of equal weight side by side. Resting bodies become runs of zeros.
class PoseCodec {
 public:
  void encode(const std::vector<Id>& ids, const std::vector<BodyState>& states, Writer& writer);
  void decode(Reader& reader, std::vector<Id>& ids, std::vector<BodyState>& states);

 private:
  // Lines the earlier states up with `ids`; a new body's is all zeros.
  void align(const std::vector<Id>& ids);

  std::vector<Id> ids_;
  std::vector<BodyState> states_;
  std::vector<std::uint32_t> column_;
  std::vector<std::uint8_t> plane_;
};

}  // namespace restep
