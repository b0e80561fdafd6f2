#pragma once

#include <optional>

#include "sim/character/tolerances.hpp"
#include "sim/run.hpp"

namespace restep {

struct CharacterHit {
  const Piece* piece = nullptr;
  Gap gap;  // From the piece to the capsule.
  double fraction = 0;
};

using CharacterHits = SmallVector<CharacterHit, 3>;

// What a character can meet in one frame, and the geometry of its capsule among those entities.
class CharacterCollision {
 public:
  // `reach` is how far it may move from where it is.
  CharacterCollision(const Run& run, Id id, double reach)
      : CharacterCollision(run, id, run.entities.get<Character>(id), reach) {}
  // With another capsule than its own. It keeps a reference to `spec`, and follows changes to it.
  CharacterCollision(const Run& run, Id id, const Character& spec, double reach);

  const PieceList& pieces() const { return pieces_; }
  // It leaves out the body `ignored`.
  std::optional<CharacterHit> sweep(Vec from, Vec motion, Id ignored = no_id) const;
  // Like `sweep`, for its own walk. It passes under a character that stands on its head and, if `enters_ledges`, into
  // the side of a one-way collider.
  std::optional<CharacterHit> sweep_walking(Vec from, Vec motion, bool enters_ledges) const;
  std::optional<CharacterHit> sweep_against(const Piece& piece, Vec from, Vec motion) const;
  // Like `sweep`, but it ends at the full skin, so that walking on from there clears every seam.
  std::optional<CharacterHit> drop(Vec from, double depth) const;
  CharacterHits near(Vec at, double within) const;
  CharacterHits near_dynamic(Vec at, double within) const;
  // What it can stand on there. On a ledge's corner, its `gap.normal` is that of the ledge's top.
  std::optional<CharacterHit> support(Vec at, bool on_ledges, double within = tolerance::landed) const;
  std::optional<CharacterHit> ground_of(const CharacterState& state) const;
  // The nearest place that overlaps nothing static, and as little else as can be.
  Vec recover(Vec at) const;

  // A place within `reach` of `at` where the capsule overlaps nothing but dynamic bodies and one-way colliders.
  std::optional<Vec> room_near(Vec at, double reach) const;

  // Whether the capsule fits at `at`, or would after moving by no more than it has grown from `before`.
  bool has_room_for_growth(Vec at, CapsuleSize before) const {
    const double growth = character.radius - before.radius + (character.length - before.length) / 2;
    return growth <= 0 || room_near(at, growth + tolerance::skin).has_value();
  }

  // Whether it is walking into the corner of a one-way collider, which doesn't block from the side.
  bool is_entering(const CharacterHit& o) const;
  bool is_walkable(Vec normal) const { return dot(normal, up) >= least_rise_; }
  bool is_ceiling(Vec normal) const { return dot(normal, up) < tolerance::ceiling_cosine; }

  const Character& character;
  const Vec up;

 private:
  Capsule capsule(Vec at) const {
    return {
        .foot = at - up * (character.length / 2), .head = at + up * (character.length / 2), .radius = character.radius};
  }
  std::optional<CharacterHit> obstruction_by(const Piece& piece, const Capsule& mover, Vec motion, double margin) const;
  // `includes` chooses among pieces, before the work of measuring them, and `counts` among hits.
  template <class Includes>
  CharacterHits near(Vec at, double within, const Includes& includes) const;
  template <class Includes, class Counts>
  std::optional<CharacterHit> first_hit(const Capsule& mover, Vec motion, double margin, const Includes& includes,
                                        const Counts& counts) const;
  bool is_rider(const CharacterHit& o) const { return o.piece->character && is_walkable(-o.gap.normal); }
  std::optional<CharacterHit> deepest(Vec at, bool fixed) const;
  std::optional<Vec> ledge_normal(const CharacterHit& corner) const;
  bool is_pinned(const CharacterHit& o) const;
  Vec leave_static(Vec at) const;
  std::optional<Vec> search_for_room(Vec at, double reach) const;

  GapCache& gaps_;
  PieceList pieces_;
  double least_rise_;
  double heading_;  // The speed along x that it was told to have.
};

}  // namespace restep
