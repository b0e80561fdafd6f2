#include "geometry/decompose.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "geometry/polygon.hpp"

namespace restep {

namespace {

using Ring = std::vector<std::size_t>;

constexpr const char* crossing = "cross each other";
constexpr const char* intricate = "make an outline too intricate to cut into convex pieces; split it";

// Whether `b` is within a micrometre of the line from `a` to `c`, or turns right back along it.
bool is_flat(Vec a, Vec b, Vec c) {
  return std::abs(cross(b - a, c - b)) <= 1e-6 * std::max({length(c - a), length(b - a), length(c - b)});
}

Points without_flat_points(const Points& polygon) {
  Points kept;
  for (const Vec point : polygon) {
    while (kept.size() >= 2 && is_flat(kept[kept.size() - 2], kept.back(), point)) kept.pop_back();
    kept.push_back(point);
  }
  auto first = kept.begin();
  while (kept.end() - first >= 3) {
    if (is_flat(kept[kept.size() - 2], kept.back(), *first)) {
      kept.pop_back();
    } else if (is_flat(kept.back(), first[0], first[1])) {
      ++first;
    } else {
      break;
    }
  }
  return {first, kept.end()};
}

// Bounds over runs of edges. An outline's neighbours in order are neighbours in space, so nothing needs sorting.
class EdgeTree {
 public:
  explicit EdgeTree(const Points& polygon) : leaves_(std::bit_ceil(polygon.size())), nodes_(2 * leaves_) {
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      nodes_[leaves_ + i].add(polygon[i]);
      nodes_[leaves_ + i].add(polygon[(i + 1) % polygon.size()]);
    }
    for (std::size_t i = leaves_ - 1; i > 0; --i) refit(i);
  }
  void remove(std::size_t edge) {
    nodes_[leaves_ + edge] = {};
    for (std::size_t i = (leaves_ + edge) / 2; i > 0; i /= 2) refit(i);
  }
  template <class Test>
  bool any(const Bounds& bounds, const Test& test, std::size_t node = 1) {
    if (!spend(1) || !nodes_[node].overlaps(bounds)) return false;
    return node >= leaves_ ? test(node - leaves_) : any(bounds, test, 2 * node) || any(bounds, test, 2 * node + 1);
  }
  // False once the work done is over budget.
  bool spend(long work) { return (budget_ -= work) >= 0; }

 private:
  void refit(std::size_t node) {
    nodes_[node] = nodes_[2 * node];
    nodes_[node].add(nodes_[2 * node + 1]);
  }

  std::size_t leaves_;
  std::vector<Bounds> nodes_;
  long budget_ = 300'000'000;  // A second or two; the worst outlines would take hours.
};

bool crosses_itself(const Points& polygon, EdgeTree& tree) {
  const auto apart = [](Vec a, Vec b, Vec c, Vec d) { return cross(b - a, c - a) * cross(b - a, d - a) < 0; };
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const std::array edge{polygon[i], polygon[(i + 1) % polygon.size()]};
    const auto crosses = [&](std::size_t j) {
      const Vec end = polygon[(j + 1) % polygon.size()];
      return apart(edge[0], edge[1], polygon[j], end) && apart(polygon[j], end, edge[0], edge[1]);
    };
    if (tree.any(bounds_of(edge), crosses)) return true;
  }
  return false;
}

// Empty if no ear is left, which means that the outline crosses itself at a point.
std::vector<Ring> clip_ears(const Points& polygon, EdgeTree& tree) {
  const std::size_t count = polygon.size();
  Ring before(count);
  Ring after(count);
  for (std::size_t i = 0; i < count; ++i) before[after[i] = (i + 1) % count] = i;
  std::vector<Ring> triangles;
  for (std::size_t left = count, tip = 0, tried = 0; left > 2;) {
    const std::array ear{polygon[before[tip]], polygon[tip], polygon[after[tip]]};
    const auto intrudes = [&](std::size_t other) {
      const Vec p = polygon[other];
      return std::ranges::find(ear, p) == ear.end() && cross(ear[1] - ear[0], p - ear[0]) >= -1e-12 &&
             cross(ear[2] - ear[1], p - ear[1]) >= -1e-12 && cross(ear[0] - ear[2], p - ear[2]) >= -1e-12;
    };
    const bool flat = is_flat(ear[0], ear[1], ear[2]);
    const bool is_ear = !flat && signed_area(ear) > 0 && !tree.any(bounds_of(ear), intrudes);
    if (is_ear || (flat && tried >= left)) {
      if (is_ear) triangles.push_back({before[tip], tip, after[tip]});
      before[after[tip]] = before[tip];
      after[before[tip]] = after[tip];
      tree.remove(tip);
      tip = after[after[tip]];  // Skipping a point keeps the triangles from fanning into slivers.
      --left;
      tried = 0;
    } else if (++tried > 2 * left || !tree.spend(10)) {
      return {};
    } else {
      tip = after[tip];
    }
  }
  return triangles;
}

bool is_convex(const Points& polygon, const Ring& ring) {
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Vec a = polygon[ring[i]];
    const Vec b = polygon[ring[(i + 1) % ring.size()]];
    const Vec c = polygon[ring[(i + 2) % ring.size()]];
    if (is_flat(a, b, c) ? dot(b - a, c - b) < 0 : cross(b - a, c - b) < 0) return false;
  }
  return true;
}

// Hertel and Mehlhorn: removes each diagonal that leaves a convex piece.
void merge_neighbours(const Points& polygon, std::vector<Ring>& rings) {
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> owner;
  const auto claim = [&](std::size_t index) {
    for (std::size_t i = 0; i < rings[index].size(); ++i)
      owner[{rings[index][i], rings[index][(i + 1) % rings[index].size()]}] = index;
  };
  for (std::size_t i = 0; i < rings.size(); ++i) claim(i);
  for (const auto& [edge, index] : owner) {
    const auto twin = owner.find({edge.second, edge.first});
    if (edge.first > edge.second || twin == owner.end()) continue;
    Ring merged = rings[index];
    Ring other = rings[twin->second];
    if (merged.size() + other.size() - 2 > most_piece_points) continue;
    std::ranges::rotate(merged, std::ranges::find(merged, edge.second));
    std::ranges::rotate(other, std::ranges::find(other, edge.first));
    merged.insert(merged.end(), other.begin() + 1, other.end() - 1);
    if (!is_convex(polygon, merged)) continue;
    rings[twin->second].clear();
    rings[index] = std::move(merged);
    claim(index);
  }
}

}  // namespace

Decomposition decompose(const Points& polygon, double weld_distance) {
  Points outline = without_flat_points(weld(polygon, weld_distance, true));
  if (outline.size() < 3) return {.problem = "enclose no area"};
  if (signed_area(outline) < 0) std::ranges::reverse(outline);
  EdgeTree tree(outline);
  if (crosses_itself(outline, tree)) return {.problem = crossing};
  std::vector<Ring> rings(1, Ring(outline.size()));
  std::iota(rings[0].begin(), rings[0].end(), 0);
  if (outline.size() > most_piece_points || !is_convex(outline, rings[0])) {
    rings = clip_ears(outline, tree);
    merge_neighbours(outline, rings);
  }
  if (!tree.spend(0)) return {.problem = intricate};
  Decomposition result;
  for (const Ring& ring : rings) {
    Points piece;
    for (const std::size_t index : ring) piece.push_back(outline[index]);
    piece = without_flat_points(piece);
    if (piece.size() >= 3) result.pieces.push_back(std::move(piece));
  }
  if (result.pieces.empty()) result.problem = crossing;
  return result;
}

}  // namespace restep
