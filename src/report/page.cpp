#include "report/page.hpp"

#include <fmt/format.h>

#include "base/io/embedded.hpp"

namespace restep {

std::string to_html(const Page& page) {
  std::string style(embedded_files().at("report/styles/theme.css"));
  for (const std::string& name : page.styles) style += embedded_files().at(name);
  const std::string script =
      page.script.empty() ? ""
                          : fmt::format("<script type=\"module\">\n{}</script>\n", embedded_files().at(page.script));
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" "
      "content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<link rel=\"icon\" href=\"data:,\">\n"
      "<title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n{}{}</body>\n</html>\n",
      escape_markup(page.title), style, page.body, script);
}

}  // namespace restep
