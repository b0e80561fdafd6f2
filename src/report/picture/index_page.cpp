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

// Beside the index: the paths of its pages, each followed by a zero byte.
std::string page_list_of(const std::string& index) {
  return join_path(folder_of(index), "." + name_of(index) + ".pages");
}

std::string failure_section(const IndexEntry& failure, std::size_t number) {
  const std::string link = failure.page.empty() ? ""
                                                : fmt::format("<a class=\"viewer\" href=\"{}\">Open in the viewer</a>",
                                                              relative_url(failure.page));
  return fmt::format("<section id=\"failure-{}\">\n<header><h2>{}</h2>{}</header>\n<pre>{}</pre>\n</section>\n", number,
                     escape_markup(failure.scene), link, escape_markup(failure.report));
}

}  // namespace

void remove_linked_pages(const std::string& index) {
  const std::string list = page_list_of(index);
  if (!is_regular_file(list)) return;
  for (const std::string& page : split(read_file(list, SIZE_MAX), '\0')) {
    if (page.ends_with(".html") && !page.starts_with('/') && !normal_path(page).starts_with(".."))
      remove_file(join_path(folder_of(index), page));
  }
  remove_file(list);
}

void write_index_page(const std::string& path, const char* command, const std::string& totals,
                      const std::vector<IndexEntry>& failures) {
  Page page{.title = totals, .styles = {"report/styles/document.css"}};
  page.body =
      fmt::format("<main>\n<p class=\"brand\">restep {}</p>\n<h1>{}</h1>\n<ul>\n", command, escape_markup(totals));
  for (std::size_t i = 0; i < failures.size(); ++i)
    page.body += fmt::format("<li><a href=\"#failure-{}\">{}</a></li>\n", i, escape_markup(failures[i].scene));
  page.body += "</ul>\n";
  for (std::size_t i = 0; i < failures.size(); ++i) page.body += failure_section(failures[i], i);
  page.body += "</main>\n";
  write_file(path, to_html(page));
  std::string pages;
  for (const IndexEntry& failure : failures) {
    if (!failure.page.empty()) pages += failure.page + '\0';
  }
  if (!pages.empty()) write_file(page_list_of(path), pages);
}

}  // namespace restep
