#pragma once

#include <string>

#include "base/text.hpp"

namespace restep {

// A page of HTML that needs no other file, and is forbidden the network.
struct Page {
  std::string title;   // Plain text.
  Strings styles;      // Names of embedded files. The shared theme comes first unasked.
  std::string body;    // Markup.
  std::string script;  // The name of an embedded bundle, such as "report/viewer.js".
};

std::string to_html(const Page& page);

}  // namespace restep
