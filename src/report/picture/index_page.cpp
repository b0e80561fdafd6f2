#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/io/output_file.hpp"
#include "report/page.hpp"
#include "report/picture/html.hpp"

namespace restep {

namespace {

// A file's name may hold `#`, `?` or `:`, which mean something else in a link.
std::string relative_url(std::string_view path) {
  std::string url;
  for (const char c : path) {
    const bool plain = is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                       std::string_view("/._-").find(c) != std::string_view::npos;
    url += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return url;
}

std::string failure_section(const IndexEntry& failure) {
  const std::string link =
      failure.page.empty() ? "" : fmt::format("<a href=\"{}\">Open in the viewer</a>", relative_url(failure.page));
  return fmt::format("<section>\n<header><h2>{}</h2>{}</header>\n<pre>{}</pre>\n</section>\n",
                     escape_markup(failure.scene), link, escape_markup(failure.report));
}

}  // namespace

void write_index_page(const std::string& path, const std::vector<IndexEntry>& failures) {
  Page page{.title = failures.empty() ? "No scene failed" : counted(failures.size(), "scene") + " failed",
            .styles = {"report/viewer/document.css"}};
  page.body = fmt::format("<main>\n<p class=\"brand\">restep test</p>\n<h1>{}</h1>\n", page.title);
  for (const IndexEntry& failure : failures) page.body += failure_section(failure);
  page.body += "</main>\n";
  write_file(path, to_html(page));
}

}  // namespace restep
