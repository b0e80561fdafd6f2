#include "report/dump/zip_writer.hpp"

#include <minizip/zip.h>

#include <new>
#include <utility>

namespace restep {

ZipWriter::ZipWriter(OutputFile& file) : file_(file) {
  zlib_filefunc64_def calls{};
  calls.opaque = this;
  calls.zopen64_file = [](void* self, const void* /*name*/, int /*mode*/) { return self; };
  calls.zwrite_file = [](void* self, void* /*stream*/, const void* bytes, uLong size) {
    static_cast<ZipWriter*>(self)->put({static_cast<const char*>(bytes), size});
    return size;
  };
  calls.ztell64_file = [](void* self, void* /*stream*/) -> ZPOS64_T {
    return static_cast<ZipWriter*>(self)->position_;
  };
  calls.zseek64_file = [](void* self, void* /*stream*/, ZPOS64_T offset, int origin) -> long {
    if (origin != ZLIB_FILEFUNC_SEEK_SET) return -1;
    static_cast<ZipWriter*>(self)->position_ = offset;
    return 0;
  };
  calls.zclose_file = [](void* /*self*/, void* /*stream*/) { return 0; };
  calls.zerror_file = calls.zclose_file;
  archive_ = zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &calls);
  if (archive_ == nullptr) throw std::bad_alloc();
}

ZipWriter::~ZipWriter() {
  if (archive_ != nullptr) zipClose(archive_, nullptr);
}

void ZipWriter::begin_entry(const std::string& name, std::uint64_t size) {
  zip_fileinfo undated{};
  undated.tmz_date.tm_mday = 1;
  undated.tmz_date.tm_year = 1980;
  const bool large = size >= 0xffffffffU;
  check(zipOpenNewFileInZip64(archive_, name.c_str(), &undated, nullptr, 0, nullptr, 0, nullptr, 0, 0, large ? 1 : 0));
}

void ZipWriter::write(std::string_view bytes) {
  // An empty write would reset the checksum.
  if (!bytes.empty()) check(zipWriteInFileInZip(archive_, bytes.data(), static_cast<unsigned>(bytes.size())));
}

void ZipWriter::close() {
  check(zipClose(std::exchange(archive_, nullptr), nullptr));
  file_.write(pending_);
}

void ZipWriter::put(std::string_view bytes) noexcept {
  constexpr std::size_t most_pending = std::size_t{1} << 18;
  if (failure_) return;
  try {
    if (position_ < sent_) {
      file_.overwrite(position_, bytes);
    } else {
      pending_.replace(position_ - sent_, bytes.size(), bytes);
    }
    position_ += bytes.size();
    if (pending_.size() > most_pending) {
      file_.write(pending_);
      sent_ += pending_.size();
      pending_.clear();
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void ZipWriter::check(int status) const {
  if (failure_) std::rethrow_exception(failure_);
  if (status != ZIP_OK) break_run("can't write an archive: minizip's error {}", status);
}

}  // namespace restep
