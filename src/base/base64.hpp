#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace restep {

std::string to_base64(std::string_view bytes);
// It skips white space. Nothing if there is a stray character.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace restep
