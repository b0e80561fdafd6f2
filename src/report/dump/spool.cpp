#include "report/dump/spool.hpp"

namespace restep {

void Spool::spill() {
  if (!file_) file_.emplace();
  file_->write(to_bytes(std::uint64_t{tail_.bytes().size()}));
  file_->write(tail_.bytes());
  tail_.clear();
}

void Spool::for_each(const std::function<void(Reader&)>& read) const {
  for_each_chunk([&](std::string_view chunk) {
    for (Reader reader(chunk); !reader.at_end();) read(reader);
  });
}

void Spool::for_each_chunk(const std::function<void(std::string_view)>& read) const {
  for (std::uint64_t offset = 0; file_ && offset < file_->size();) {
    const auto size = from_bytes<std::uint64_t>(file_->read(offset, sizeof offset));
    read(file_->read(offset + sizeof size, size));
    offset += sizeof size + size;
  }
  read(tail_.bytes());
}

}  // namespace restep
