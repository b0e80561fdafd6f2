#pragma once

#include <string>
#include <string_view>

namespace restep {

// Text as one cell: quoted if it must be, and with a leading `'` if a spreadsheet would run it as a formula.
std::string csv_cell(std::string_view text);

}  // namespace restep
