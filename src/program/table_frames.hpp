#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/diagnostic.hpp"
#include "program/program_frame.hpp"
#include "trace/csv_source.hpp"

namespace restep {

// The table that a program printed, as frames. A body is spawned when its rows start, and destroyed when they stop.
class TableFrames {
 public:
  // If the text `is_cut` short, or damaged, the frames before that place are kept.
  TableFrames(std::string text, double rate, bool is_cut);

  std::optional<ProgramFrame> next();
  FrameNumber last_frame() const { return last_frame_; }
  unsigned fields() const { return source_ ? source_->fields() : 0; }

  std::optional<Error> damage;

 private:
  std::unique_ptr<CsvSource> source_;
  const Frame* rows_ = nullptr;  // The next frame that has some.
  FrameNumber number_ = 0;
  FrameNumber last_frame_ = -1;
  std::map<Id, ProgramKey> keys_;  // Of the bodies in the last frame.
  ProgramKey last_key_ = 0;
};

}  // namespace restep
