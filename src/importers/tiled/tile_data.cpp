#include "importers/tiled/tile_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/base64.hpp"
#include "base/io/compression.hpp"
#include "base/text.hpp"
#include "importers/values.hpp"

namespace restep {

namespace {

constexpr std::int64_t most_cells = std::int64_t{1} << 26;
constexpr std::int64_t largest_gid = 0xffffffff;
constexpr std::size_t gid_bytes = 4;

// Each reader gives at most one tile more than `count`, which is enough to tell that there are too many.
std::vector<std::uint32_t> packed_gids(const Node& layer, const Node& data, std::size_t count) {
  const std::string compression = lower(trim(text_of(layer, "compression")));
  const std::size_t most = (count + 1) * gid_bytes;
  std::optional<std::string> bytes = from_base64(data.text);
  if (!bytes) refuse(data.at, "this layer data isn't base64: it has a stray character");
  if (compression == "zlib" || compression == "gzip" || compression == "zstd") {
    bytes = unpacked(*bytes, most);
    if (bytes && bytes->size() > most) bytes->resize(most);
  } else if (!compression.empty()) {
    refuse(layer["compression"].at, "the compression `{}` is unknown; use zlib, gzip or zstd", compression);
  }
  if (!bytes) refuse(data.at, "this {} layer data is damaged or cut short", compression);
  if (bytes->size() % gid_bytes != 0) refuse(data.at, "this layer data is damaged: it ends within a tile");
  std::vector<std::uint32_t> gids(std::min(bytes->size(), most) / gid_bytes);
  for (std::size_t i = 0; i < gids.size() * gid_bytes; ++i)
    gids[i / gid_bytes] |= std::uint32_t{static_cast<unsigned char>((*bytes)[i])} << (8 * (i % gid_bytes));
  return gids;
}

std::vector<std::uint32_t> csv_gids(const Node& data, std::size_t count) {
  constexpr std::string_view separators = ", \t\n";
  const std::string_view text = data.text;
  std::vector<std::uint32_t> gids;
  Node cell = "";
  cell.at = data.at;
  for (std::size_t start = 0; start < text.size() && gids.size() <= count; ++start) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    cell.text = text.substr(start, end - start);
    if (end > start) gids.push_back(static_cast<std::uint32_t>(whole_in(cell, 0, largest_gid)));
    if (data.is_text()) cell.at.column += static_cast<int>(end - start) + 1;
    if (text.substr(end).starts_with('\n')) cell.at = {.file = data.at.file, .line = cell.at.line + 1, .column = 1};
    start = end;
  }
  return gids;
}

std::vector<std::uint32_t> gids_in(const Node& layer, const Node& data, std::size_t count) {
  if (data.is_list()) {
    std::vector<std::uint32_t> gids = csv_gids(data, count);  // Those that the parser packed.
    for (const Node& cell : data.items) gids.push_back(static_cast<std::uint32_t>(whole_in(cell, 0, largest_gid)));
    return gids;
  }
  const std::string encoding = lower(trim(text_of(layer, "encoding")));
  if (encoding == "base64") return packed_gids(layer, data, count);
  if (encoding == "csv") return csv_gids(data, count);
  refuse(data.at, "this layer data needs an `encoding` of csv or base64{}",
         encoding.empty() ? "" : ", not `" + encoding + "`");
}

// An LDtk IntGrid holds values, which count from its own tileset's first gid.
void values_to_gids(std::vector<std::uint32_t>& cells, std::int64_t first_gid, const Location& at) {
  for (std::uint32_t& cell : cells) {
    if (cell > largest_grid_value)
      refuse(at, "an IntGrid value must be from 0 to {}, not {}", largest_grid_value, cell);
    if (cell != 0) cell += static_cast<std::uint32_t>(first_gid);
  }
}

// An LDtk layer lists only the tiles that it has, and may stack several in a cell. Each run in a row is a block.
void add_listed_tiles(const Node& chunk, std::vector<TileBlock>& blocks) {
  const std::vector<std::uint32_t> numbers = csv_gids(chunk["listed tiles"], SIZE_MAX);
  std::set<std::array<std::uint32_t, 3>> tiles;
  for (std::size_t i = 0; i + 2 < numbers.size(); i += 3) tiles.insert({numbers[i], numbers[i + 1], numbers[i + 2]});
  for (const auto& [row, column, gid] : tiles) {
    const std::int64_t x = whole_in(required(chunk, "x"), -most_cells, most_cells) + column;
    const std::int64_t y = whole_in(required(chunk, "y"), -most_cells, most_cells) + row;
    if (blocks.empty() || blocks.back().y != y || blocks.back().x + blocks.back().width != x)
      blocks.push_back({.x = x, .y = y, .at = chunk.at});
    blocks.back().gids.push_back(gid);
    ++blocks.back().width;
  }
}

}  // namespace

std::vector<TileBlock> TileDecoder::blocks_of(const Node& layer) {
  std::vector<TileBlock> blocks;
  for (const Node& chunk : tables_of(layer, "chunks")) {
    if (chunk.find("listed tiles") != nullptr) {
      add_listed_tiles(chunk, blocks);
    } else {
      blocks.push_back(block_of(layer, chunk));
    }
  }
  if (!layer["data"].is_null() || (blocks.empty() && !flag_of(map_, "infinite")))
    blocks.push_back(block_of(layer, layer));
  return blocks;
}

TileBlock TileDecoder::block_of(const Node& layer, const Node& part) {
  const auto whole = [&](std::string_view key) {
    const std::int64_t size = whole_in(required(part, key), 0, most_cells);
    const double most = flag_of(map_, "infinite") ? HUGE_VAL : number_of(map_, key, HUGE_VAL);
    if (static_cast<double>(size) > most)
      refuse(part[key].at, "this layer's {0} is beyond the map's {0} of {1}", key, most);
    return size;
  };
  const auto corner = [&](std::string_view key) {
    return part[key].is_null() ? 0 : whole_in(part[key], -most_cells, most_cells);
  };
  const Node& data = required(part, "data");
  const std::int64_t width = whole("width");
  const std::int64_t height = whole("height");
  cells_ += width * height;
  if (cells_ > most_cells) refuse(part.at, "this map's layers are larger than the limit of {} tiles", most_cells);

  const auto count = static_cast<std::size_t>(width * height);
  std::vector<std::uint32_t> gids = gids_in(layer, data, count);
  const std::string owner = fmt::format("{}layer `{}`", &part == &layer ? "" : "a chunk of ", text_of(layer, "name"));
  if (gids.size() > count)
    refuse(data.at, "the data of {} holds more than its size of {} x {} tiles", owner, width, height);
  if (gids.size() < count) {
    refuse(data.at, "the data of {} holds {}, and its size of {} x {} needs {}", owner, counted(gids.size(), "tile"),
           width, height, count);
  }
  if (const Node* first = part.find("first gid")) values_to_gids(gids, whole_in(*first, 1, largest_gid), data.at);
  return {.x = corner("x"), .y = corner("y"), .width = width, .gids = std::move(gids), .at = data.at};
}

}  // namespace restep
