#pragma once

// The character controller's tolerances. Distances are in metres. A "gap" is measured beyond the skin, and a "cosine"
// is between a contact's normal and the character's up, unless it says otherwise.
namespace restep::tolerance {

// A character keeps this far from what it touches, as Box2D's polygons do.
constexpr double skin = 0.015;
// Sideways it may come this much closer than its skin, so that it doesn't graze the floor that it rests on.
constexpr double slack = 0.001;
constexpr double same_point = 1e-6;
constexpr double on_surface = 1e-4;
constexpr double harmless_overlap = 0.005;
constexpr double search_margin = 0.1;  // Added to the region in which it looks for obstacles.

constexpr double landed = 0.003;            // The gap at which a falling character is on the ground.
constexpr double placed_on_ground = 0.025;  // The same for one that is spawned or teleported.
constexpr double still_on_ground = 0.03;    // The gap that a grounded character may have.
constexpr double touching = 0.005;          // The gap to a wall or a ceiling that counts as contact.
constexpr double pushing = 0.02;            // The gap to a body that it pushes.
constexpr double dropped_clear = 0.05;      // At this distance, a drop through a one-way collider is over.
constexpr double crushed_share = 0.15;      // Of its radius. A kinematic body that is this deep in it crushes it.

constexpr double ceiling_cosine = -0.5;
constexpr double one_way_cosine = 0.3;   // Above this, against the collider's own up, a one-way collider blocks.
constexpr double bearing_cosine = 0.02;  // Above this, a steep face or a corner may bear the character.
constexpr double overhang_cosine = -0.01;
constexpr double least_ground_cosine = 0.01;  // A wall isn't ground, whatever `max_slope` says.
constexpr double slope_rounding = 1e-5;       // Keeps a slope of exactly `max_slope` walkable.
constexpr double flat_side_cosine = 0.05;
constexpr double head_on_cosine = -0.5;   // Against its heading. Below this it pushes a body.
constexpr double steepest_descent = 1.4;  // In radians. It follows no steeper slope downhill.

// The ray that finds a ledge's top starts this far past the corner, and this far above it.
constexpr double ledge_ray_inset = 0.005;
constexpr double ledge_ray_height = 0.03;

constexpr double pressing_gap = 0.01;   // Within this, Box2D has a contact between a box and a character.
constexpr double jammed_depth = 0.007;  // Box2D lets resting bodies overlap by 0.005 m.
constexpr double resting_speed = 0.05;  // In m/s. A jammed body is slower than this,
constexpr double firm_speed = 0.002;    // and ground that doesn't give way than this.

}  // namespace restep::tolerance
