#include "explore/shorten.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/io/process_pool.hpp"

namespace restep {

namespace {

class Shortener {
 public:
  Shortener(const ScenePtr& scene, SearchWatcher& watcher, std::vector<InputRow>& rows, Arrival& arrival)
      : scene_(scene), watcher_(watcher), rows_(rows), arrival_(arrival) {}

  void run() {
    for (std::size_t count = std::max<std::size_t>(rows_.size() / 4, 1); count > 0; count /= 2) {
      for (std::size_t first = 1; first + count <= rows_.size();) {
        if (!try_rows(first, without(first, count, true)) && !try_rows(first, without(first, count, false)))
          first += count;
      }
    }
    // What is left may still press buttons that do nothing.
    for (std::size_t row = 1; row < rows_.size(); ++row) {
      for (std::size_t input = 0; row < rows_.size() && input < rows_[row].values.size(); ++input) {
        std::vector<InputRow> tried = rows_;
        if (std::exchange(tried[row].values[input], tried[row - 1].values[input]) != tried[row].values[input])
          try_rows(row, std::move(tried));
      }
    }
    rows_.erase(std::ranges::unique(rows_, {}, &InputRow::values).begin(), rows_.end());
  }

 private:
  // The earlier row holds on in their place, or with `closes_gap` all later ones come sooner.
  std::vector<InputRow> without(std::size_t first, std::size_t count, bool closes_gap) const {
    std::vector<InputRow> kept(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(first));
    for (std::size_t i = first + count; i < rows_.size(); ++i)
      kept.emplace_back(rows_[i]).frame -= closes_gap ? rows_[first + count].frame - rows_[first].frame : 0;
    return kept;
  }

  // Rows before `first` are as they were, so the run starts from a state saved there.
  bool try_rows(std::size_t first, std::vector<InputRow> tried) {
    if (frames_left_ <= 0 || was_interrupted()) return false;
    const FrameNumber fork = rows_[first].frame - 1;
    std::vector<double> inputs = tried[0].values;
    const RunOptions options{.steering = &inputs};
    Simulation simulation =
        saved_at_ <= fork ? Simulation(scene_, {.bytes = saved_.bytes()}, options) : Simulation(scene_, options);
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
      rows_ = std::move(tried);
      arrival_ = std::move(*arrival);
      return true;
    }
    return false;
  }

  const ScenePtr& scene_;
  SearchWatcher& watcher_;
  std::vector<InputRow>& rows_;
  Arrival& arrival_;
  Writer saved_;
  FrameNumber saved_at_ = limit::frames + 1;
  std::int64_t frames_left_ = 400'000;
};

}  // namespace

void shorten(const ScenePtr& scene, SearchWatcher& watcher, std::vector<InputRow>& rows, Arrival& arrival) {
  Shortener(scene, watcher, rows, arrival).run();
}

}  // namespace restep
