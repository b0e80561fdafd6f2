#include "base/json.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace restep {

namespace {

using Json = nlohmann::ordered_json;

// The parser's events carry no position, so its input iterator keeps one for them.
struct TrackingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return *next; }
  bool operator==(const TrackingIterator& other) const { return next == other.next; }
  TrackingIterator& operator++() {
    if (after_newline) *place = {.file = place->file, .line = place->line + 1, .column = 0};
    if (starts_character(*next)) ++place->column;
    after_newline = *next++ == '\n';
    return *this;
  }

  const char* next;
  Location* place;
  bool after_newline = false;
};

class NodeBuilder : public nlohmann::json_sax<Json> {
 public:
  NodeBuilder(const SourceFile& file, const JsonOptions& options)
      : place{.file = &file, .line = 1}, options_(options) {}

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override {
    if (!is_packing() || value > UINT32_MAX) return add(value);
    open_.back()->text += std::to_string(value) + ",";
    return true;
  }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return add(Node::table()); }
  bool start_array(std::size_t /*size*/) override { return add(Node::list()); }
  bool end_object() override {
    Node& object = *open_.back();
    open_.pop_back();
    if (!options_.trim || open_.empty()) return true;
    values_ -= count_values(object, 2);
    options_.trim(object, *open_.back());
    values_ += count_values(object, 2);
    object.items.shrink_to_fit();
    return true;
  }
  bool end_array() override {
    open_.pop_back();
    return true;
  }
  bool key(string_t& value) override {
    key_ = std::move(value);
    key_at_ = place;
    return true;
  }
  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/, const Json::exception& error) override {
    std::string_view reason = error.what();
    if (const std::size_t dash = reason.find(" - "); dash != std::string_view::npos) reason.remove_prefix(dash + 3);
    refuse(place, "this isn't valid JSON: {}",
           reason.substr(0, std::min<std::size_t>(reason.find("; last read"), 200)));
  }

  Location place;
  Node root;

 private:
  static std::size_t count_values(const Node& node, int depth) {
    std::size_t count = node.items.size();
    for (std::size_t i = 0; depth > 1 && i < node.items.size(); ++i) count += count_values(node.items[i], depth - 1);
    return count;
  }

  bool is_packing() const {
    return !open_.empty() && open_.back()->is_list() && open_.back()->items.empty() &&
           std::ranges::count(options_.packed_lists, open_.back()->key) != 0;
  }

  bool add(Node node) {
    if (++values_ > options_.most_values)
      refuse(place, "this file has more than the limit of {} values", options_.most_values);
    node.at = place;
    node.key = std::exchange(key_, {});
    node.key_at = key_at_;
    Node& added = open_.empty() ? (root = std::move(node)) : open_.back()->items.emplace_back(std::move(node));
    if (added.is_list() || added.is_table()) open_.push_back(&added);
    if (open_.size() > limit::key_depth) refuse(place, "values are nested more than {} deep", limit::key_depth);
    return true;
  }

  const JsonOptions& options_;
  std::size_t values_ = 0;
  std::vector<Node*> open_;
  std::string key_;
  Location key_at_;
};

Json convert(const Node& node) {
  switch (node.type) {
    case Node::Type::null: return nullptr;
    case Node::Type::boolean: return node.number != 0;
    case Node::Type::text: return node.text;
    case Node::Type::number:
      if (std::abs(node.number) <= 0x1p53 && node.number == std::floor(node.number))
        return static_cast<std::int64_t>(node.number);
      return node.number;
    default: break;
  }
  Json json = node.is_list() ? Json::array() : Json::object();
  for (const Node& item : node.items) (node.is_list() ? json.emplace_back() : json[item.key]) = convert(item);
  return json;
}

}  // namespace

Node parse_json(const SourceFile& file, const JsonOptions& options) {
  NodeBuilder builder(file, options);
  const TrackingIterator first{.next = file.text.data(), .place = &builder.place};
  const TrackingIterator last{.next = file.text.data() + file.text.size(), .place = &builder.place};
  Json::sax_parse(first, last, &builder, Json::input_format_t::json, true, true);
  return std::move(builder.root);
}

std::string to_json(const Node& node, bool pretty) {
  return convert(node).dump(pretty ? 2 : -1, ' ', false, Json::error_handler_t::replace) + (pretty ? "\n" : "");
}

}  // namespace restep
