#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "base/archive.hpp"
#include "program/box2d2/call_decoder.hpp"
#include "program/box2d3/shown_decoder.hpp"
#include "program/program_frame.hpp"

namespace restep {

// Reads the tap's stream: what any engine shows by itself, and an engine's calls through that engine's decoder.
class TapDecoder {
 public:
  // Takes the whole messages from the front of `bytes`, and appends the frames that they complete. Refuses a program
  // that the tap can't follow.
  void decode(std::string& bytes, std::deque<ProgramFrame>& frames);

  // For a stream that has ended: whether it began, and lacks the tap's goodbye.
  bool is_cut_off() const { return has_greeted_ && !has_said_goodbye_; }

 private:
  void read_message(restep_tap::Message type, std::string_view payload);
  void read_notice(const restep_tap::Notice& notice);
  void read_name(ProgramKey key, std::string_view text);

  ProgramFrame frame_;
  CallDecoder box2d2_{frame_};
  ShownDecoder box2d3_{frame_};
  std::map<ProgramKey, std::size_t> new_bodies_;  // Places in the frame's changes, among the first `indexed_` of them.
  std::size_t indexed_ = 0;
  bool has_greeted_ = false;
  bool has_said_goodbye_ = false;
  std::map<std::string, std::uint64_t> given_names_;  // How often each was asked for.
};

}  // namespace restep
