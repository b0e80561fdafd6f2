#include "workflow/shared_table.hpp"

#include <algorithm>
#include <charconv>

#include "base/io/compression.hpp"
#include "base/io/files.hpp"

namespace restep {

void refuse_to_lose_seeds(const std::string& path, std::span<const std::int64_t> seeds) {
  if (!is_regular_file(path)) return;
  std::optional<std::int64_t> other;
  bool is_first = true;
  for_each_line_in(path, [&](std::string_view line) {
    constexpr std::string_view json_start = "{\"seed\":";
    if (line.starts_with(json_start)) {
      line.remove_prefix(json_start.size());
    } else if (is_first) {
      is_first = false;
      return line.substr(0, line.find_first_of(",;\t")).find("seed") != std::string_view::npos;
    }
    is_first = false;
    std::int64_t seed = 0;
    if (std::from_chars(line.data(), line.data() + line.size(), seed).ec == std::errc() &&
        !std::ranges::binary_search(seeds, seed))
      other = seed;
    return !other;
  });
  if (other)
    refuse_file(path,
                "this table holds other seeds, such as {}, and would lose them; run all the seeds at once, name "
                "another table, or delete this one",
                *other);
}

}  // namespace restep
