#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace restep {

// Markdown that stays below a size, since GitHub drops a longer text whole.
class MarkdownReport {
 public:
  static constexpr std::size_t summary_limit = std::size_t{1} << 20;  // Bytes, of a job's summary.
  static constexpr std::size_t comment_limit = std::size_t{1} << 16;  // Of a comment on a pull request.

  explicit MarkdownReport(std::size_t limit = summary_limit) : limit_(limit) {}

  // For a heading or a conclusion, which always has room. A very long one is cut.
  void add(std::string_view text);
  // Adds those that fit, and says how many it left out. Each call leaves some room for the next.
  void add_items(const Strings& items, std::string_view noun);

  const std::string& text() const { return text_; }

 private:
  std::size_t limit_;
  std::string text_;
};

}  // namespace restep
