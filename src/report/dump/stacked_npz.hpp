#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/output_file.hpp"
#include "report/dump/spool.hpp"
#include "report/outputs.hpp"

namespace restep {

// One .npz for all the runs of a batch. Each array has a first axis of runs, and shorter runs are padded.

// In a worker: keeps one run in `kept`, for StackedNpz::add.
std::unique_ptr<FrameSink> open_stacked_run(std::string& kept, const OutputOptions& options, const RunInfo& info);

class StackedNpz {
 public:
  // `info` is that of any one run, and `varied` has the keys of --vary.
  StackedNpz(const std::string& path, RunInfo info, Strings varied);

  // `run` is empty for one that never started. `settings` has a value for each varied key.
  void add(std::int64_t seed, const Strings& settings, std::string_view run);
  void commit();

 private:
  OutputFile file_;
  RunInfo info_;
  Strings varied_;
  Spool seeds_;
  Spool lengths_;
  Spool settings_;
  std::size_t setting_width_ = 1;
  Spool runs_;
  Strings names_;
  std::map<std::string, std::size_t> places_;  // In `names_`.
  std::vector<FrameNumber> frames_;            // Of the longest run.
  std::vector<double> times_;
};

// The `seed` array of a file that StackedNpz wrote. Empty for any other file.
std::vector<std::int64_t> seeds_in_stacked_npz(const std::string& path);

}  // namespace restep
