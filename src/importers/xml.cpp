#include "importers/xml.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "base/io/encoding.hpp"
#include "base/json.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "compat/old_levels.hpp"
#include "importers/values.hpp"

namespace restep {

namespace {

class XmlReader {
 public:
  XmlReader(const SourceFile& file, std::size_t most_values)
      : buffer_(file.text), most_values_(most_values), place_{.file = &file, .line = 1, .column = 1} {}

  Node read() {
    pugi::xml_document document;
    const pugi::xml_parse_result result =
        document.load_buffer_inplace(buffer_.data(), buffer_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!result) {
      const auto offset = static_cast<std::size_t>(result.offset);
      const bool cut = offset + 1 >= trim(place_.file->text).size() || !trim(place_.file->text).ends_with('>');
      refuse(location_of_offset(*place_.file, offset), "this isn't valid XML: {}{}", lower(result.description()),
             cut ? "; the file seems to be cut short" : "");
    }
    const pugi::xml_node root = document.document_element();
    Node node = element(root, 0);
    if (const pugi::xml_node second = root.next_sibling(); second.type() == pugi::node_element)
      refuse(place_of(second.name()), "this isn't valid XML: it has a second root element");
    put(node, "type", root.name());
    return node;
  }

 private:
  // Parsing in place leaves each string where it was written. They are asked for in order, so one pass finds them all.
  Location place_of(const char* text) {
    if (std::less<>()(text, buffer_.data()) || std::less<>()(buffer_.data() + buffer_.size(), text)) return place_;
    for (; buffer_.data() + offset_ < text; ++offset_) {
      const char c = place_.file->text[offset_];
      if (c == '\n') place_ = {.file = place_.file, .line = place_.line + 1, .column = 0};
      if (starts_character(c)) ++place_.column;
    }
    return place_;
  }

  // A character reference can spell bytes that aren't UTF-8.
  Node text_node(const char* text) {
    Node node = as_utf8(text);
    node.at = node.key_at = place_of(text);
    return node;
  }

  Node element(pugi::xml_node source, int depth) {
    constexpr std::size_t most_attributes = 256;
    Node node = table_at(place_of(source.name()));
    if (depth > limit::key_depth) refuse(node.at, "elements are nested more than {} deep", limit::key_depth);
    for (const pugi::xml_attribute attribute : source.attributes()) {
      if (node.items.size() >= most_attributes) refuse(node.at, "this has more than {} attributes", most_attributes);
      node.set(attribute.name(), text_node(attribute.value()));
    }
    values_ += 2 + node.items.size();
    if (values_ > most_values_) refuse(node.at, "this file has more than the limit of {} values", most_values_);
    for (const pugi::xml_node child : source.children()) {
      if (pack_cell(child, node)) continue;
      if (child.type() == pugi::node_element) {
        add_child(node, source.name(), child.name(), element(child, depth + 1));
      } else if (Node* content = node.find("content")) {
        content->text += child.value();
      } else {
        node.set("content", text_node(child.value()));
      }
    }
    return node;
  }

  // A <tile> of a layer that has no encoding. One that isn't plain takes the long way, which can say what is wrong.
  static bool pack_cell(pugi::xml_node cell, Node& data) {
    const std::string_view owner = cell.parent().name();
    const std::string_view gid = cell.attribute("gid").as_string("0");
    if (std::string_view(cell.name()) != "tile" || (owner != "data" && owner != "chunk") || gid.empty() ||
        !std::ranges::all_of(gid, is_digit) || !data["gids"].items.empty())
      return false;
    if (!data["gids"].is_list()) put(data, "gids", Node::list());
    data.find("gids")->text.append(gid) += ',';
    return true;
  }

  static void add_to_list(Node& parent, std::string_view key, Node child) {
    if (!parent[key].is_list()) put(parent, key, Node::list(), child);
    parent.find(key)->items.push_back(std::move(child));
  }

  // A layer's or a chunk's tiles.
  static void take_cells(Node& owner, Node& data) {
    if (Node* content = data.find("content")) owner.set("data", std::move(*content));
    if (Node* gids = data.find("gids")) owner.set("data", std::move(*gids));
  }

  static void add_child(Node& parent, std::string_view parent_name, const std::string& name, Node child) {
    static const std::map<std::string, const char*> layer_types{
        {"layer", "tilelayer"}, {"objectgroup", "objectgroup"}, {"imagelayer", "imagelayer"}, {"group", "group"}};
    if (name == "data" && parent_name == "layer") {
      for (const char* key : {"encoding", "compression", "chunks"}) {
        if (Node* value = child.find(key)) parent.set(key, std::move(*value));
      }
      take_cells(parent, child);
    } else if (name == "chunk") {
      take_cells(child, child);
      add_to_list(parent, "chunks", std::move(child));
    } else if (name == "tile" && parent_name != "tileset") {
      Node gid = child["gid"].is_null() ? Node(0) : child["gid"];
      gid.at = child.at;
      add_to_list(parent, "gids", std::move(gid));
    } else if (layer_types.contains(name) && parent_name != "tile") {
      put(child, "type", layer_types.at(name));
      add_to_list(parent, "layers", std::move(child));
    } else {
      add_part(parent, parent_name, name, std::move(child));
    }
  }

  static void add_part(Node& parent, std::string_view parent_name, const std::string& name, Node child) {
    static const std::map<std::string, const char*> lists{
        {"tileset", "tilesets"}, {"tile", "tiles"}, {"object", "objects"}, {"property", "properties"}};
    if (lists.contains(name) && parent_name != "template") {
      if (name == "property" && child["value"].is_null())
        put(child, "value", child[child["properties"].is_null() ? "content" : "properties"]);
      child.erase(name == "property" ? "properties" : "");
      add_to_list(parent, lists.at(name), std::move(child));
    } else if (name == "properties") {
      if (Node* list = child.find("properties")) parent.set(name, std::move(*list));
    } else if (name == "polygon" || name == "polyline") {
      parent.set(name, required(child, "points"));
    } else if (name == "ellipse" || name == "capsule" || name == "point") {
      put(parent, name, true, child);
    } else if (name == "image") {
      put(parent, "image", text_of(child, "source"), child);
      parent.set("imagewidth", child["width"]);
      parent.set("imageheight", child["height"]);
    } else if (lists.contains(name) || name == "objectgroup" || name == "tileoffset" || name == "text") {
      parent.set(name, std::move(child));
    }
  }

  std::string buffer_;
  std::size_t most_values_;
  std::size_t values_ = 0;
  std::size_t offset_ = 0;
  Location place_;
};

// Most of an LDtk project is its tiles, and half of each only tells the editor how to draw it.
void trim_ldtk_tile(Node& tile, const Node& list) {
  if (list.key != "autoLayerTiles" && list.key != "gridTiles") return;
  for (const char* key : {"src", "d", "a"}) tile.erase(key);
}

Node parse_xml_or_json(const SourceFile& file, std::size_t most_values) {
  const std::string_view text = trim(file.text);
  const Location start{.file = &file, .line = 1, .column = 1};
  if (text.empty()) refuse(start, "this file is empty");
  if (text.starts_with("version https://git-lfs")) refuse(start, "this is a Git LFS pointer; run `git lfs pull`");
  if (const std::size_t marker = file.text.find("\n<<<<<<< "); marker != std::string::npos)
    refuse(location_of_offset(file, marker + 1), "this is a Git conflict marker; finish the merge");
  if (text.starts_with('<')) return XmlReader(file, most_values).read();
  if (!text.starts_with('{') && !text.starts_with('/'))
    refuse(start, "this is neither XML nor a JSON object, so it isn't a file of R.U.B.E.'s or Tiled's");
  return parse_json(file, {.packed_lists = {"data", "intGridCsv"}, .trim = trim_ldtk_tile, .most_values = most_values});
}

}  // namespace

Node parse_level_file(const SourceFile& file, const OldRules& old) {
  Node root = parse_xml_or_json(file, old.skips_later_refusals ? SIZE_MAX : limit::level_values);
  if (old.flattens_level_properties) rewrite_as_format_1(root);
  return root;
}

}  // namespace restep
