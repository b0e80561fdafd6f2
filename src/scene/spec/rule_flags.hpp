#pragma once

namespace restep {

// Every way in which `rules = "box2d"` differs from restep's own rules, which are the defaults here. Under Box2D's
// rules each call does just what Box2D's function does, so that a recorded program replays exactly.
struct RuleFlags {
  // A change wakes the bodies that it concerns, and a slow kinematic body stays awake.
  bool wakes_on_change = true;
  // A contact is looked for, or ended, as soon as a body changes its type, loses a joint or is put to sleep.
  bool updates_contacts_at_once = true;
  // Fixtures have density, and Box2D weighs a body whenever they change. That may change its velocity.
  bool box2d_computes_mass = false;
  // Sensors are Box2D's own: they have contacts, and `set` switches them in place.
  bool sensors_have_contacts = false;
  // `set` calls the Box2D setter of each key that it is given, with that setter's side effects and no others.
  bool uses_box2d_setters = false;
  // Polygons, axes and the time step are used bit for bit, and not tidied first.
  bool takes_values_verbatim = false;
  // Actions may stand in for a program's contact callbacks, and may pause or alter a step.
  bool has_callback_actions = false;
  // The scene is checked for likely mistakes, such as having no body, or a dynamic body with no mass.
  bool is_written_by_hand = true;
};

inline constexpr RuleFlags restep_rule_flags;
inline constexpr RuleFlags box2d_rule_flags{.wakes_on_change = false,
                                            .updates_contacts_at_once = false,
                                            .box2d_computes_mass = true,
                                            .sensors_have_contacts = true,
                                            .uses_box2d_setters = true,
                                            .takes_values_verbatim = true,
                                            .has_callback_actions = true,
                                            .is_written_by_hand = false};

}  // namespace restep
