#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <numeric>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/hash.hpp"
#include "base/io/encoding.hpp"
#include "report/dump/spool.hpp"
#include "report/dump/zip_writer.hpp"

namespace restep {

// NumPy's .npz: a zip of .npy arrays.

struct ItemType {
  std::string description;  // As Python writes a dtype.
  std::size_t size = 0;
};

template <class Number>
ItemType number_type() {
  return {fmt::format("'<{}{}'", std::is_integral_v<Number> ? 'i' : 'f', sizeof(Number)), sizeof(Number)};
}

inline ItemType text_type(std::size_t characters) { return {fmt::format("'<U{}'", characters), 4 * characters}; }

// NumPy's text is UTF-32, padded with zeros.
inline std::string fixed_text(std::string_view text, std::size_t characters) {
  std::u32string points = as_utf32(text);
  points.resize(characters);
  return std::string(bytes_of<char32_t>(points));
}

class ArrayArchive : public ZipWriter {
 public:
  using ZipWriter::ZipWriter;

  // The items follow through `write`, last index fastest.
  void begin_array(const std::string& name, const ItemType& type, std::initializer_list<std::uint64_t> shape) {
    std::string extents;
    for (const std::uint64_t extent : shape) extents += std::to_string(extent) + ",";
    std::string header = fmt::format("{{'descr':{},'fortran_order':False,'shape':({})}}", type.description, extents);
    const std::string_view signature("\x93NUMPY\x01\x00", 8);
    constexpr std::size_t alignment = 64;
    const std::size_t unpadded = signature.size() + sizeof(std::uint16_t) + header.size() + 1;
    header.append((alignment - unpadded % alignment) % alignment, ' ').push_back('\n');
    header = std::string(signature) + to_bytes(static_cast<std::uint16_t>(header.size())) + header;
    begin_entry(name + ".npy",
                header.size() + std::accumulate(shape.begin(), shape.end(), type.size, std::multiplies<>()));
    write(header);
  }

  template <class Number>
  void add_numbers(const std::string& name, const std::vector<Number>& values) {
    begin_array(name, number_type<Number>(), {values.size()});
    write(bytes_of<Number>(values));
  }

  void add_matrix(const std::string& name, const std::vector<float>& values, std::size_t columns) {
    begin_array(name, number_type<float>(), {values.size() / columns, columns});
    write(bytes_of<float>(values));
  }

  void add_texts(const std::string& name, const Strings& texts) {
    std::size_t width = 1;
    for (const std::string& text : texts) width = std::max(width, display_width(text));
    begin_array(name, text_type(width), {texts.size()});
    for (const std::string& text : texts) write(fixed_text(text, width));
  }

  // The spool's records are the array's rows, as they stand.
  void add_rows(const std::string& name, const ItemType& type, std::initializer_list<std::uint64_t> shape,
                const Spool& rows) {
    begin_array(name, type, shape);
    rows.for_each_chunk([&](std::string_view chunk) { write(chunk); });
  }
};

}  // namespace restep
