#include "workflow/shared_table.hpp"

#include <algorithm>
#include <charconv>

#include "base/io/compression.hpp"
#include "base/io/files.hpp"

namespace restep {

namespace {

bool is_npz(const std::string& path) { return extension_of(path) == ".npz"; }

std::optional<std::int64_t> other_seed_in_text(const std::string& path,
                                               const std::function<bool(std::int64_t)>& has_seed) {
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
    if (std::from_chars(line.data(), line.data() + line.size(), seed).ec == std::errc() && !has_seed(seed))
      other = seed;
    return !other;
  });
  return other;
}

}  // namespace

void refuse_to_lose_seeds(const std::string& path, const std::function<bool(std::int64_t)>& has_seed) {
  if (!is_regular_file(path)) return;
  std::optional<std::int64_t> other;
  if (is_npz(path)) {
    const std::vector<std::int64_t> seeds = seeds_in_stacked_npz(path);
    if (const auto found = std::ranges::find_if_not(seeds, has_seed); found != seeds.end()) other = *found;
  } else {
    other = other_seed_in_text(path, has_seed);
  }
  if (other)
    refuse_file(path,
                "this table holds other seeds, such as {}, and would lose them; run all the seeds at once, name "
                "another table, or delete this one",
                *other);
}

SharedTable::SharedTable(const std::string& path, const RunInfo& info, const Strings& varied) {
  if (is_npz(path)) {
    arrays_.emplace(path, info, varied);
    return;
  }
  text_.emplace(path);
  has_header_ = extension_of(without_compression(path)) != ".jsonl";
}

void SharedTable::add(std::int64_t seed, const Strings& settings, std::string_view rows) {
  if (arrays_) return arrays_->add(seed, settings, rows);
  if (rows.empty()) return;
  if (has_header_ && has_begun_) rows.remove_prefix(rows.find('\n') + 1);
  has_begun_ = true;
  text_->write(rows);
}

void SharedTable::commit() {
  if (arrays_) arrays_->commit();
  if (text_) text_->commit();
}

}  // namespace restep
