#include "sim/character/mover.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace restep {

namespace {

constexpr int most_slides = 6;
constexpr double most_parts = 64;
constexpr double no_distance = 1e-7;
constexpr double height_tolerance = 0.002;

Vec along_surface(Vec motion, Vec normal) { return motion - normal * dot(motion, normal); }

}  // namespace

void CharacterMover::carry(Vec motion, Id carrier) {
  for (int slide = 0; slide < most_slides && length(motion) > no_distance; ++slide) {
    const std::optional<CharacterHit> hit = collision_.sweep(at_, motion, carrier);
    at_ += motion * (hit ? hit->fraction : 1);
    motion = hit ? along_surface(motion * (1 - hit->fraction), hit->gap.normal) : Vec{};
  }
}

// Casts never tunnel; short parts only let it follow the ground's ups and downs.
int CharacterMover::parts_for(Vec motion) const {
  return 1 + static_cast<int>(std::min(length(motion) / (collision_.character.radius / 2), most_parts - 1));
}

// Up slopes that it may walk on, at its full speed along x. Returns what is left when something stops it.
double CharacterMover::move_across(Vec& at, double across, bool enters_ledges) const {
  Vec motion{across, 0};
  for (int slide = 0; slide < most_slides && std::abs(motion.x) > no_distance; ++slide) {
    const std::optional<CharacterHit> hit = collision_.sweep_walking(at, motion, enters_ledges);
    at += motion * (hit ? hit->fraction : 1);
    if (!hit) return 0;
    const double left = motion.x * (1 - hit->fraction);
    motion = {left, -left * hit->gap.normal.x / hit->gap.normal.y};
    if (!collision_.is_walkable(hit->gap.normal)) return left;
  }
  return motion.x;
}

void CharacterMover::move_upright(double rise) {
  Vec motion = collision_.up * rise;
  for (int slide = 0; slide < most_slides && length(motion) > no_distance && dot(motion, collision_.up) * rise > 0;
       ++slide) {
    const std::optional<CharacterHit> hit = collision_.sweep(at_, motion);
    at_ += motion * (hit ? hit->fraction : 1);
    if (!hit || (rise < 0 && collision_.is_walkable(hit->gap.normal))) return;
    if (rise > 0 && collision_.is_ceiling(hit->gap.normal)) {
      state_.rise = 0;
      state_.ceiling = true;
      return;
    }
    motion = along_surface(motion * (1 - hit->fraction), hit->gap.normal);
  }
}

// Lift, slide, drop; and keep the result only if it then stands on something low enough.
bool CharacterMover::step_up(double across) {
  const double most = collision_.character.step_up;
  if (most == 0) return false;
  const std::optional<CharacterHit> roof = collision_.sweep(at_, collision_.up * (most + height_tolerance));
  const double lift = (most + height_tolerance) * (roof ? roof->fraction : 1);
  Vec trial = at_ + collision_.up * lift;
  if (std::abs(move_across(trial, across, false)) > std::abs(across) - no_distance) return false;
  const double depth = height_of(trial - at_) + tolerance::skin;
  const std::optional<CharacterHit> landing = collision_.drop(trial, depth);
  if (!landing) return false;
  trial -= collision_.up * (depth * landing->fraction);
  const std::optional<CharacterHit> ground = collision_.support(trial, true);
  if (!ground || height_of(landing->gap.point) - foothold_ > most + height_tolerance || landing->piece->character)
    return false;
  at_ = trial;
  return true;
}

bool CharacterMover::is_at_ledge(double across) const {
  const std::optional<CharacterHit> hit = collision_.sweep_walking(at_, {across, 0}, false);
  return hit && collision_.is_entering(*hit);
}

// `from` is where this part of the stride began.
bool CharacterMover::keep_to_ground(Vec from) {
  const double steepest = std::min(collision_.character.max_slope, tolerance::steepest_descent);
  const Vec slope = Pose::at({}, steepest).x_axis;
  const double by_slope = std::abs(at_.x - from.x) * slope.y / slope.x + height_tolerance;
  const double by_step = collision_.character.step_down + height_tolerance;
  const double depth = std::max(by_slope, by_step) + tolerance::skin;
  const std::optional<CharacterHit> landing = collision_.drop(at_, depth);
  if (!landing) return false;
  const Vec lower = at_ - collision_.up * (depth * landing->fraction);
  const std::optional<CharacterHit> ground = collision_.support(lower, true);
  if (!ground || (depth * landing->fraction > by_slope && foothold_ - height_of(ground->gap.point) > by_step))
    return false;
  if (length(lower - at_) > no_distance) at_ = lower;
  foothold_ = height_of(ground->gap.point);
  return true;
}

void CharacterMover::walk(double across, double gravity, double dt) {
  const std::optional<CharacterHit> ground = collision_.support(at_, true, tolerance::still_on_ground);
  foothold_ = ground ? height_of(ground->gap.point)
                     : height_of(at_) - collision_.character.length / 2 - collision_.character.radius;
  if (state_.rise > 0) state_.grounded = false;
  const int parts = parts_for({across, state_.grounded ? 0 : (state_.rise + gravity * dt) * dt});
  bool accelerated = false;
  for (int part = 0; part < parts; ++part) {
    const Vec from = at_;
    // On the ground, it steps onto a low one-way ledge if it can, and otherwise walks into it.
    double left = move_across(at_, across / parts, !state_.grounded);
    if (state_.grounded) {
      if (std::abs(left) > no_distance && step_up(left)) {
        foothold_ = std::max(foothold_, height_of(at_) - collision_.character.length / 2 - collision_.character.radius);
      } else if (std::abs(left) > no_distance && is_at_ledge(left)) {
        left = move_across(at_, left, true);
      }
      state_.grounded = keep_to_ground(from);
      if (std::abs(left) > no_distance && at_.x == from.x) stopped_by_ = across > 0 ? 1 : -1;
      if (state_.grounded) continue;
    }
    if (!accelerated) state_.rise += gravity * dt;
    accelerated = true;
    move_upright(state_.rise * dt / parts);
    const std::optional<CharacterHit> landed = state_.rise <= 0 ? collision_.support(at_, false) : std::nullopt;
    if (!landed) continue;
    state_.grounded = true;
    foothold_ = height_of(landed->gap.point);
  }
  if (state_.grounded) state_.rise = 0;
}

void CharacterMover::drive(Vec motion) {
  const int parts = parts_for(motion);
  for (int part = 0; part < parts; ++part) {
    move_across(at_, motion.x / parts, true);
    move_upright(height_of(motion) / parts);
  }
  state_.grounded = height_of(motion) <= 0 && collision_.support(at_, false);
}

void CharacterMover::update_contact_flags() {
  const std::optional<CharacterHit> ground = collision_.ground_of(state_);
  state_.ground_normal = ground ? ground->gap.normal : collision_.up;
  state_.wall = stopped_by_;
  for (const CharacterHit& o : collision_.near(at_, tolerance::touching)) {
    const bool underfoot = collision_.is_walkable(o.gap.normal) ||
                           (ground && length(ground->gap.point - o.gap.point) < tolerance::same_point);
    if (collision_.is_ceiling(o.gap.normal)) {
      state_.ceiling = true;
    } else if (!underfoot && !collision_.is_entering(o) && (state_.wall == 0 || state_.walk * o.gap.normal.x < 0)) {
      state_.wall = o.gap.normal.x < 0 ? 1 : -1;
    }
  }
}

}  // namespace restep
