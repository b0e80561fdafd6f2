#pragma once

#include <string>
#include <string_view>

namespace restep {

// A text file as people save it (UTF-8, or UTF-16 with its byte-order mark; any line ends) as UTF-8 with "\n". Refuses
// binary files. Bytes that aren't UTF-8 are refused with their line, since guessing a code page could misread a name.
std::string decode_text(std::string bytes, const std::string& path);

// `text` with each byte that isn't UTF-8 replaced, for paths and other text that never went through decode_text.
std::string as_utf8(std::string_view text);
std::u32string as_utf32(std::string_view text);

}  // namespace restep
