#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/io/files.hpp"

namespace restep {

// Hands the results of numbered jobs on in their order, whatever order they end in. Those that come early wait on disk.
//
// With a journal, every result is also appended to that file. If the work is interrupted, a later queue with the same
// `identity` finds them there, and only the other jobs need to run.
class ResultQueue {
 public:
  using Receive = std::function<void(std::size_t job, std::string_view result)>;

  // It calls `receive` at once for what the journal holds. An empty path means no journal.
  ResultQueue(std::string journal, std::uint64_t identity, Receive receive);

  bool has(std::size_t job) const { return job < next_ || early_.contains(job); }
  void add(std::size_t job, std::string_view result);
  bool is_empty() const { return next_ == 0 && early_.empty(); }
  // Once the results are safe elsewhere.
  void remove_journal() const;

 private:
  void open_journal(std::uint64_t identity);
  void take(std::size_t job, std::uint64_t offset, std::string_view result);
  int file() const { return scratch_ ? scratch_->descriptor() : journal_.get(); }

  std::string path_;
  Receive receive_;
  Descriptor journal_;
  std::optional<ScratchFile> scratch_;
  std::uint64_t size_ = 0;  // Of either.
  std::size_t next_ = 0;
  std::map<std::size_t, std::pair<std::uint64_t, std::size_t>> early_;  // Offset and size.
};

}  // namespace restep
