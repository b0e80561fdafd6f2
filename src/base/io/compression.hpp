#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace restep {

// "a.csv" for "a.csv.gz" or "a.csv.zst". Any other path is returned as it is.
std::string without_compression(const std::string& path);

// Compresses a stream, as gzip or Zstandard.
class Compressor {
 public:
  // By the path's ending. Null if it is neither .gz nor .zst.
  static std::unique_ptr<Compressor> for_path(const std::string& path);
  virtual ~Compressor() = default;
  // Returns the compressed bytes that are ready.
  virtual std::string add(std::string_view bytes, bool is_last) = 0;
};

// Unpacks zlib, gzip or Zstandard, and stops once it has more than `most` bytes. Nothing if they are damaged.
std::optional<std::string> unpacked(std::string_view bytes, std::size_t most);

// Bytes that start as gzip or Zstandard do are unpacked, whatever their file's name. Refuses more than `most`.
std::string decompressed(std::string bytes, const std::string& path, std::size_t most);

// Until a visit returns false. It unpacks a compressed file a piece at a time, and stops where that is damaged.
void for_each_line_in(const std::string& path, const std::function<bool(std::string_view)>& visit);

}  // namespace restep
