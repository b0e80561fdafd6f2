#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "report/picture/picture_options.hpp"
#include "trace/stream.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

// Each is also the ending of its files.
enum class OutputFormat : std::uint8_t { csv, jsonl, npz, trace, svg, html, gif, mp4, png };
constexpr std::string_view spelling(OutputFormat /*tag*/) { return "csv jsonl npz trace svg html gif mp4 png"; }

// One seed's rows of the tables that all the seeds of a batch share. They are kept here, and not written.
struct SeedTables {
  std::int64_t seed = 0;
  Strings varied;                           // The keys of --vary,
  Strings settings;                         // and their values in this run.
  std::map<std::string, std::string> rows;  // By path. A CSV's start with its header.
};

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
  // The same three as times, until `at_rate` turns them into frames.
  std::optional<double> every_seconds;
  std::optional<double> from_seconds;
  std::optional<double> to_seconds;
  bool contacts = false;
  SeedTables* seed_tables = nullptr;
  std::function<void(const std::string&)> warn = [](const auto& /*message*/) {};
  std::string view;  // X0,Y0,X1,Y1
  std::string follow;
  std::string size;  // WxH

  // Every file that these options write.
  Strings paths() const;
  OutputOptions at_rate(double rate) const;
  PictureOptions picture() const;
  Thinning thinning() const;
  // Refuses what makes no sense for such a run.
  void check(const RunInfo& info) const;
};

// ".csv, .jsonl, ...", for help and messages.
std::string output_endings();
// One sink that writes them all. Refuses options that make no sense before it writes anything.
std::unique_ptr<FrameSink> open_outputs(const OutputOptions& options, const RunInfo& info);

}  // namespace restep
