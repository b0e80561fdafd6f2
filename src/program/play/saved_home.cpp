#include "program/play/saved_home.hpp"

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <utility>
#include <vector>

namespace restep {

namespace {

// Links aren't followed.
std::vector<std::filesystem::directory_entry> entries_below(const std::string& folder) {
  std::vector<std::filesystem::directory_entry> entries;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator at(folder, error), end; at != end; at.increment(error))
    entries.push_back(*at);
  return entries;
}

std::optional<std::string> small_file_content(const std::string& path) {
  constexpr std::uintmax_t most_bytes = 1 << 20;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error || size > most_bytes) return std::nullopt;
  std::string content(size, '\0');
  std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content));
  return content;
}

}  // namespace

SavedHome::SavedHome(std::string folder) : folder_(std::move(folder)) {
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : entries_below(folder_)) {
    paths_.insert(entry.path());
    if (entry.is_symlink(ignored)) continue;
    if (entry.is_directory(ignored)) folders_.insert(entry.path());
    if (std::optional<std::string> content = small_file_content(entry.path()))
      contents_[entry.path()] = std::move(*content);
  }
}

void SavedHome::restore() const {
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : entries_below(folder_)) {
    if (!paths_.contains(entry.path())) std::filesystem::remove_all(entry.path(), ignored);
  }
  for (const std::string& path : folders_) std::filesystem::create_directory(path, ignored);
  // In place, since the game may have the file open.
  for (const auto& [path, content] : contents_) {
    if (small_file_content(path) != content) std::ofstream(path, std::ios::binary) << content;
  }
}

}  // namespace restep
