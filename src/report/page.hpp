#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace restep {

// A page of HTML that needs no other file, and is forbidden the network.
struct Page {
  std::string title;   // Plain text.
  Strings styles;      // Names of embedded files. The shared theme comes first unasked.
  std::string body;    // Markup.
  std::string script;  // A module.
};

std::string to_html(const Page& page);

// An embedded folder's modules as one: without their one-line imports, and with main.js last.
std::string join_modules(std::string_view folder);

}  // namespace restep
