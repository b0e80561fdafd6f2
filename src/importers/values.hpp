#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/node.hpp"
#include "geometry/vec.hpp"

namespace restep {

// Reading a level. XML has only text, so these take "2" for 2. They refuse a value of another kind.

double number_in(const Node& value);
std::int64_t whole_in(const Node& value, std::int64_t low, std::int64_t high);
std::optional<bool> as_flag(const Node& value);
bool flag_in(const Node& value);
// A value as messages show it.
std::string shown(const Node& value);

// Whether a number was left out. Refuses a JSON `null` in its place, which is how some programs write NaN.
bool is_left_out(const Node& number);

// For these a key may be missing.
double number_of(const Node& table, std::string_view key, double otherwise = 0);
bool flag_of(const Node& table, std::string_view key, bool otherwise = false);
std::string text_of(const Node& table, std::string_view key);
std::span<const Node> list_of(const Node& table, std::string_view key);
std::span<const Node> tables_of(const Node& table, std::string_view key);
const Node& table_of(const Node& table, std::string_view key);

const Node& required(const Node& table, std::string_view key);

// Writing a scene.

Node table_at(const Location& at);
Node vec_node(Vec v);
Node points_node(const Points& points);
// Sets a key. What has no place of its own is blamed on `source`, or else on the table.
void put(Node& table, std::string_view key, Node value, const Node& source = {});
// Adds to the list under `key`, which is made when it is first needed.
void append(Node& table, std::string_view key, Node value);

// A level can repeat one mistake in every tile, so each message is given once, with a count, and only the first few.
class LevelWarnings {
 public:
  void add(const Location& at, std::string message);
  std::vector<Diagnostic> list() const;

 private:
  struct Entry {
    Diagnostic first;
    std::set<std::tuple<const SourceFile*, int, int>> places;
  };
  std::vector<Entry> kept_;
  std::size_t others_ = 0;
};

}  // namespace restep
