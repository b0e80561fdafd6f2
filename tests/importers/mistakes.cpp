// A level's mistakes are reported at their place.

#include <fmt/format.h>

#include <string>

#include "importers/level.hpp"
#include "scene/load/load.hpp"
#include "support/catch.hpp"

namespace restep {
namespace {

// The layers start on line 3.
std::string map_with(const std::string& layers, const std::string& orientation = "orthogonal") {
  return fmt::format(
      "<map orientation='{}' width='100' height='8' tilewidth='16' tileheight='16'>\n"
      "<tileset firstgid='1' name='tiles' tilewidth='16' tileheight='16' tilecount='8'><image source='t.png' "
      "width='128' height='16'/></tileset>\n{}\n</map>\n",
      orientation, layers);
}

std::string with_objects(const std::string& objects) {
  return map_with("<objectgroup name='collision'>\n" + objects + "</objectgroup>");
}

std::string with_tiles(const std::string& gids) {
  return map_with("<layer name='solid' width='2' height='1'>\n<data encoding='csv'>" + gids + "</data></layer>");
}

std::string with_property(const std::string& name, const std::string& value) {
  return with_objects(
      fmt::format("<object width='8' height='8'>\n<properties><property name='{}' value='{}'/></properties></object>",
                  name, value));
}

struct LevelCase {
  std::string level;
  int line;
  std::string words;
};

void check_reported(const LevelCase& row, bool as_warning) {
  Diagnostic found;
  try {
    found =
        load_scene(SceneSources{.files = {{"a.toml", "level = [{file = 'level'}]"}, {"level", row.level}}}, read_level)
            ->warnings.at(0);
  } catch (const Error& error) {
    found = error.diagnostics[0];
  }
  CAPTURE(row.level, to_text(found));
  CHECK((found.warning == as_warning && found.path == "level" && found.line == row.line));
  CHECK(found.message.find(row.words) != std::string::npos);
}

}  // namespace

TEST_CASE("A mistake in a level is refused at its line") {
  check_reported(GENERATE(values<LevelCase>({
                     {"{\"body\": [\n{\"type\": 2,", 2, "valid JSON"},
                     {map_with("", "isometric"), 1, "this map is isometric"},
                     {with_tiles("1,99"), 4, "99 is out of range"},
                     {with_objects("<object gid='99'/>"), 4, "99 is out of range"},
                     {with_tiles("1"), 4, "holds 1 tile"},
                     {with_tiles(""), 3, "`data` is missing"},
                     {with_tiles("1,\nwall"), 5, "a number, not \"wall\""},
                     {with_property("friction", "0,5"), 5, "`friction` must be a number, not \"0,5\""},
                     {with_property("friction", "-1"), 5, "friction"},
                     {with_property("bodyType", "floaty"), 5, "static, kinematic or dynamic"},
                     {"<tileset name='tiles'/>", 1, "a map is needed"},
                     {R"({"name": "package"})", 1, "neither"},
                 })),
                 false);
}

TEST_CASE("A shape that an importer has to change gets a warning at its line") {
  check_reported(
      GENERATE(values<LevelCase>({
          {with_objects("<object><polygon points='0,0 64,0 32,0.01'/></object>"), 4, "sliver"},
          {with_objects("<object width='64'/>"), 4, "sliver"},
          {with_objects("<object width='64' height='8'/>\n<object width='0.01' height='0.01'/>"), 5, "left out"},
          {with_objects("<object><polygon points='0,0 16,16 16,0 0,16'/></object>"), 4, "cross each other"},
      })),
      true);
}

}  // namespace restep
