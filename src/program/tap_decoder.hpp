#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "base/archive.hpp"
#include "program/program_frame.hpp"

namespace restep {

// Reads the tap's stream. The program may have trampled on the tap's memory, so nothing in the stream is trusted.
class TapDecoder {
 public:
  // Takes the whole messages from the front of `bytes`, and appends the frames that they complete.
  void decode(std::string& bytes, std::deque<ProgramFrame>& frames);

 private:
  bool read_message(restep_tap::Message type, Reader& reader, std::size_t size);
  void read_body(const restep_tap::BodyChange& change);
  void read_edit(const restep_tap::BodyChange& change);
  void read_fixture(Reader& reader);
  void read_joint(const restep_tap::JointChange& change);
  void read_rule(Reader& reader);
  void read_name(ProgramKey key, std::string_view text);
  ProgramCall& add(Verb verb, ProgramKey key, Node values);

  ProgramFrame frame_;
  bool has_greeted_ = false;
  bool is_in_last_changes_ = false;
  std::uint64_t digest_ = 0;  // Of the message being read.
  std::uint64_t bodies_ = 0;
  std::uint64_t joints_ = 0;
  std::map<ProgramKey, std::size_t> new_bodies_;      // This frame's, with the places of their calls.
  std::map<std::string, std::uint64_t> given_names_;  // How often each was asked for.
};

}  // namespace restep
