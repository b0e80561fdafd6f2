#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/io/output_file.hpp"

namespace restep {

// A temporary folder, removed with all that is in it.
class Folder {
 public:
  Folder() : path_(std::filesystem::temp_directory_path() / "restep-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("can't make " + path_);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  std::string path(const std::string& name = ".") const { return path_ + "/" + name; }
  // Returns the file's path.
  std::string write(const std::string& name, std::string_view text) const {
    write_file(path(name), text);
    return path(name);
  }

 private:
  std::string path_;
};

}  // namespace restep
