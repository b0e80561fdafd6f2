#include "explore/shorten.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "process/interrupts.hpp"

namespace restep {

namespace {

class Shortener {
 public:
  Shortener(const ScenePtr& scene, SearchWatcher& watcher, const InputLog& rows, Arrival& arrival)
      : scene_(scene), watcher_(watcher), rows_(rows), arrival_(arrival) {}

  // Rows before `first` are as they were, so the run starts from a state saved there.
  bool still_arrives(InputLog& tried, std::size_t first) {
    if (frames_left_ <= 0 || was_interrupted()) return false;
    const FrameNumber fork = rows_[first].frame - 1;
    std::vector<double> inputs = tried[0].values;
    HeldInputs held(inputs);
    const RunOptions options{.inputs = &held};
    Session simulation =
        saved_at_ <= fork ? Session(scene_, {.bytes = saved_.bytes()}, options) : Session(scene_, options);
    watcher_.restart(simulation);
    std::size_t next = 0;
    for (; simulation.number() < arrival_.frame && !simulation.at_end(); --frames_left_) {
      if (simulation.number() == fork && std::exchange(saved_at_, fork) != fork) {
        saved_.clear();
        simulation.save(saved_);
      }
      for (; next < tried.size() && tried[next].frame <= simulation.number() + 1; ++next) inputs = tried[next].values;
      std::optional<Arrival> arrival = next_arrival(simulation, watcher_, true);
      if (!arrival || (arrival->what == Arrival::goal && arrival_.what != Arrival::goal)) continue;
      if (arrival->what != arrival_.what) return false;
      tried.resize(next);
      arrival_ = std::move(*arrival);
      return true;
    }
    return false;
  }

 private:
  const ScenePtr& scene_;
  SearchWatcher& watcher_;
  const InputLog& rows_;  // The best so far.
  Arrival& arrival_;
  Writer saved_;
  FrameNumber saved_at_ = limit::frames + 1;
  std::int64_t frames_left_ = 400'000;
};

}  // namespace

void shorten(const ScenePtr& scene, SearchWatcher& watcher, std::vector<InputRow>& rows, Arrival& arrival) {
  Shortener shortener(scene, watcher, rows, arrival);
  minimize_log(rows, [&](InputLog& tried, std::size_t first) { return shortener.still_arrives(tried, first); });
}

}  // namespace restep
