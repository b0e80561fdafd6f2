#include "base/io/block_file.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

#include "base/archive.hpp"
#include "base/hash.hpp"

namespace restep {

namespace {

constexpr std::size_t file_header_size = 16;
constexpr std::size_t block_header_size = 9;
constexpr std::size_t checksum_size = 8;

struct BlockHeader {
  bool last = false;
  std::uint32_t packed_size = 0;
  std::uint32_t size = 0;
};

template <class Archive>
void transfer(Archive& archive, BlockHeader& header) {
  archive(header.last, header.packed_size, header.size);
}

[[noreturn]] void refuse_signature(const BlockFormat& format, const std::string& path, std::string_view start) {
  constexpr const char* mend = "add `*.trace binary` to .gitattributes, and restore or record it again";
  if (start.starts_with("version https://git-lfs"))
    refuse_file(path, "this is a Git LFS pointer, not the {}; run `git lfs pull`", format.noun);
  if (start.find("<<<<<<< ") != std::string_view::npos)
    refuse_file(path, "this {} holds Git conflict markers; {}", format.noun, mend);
  if (format.signature.starts_with(start))
    refuse_file(path, "this {} is {}", format.noun, start.empty() ? "empty" : "truncated");
  const std::string_view after_name = start.substr(std::min<std::size_t>(8, start.size()));
  if (start.starts_with(format.signature.substr(0, 8)) &&
      (after_name.starts_with("\n\x1a") || after_name.starts_with("\r\r") || after_name.starts_with("\r\n\x1a\r") ||
       after_name.starts_with("\r\x1a"))) {
    refuse_file(path, "this {} is damaged: its line ends were converted, as Git does to text; {}", format.noun, mend);
  }
  for (const BlockFormat& other : {trace_format, snapshot_format}) {
    if (start.starts_with(other.signature))
      refuse_file(path, "this is a {}, and a {} is needed here", other.noun, format.noun);
  }
  refuse_file(path, "this isn't a restep {}, or its first bytes are damaged", format.noun);
}

}  // namespace

BlockWriter::BlockWriter(const BlockFormat& format, ByteSink sink, int compression_level)
    : sink_(std::move(sink)), level_(compression_level) {
  const std::string header = std::string(format.signature) + to_bytes(format_version);
  checksum_ = hash_text(header);
  sink_(header);
}

void BlockWriter::add(std::string_view payload) { add_block(payload, false); }

void BlockWriter::add_last(std::string_view payload) { add_block(payload, true); }

void BlockWriter::add_block(std::string_view payload, bool last) {
  if (payload.size() >= std::size_t{1} << 31) break_run("a frame is too large to store: more than 2 GiB");
  std::string block(block_header_size + ZSTD_compressBound(payload.size()), '\0');
  const std::size_t packed = ZSTD_compress(block.data() + block_header_size, block.size() - block_header_size,
                                           payload.data(), payload.size(), level_);
  if (ZSTD_isError(packed) != 0) break_run("can't compress: {}", ZSTD_getErrorName(packed));
  block.resize(block_header_size + packed);
  const BlockHeader header{.last = last,
                           .packed_size = static_cast<std::uint32_t>(packed),
                           .size = static_cast<std::uint32_t>(payload.size())};
  block.replace(0, block_header_size, to_bytes(header));
  checksum_ = hash_text(block, checksum_);
  sink_(block += to_bytes(checksum_));
}

BlockReader::BlockReader(const BlockFormat& format, const std::string& path)
    : path_(path), file_(open_for_reading(path)), next_(file_header_size) {
  const std::string start = read_at(file_.get(), 0, 1024);
  if (!start.starts_with(format.signature)) refuse_signature(format, path, start);
  if (start.size() < file_header_size) refuse_file(path, "this {} is truncated", format.noun);
  version_ = from_bytes<std::uint32_t>(start.substr(format.signature.size()));
  if (version_ > format_version) {
    throw NewerFormat(Exit::bad_input,
                      {{.path = path,
                        .message = fmt::format(
                            "this {} has format version {}, and this restep reads up to version {}; use a newer restep",
                            format.noun, version_, format_version)}});
  }
  std::uint64_t checksum = hash_text(start.substr(0, file_header_size));
  std::uint64_t offset = next_;
  for (bool last = false; !last;) {
    std::string block = read_at(file_.get(), offset, block_header_size);
    const BlockHeader header = block.size() == block_header_size ? from_bytes<BlockHeader>(block) : BlockHeader{};
    const std::size_t size = block_header_size + header.packed_size;
    block = read_at(file_.get(), offset, size + checksum_size);
    checksum = hash_text(std::string_view(block).substr(0, size), checksum);
    const bool whole = block.size() == size + checksum_size;
    if (!whole || checksum != from_bytes<std::uint64_t>(block.substr(size))) {
      if (block.find("<<<<<<< ") != std::string::npos) refuse_signature(format, path, block);
      refuse_file(path, "this {} is {} at byte {}; restore it or record it again", format.noun,
                  whole ? "damaged: a checksum fails" : "truncated or damaged", offset);
    }
    last_ = offset;
    last = header.last;
    offset += block.size();
  }
  if (!read_at(file_.get(), offset, 1).empty())
    refuse_file(path, "this {} is damaged: bytes follow its end", format.noun);
}

std::string BlockReader::next() {
  if (at_last()) refuse_file(path_, "this file is damaged: a block is missing");
  return unpack(next_);
}

std::string BlockReader::last() const {
  std::uint64_t offset = last_;
  return unpack(offset);
}

std::string BlockReader::unpack(std::uint64_t& offset) const {
  const auto header = from_bytes<BlockHeader>(read_at(file_.get(), offset, block_header_size), path_);
  const std::string packed = read_at(file_.get(), offset + block_header_size, header.packed_size);
  offset += block_header_size + header.packed_size + checksum_size;
  // No zstd frame grows more than this, so a larger claim is false and isn't given the memory.
  constexpr std::size_t best_ratio = 32768;
  const bool plausible = header.size / best_ratio <= packed.size() &&
                         ZSTD_getFrameContentSize(packed.data(), packed.size()) == header.size;
  std::string payload(plausible ? header.size : 0, '\0');
  // Making a context costs as much as unpacking a small block.
  static const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  if (!plausible || ZSTD_decompressDCtx(context.get(), payload.data(), payload.size(), packed.data(), packed.size()) !=
                        payload.size()) {
    refuse_file(path_, "this file is damaged: a block doesn't unpack");
  }
  return payload;
}

bool has_signature(const BlockFormat& format, const std::string& path) {
  return read_at(open_for_reading(path).get(), 0, 8) == format.signature.substr(0, 8);
}

}  // namespace restep
