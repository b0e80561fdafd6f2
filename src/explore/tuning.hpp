#pragma once

#include <cstddef>
#include <cstdint>

namespace restep {

// The search's settings. Lengths are in metres and times in seconds. `./dev bench explore` shows what a change does.
struct Tuning {
  // Cells.
  double square = 0.5;
  double near = 6;            // Within this distance of the hero, the phase of a moving body is part of the cell.
  std::size_t most_near = 3;  // Only the nearest count.
  double platform_square = 2;
  double crate_square = 1;
  double fall_depth = 10;  // This far below all scenery, one cell stands for a whole fall.

  // Rollouts.
  std::size_t round_size = 32;
  double shortest_rollout = 0.5;
  double rollout_spread = 1;      // A random part of this is added,
  double new_cell_bonus = 0.25;   // and it lasts at least this long after each new cell.
  double airborne_penalty = 200;  // A walker in the air has few choices, so such cells are seldom picked.
  // A program's rollouts are longer. Each costs a fork, and only a long one builds up what the game counts by itself,
  // which no cell shows.
  double program_rollout_spread = 4;
  std::size_t program_goal_rollouts = 12;  // At least, since its rounds are far fewer than a scene's.
  double coin_factor = 0.5;  // On the distance to a goal, for each of a program's sensors that has been entered.

  // Waiting. One state in each region waits, a stretch at a time, until the scene's last frame.
  double region = 4;
  double shortest_wait = 5;
  double longest_wait = 20;
  double wait_share = 0.15;        // Of all frames, once something has been seen to change by itself,
  double still_wait_share = 0.03;  // and until then.

  // These differ for a vehicle, whose speed and tilt decide what it can do next.
  bool is_vehicle = false;
  std::size_t goal_rollouts = 4;  // Of a round. A walker must often turn away from its goal.
  double longest_rollout = 10;
  // The cells of a dive are many and near the goal, and few can still be saved. Those this long before a crash count as
  // further away.
  double crash_span = 0;
  double crash_penalty = 4;
  // An early choice, such as burning its fuel, may doom all that follows. So after this many frames with no progress
  // towards the goal, a second search starts afresh. 0 is never.
  std::uint64_t restart_after = 0;
};

constexpr Tuning walker_tuning;
// A vehicle finds new cells all the time, and its goal's distance is a good guide.
constexpr Tuning vehicle_tuning{.airborne_penalty = 1,
                                .is_vehicle = true,
                                .goal_rollouts = 24,
                                .longest_rollout = 2,
                                .crash_span = 1.5,
                                .restart_after = 15'000};

}  // namespace restep
