#pragma once

#include <string>

#include "base/io/block_file.hpp"
#include "trace/pose_codec.hpp"
#include "trace/stream.hpp"

namespace restep {

class TraceReader : public FrameSource {
 public:
  explicit TraceReader(const std::string& path);
  const RunInfo& info() const override { return info_; }
  const Frame* next() override;
  const EntityTable& entities() const override { return entities_; }
  RunEnd end() const override { return end_; }  // Known from the start.

 private:
  void check_frame() const;

  std::string path_;
  BlockReader blocks_;
  RunInfo info_;
  RunEnd end_;
  std::string chunk_;
  Reader hashes_{""};
  Reader notes_{""};
  Reader poses_{""};
  PoseCodec codec_;
  Frame frame_;
  EntityTable entities_;
};

}  // namespace restep
