#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "base/limits.hpp"
#include "importers/rube/rube.hpp"

namespace restep {

namespace {

// Eight hex digits are a float's bits, as in "3F800000".
double number_or_hex(const Node& value) {
  if (value.is_number()) return value.number;
  const std::string_view text = trim(value.text);
  std::uint32_t pattern = 0;
  const bool is_hex = text.size() == 8 && std::from_chars(text.begin(), text.end(), pattern, 16).ptr == text.end();
  return is_hex ? std::bit_cast<float>(pattern) : number_in(value);
}

}  // namespace

double rube_float(const Node& value, double otherwise) {
  if (is_left_out(value)) return otherwise;
  const double number = number_or_hex(value);
  // Files spell "no limit" as the largest float, which their rounded digits can overshoot.
  constexpr double largest = std::numeric_limits<float>::max();
  if (!(std::abs(number) <= largest * 1.00001)) refuse(value.at, "this number isn't finite as a float");
  constexpr double no_limit = 1e38;  // As good as the largest float, and within a scene's range at any scale.
  return widen(static_cast<float>(std::clamp(number, -no_limit, no_limit))) + 0.0;
}

Vec rube_vec(const Node& value) {
  if (value.is_table()) return {rube_float(value["x"]), rube_float(value["y"])};
  if (is_left_out(value) || (value.is_number() && value.number == 0) || value.text == "0") return {};
  refuse(value.at, R"(`{}` must be 0 or a vector, as in {{"x": 1, "y": 2}}, not {})", value.key, shown(value));
}

Points rube_vertices(const Node& shape) {
  required(shape, "vertices");
  const Node& vertices = table_of(shape, "vertices");
  const std::span<const Node> xs = list_of(vertices, "x");
  const std::span<const Node> ys = list_of(vertices, "y");
  if (xs.size() != ys.size()) refuse(vertices.at, "these vertices have {} of `x` but {} of `y`", xs.size(), ys.size());
  if (xs.size() > limit::points) refuse(vertices.at, "a shape may have at most {} points", limit::points);
  Points points;
  for (std::size_t i = 0; i < xs.size(); ++i) points.push_back({rube_float(xs[i]), rube_float(ys[i])});
  return points;
}

void copy_float(Node& table, std::string_view key, const Node& value, double usual) {
  if (const double number = rube_float(value); number != usual) put(table, key, number, value);
}

void copy_vec(Node& table, std::string_view key, const Node& value) {
  if (const Vec v = rube_vec(value); v != Vec{}) put(table, key, vec_node(v), value);
}

void copy_flag(Node& table, std::string_view key, const Node& value, bool usual) {
  if (const bool flag = !value.is_null() && flag_in(value); flag != usual) put(table, key, flag, value);
}

}  // namespace restep
