#include "report/suite/golden_changes_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "report/json_members.hpp"
#include "report/markdown.hpp"
#include "report/suite/verdict_json.hpp"
#include "report/text_grid.hpp"

namespace restep {

std::string heading_of(const GoldenChange& change) {
  std::string status = word(change.status);
  for (char& letter : status) letter = static_cast<char>(std::toupper(letter));
  return fmt::format("{} {}{}", status, change.golden,
                     change.renamed_from.empty() ? "" : ", was " + change.renamed_from);
}

std::string totals_of(const GoldenChanges& changes) {
  const auto count = [&](GoldenStatus status) {
    return static_cast<std::uint64_t>(std::ranges::count(changes.goldens, status, &GoldenChange::status));
  };
  std::string text = fmt::format("against {}: {} changed", changes.revision, count(GoldenStatus::changed));
  for (const GoldenStatus status : {GoldenStatus::added, GoldenStatus::removed, GoldenStatus::renamed}) {
    if (count(status) > 0) text += fmt::format(", {} {}", count(status), word(status));
  }
  if (count(GoldenStatus::error) > 0) text += fmt::format(", {} in error", count(GoldenStatus::error));
  return text + fmt::format(", {} the same", changes.unchanged + count(GoldenStatus::same));
}

std::string to_text(const GoldenChanges& changes) {
  std::string text;
  for (const GoldenChange& change : changes.goldens) {
    text += heading_of(change) + "\n";
    for (const std::string& line : change.details) text += "  " + line + "\n";
  }
  return text + totals_of(changes) + "\n";
}

std::string to_markdown(const GoldenChanges& changes) {
  MarkdownReport report(MarkdownReport::comment_limit);
  report.add(fmt::format("## restep: goldens {}\n", markdown_text(totals_of(changes))));
  Strings sections;
  for (const GoldenChange& change : changes.goldens) {
    std::string& section = sections.emplace_back("\n**" + markdown_text(heading_of(change)) + "**\n");
    // An indented block has no fence that a name could close.
    if (!change.details.empty()) section += "\n    " + replace_all(join(change.details, "\n"), "\n", "\n    ") + "\n";
  }
  report.add_items(sections, "golden");
  return report.text();
}

Node to_node(const GoldenChanges& changes) {
  Node goldens = Node::list();
  for (const GoldenChange& change : changes.goldens) {
    goldens.items.push_back(Node::table({{"golden", change.golden},
                                         {"status", word(change.status)},
                                         {"renamed_from", text_or_null(change.renamed_from)},
                                         {"difference", to_node(change.difference)},
                                         {"details", list_of(change.details)}}));
  }
  return Node::table({{"against", changes.revision},
                      {"equal", changes.exit() == Exit::ok},
                      {"unchanged", changes.unchanged},
                      {"goldens", goldens}});
}

}  // namespace restep
