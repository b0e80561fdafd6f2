#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "driver/entity_info.hpp"
#include "driver/runtime_context.hpp"
#include "scene/fields/tables.hpp"
#include "scene/load/read_script.hpp"
#include "sim/run.hpp"

namespace restep {

namespace {

struct Hit {
  Id body = no_id;
  Id collider = no_id;
  std::uint32_t material = 0;
  Vec point;
  Vec normal;
  double distance = 0;  // Negative in overlap, until a collider's deepest piece has been chosen.
  double fraction = 0;
};

class QueryRunner {
 public:
  QueryRunner(const Run& run, const QuerySpec& search)
      : run_(run),
        search_(search),
        mask_(static_cast<std::uint32_t>(search.mask.value_or(layer_bits(search.layers, run.scene)))) {}

  Convex shape() const {
    if (search_.type == QueryType::overlap_box)
      return Convex::of(box_points(search_.size, Pose::at(search_.origin, search_.angle)));
    return Convex::circle(search_.origin, search_.radius);
  }

  // One for each collider, nearest first.
  std::vector<Hit> hits() {
    if (search_.type != QueryType::ray) add_solids_around_origin();
    if (search_.is_cast()) {
      cast_along();
    } else {
      overlap();
    }
    std::ranges::stable_sort(hits_, {}, [](const Hit& hit) { return std::pair(hit.collider, hit.distance); });
    const auto repeats = std::ranges::unique(hits_, {}, &Hit::collider);
    hits_.erase(repeats.begin(), repeats.end());
    for (Hit& hit : hits_) hit.distance = std::max(hit.distance, 0.0);
    std::ranges::stable_sort(hits_, {}, &Hit::distance);
    if (search_.is_cast() && !search_.all && !hits_.empty()) hits_.resize(1);
    return std::move(hits_);
  }

 private:
  bool sees(const Piece& piece) const {
    if ((piece.sensor && !search_.sensors) || (piece.character && !search_.characters) ||
        (piece.filter.category & mask_) == 0)
      return false;
    // Layers say what collides, and a layer that collides with nothing can still be looked at.
    const bool layered = !search_.category && !run_.scene.layers.names.empty();
    if (!layered && (piece.filter.mask & search_.category.value_or(~0U)) == 0) return false;
    return search_.ignore.empty() || (!run_.entities.matches(piece.body, search_.ignore) &&
                                      !run_.entities.matches(piece.collider, search_.ignore));
  }

  void add(const Piece& piece, Vec point, Vec normal, double distance, double fraction) {
    hits_.push_back({.body = piece.body,
                     .collider = piece.collider,
                     .material = piece.material,
                     .point = point,
                     .normal = normal,
                     .distance = distance,
                     .fraction = fraction});
  }

  void add_solids_around_origin() {
    for (const Piece* edge : run_.world.outlines_around(search_.origin)) {
      if (sees(*edge)) add(*edge, search_.origin, {0, 1}, 0, 0);
    }
  }

  void overlap() {
    const Convex region = shape();
    // A collider's nearest piece may lie outside a box that another of its pieces reaches into.
    const double reach = search_.type == QueryType::overlap_box ? length(search_.size) / 2 : search_.radius;
    const PieceList pieces = run_.world.pieces_within(Convex::circle(search_.origin, reach).bounds());
    std::set<Id> met;
    for (const Piece* piece : pieces) {
      if (sees(*piece) && gap(piece->shape, region).distance <= 0) met.insert(piece->collider);
    }
    for (const Piece* piece : pieces) {
      if (!met.contains(piece->collider)) continue;
      const Gap nearest = gap(piece->shape, Convex::circle(search_.origin, 0));
      add(*piece, nearest.distance > 0 ? nearest.point : search_.origin, nearest.normal, nearest.distance, 0);
    }
  }

  void cast_along() {
    const Convex mover = shape();
    const Vec motion = search_.motion();
    std::set<Id> started_in;
    for (const Piece* piece : run_.world.pieces_within(mover.bounds())) {
      const Gap start = gap(piece->shape, mover);
      if (!sees(*piece) || start.distance > 0) continue;
      if (piece->shape.has_area()) started_in.insert(piece->collider);
      if (search_.type == QueryType::circle_cast) add(*piece, start.point, start.normal, start.distance, 0);
    }
    run_.world.sweep(mover.bounds(), motion, [&](const Piece& piece) {
      const std::optional<Impact> impact =
          sees(piece) && !started_in.contains(piece.collider) ? cast(mover, motion, piece.shape) : std::nullopt;
      if (!impact || (impact->fraction == 0 && search_.type == QueryType::ray)) return 1.0;
      add(piece, impact->gap.point, impact->gap.normal, impact->fraction * length(motion), impact->fraction);
      return search_.all ? 1.0 : impact->fraction + 1e-6;
    });
  }

  const Run& run_;
  const QuerySpec& search_;
  std::uint32_t mask_;
  std::vector<Hit> hits_;
};

}  // namespace

void Queries::run_one(Id id, const QuerySpec& search) {
  Run& run = run_;
  QueryRunner searcher(run, search);
  const std::vector<Hit> hits = searcher.hits();
  QueryResult& result = results_[id - first_] = {.has_run = true, .count = static_cast<std::uint32_t>(hits.size())};
  const auto number = [](double value) { return static_cast<float>(value) + 0.0F; };
  const double scale = run.scale();
  for (const Hit& hit : hits) {
    const std::array numbers{number(hit.point.x * scale), number(hit.point.y * scale),  number(hit.normal.x),
                             number(hit.normal.y),        number(hit.distance * scale), number(hit.fraction)};
    run.events.push_back({.type = EventType::query_hit,
                          .a = id,
                          .b = hit.body,
                          .collider_b = hit.collider,
                          .material_b = hit.material,
                          .numbers = numbers});
    if (&hit == hits.data()) result.nearest = numbers;
  }
  const double reached = hits.empty() || search.all ? 1 : hits[0].fraction;
  const Convex covered = search.is_cast()
                             ? Convex::capsule(search.origin, search.origin + search.motion() * reached, search.radius)
                             : searcher.shape();
  // In place of the last frame's, since freeing thousands of outlines at once costs more than the queries.
  if (shape_count_ == shapes_.size()) shapes_.emplace_back();
  shapes_[shape_count_++] = {.query = id, .outline = outline_of(covered, scale)};
}

void Queries::run_due() {
  Run& run = run_;
  shape_count_ = 0;
  std::vector<std::uint32_t> places;
  run.scene.query_agenda.append_current(run.frame, places);
  for (const std::uint32_t place : places) {
    const Id id = first_ + place;
    const Query& query = run.entities.query(id);
    if (!query.schedule.due(run.frame)) continue;
    QuerySpec search = query.search;
    if (query.computed) {
      const Table& table = *query.computed;
      RuntimeEvalContext context(run, query.origin);
      refresh_table(table, part_of(search), context);
      check_search(search, table, run.scene);
      // A probe that it read may itself read this query, or a later one.
      run.probes.invalidate();
    }
    run_one(id, search);
  }
  shapes_.resize(shape_count_);
}

}  // namespace restep
