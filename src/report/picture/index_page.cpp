#include <fmt/format.h>

#include <cstdlib>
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

constexpr std::string_view viewer_link = "<a class=\"viewer\" href=\"";

std::string failure_section(const IndexEntry& failure, std::size_t number) {
  const std::string link =
      failure.page.empty() ? "" : fmt::format("{}{}\">Open in the viewer</a>", viewer_link, relative_url(failure.page));
  return fmt::format("<section id=\"failure-{}\">\n<header><h2>{}</h2>{}</header>\n<pre>{}</pre>\n</section>\n", number,
                     escape_markup(failure.scene), link, escape_markup(failure.report));
}

}  // namespace

Strings pages_linked_from(const std::string& index) {
  Strings pages;
  const std::string text = is_regular_file(index) ? read_file(index, SIZE_MAX) : "";
  for (std::size_t at = 0; (at = text.find(viewer_link, at)) != std::string::npos;) {
    std::string page;
    for (at += viewer_link.size(); at + 2 < text.size() && text[at] != '"'; at += text[at] == '%' ? 3 : 1)
      page += text[at] == '%' ? static_cast<char>(std::strtol(text.substr(at + 1, 2).c_str(), nullptr, 16)) : text[at];
    if (page.ends_with(".html") && !page.starts_with('/') && !normal_path(page).starts_with(".."))
      pages.push_back(page);
  }
  return pages;
}

void write_index_page(const std::string& path, const std::string& totals, const std::vector<IndexEntry>& failures) {
  Page page{.title = totals, .styles = {"report/styles/document.css"}};
  page.body = fmt::format("<main>\n<p class=\"brand\">restep test</p>\n<h1>{}</h1>\n<ul>\n", escape_markup(totals));
  for (std::size_t i = 0; i < failures.size(); ++i)
    page.body += fmt::format("<li><a href=\"#failure-{}\">{}</a></li>\n", i, escape_markup(failures[i].scene));
  page.body += "</ul>\n";
  for (std::size_t i = 0; i < failures.size(); ++i) page.body += failure_section(failures[i], i);
  page.body += "</main>\n";
  write_file(path, to_html(page));
}

}  // namespace restep
