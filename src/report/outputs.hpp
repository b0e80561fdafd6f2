#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "trace/stream.hpp"

namespace restep {

// Each is also the ending of its files.
enum class OutputFormat : std::uint8_t { csv, jsonl, npz, trace, svg, html };
constexpr std::string_view spelling(OutputFormat /*tag*/) { return "csv jsonl npz trace svg html"; }

// The output options of `run`, `resume`, `export` and `batch`.
struct OutputOptions {
  Strings trajectories;  // -o; the format goes by the ending.
  std::string format;    // For "-".
  std::string events;
  std::string probes;
  Strings bodies;  // A selector.
  FrameNumber every = 1;
  std::optional<FrameNumber> from;
  std::optional<FrameNumber> to;
  std::optional<double> fps;

  // Every file that these options write.
  Strings paths() const;
  // Refuses what makes no sense for such a run.
  void check(const RunInfo& info) const;
};

// ".csv, .jsonl, ...", for help and messages.
std::string output_endings();
// One sink that writes them all. Refuses options that make no sense before it writes anything.
std::unique_ptr<FrameSink> open_outputs(const OutputOptions& options, const RunInfo& info);

}  // namespace restep
