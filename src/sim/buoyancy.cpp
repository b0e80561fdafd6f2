#include "sim/buoyancy.hpp"

#include <algorithm>
#include <cmath>

namespace restep {
namespace {

Moments part_inside(const std::vector<Points>& outlines, const std::vector<Points>& fluid) {
  Moments inside;
  for (const Points& outline : outlines) {
    for (const Points& piece : fluid) inside.add(polygon_moments(intersect(outline, piece)));
  }
  return inside;
}

// An upper bound on (ω h)², where ω is the frequency at which the body bobs or rocks, and h is the step.
double stiffness_of(const Immersion& immersion) {
  const BodyInfo& body = immersion.body;
  double width = 0;
  for (const Points& outline : immersion.outlines) {
    for (const Vec point : outline) width = std::max(width, 2 * length(point - body.center));
  }
  const double spring = immersion.fluid_density * length(immersion.gravity) * width;
  const double rocking = body.inertia > 0 ? width * width / 12 / body.inertia : 0;
  return spring * std::max(1 / body.mass, rocking) * immersion.step_time * immersion.step_time;
}

// Finds the lift that equals the lift on the path that it leads to. A Vec here holds a lift as (upward force, torque),
// or a motion as (rise, turn).
class LiftSolver {
 public:
  LiftSolver(const Immersion& immersion, const Load& load)
      : in_(immersion),
        gravity_(length(immersion.gravity)),
        up_(immersion.gravity / -gravity_),
        mass_(immersion.body.mass),
        inertia_(immersion.body.inertia),
        end_share_(load.forces.empty() ? std::min(immersion.drag * immersion.drag * immersion.drag, 1.0) : 1) {
    const BodyInfo& body = in_.body;
    other_forces_ = {dot(body.force, up_) - body.mass * body.gravity_scale * gravity_, body.torque};
    // Each force that holds the body down counts as a weight that rides on it at that point.
    double weight = 0;
    for (const auto& entry : load.forces) weight += entry.second;
    for (const auto& [point, force] : load.forces) {
      const double mass = force * std::min(1 / gravity_, load.mass / weight);
      const double arm = body.inertia > 0 ? cross(point - body.center, up_) : 0;
      mass_ += mass;
      moment_ += mass * arm;
      inertia_ += mass * arm * arm;
      other_forces_ -= Vec{1, arm} * (mass * gravity_);
    }
  }

  // By conjugate gradients, each with a search along its line.
  Lift solve() const {
    constexpr int most_rounds = 8;
    const double close_enough = 1e-12 * mass_ * gravity_ * gravity_;
    Vec lift;
    Vec direction;
    Vec last_error;
    for (int round = 0; round < most_rounds; ++round) {
      const Vec error = error_at(lift);
      if (product(error, error) <= close_enough) break;
      const double kept = round == 0 ? 0 : product(error, error - last_error) / product(last_error, last_error);
      direction = error + direction * std::max(kept, 0.0);
      if (product(direction, error) <= 0) direction = error;
      lift += direction * search_along(lift, direction, product(direction, error));
      last_error = error;
    }
    return {.force = up_ * lift.x, .torque = lift.y};
  }

 private:
  Vec acceleration_by(Vec force) const {
    if (inertia_ == 0) return {force.x / mass_, 0};
    return Vec{inertia_ * force.x - moment_ * force.y, mass_ * force.y - moment_ * force.x} /
           (mass_ * inertia_ - moment_ * moment_);
  }

  double product(Vec a, Vec b) const { return dot(a, acceleration_by(b)); }

  // From where the body is now.
  struct Displacement {
    Vec shift;
    double turn = 0;
  };

  Vec lift_after(const Displacement& move) const {
    const Pose moved = Pose::at(in_.body.center + move.shift, move.turn);
    std::vector<Points> outlines = in_.outlines;
    for (Points& outline : outlines) {
      for (Vec& point : outline) point = moved.to_world(point - in_.body.center);
    }
    const Moments inside = part_inside(outlines, in_.fluid);
    return Vec{1, cross(inside.centroid - moved.origin, up_)} * (in_.fluid_density * gravity_ * inside.area);
  }

  // A part of the path, with the lifts at its ends.
  struct Stretch {
    Displacement from;
    Displacement to;
    Vec first;
    Vec last;
  };

  // By Simpson's rule. The stretch is halved where the lift bends, as it does when the body meets the surface.
  Vec mean_lift(const Stretch& stretch, double tolerance, int halvings_left) const {
    const Displacement middle{.shift = (stretch.from.shift + stretch.to.shift) / 2,
                              .turn = (stretch.from.turn + stretch.to.turn) / 2};
    const Vec halfway = lift_after(middle);
    const Vec bend = (stretch.first + stretch.last) / 2 - halfway;
    if (halvings_left == 0 || product(bend, bend) <= tolerance * tolerance) return halfway + bend / 3;
    const Stretch early{.from = stretch.from, .to = middle, .first = stretch.first, .last = halfway};
    const Stretch late{.from = middle, .to = stretch.to, .first = halfway, .last = stretch.last};
    return (mean_lift(early, 2 * tolerance, halvings_left - 1) + mean_lift(late, 2 * tolerance, halvings_left - 1)) / 2;
  }

  // The lift for a step under `applied`, less `applied`.
  Vec error_at(Vec applied) const {
    constexpr int most_halvings = 8;
    const BodyInfo& body = in_.body;
    const Vec change = acceleration_by(applied + other_forces_) * in_.step_time;
    const Displacement next{.shift = (body.velocity + up_ * change.x) * in_.step_time,
                            .turn = (body.omega + change.y) * in_.step_time};
    const Vec at_end = lift_after(next);
    if (end_share_ == 1) return at_end - applied;
    const Displacement last{.shift = body.velocity * -in_.step_time, .turn = body.omega * -in_.step_time};
    const Vec at_start = lift_after(last);
    const double tolerance = 1e-3 * std::sqrt(product(at_start, at_start) + product(at_end, at_end));
    const Vec mean = mean_lift({.from = last, .to = next, .first = at_start, .last = at_end}, tolerance, most_halvings);
    return mean + (at_end - mean) * end_share_ - applied;
  }

  // How far along `direction` the error stops pointing that way. `slope` is how much it does at the start. The search
  // widens from a short step, since a long one could spin the body round to another solution.
  double search_along(Vec lift, Vec direction, double slope) const {
    constexpr int most_steps = 30;
    const auto slope_at = [&](double distance) { return product(direction, error_at(lift + direction * distance)); };
    Vec low{0, slope};  // A distance and its slope.
    Vec high{1 / (1 + stiffness_of(in_)), 0};
    for (int step = 0; (high.y = slope_at(high.x)) > 0; ++step) {
      if (step == most_steps) return high.x;
      low = high;
      high.x *= 2;
    }
    // False position. Halving the slope of the end that stays keeps it from creeping up from one side.
    for (int step = 0;; ++step) {
      const double distance = low.x + (high.x - low.x) * low.y / (low.y - high.y);
      const double found = slope_at(distance);
      if (std::abs(found) <= 1e-4 * slope || step == most_steps) return distance;
      (found > 0 ? high : low).y /= step > 0 ? 2 : 1;
      (found > 0 ? low : high) = {distance, found};
    }
  }

  const Immersion& in_;
  double gravity_;
  Vec up_;
  // Of the body with its load, about the body's centre of mass.
  double mass_;
  double moment_ = 0;
  double inertia_;
  double end_share_;  // How much the lift at the step's end counts, against the mean lift.
  Vec other_forces_;
};

}  // namespace

Moments Immersion::submerged() const { return part_inside(outlines, fluid); }

// The lift of the step's start errs by up to (ω h)² of the energy in each bounce. That is tolerated if it is a few per
// cent, or if drag takes more than that in the same time.
bool Immersion::is_stiff() const {
  constexpr double harmless = 0.04;
  constexpr double most_with_drag = 0.2;
  double area = 0;
  for (const Points& outline : outlines) area += signed_area(outline);
  const double floating_share = body.mass / (fluid_density * area);
  const double stiffness = floating_share < 1 ? stiffness_of(*this) : 0;
  if (stiffness <= harmless) return false;
  const double bounce_time = pi * step_time / std::sqrt(stiffness);
  return stiffness > std::min(most_with_drag, harmless + drag * bounce_time * std::min(2 * floating_share, 0.5));
}

Lift implicit_lift(const Immersion& immersion, const Load& load) { return LiftSolver(immersion, load).solve(); }

}  // namespace restep
