#pragma once

#include <map>
#include <string_view>

namespace restep {

// The text of each file that the build embeds, by its path under src/: "report/styles/theme.css".
// src/CMakeLists.txt lists them.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;
const EmbeddedFiles& embedded_files();

}  // namespace restep
