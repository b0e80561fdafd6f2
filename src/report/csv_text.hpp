#pragma once

#include <string>
#include <string_view>

namespace restep {

// A cell's exact text, quoted if it must be.
std::string csv_quoted(const std::string& cell);
// Text as one cell: quoted if it must be, and with a leading `'` if a spreadsheet would run it as a formula.
std::string csv_cell(std::string_view text);

}  // namespace restep
