#include "scene/load/stored_level.hpp"

#include "base/archive.hpp"
#include "base/limits.hpp"

namespace restep {

namespace {

void pack_node(const Node& node, Writer& writer) {
  writer(node.type);
  if (node.is_number() || node.is_boolean()) writer(node.number);
  if (node.is_text()) writer(node.text);
  if (node.is_list() || node.is_table()) writer.count(node.items.size());
  for (const Node& item : node.items) {
    if (node.is_table()) writer(item.key);
    pack_node(item, writer);
  }
}

void unpack_node(Node& node, Reader& reader, const Location& at, int depth) {
  reader(node.type);
  reader.require(node.type <= Node::Type::table && depth <= limit::key_depth, "a stored level is malformed");
  node.at = node.key_at = at;
  if (node.is_number() || node.is_boolean()) reader(node.number);
  if (node.is_text()) reader(node.text);
  const std::size_t count = node.is_list() || node.is_table() ? reader.count() : 0;
  for (std::size_t i = 0; i < count; ++i) {
    Node& item = node.items.emplace_back();
    if (node.is_table()) reader(item.key);
    unpack_node(item, reader, at, depth + 1);
  }
}

}  // namespace

std::string pack_level(const Node& document) {
  Writer writer;
  pack_node(document, writer);
  return std::string(writer.bytes());
}

Node unpack_level(std::string_view bytes, const Location& at) {
  Reader reader(bytes, at.file->path);
  Node document;
  unpack_node(document, reader, at, 0);
  reader.require(document.is_table(), "a stored level is malformed");
  return document;
}

}  // namespace restep
