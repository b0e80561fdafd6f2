// Writes the property tests' random scenes as files, so that two builds can be compared on them.
#include <fmt/format.h>

#include <string>

#include "base/io/output_file.hpp"
#include "support/random_scene.hpp"

int main(int count, char** arguments) {
  if (count != 3) {
    fmt::print(stderr, "Usage: random_scenes FOLDER COUNT\n");
    return 2;
  }
  for (int seed = 0; seed < std::stoi(arguments[2]); ++seed)
    restep::write_file(fmt::format("{}/{}.toml", arguments[1], seed), restep::random_scene(seed));
}
