#pragma once

#include <vector>

#include "model/event.hpp"

namespace restep {

struct Run;

// A character has no contacts, and touches what it rests against. This gives a `contact_begin` event with no numbers
// for each collider that a character touches now, sorted by the sides' ids.
std::vector<Event> character_touches(const Run& run);

}  // namespace restep
