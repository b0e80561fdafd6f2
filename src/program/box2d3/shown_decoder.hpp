#pragma once

#include <cstdint>
#include <set>
#include <string_view>

#include "base/archive.hpp"
#include "program/program_frame.hpp"
#include "tap/box2d3/messages.hpp"

namespace restep {

// Reads Box2D 3's layer of the tap's stream into a frame. No scene can repeat its calls, so they become only notes.
class ShownDecoder {
 public:
  explicit ShownDecoder(ProgramFrame& frame) : frame_(frame) {}

  // Returns false for a message of another layer.
  bool read(restep_tap::Message type, std::string_view payload);
  void start_world() { keys_.clear(); }

 private:
  EntityChange& add_change(ProgramKey key);
  void read_body(const restep_tap::ShownBody& shown);
  void read_shape(const restep_tap::ShownShape& shown);
  void read_joint(const restep_tap::ShownJoint& shown);
  void read_call(Reader& reader, std::size_t size);
  void read_summary(const restep_tap::FrameSummary& summary);

  ProgramFrame& frame_;
  std::set<ProgramKey> keys_;  // Of all that has been shown, and hasn't gone by itself.
  std::uint64_t bodies_ = 0;
  std::uint64_t joints_ = 0;
};

}  // namespace restep
