#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/io/output_file.hpp"

namespace restep {

// Such a table is written whole. This refuses if the file at `path` is one that has more than `seeds`, which are
// sorted.
void refuse_to_lose_seeds(const std::string& path, std::span<const std::int64_t> seeds);

// One table for all the seeds of a batch, in their order, whatever order they end in. Rows that come early wait on
// disk.
class SharedTable {
 public:
  SharedTable(const std::string& path, bool has_header) : file_(path), has_header_(has_header) {}

  // Once for each place, counted from 0. Unless they are empty, the rows start with the header, if the table has one.
  void add(std::size_t place, std::string_view rows) {
    if (place != next_) {
      early_[place] = {waiting_.size(), rows.size()};
      return waiting_.write(rows);
    }
    write(rows);
    while (const auto stored = early_.extract(next_))
      write(waiting_.read(stored.mapped().first, stored.mapped().second));
  }
  void commit() { file_.commit(); }

 private:
  void write(std::string_view rows) {
    ++next_;
    if (has_header_ && !rows.empty() && std::exchange(has_begun_, true)) rows.remove_prefix(rows.find('\n') + 1);
    file_.write(rows);
  }

  OutputFile file_;
  bool has_header_;
  bool has_begun_ = false;
  std::size_t next_ = 0;
  ScratchFile waiting_;
  std::map<std::size_t, std::pair<std::uint64_t, std::size_t>> early_;  // Offset and size in `waiting_`.
};

}  // namespace restep
