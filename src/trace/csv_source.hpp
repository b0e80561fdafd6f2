#pragma once

#include <deque>
#include <string>

#include "trace/stream.hpp"

namespace restep {

// Another program's table of poses. Its rows may come in any order, so it is read whole. Frames that it lacks are not
// yielded, and a value that it lacks is NaN. It has no events, probes, outlines or hashes.
class CsvSource : public FrameSource {
 public:
  // `rate` turns times into frames, for a table with no `frame` column.
  CsvSource(const std::string& path, double rate);
  CsvSource(const SourceFile& file, double rate);
  // The set of BodyState::Field that it has columns for.
  unsigned fields() const { return fields_; }

  const RunInfo& info() const override { return info_; }
  const Frame* next() override;
  const EntityTable& entities() const override { return entities_; }
  RunEnd end() const override { return {.last_frame = info_.last_frame, .bodies = frame_.ids.size()}; }

  struct Row {
    FrameNumber frame = 0;
    Id body = no_id;
    BodyState state;
    std::size_t offset = 0;  // In the file.
  };

 private:
  RunInfo info_;
  unsigned fields_ = 0;
  Strings names_;         // By id, from 1.
  std::deque<Row> rows_;  // A vector would need room for three times as many while it grew.
  std::size_t next_row_ = 0;
  Frame frame_;
  EntityTable entities_;
};

}  // namespace restep
