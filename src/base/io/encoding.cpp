#include "base/io/encoding.hpp"

#include <utf8.h>

#include <iterator>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace restep {

namespace {

// It starts with a byte-order mark.
std::string from_utf16(std::string_view bytes, const std::string& path) {
  const std::size_t high = bytes.starts_with("\xfe") ? 0 : 1;
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2)
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[at + high]) << 8U |
                                   static_cast<unsigned char>(bytes[at + 1 - high]));
  const char* damaged = "this starts as UTF-16 text, but is damaged or binary; save it as UTF-8";
  if (bytes.size() % 2 != 0) refuse_file(path, "{}", damaged);
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    refuse_file(path, "{}", damaged);
  }
}

}  // namespace

std::string decode_text(std::string bytes, const std::string& path) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) bytes = from_utf16(bytes, path);
  SourceFile file{.name = {}, .path = path, .text = std::move(bytes)};
  std::string& text = file.text;
  while (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.ends_with('\x1a')) text.pop_back();  // DOS's end-of-file mark.
  if (text.find('\0') != std::string::npos)
    refuse_file(path, "this is a binary file, or text in an unknown encoding; save it as UTF-8");
  // In place, since a table may be hundreds of megabytes.
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  if (const auto invalid = utf8::find_invalid(text.begin(), text.end()); invalid != text.end()) {
    const Location place = location_of_offset(file, static_cast<std::size_t>(invalid - text.begin()));
    text = as_utf8(text);
    refuse(place, "this line isn't UTF-8; save the file as UTF-8");
  }
  return std::move(text);
}

std::string as_utf8(std::string_view text) {
  // With something after it, a character that is cut short at the end is replaced like any other.
  const std::string padded = std::string(text) + " ";
  std::string result;
  utf8::replace_invalid(padded.begin(), padded.end(), std::back_inserter(result));
  result.pop_back();
  return result;
}

std::u32string as_utf32(std::string_view text) { return utf8::utf8to32(as_utf8(text)); }

}  // namespace restep
