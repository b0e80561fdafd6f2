#include "workflow/result_queue.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/archive.hpp"
#include "base/hash.hpp"

namespace restep {

namespace {

// A journal is its identity, and then each result after this: its job, its size and its hash.
using RecordHeader = std::array<std::uint64_t, 3>;

}  // namespace

ResultQueue::ResultQueue(std::string journal, std::uint64_t identity, Receive receive)
    : path_(std::move(journal)), receive_(std::move(receive)) {
  if (path_.empty()) {
    scratch_.emplace();
  } else {
    open_journal(identity);
  }
}

void ResultQueue::open_journal(std::uint64_t identity) {
  journal_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666));
  if (journal_.get() < 0) break_run("can't write {}: {}", path_, std::strerror(errno));
  // Unlike flock's, this lock isn't shared with forked workers, so it goes as soon as we do.
  if (lockf(file(), F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN))
    refuse_file(path_, "another batch is writing the same table; give each a table of its own");
  const auto end = static_cast<std::uint64_t>(lseek(file(), 0, SEEK_END));
  if (read_at(file(), 0, sizeof identity) == to_bytes(identity)) size_ = sizeof identity;
  while (size_ > 0 && end - size_ >= sizeof(RecordHeader)) {
    const auto [job, size, hash] = from_bytes<RecordHeader>(read_at(file(), size_, sizeof(RecordHeader)));
    const std::uint64_t offset = size_ + sizeof(RecordHeader);
    if (size > end - offset) break;
    const std::string result = read_at(file(), offset, size);
    if (hash_text(result, job) != hash) break;
    size_ = offset + size;
    take(job, offset, result);
  }
  // What follows the last whole record was cut short, or is of other work.
  if (ftruncate(file(), static_cast<off_t>(size_)) != 0 || (size_ == 0 && !write_all(file(), to_bytes(identity))))
    break_run("can't write {}: {}", path_, std::strerror(errno));
  if (size_ == 0) size_ = sizeof identity;
}

void ResultQueue::add(std::size_t job, std::string_view result) {
  ensure(!has(job), "a job has two results");
  const std::uint64_t offset = size_ + sizeof(RecordHeader);
  if (!scratch_ || job != next_) {
    if (!write_all(file(), to_bytes(RecordHeader{job, result.size(), hash_text(result, job)}).append(result)))
      break_run("can't write {}: {}", scratch_ ? "a temporary file" : path_, std::strerror(errno));
    size_ = offset + result.size();
  }
  take(job, offset, result);
}

void ResultQueue::take(std::size_t job, std::uint64_t offset, std::string_view result) {
  if (job != next_) {
    early_[job] = {offset, result.size()};
    return;
  }
  receive_(next_++, result);
  while (const auto waiting = early_.extract(next_))
    receive_(next_++, read_at(file(), waiting.mapped().first, waiting.mapped().second));
}

void ResultQueue::remove_journal() const {
  if (!path_.empty()) remove_file(path_);
}

}  // namespace restep
