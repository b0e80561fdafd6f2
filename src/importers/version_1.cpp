#include "importers/version_1.hpp"

#include <utility>

#include "importers/xml.hpp"

namespace restep {
namespace {

// Version 1 took the members of any class or list as the owner's own properties, and the last of a name won.
void flatten_properties(const Node& properties, Node& flat) {
  for (const Node& property : properties.items) {
    const Node& value = properties.is_list() ? property["value"] : property;
    if (value.is_list() || value.is_table()) {
      flatten_properties(value, flat);
    } else {
      flat.items.emplace_back(value).key = properties.is_list() ? property["name"].text : property.key;
    }
  }
}

void rewrite_as_version_1(Node& node) {
  if (node.is_null()) node.at = {};  // A null counted as a missing value.
  node.erase("parallaxx");
  node.erase("parallaxy");
  if (Node* shapes = node.find("objectgroup")) shapes->erase("properties");
  if (const Node* properties = node.find("properties")) {
    Node flat = Node::table();
    flatten_properties(*properties, flat);
    node.set("properties", std::move(flat));
  }
  for (Node& item : node.items) rewrite_as_version_1(item);
}

}  // namespace

Node parse_level_file(const SourceFile& file, std::uint32_t version) {
  Node root = parse_xml_or_json(file);
  if (version == 1) rewrite_as_version_1(root);
  return root;
}

}  // namespace restep
