#include "support/catch.hpp"
#include "support/play.hpp"
#include "support/random_scene.hpp"

namespace restep {
namespace {

using ColliderPairs = std::set<std::pair<Id, Id>>;

void follow(ColliderPairs& open, const std::pair<Id, Id>& pair, bool begins) {
  if (begins && !open.insert(pair).second) FAIL("a second begin for " << pair.first << " and " << pair.second);
  if (!begins && open.erase(pair) == 0) FAIL("an end with no begin for " << pair.first << " and " << pair.second);
}

// Nothing, from the frame at which harsh joints blow the scene up.
bool advances(Session& simulation) {
  if (simulation.at_end()) return false;
  try {
    simulation.advance();
    return true;
  } catch (const Error& error) {
    if (error.exit != Exit::broke) throw;
    return false;
  }
}

using Readings = std::vector<std::pair<std::string, double>>;

// All that a frame shows, in metres with y up.
Readings readings_of(Session& simulation, const Viewpoint& view) {
  const Frame& frame = simulation.frame();
  const Registry& entities = simulation.view().entities;
  Readings readings;
  const auto add = [&](const std::string& subject, const Strings& names, std::span<const float> values) {
    for (std::size_t i = 0; i < names.size(); ++i)
      readings.emplace_back(subject + names[i], view.read(names[i], values[i]));
  };
  for (std::size_t i = 0; i < frame.ids.size(); ++i)
    add(entities.name(frame.ids[i]) + ".", words<BodyState::Field>(), frame.states[i].values);
  for (const Event& event : frame.events) {
    const std::string subject =
        fmt::format("{} of {} and {} ", word(event.type), entities.name(event.a), event.collider_b);
    readings.emplace_back(subject, 0);
    // From inside a collider, the way out depends on how it was cut into pieces.
    const bool from_inside = event.type == EventType::query_hit && event.numbers[4] == 0;
    if (!from_inside) add(subject, number_names(event.type), event.numbers);
  }
  return readings;
}

// Where the scene first behaves otherwise from the viewpoint, if it does.
std::string parting(const std::string& text, const std::string& rewritten, const Viewpoint& view, double tolerance) {
  Session plain(scene_from(text));
  Session other(scene_from(rewritten));
  while (advances(plain)) {
    other.advance();
    const Readings wanted = readings_of(plain, {});
    const Readings found = readings_of(other, view);
    const auto [a, b] = std::ranges::mismatch(wanted, found, [&](const auto& x, const auto& y) {
      return x.first == y.first && std::abs(x.second - y.second) <= tolerance;
    });
    if (a == wanted.end() && b == found.end()) continue;
    if (a == wanted.end() || b == found.end()) return fmt::format("frame {}: other events", plain.number());
    return fmt::format("frame {}: {} = {}, but {} = {}", plain.number(), a->first, a->second, b->first, b->second);
  }
  return "";
}

// Whether lengths that differ by a few roundings are enough to part the scene from itself.
bool amplifies_rounding(const std::string& text, double tolerance) {
  return std::ranges::any_of(std::array{1 + 2e-7, 1 - 2e-7, 1 + 4e-7}, [&](double stretch) {
    const std::string stretched = Viewpoint{.units = stretch}.rewrite(text);
    return !parting(text, stretched.substr(stretched.find('\n')), {}, tolerance).empty();
  });
}

}  // namespace

TEST_CASE("Each begin has exactly one end by the time its body is destroyed", "[property]") {
  for (int seed = 0; seed < seed_count(60); ++seed) {
    Session simulation(scene_from(random_scene(seed)));
    ColliderPairs contacts;
    ColliderPairs overlaps;
    while (advances(simulation)) {
      CAPTURE(seed, simulation.number());
      for (const Event& event : simulation.frame().events) {
        if (event.type == EventType::contact_begin || event.type == EventType::contact_end)
          follow(contacts, std::minmax(event.collider_a, event.collider_b), event.type == EventType::contact_begin);
        if (event.type == EventType::sensor_begin || event.type == EventType::sensor_end)
          follow(overlaps, {event.collider_a, event.collider_b}, event.type == EventType::sensor_begin);
      }
      if (!std::ranges::equal(contacts, simulation.run().world.touching())) FAIL("the events don't tell what touches");
    }
    CAPTURE(seed);
    if (simulation.at_end()) REQUIRE(contacts.size() + overlaps.size() == 0);
  }
}

// Scaling by a power of two rounds nothing, so even chaos must come out the same.
TEST_CASE("A random scene in pixels gives the same bits", "[property]") {
  for (int seed = 0; seed < seed_count(12); ++seed) {
    CAPTURE(seed);
    const Viewpoint pixels{.units = 64};
    const std::string where = parting(random_scene(seed), pixels.rewrite(random_scene(seed)), pixels, 0);
    CAPTURE(where);
    CHECK(where.empty());
  }
}

TEST_CASE("A random scene without contacts behaves the same with y down", "[property]") {
  const Viewpoint mirror{.up = -1};
  int chaotic = 0;
  for (int seed = 0; seed < seed_count(12); ++seed) {
    // Box2D solves a hinge's lower limit before its upper, and a mirror swaps the two.
    const std::string text = replace_all(random_scene(seed, {.contacts = false}), ", limits = [-0.5, 0.5]", "");
    const std::string where = parting(text, mirror.rewrite(text), mirror, 0.01);
    // A mirrored polygon's mass is summed in another order, and joints that fight each other amplify that rounding.
    CAPTURE(seed, where);
    CHECK((where.empty() || amplifies_rounding(text, 0.01)));
    chaotic += where.empty() ? 0 : 1;
  }
  CHECK(chaotic <= seed_count(12) / 10);
}

}  // namespace restep
