#include "geometry/box_tree.hpp"
#include "geometry/convex.hpp"
#include "geometry/fracture.hpp"
#include "geometry/polygon.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"

namespace restep {
namespace {

void check_same_moments(const Moments& found, const Moments& wanted, double tolerance) {
  CHECK(found.area == Approx(wanted.area).epsilon(tolerance));
  CHECK(length(found.centroid - wanted.centroid) <= tolerance * std::sqrt(wanted.area));
  CHECK(found.inertia == Approx(wanted.inertia).epsilon(tolerance));
}

bool is_legal_piece(const Points& piece) {
  for (std::size_t i = 0; i < piece.size(); ++i) {
    const Vec corner = piece[(i + 1) % piece.size()];
    if (cross(corner - piece[i], piece[(i + 2) % piece.size()] - corner) <= 0) return false;
  }
  return piece.size() >= 3 && piece.size() <= most_piece_points;
}

void check_decomposition(const Points& polygon) {
  const Decomposition cut = decompose(polygon);
  REQUIRE(cut.problem == nullptr);
  Moments sum;
  for (const Points& piece : cut.pieces) sum.add(polygon_moments(piece));
  CHECK(std::ranges::all_of(cut.pieces, is_legal_piece));
  check_same_moments(sum, polygon_moments(polygon), 1e-6);
}

// Columns of whole heights, as tile maps give: many points lie on one line.
Points skyline(Dice& dice) {
  const int columns = 2 + dice.below(20);
  Points points{{static_cast<double>(columns), 0}, {0, 0}};
  for (int x = 0; x < columns; ++x) {
    const double height = 1 + dice.below(4);
    points.insert(points.end(), {{static_cast<double>(x), height}, {x + 1.0, height}});
  }
  return points;
}

}  // namespace

TEST_CASE("Moments match the textbook") {
  check_same_moments(polygon_moments(box_points({2, 4}, Pose{.origin = {5, -1}})), {8, {5, -1}, 8 * 20 / 12.0}, 1e-12);
  check_same_moments(polygon_moments(Points{{0, 0}, {0, 3}, {3, 0}}), {4.5, {1, 1}, 4.5}, 1e-12);
  check_same_moments(capsule_moments(2, 0), {4 * pi, {}, 8 * pi}, 1e-12);
  check_same_moments(polygon_moments(round_polygon({0, -1}, {0, 1}, 0.5, 256)), capsule_moments(0.5, 2), 1e-4);
}

TEST_CASE("A decomposition keeps area, centroid and inertia, in legal pieces", "[property]") {
  for (int seed = 0; seed < seed_count(200); ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const int corners = 3 + dice.below(60);
    check_decomposition(dice.star(corners, dice.pick({0.3, 5.0, 900.0})));
    check_decomposition(skyline(dice));
  }
}

TEST_CASE("A convex polygon of up to eight points stays whole") {
  CHECK(decompose(round_polygon({}, {}, 1, 8)).pieces.size() == 1);
  CHECK(decompose(round_polygon({}, {}, 1, 10)).pieces.size() > 1);
  CHECK(decompose({{0, 0}, {1, 0}, {2, 0}, {2, 2}, {2, 2}, {0, 2}, {0, 0}}).pieces.at(0).size() == 4);
}

TEST_CASE("An outline that crosses itself or is flat has no decomposition") {
  const auto problem = [](const Points& points) {
    const char* found = decompose(points).problem;
    return std::string(found != nullptr ? found : "none");
  };
  CHECK(problem({{0, 0}, {2, 2}, {2, 0}, {0, 2}}) == "cross each other");
  CHECK(problem({{0, 3}, {2, -3}, {-3, 1}, {3, 1}, {-2, -3}}) == "cross each other");
  CHECK(problem({{0, 0}, {1, 1}, {3, 3}, {3, 0}, {1, 1}, {0, 2}}) == "cross each other");
  CHECK(problem({{0, 0}, {1, 1}, {2, 2}}) == "enclose no area");
}

TEST_CASE("A hull drops inner points, repeats and points on its sides") {
  CHECK(convex_hull({{1, 1}, {2, 2}, {0, 0}, {1, 0}, {2, 0}, {0, 2}, {2, 2}}) ==
        Points{{0, 0}, {2, 0}, {2, 2}, {0, 2}});
}

TEST_CASE("Clipping keeps what is inside the window") {
  CHECK(signed_area(intersect(box_points({2, 2}), box_points({2, 2}, {.origin = {1, 1.5}}))) == Approx(0.5));
  CHECK(intersect(box_points({2, 2}), box_points({2, 2}, {.origin = {5, 0}})).empty());
}

TEST_CASE("Fragments have equal areas and add up to the whole", "[property]") {
  for (int seed = 0; seed < seed_count(30); ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Points polygon = dice.star(3 + dice.below(12), 2);
    Fragment whole;
    for (const Points& piece : decompose(polygon).pieces) whole.push_back({.points = piece});
    const int count = 2 + dice.below(63);
    Moments sum;
    for (const Fragment& fragment : fracture(whole, count)) {
      const double before = sum.area;
      for (const FragmentPolygon& polygon : fragment) sum.add(polygon_moments(polygon.points));
      REQUIRE(sum.area - before == Approx(polygon_moments(polygon).area / count));
    }
    check_same_moments(sum, polygon_moments(polygon), 1e-6);
  }
}

TEST_CASE("A gap is the distance apart, or the least shift that parts two shapes") {
  const Convex box = Convex::of(box_points({2, 2}));
  const Gap corner = gap(box, Convex::circle({4, 5}, 1));
  CHECK(corner.distance == Approx(4));
  CHECK(length(corner.normal - Vec{0.6, 0.8}) < 1e-12);
  CHECK(corner.point == Vec{1, 1});
  const Gap buried = gap(box, Convex::capsule({0.75, -3}, {0.75, 3}, 0.5));
  CHECK(buried.distance == Approx(-0.75));
  CHECK(buried.normal == Vec{1, 0});
  CHECK(gap(Convex::capsule({0, 0}, {1, 0}, 0), Convex::capsule({3, 0}, {4, 0}, 0)).distance == Approx(2));
}

TEST_CASE("A gap is the least distance between any corner and any edge", "[property]") {
  Dice dice(1);
  const auto corners_to_edges = [](const Convex& a, const Convex& b) {
    double least = HUGE_VAL;
    for (std::size_t i = 0; i < a.count; ++i) {
      for (const Vec corner : b.core())
        least = std::min(least, length(corner - nearest_on_segment(corner, a.points[i], a.after(i))));
    }
    return least;
  };
  const auto shape_at = [&](Vec center) {
    Points points(dice.pick<std::size_t>({1, 2, 2, 4, 8}));
    for (Vec& point : points) point = center + dice.point(2);
    return Convex::of(points.size() > 2 ? convex_hull(points) : points);
  };
  for (int trial = 0; trial < 5000; ++trial) {
    const Convex a = shape_at({});
    const Convex b = shape_at({4.1, 0});
    const Gap found = gap(a, b);
    REQUIRE(found.distance == Approx(std::min(corners_to_edges(a, b), corners_to_edges(b, a))).margin(1e-12));
    REQUIRE(gap(b, Convex::circle(found.point + found.normal * found.distance, 0)).distance == Approx(0).margin(1e-5));
  }
}

TEST_CASE("A box tree finds just the boxes that overlap", "[property]") {
  Dice dice(2);
  const auto box = [&] {
    return bounds_of(box_points({dice.between(0, 9), dice.between(0, 3)}, {.origin = dice.point(20)}));
  };
  for (std::vector<Bounds> boxes; boxes.size() < 200; boxes.push_back(box())) {
    const Bounds wanted = box();
    std::vector<int> visits(boxes.size());
    BoxTree(boxes).for_each_overlapping(wanted, [&](std::size_t place) { ++visits.at(place); });
    for (std::size_t i = 0; i < boxes.size(); ++i) REQUIRE(visits[i] == (boxes[i].overlaps(wanted) ? 1 : 0));
  }
}

TEST_CASE("A cast stops at its margin, and ignores what it leaves or slides along") {
  const Convex floor = Convex::of(box_points({10, 2}));
  const Convex ball = Convex::circle({0, 1.5}, 0.5);
  CHECK(cast(ball.shifted({0, 2}), {0, -4}, floor, 0.2).value_or(Impact{}).fraction == Approx(0.45));
  CHECK(cast(ball, {0, -1}, floor).value_or(Impact{.fraction = 1}).fraction == 0);
  CHECK_FALSE(cast(ball.shifted({0, 2}), {0, -1.9}, floor));
  CHECK_FALSE(cast(ball, {3, 0}, floor));
  CHECK_FALSE(cast(ball, {0, 1}, floor));
}

}  // namespace restep
