#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace restep {

using Strings = std::vector<std::string>;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }
constexpr bool starts_character(char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80; }

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator);
// "a; b; and 3 more"
std::string first_few(const Strings& items, std::size_t most, std::string_view separator = "; ");
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::size_t display_width(std::string_view text);
// `*` is any run of characters and `?` is any one.
bool glob_matches(std::string_view pattern, std::string_view text);
// "; did you mean `x`?" for the candidate nearest to `word`, or nothing if none is near.
std::string did_you_mean(std::string_view word, const Strings& candidates);

// The shortest text that reads back to the same number, in any locale.
std::string shortest(double value);
std::string shortest(float value);
// The double that prints as the float does: 0.1f gives 0.1.
double widen(float value);
// The whole of `text` as a number, or nothing.
std::optional<double> parse_number(std::string_view text);
// "1 body", "2 bodies".
std::string counted(std::uint64_t count, std::string_view noun);
std::string hex(std::uint64_t value);

// One word for a POSIX shell, quoted only if it must be.
std::string shell_word(std::string_view text);
// For the text and attributes of XML and HTML.
std::string escape_markup(std::string_view text);

}  // namespace restep
