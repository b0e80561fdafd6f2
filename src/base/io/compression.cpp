#include "base/io/compression.hpp"

#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <functional>
#include <new>

#include "base/io/files.hpp"

namespace restep {

namespace {

using Chunk = std::array<char, std::size_t{1} << 16>;
constexpr int gzip_window = 15 + 16;
constexpr int zlib_or_gzip_window = 15 + 32;

void give(z_stream& stream, std::string_view bytes) {
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
}

// Runs one step of zlib's, and appends what it made. Returns its status.
template <class Step>
int drain(z_stream& stream, std::string& out, const Step& step) {
  Chunk chunk;
  stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
  stream.avail_out = chunk.size();
  const int status = step();
  out.append(chunk.data(), chunk.size() - stream.avail_out);
  return status;
}

class Gzip : public Compressor {
 public:
  Gzip() {
    if (deflateInit2(&stream_, 3, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() override { deflateEnd(&stream_); }

  std::string add(std::string_view bytes, bool is_last) override {
    std::string out;
    give(stream_, bytes);
    while (drain(stream_, out, [&] { return deflate(&stream_, is_last ? Z_FINISH : Z_NO_FLUSH); }) == Z_OK &&
           stream_.avail_out == 0) {
    }
    return out;
  }

 private:
  z_stream stream_{};
};

class Zstandard : public Compressor {
 public:
  Zstandard() { ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1); }

  std::string add(std::string_view bytes, bool is_last) override {
    std::string out;
    Chunk chunk;
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (std::size_t left = 1; in.pos < in.size || (is_last && left != 0);) {
      ZSTD_outBuffer made{chunk.data(), chunk.size(), 0};
      left = ZSTD_compressStream2(context_.get(), &made, &in, is_last ? ZSTD_e_end : ZSTD_e_continue);
      if (ZSTD_isError(left) != 0) throw std::bad_alloc();
      out.append(chunk.data(), made.pos);
    }
    return out;
  }

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

// These two append to `out` while `wants_more` says so, and return whether the bytes were whole. Several streams may
// follow each other, as after `cat`.
bool gunzip(std::string_view bytes, const std::function<bool()>& wants_more, std::string& out) {
  z_stream stream{};
  if (inflateInit2(&stream, zlib_or_gzip_window) != Z_OK) throw std::bad_alloc();
  give(stream, bytes);
  int status = Z_OK;
  while (status == Z_OK && wants_more()) {
    status = drain(stream, out, [&] { return inflate(&stream, Z_NO_FLUSH); });
    if (status == Z_STREAM_END && stream.avail_in > 0) status = inflateReset(&stream);
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END;
}

bool unzstd(std::string_view bytes, const std::function<bool()>& wants_more, std::string& out) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  constexpr int largest_window = 31;  // As a power of two, for `zstd --long`. Memory is taken only as it is filled.
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, largest_window);
  Chunk chunk;
  for (ZSTD_inBuffer in{bytes.data(), bytes.size(), 0}; wants_more();) {
    ZSTD_outBuffer made{chunk.data(), chunk.size(), 0};
    const std::size_t left = ZSTD_decompressStream(context.get(), &made, &in);
    if (ZSTD_isError(left) != 0) break;
    out.append(chunk.data(), made.pos);
    if (in.pos == in.size && (left == 0 || made.pos < made.size)) return left == 0;
  }
  return false;
}

// A zstd stream may start with a skippable frame, whose first byte is any of 0x50 to 0x5f.
bool starts_as_zstd(std::string_view bytes) {
  return bytes.starts_with("\x28\xb5\x2f\xfd") ||
         (bytes.size() >= 4 && (bytes[0] & 0xf0) == 0x50 && bytes.substr(1, 3) == "\x2a\x4d\x18");
}

// Null if the bytes don't start as a compressed file does.
auto unpacker_for(std::string_view bytes) {
  return bytes.starts_with("\x1f\x8b\x08") ? gunzip : starts_as_zstd(bytes) ? unzstd : nullptr;
}

}  // namespace

std::string without_compression(const std::string& path) {
  const std::string ending = extension_of(path);
  return ending == ".gz" || ending == ".zst" ? without_extension(path) : path;
}

std::unique_ptr<Compressor> Compressor::for_path(const std::string& path) {
  if (extension_of(path) == ".gz") return std::make_unique<Gzip>();
  return extension_of(path) == ".zst" ? std::make_unique<Zstandard>() : nullptr;
}

std::optional<std::string> unpacked(std::string_view bytes, std::size_t most) {
  std::string out;
  const auto wants_more = [&] {
    // Doubling a large string would need room for three times its size.
    if (out.size() > most / 8) out.reserve(most + sizeof(Chunk));
    return out.size() <= most;
  };
  const bool is_whole = (starts_as_zstd(bytes) ? unzstd : gunzip)(bytes, wants_more, out);
  if (!is_whole && out.size() <= most) return std::nullopt;
  return out;
}

std::string decompressed(std::string bytes, const std::string& path, std::size_t most) {
  if (unpacker_for(bytes) == nullptr) return bytes;
  std::optional<std::string> out = unpacked(bytes, most);
  if (!out) refuse_file(path, "this compressed file is damaged, or cut short");
  if (out->size() > most) refuse_file(path, "unpacked, this file is larger than the limit of {} MiB", most >> 20);
  return std::move(*out);
}

void for_each_line_in(const std::string& path, const std::function<bool(std::string_view)>& visit) {
  const Descriptor file = open_for_reading(path);
  std::string text;
  bool goes_on = true;
  const auto take_lines = [&] {
    std::size_t start = 0;
    for (std::size_t end = 0; goes_on && (end = text.find('\n', start)) != std::string::npos; start = end + 1)
      goes_on = visit(std::string_view(text).substr(start, end - start));
    text.erase(0, start);
    return goes_on && text.size() <= limit::source_bytes;
  };
  if (const auto unpack = unpacker_for(read_at(file.get(), 0, 4))) {
    unpack(read_at(file.get(), 0, static_cast<std::size_t>(lseek(file.get(), 0, SEEK_END))), take_lines, text);
  } else {
    while (take_lines() && read_some(file.get(), text)) {
    }
  }
  text += '\n';
  take_lines();
}

}  // namespace restep
