#include "report/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace restep {

void MarkdownReport::add(std::string_view text) {
  const std::size_t longest_heading = limit_ / 100;
  if (text.size() <= longest_heading) {
    text_ += text;
    return;
  }
  std::size_t end = longest_heading;
  while (end > 0 && !starts_character(text[end])) --end;
  text_ += fmt::format("{} ... (the rest is left out)\n", text.substr(0, end));
}

void MarkdownReport::add_items(const Strings& items, std::string_view noun) {
  const std::size_t room_for_items = limit_ / 10 * 9;  // The rest is for headings, of which there are few.
  const std::size_t room = room_for_items - std::min(text_.size(), room_for_items);
  const std::size_t most = text_.size() + room * 3 / 4;
  std::size_t left_out = 0;
  for (const std::string& item : items) {
    if (text_.size() + item.size() <= most) {
      text_ += item;
    } else {
      ++left_out;
    }
  }
  if (left_out > 0)
    text_ += fmt::format("\n**{} left out, to stay below GitHub's limit on size. `--json` has them all.**\n",
                         counted(left_out, "more " + std::string(noun)));
}

}  // namespace restep
