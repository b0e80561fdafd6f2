#include "program/diagnosis.hpp"

#include <fmt/format.h>

#include <string_view>

#include "base/hash.hpp"
#include "base/io/files.hpp"

namespace restep {

namespace {

std::string content_of(const ProgramSpec& program) {
  constexpr std::size_t largest = std::size_t{1} << 30;
  std::string bytes;
  if (is_regular_file(program.file)) succeeds([&] { bytes = read_file(program.file, largest); });
  return bytes;
}

}  // namespace

std::uint64_t hash_of_program(const ProgramSpec& program) {
  const std::string bytes = content_of(program);
  return bytes.empty() ? 0 : hash_text(bytes);
}

std::string advice_for_unseen_engine(const ProgramSpec& program) {
  const std::string bytes = content_of(program);
  const auto holds = [&](std::string_view text) { return bytes.find(text) != std::string::npos; };
  const std::string name = name_of(program.file);
  constexpr const char* table = "have it print a table, and pass --table";
  const bool has_tap = holds("restep_preloaded_tap_watches") || holds("restep_bridge_");
  if (!has_tap && (holds("b2CreateWorld") || holds("libbox2d.so.3")))
    return fmt::format("`{}` has Box2D 3, so link it with restep::tap", name);
  if (holds("b2World.cpp"))
    return fmt::format("`{}` has Box2D 2.3 or older, which the tap can't read; {}", name, table);
  if (has_tap || holds("libbox2d.so.2"))
    return fmt::format(
        "`{}` has a Box2D that restep can see, so this is no matter for restep::tap; give it what it needs to start "
        "playing",
        name);
  if (holds("b2_world.cpp") || holds("_ZN7b2World4Step"))
    return fmt::format("`{}` has Box2D 2.4 linked into it, so link it with restep::tap", name);
  if (holds("LD_PRELOAD=") || join(program.command, " ").find("LD_PRELOAD=") != std::string::npos)
    return "Its launcher sets LD_PRELOAD, which takes the tap out unless it keeps the old value: "
           "LD_PRELOAD=\"$LD_PRELOAD:...\"";
  return fmt::format("If it links Box2D statically, link it with restep::tap. If it uses another engine, {}", table);
}

}  // namespace restep
