#include "importers/tiled/outlines.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

#include "geometry/polygon.hpp"

namespace restep {

namespace {

using GridPoint = OutlineMerger::GridPoint;
using ExposedEdge = OutlineMerger::Edge;

constexpr double steps_per_unit = 10'000;

GridPoint grid_point_at(Vec point) {
  return {std::llround(point.x * steps_per_unit), std::llround(point.y * steps_per_unit)};
}

Vec point_at(GridPoint point) {
  return Vec{static_cast<double>(point[0]), static_cast<double>(point[1])} / steps_per_unit;
}

bool runs_straight(Vec before, Vec point, Vec after) {
  const Vec in = normalized(point - before);
  const Vec out = normalized(after - point);
  return std::abs(cross(in, out)) < 1e-9 && dot(in, out) > 0;
}

// Uses up the edges that lead on from `edge`. Where two solids meet at a corner, it keeps to its own.
TileOutline follow(std::set<ExposedEdge>& edges, ExposedEdge edge) {
  const GridPoint start = edge.from;
  Points points{point_at(start)};
  while (true) {
    edges.erase(edge);
    const Vec end = point_at(edge.to);
    if (points.size() > 1 && runs_straight(points[points.size() - 2], points.back(), end)) points.pop_back();
    points.push_back(end);
    if (edge.to == start) break;
    const auto first = edges.lower_bound({.surface = edge.surface, .from = edge.to, .to = {INT64_MIN, INT64_MIN}});
    const auto last = edges.upper_bound({.surface = edge.surface, .from = edge.to, .to = {INT64_MAX, INT64_MAX}});
    if (first == last) break;
    const Vec heading = end - point_at(edge.from);
    edge = *std::ranges::max_element(
        first, last, {}, [&](const ExposedEdge& next) { return cross(heading, normalized(point_at(next.to) - end)); });
  }
  return {.points = std::move(points), .surface = edge.surface};
}

}  // namespace

void OutlineMerger::add(const Points& polygon, int surface) {
  const bool clockwise = signed_area(polygon) > 0;  // With y down.
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const GridPoint a = grid_point_at(polygon[i]);
    const GridPoint b = grid_point_at(polygon[(i + 1) % polygon.size()]);
    if (a != b) add_edge(clockwise ? a : b, clockwise ? b : a, surface);
  }
}

void OutlineMerger::add_edge(GridPoint from, GridPoint to, int surface) {
  if (from[0] != to[0] && from[1] != to[1]) {
    if (slanted_.erase({to, from}) == 0) slanted_.try_emplace({from, to}, surface);
    return;
  }
  const std::size_t axis = from[0] != to[0] ? 0 : 1;
  const auto change = [&](std::int64_t along, int count) {
    const Change key{.axis = axis, .line = from[1 - axis], .along = along, .forward = from < to, .surface = surface};
    const auto entry = changes_.try_emplace(key).first;
    if ((entry->second += count) == 0) changes_.erase(entry);
  };
  change(std::min(from, to)[axis], 1);
  change(std::max(from, to)[axis], -1);
}

// Along each line, a stretch is exposed where edges run one way only: with both ways, there is solid on both sides.
std::vector<ExposedEdge> OutlineMerger::exposed_edges() const {
  std::vector<Edge> edges;
  std::array<std::map<int, int>, 2> open;  // By direction: how many edges of each surface cover this stretch.
  std::int64_t start = 0;
  for (const auto& [change, count] : changes_) {
    if (change.along != start && open[0].empty() != open[1].empty()) {
      GridPoint low{change.line, change.line};
      GridPoint high = low;
      low[change.axis] = start;
      high[change.axis] = change.along;
      edges.push_back(open[0].empty() ? Edge{open[1].begin()->first, low, high}
                                      : Edge{open[0].begin()->first, high, low});
    }
    start = change.along;
    std::map<int, int>& covering = open[change.forward ? 1 : 0];
    if ((covering[change.surface] += count) == 0) covering.erase(change.surface);
  }
  for (const auto& [ends, surface] : slanted_) edges.push_back({surface, ends.first, ends.second});
  return edges;
}

std::vector<TileOutline> OutlineMerger::outlines(bool tops_only) const {
  std::set<Edge> edges;
  std::set<std::pair<int, GridPoint>> ends;
  for (const Edge& edge : exposed_edges()) {
    if (tops_only && edge.to[0] <= edge.from[0]) continue;
    edges.insert(edge);
    ends.emplace(edge.surface, edge.to);
  }
  // Open outlines go first, each from its true start, or they would come out in pieces.
  std::vector<Edge> starts;
  std::ranges::copy_if(edges, std::back_inserter(starts),
                       [&](const Edge& edge) { return !ends.contains({edge.surface, edge.from}); });
  std::vector<TileOutline> result;
  for (const Edge& edge : starts) {
    if (edges.contains(edge)) result.push_back(follow(edges, edge));
  }
  while (!edges.empty()) result.push_back(follow(edges, *edges.begin()));
  return result;
}

}  // namespace restep
