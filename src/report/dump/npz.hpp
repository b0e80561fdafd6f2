#pragma once

#include <memory>
#include <string>

#include "report/outputs.hpp"

namespace restep {

// NumPy's archive of arrays. It loads without pickle.
std::unique_ptr<FrameSink> open_npz(const std::string& path, const OutputOptions& options, const RunInfo& info);

}  // namespace restep
