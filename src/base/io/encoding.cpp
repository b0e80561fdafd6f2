#include "base/io/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace restep {

namespace {

// The length of the well-formed character at the start of `text`, or 0.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length ||
      std::ranges::any_of(text.substr(1, length - 1), starts_character))
    return 0;
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
  const bool unassigned = (lead == 0xed && second >= 0xa0) || (lead == 0xf4 && second >= 0x90);
  return overlong || unassigned ? 0 : length;
}

const char* wide_encoding(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xff\xfe")) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff")) return "UTF-16BE";
  // With no mark, UTF-16 shows in the zero half of its first ASCII characters.
  if (bytes.size() >= 4 && bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0) return "UTF-16LE";
  if (bytes.size() >= 4 && bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0) return "UTF-16BE";
  return nullptr;
}

std::string convert(std::string bytes, const char* encoding, const std::string& path) {
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    refuse_file(path, "this system can't read {}; save the file as UTF-8", encoding);
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) refuse_file(path, "this starts as {} text but is damaged or binary; save it as UTF-8", encoding);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string decode_text(std::string_view bytes, const std::string& path) {
  std::string converted;
  if (const char* encoding = wide_encoding(bytes)) {
    converted = convert(std::string(bytes), encoding, path);
    bytes = converted;
  }
  while (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  if (bytes.ends_with('\x1a')) bytes.remove_suffix(1);  // DOS's end-of-file mark.
  if (bytes.find('\0') != std::string_view::npos) refuse_file(path, "this is a binary file, not text");
  SourceFile file{.name = {}, .path = path, .text = std::string(bytes)};
  if (bytes.find('\r') != std::string_view::npos) file.text = replace_all(replace_all(bytes, "\r\n", "\n"), "\r", "\n");
  for (std::size_t at = 0; at < file.text.size();) {
    const std::size_t length = character_length(std::string_view(file.text).substr(at));
    if (length == 0) {
      const Location place = location_of_offset(file, at);
      file.text = as_utf8(file.text);
      refuse(place, "this line isn't UTF-8; save the file as UTF-8");
    }
    at += length;
  }
  return std::move(file.text);
}

std::string as_utf8(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    result += length != 0 ? text.substr(0, length) : "\xef\xbf\xbd";
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

}  // namespace restep
