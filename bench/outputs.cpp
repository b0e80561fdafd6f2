// What outputs.py measures the program against.
//   printf TRACE FILE   writes the trace's CSV with a plain printf loop, and prints the loop's processor seconds
//   loop SCENE COUNT    for each seed loads the scene and runs it, in this one process, and writes nothing

#include <cstdio>
#include <ctime>

#include "importers/level.hpp"
#include "run/session.hpp"
#include "scene/load/load.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

int print_rows(const std::string& path, const std::string& output) {
  TraceReader trace(path);
  std::FILE* file = std::fopen(output.c_str(), "w");
  if (file == nullptr) return 1;
  std::clock_t spent = 0;
  while (const Frame* frame = trace.next()) {
    const std::clock_t start = std::clock();
    for (std::size_t i = 0; i < frame->ids.size(); ++i) {
      const EntityInfo& entity = trace.entities()[frame->ids[i]];
      if (entity.motion == Motion::fixed) continue;
      const auto& v = frame->states[i].values;
      std::fprintf(file, "%d,%.9g,%s,%.9g,%.9g,%.9g,%.9g,%.9g,%.9g,%d\n", static_cast<int>(frame->number),
                   trace.info().time_of(*frame), entity.name.c_str(), v[0], v[1], v[2], v[3], v[4], v[5],
                   static_cast<int>(v[6]));
    }
    spent += std::clock() - start;
  }
  std::printf("%f\n", static_cast<double>(spent) / CLOCKS_PER_SEC);
  return std::fclose(file);
}

int run_in_a_loop(const std::string& path, int count) {
  const SceneSources sources = load_scene(path, {}, read_level)->sources;
  for (int seed = 1; seed <= count; ++seed) {
    Session simulation(load_scene({.files = sources.files, .overrides = {fmt::format("seed={}", seed)}}, read_level));
    while (!simulation.at_end()) simulation.advance();
  }
  return 0;
}

}  // namespace

}  // namespace restep

int main(int count, char** words) {
  const restep::Strings arguments(words + 1, words + count);
  if (arguments.size() != 3) return 2;
  try {
    if (arguments[0] == "printf") return restep::print_rows(arguments[1], arguments[2]);
    return restep::run_in_a_loop(arguments[1], std::stoi(arguments[2]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
