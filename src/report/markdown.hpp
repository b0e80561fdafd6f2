#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace restep {

// Markdown for a job summary. GitHub drops a summary of more than 1 MiB whole, so this stays below that.
class MarkdownReport {
 public:
  // For a heading or a conclusion, which always has room. A very long one is cut.
  void add(std::string_view text);
  // Adds those that fit, and says how many it left out. Each call leaves some room for the next.
  void add_items(const Strings& items, std::string_view noun);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace restep
