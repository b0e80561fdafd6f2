#pragma once

#include "sim/run.hpp"

namespace restep {

// These keep the registry and the engine in step as entities come and go. An Error blames `at`.

// Adds the scene's own entities to the engine.
void create_scene(Run& run);
// Each returns the new id, wakes what the entity touches, and refuses a name that is in use. None emits an event.
Id spawn_body(Run& run, BodyPlan plan);
Id spawn_collider(Run& run, Id body, Collider collider, const Location& at);
Id spawn_joint(Run& run, Joint joint, const Location& at);
Id spawn_character(Run& run, Character character, const Location& at);
// A body takes its colliders and joints with it. It emits no `destroy` event.
void remove_entity(Run& run, Id id, const Location& at);
void remove_gears_of(Run& run, Id joint);
// Replaces a body with its pieces, which keep its mass and momentum, and emits a `break` event.
void break_body(Run& run, Id body);
// Call it after a change to the body's type, mass or colliders. Refuses a body that is no longer valid.
void update_mass(Run& run, Id body, const Location& at);
// Refuses a body or character that is on one spot with too many others. Call it after anything that could put it there.
void refuse_overcrowding(const Run& run, Id id, const Location& at);

// After a change that the body should feel. Under Box2D's rules, and for no_id, it does nothing.
void wake(Run& run, Id body);

}  // namespace restep
