#pragma once

#include <memory>
#include <string>

#include "report/dump/text_table.hpp"
#include "report/outputs.hpp"

namespace restep {

// A row for each body of each sample.
std::unique_ptr<FrameSink> open_body_table(const std::string& path, TableStyle style, const OutputOptions& options,
                                           const RunInfo& info);
// A row for each event from --from to --to.
std::unique_ptr<FrameSink> open_event_table(const std::string& path, TableStyle style, const OutputOptions& options,
                                            const RunInfo& info);
// A row for each sample, and a column for each probe.
std::unique_ptr<FrameSink> open_probe_table(const std::string& path, TableStyle style, const OutputOptions& options,
                                            const RunInfo& info);

}  // namespace restep
