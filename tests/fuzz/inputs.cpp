#include "inputs.hpp"

namespace restep {

namespace {

Strings parts_in(std::string_view input) {
  Strings parts;
  for (std::size_t end = 0; end != std::string_view::npos;) {
    end = input.find(part_mark);
    parts.emplace_back(input.substr(0, end));
    if (end != std::string_view::npos) input.remove_prefix(end + part_mark.size());
  }
  return parts;
}

}  // namespace

std::string files_input(const SceneSources& sources) {
  Strings parts;
  for (const auto& [name, text] : sources.files) parts.insert(parts.end(), {name, text});
  parts.erase(parts.begin());
  return join(parts, part_mark);
}

SceneSources sources_from(std::string_view input, const std::string& first_name) {
  const Strings parts = parts_in(input);
  SceneSources sources{.files = {{first_name, parts[0]}}};
  for (std::size_t i = 1; i + 1 < parts.size(); i += 2) sources.files.emplace_back(parts[i], parts[i + 1]);
  return sources;
}

std::string blocks_input(const BlockFormat& format, const std::string& path) {
  BlockReader blocks(format, path);
  Strings parts;
  while (!blocks.at_last()) parts.push_back(blocks.next());
  parts.push_back(blocks.last());
  return join(parts, part_mark);
}

ScratchFile file_from(std::string_view input, const BlockFormat& format) {
  const Strings parts = parts_in(input);
  ScratchFile file;
  BlockWriter blocks(format, [&](std::string_view bytes) { file.write(bytes); });
  for (std::size_t i = 0; i + 1 < parts.size(); ++i) blocks.add(parts[i]);
  blocks.add_last(parts.back());
  return file;
}

}  // namespace restep
