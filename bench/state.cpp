// What it costs to step a scene, to save its last state to memory, and to restore that. Prints JSON.
//   bench_state SCENE [KEY=VALUE]...

#include <malloc.h>

#include <cstdio>
#include <ctime>

#include "base/archive.hpp"
#include "base/json.hpp"
#include "importers/level.hpp"
#include "measure/statistics.hpp"
#include "run/session.hpp"
#include "scene/load/load.hpp"

namespace restep {

namespace {

double median_milliseconds(std::int64_t times, const std::function<void()>& work) {
  std::vector<double> samples;
  for (; times > 0; --times) {
    const std::clock_t start = std::clock();
    work();
    samples.push_back(1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return cost_of(samples).median;
}

Node measure_state(const ScenePtr& scene) {
  constexpr int times = 21;
  Session simulation(scene);
  const double step = median_milliseconds(scene->last_frame, [&] { simulation.advance(); });
  Writer state;
  const double save = median_milliseconds(times, [&] {
    state.clear();
    simulation.save(state);
  });
  // Each restore pays for destroying the world that it replaces.
  std::optional<Session> restored;
  const double restore =
      median_milliseconds(times, [&] { restored.emplace(scene, SavedState{.bytes = state.bytes()}); });
  return Node::table({{"bodies", simulation.summary().bodies},
                      {"step_ms", step},
                      {"save_ms", save},
                      {"restore_ms", restore},
                      {"bytes", state.bytes().size()}});
}

}  // namespace

}  // namespace restep

int main(int count, char** arguments) {
  using namespace restep;
  // As in the program.
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  try {
    if (count < 2) refuse("usage: bench_state SCENE [KEY=VALUE]...");
    std::fputs(to_json(measure_state(load_scene(arguments[1], {arguments + 2, arguments + count}, read_level))).c_str(),
               stdout);
  } catch (const Error& error) {
    std::fputs(error.text().c_str(), stderr);
    return static_cast<int>(error.exit);
  }
}
