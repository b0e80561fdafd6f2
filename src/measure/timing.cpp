#include "measure/timing.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <utility>

#include "base/io/files.hpp"
#include "run/platform.hpp"
#include "run/session.hpp"

namespace restep {

namespace {

using TimedRun = std::pair<double, std::vector<float>>;  // A sample, and each step's milliseconds.

double processor_milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

// Single steps go by the wall clock, since asking for processor time costs more than a small scene's step.
double time_steps(Session& simulation, std::vector<float>& least) {
  using Wall = std::chrono::steady_clock;
  const double start = processor_milliseconds();
  Wall::time_point before = Wall::now();
  for (float& milliseconds : least) {
    if (simulation.at_end()) break;
    simulation.advance();
    const Wall::time_point now = Wall::now();
    milliseconds = std::min(milliseconds, std::chrono::duration<float, std::milli>(now - before).count());
    before = now;
  }
  return processor_milliseconds() - start;
}

// A short scene is repeated, or its sample would be mostly the page faults of a new process.
TimedRun time_scene(std::size_t /*index*/, const ScenePtr& scene) {
  constexpr double enough_milliseconds = 10;

  std::vector<float> frames(static_cast<std::size_t>(scene->last_frame), INFINITY);
  double least = INFINITY;
  const double start = processor_milliseconds();
  do {
    Session simulation(scene, RunOptions{.judges_expectations = false});
    least = std::min(least, time_steps(simulation, frames));
    if (simulation.number() == 0) refuse("`stop_when` ends this scene at frame 0, so it has no step to time");
    frames.resize(static_cast<std::size_t>(simulation.number()));
  } while (processor_milliseconds() - start < enough_milliseconds);
  return {least * scene->solver.rate / static_cast<double>(frames.size()), frames};
}

void add_run(Timing& timing, Attempt<TimedRun> attempt) {
  timing.breakdown = std::move(attempt.breakdown);
  if (timing.breakdown) return;
  const auto& [sample, frames] = attempt.result;
  timing.samples.push_back(sample);
  timing.frames.resize(frames.size(), INFINITY);
  for (std::size_t i = 0; i < frames.size(); ++i) timing.frames[i] = std::min(timing.frames[i], frames[i]);
}

std::string processor_name() {
  const Descriptor file(open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC));
  for (const std::string& line : split(read_at(file.get(), 0, 2048), '\n')) {
    // Arm's kernels give a part number and no name.
    if (line.starts_with("model name") || line.starts_with("CPU part"))
      return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "an unknown processor";
}

}  // namespace

void time_trials(std::span<Timing> timings, std::int64_t rounds, const TrialRunner& runner) {
  for (; rounds > 0; --rounds) {
    std::vector<Trial> sound;
    std::vector<Timing*> theirs;
    for (Timing& timing : timings) {
      if (timing.breakdown) continue;
      sound.push_back(timing.trial);
      theirs.push_back(&timing);
    }
    runner.run(sound, 1, time_scene,
               [&](std::size_t index, Attempt<TimedRun> attempt) { add_run(*theirs[index], std::move(attempt)); });
  }
}

void check_has_steps(const Scene& scene, const std::string& path) {
  if (scene.last_frame == 0) refuse_file(path, "this scene ends at frame 0, so it has no step to time");
}

std::string this_machine() {
  const Platform& platform = this_platform();
  return fmt::format("{} ({}), {}", processor_name(), platform.architecture, platform.engine);
}

}  // namespace restep
