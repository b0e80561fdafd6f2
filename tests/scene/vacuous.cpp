#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

std::string yard(const std::string& expectation, const std::string& actions = "") {
  return R"(
    material = {ice = {}, tar = {}}
    probes = {rubs = 'touching("ball", "zone")'}
    character = [{name = 'hero', position = [5, 1]}]
    joint = [{name = 'rope', type = 'rope', b = 'ball', anchor_a = [0, 9]}]
    query = [{name = 'eye', type = 'ray', origin = [0, 9], end = [0, 0], sensors = false}]
    body = [{name = 'ground', type = 'static', shape = 'plane', material = 'ice'},
            {name = 'ball', position = [0, 3], shape = 'circle', radius = 0.5},
            {name = 'lift', type = 'kinematic', shape = 'box', size = [1, 1]},
            {name = 'zone', type = 'static', shape = 'box', size = [2, 1], sensor = true}]
  )" + fmt::format("expect = [{{{}}}]\naction = [{}]\n", expectation, actions);
}

struct Vacuous {
  const char* expectation;
  const char* hint;
  const char* cure = nullptr;  // An action after which it can fail.
};

}  // namespace

TEST_CASE("An expectation that can't fail is refused with a hint, unless an action makes it possible") {
  const Vacuous row = GENERATE(values<Vacuous>({
      {"event = 'contact_begin', a = 'hero', b = 'ground', count = 0", "!touching(\"hero\", \"ground\")"},
      {"event = 'contact_end', b = 'hero', max_count = 3", "is a character"},
      {"event = 'contact_begin', a = 'hero', count = 0", "is a character"},
      {"event = 'contact_begin', a = ['ball', 'hero'], b = 'ground', count = 0", "is a character"},
      {"event = 'contact_begin', a = 'zone', count = 0", "sensor_begin",
       "{do = 'set', target = 'zone', values = {sensor = false}}"},
      {"event = 'contact_begin', a = 'lift', b = 'ground', count = 0", "dynamic",
       "{do = 'set', target = 'l*', values = {type = 'dynamic'}}"},
      {"event = 'contact_force', a = 'ball', count = 0", "force_threshold",
       "{do = 'set', target = 'ground', values = {force_threshold = 1}}"},
      {"event = 'contact_begin', material = 'tar', count = 0", "material `tar`",
       "{do = 'set', target = 'ball', values = {material = 'tar'}}"},
      {"event = 'sensor_begin', a = 'ball', b = 'ground', count = 0", "neither side is a sensor",
       "{do = 'spawn', target = 'ground', collider = {shape = 'circle', radius = 1, sensor = true}}"},
      {"event = 'sensor_begin', a = 'zone', b = 'ground', count = 0", "only moving",
       "{do = 'set', target = 'ground', values = {type = 'kinematic'}}"},
      {"event = 'break', count = 0", "break_speed", "{do = 'spawn', body = {mass = 1, break_speed = 3}}"},
      {"event = 'joint_break', a = 'rope', count = 0", "break_force",
       "{do = 'set', target = 'rope', values = {break_force = 5}}"},
      {"event = 'sleep', a = 'hero', count = 0", "only dynamic and kinematic"},
      {"event = 'spawn', count = 0", "no action spawns", "{do = 'spawn', body = {name = 'dart_{n}', mass = 1}}"},
      {"event = 'destroy', a = 'ball', count = 0", "no action destroys",
       "{do = 'destroy', target = '$a', on = {event = 'sleep'}}"},
      {"event = 'query_hit', a = 'eye', b = 'hero', count = 0", "characters = true"},
      {"event = 'query_hit', b = 'zone', count = 0", "sensors = true"},
      {"event = 'contact_begin', min_count = 0", "at least 0"},
      {"event = 'contact_begin', to = 0, count = 0", "only at frame 0"},
      {"always = '!touching(\"ball\", \"zone\")'", "is a sensor"},
      {"always = '!touching(\"it\", \"ball\")', each = 'z*'", "is a sensor"},
      {"always = '!touching(\"lift\", \"ground\")'", "dynamic"},
      {"always = 'zone.contacts == 0'", "is a sensor"},
      {"event = 'contact_begin', a = 'hero', count = 0}, {that = 'hero.x > 1'", "is a character"},
      {"never = 'random(0, 1) > 0.9'", "one draw"},
      {"event = 'contact_begin', a = 'ball', where = 'random(0, 1) > 0.9'", "one draw"},
      {"always = '!rubs'", "is a sensor"},
  }));
  CAPTURE(row.expectation);
  CHECK(error_of([&] { scene_from(yard(row.expectation)); }).find(row.hint) != std::string::npos);
  if (row.cure != nullptr) CHECK(error_of([&] { scene_from(yard(row.expectation, row.cure)); }).empty());
}

TEST_CASE("An expectation that can fail loads") {
  const char* expectation = GENERATE(
      "event = 'contact_begin', a = '*', b = 'ground', count = 0",
      "event = 'sensor_end', a = 'hero', b = 'zone', count = 0", "event = 'contact_begin', material = 'ice', count = 0",
      "event = 'wake', a = 'lift', count = 0", "always = '!touching(\"hero\", \"lift\")'", "event = 'break'");
  CHECK(scene_from(yard(expectation))->warnings.empty());
}

}  // namespace restep
