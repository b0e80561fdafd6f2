// Follows a program from one world to the next.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "link.hpp"

namespace restep_tap {

// Every world is watched from its creation, but only one is recorded at a time: the one that stepped last.
template <class World, class Watcher>
class Worlds {
 public:
  // It is never destroyed, since the program's static worlds may outlive any static of ours.
  static Worlds& instance() {
    static auto* const worlds = new Worlds;
    return *worlds;
  }

  // `obstacle` is why the tap can't read this world, or null. Its watcher is made from `source`.
  template <class Source>
  void add(const World* world, const Notice* obstacle, Source&& source) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const int number = count_++;
    const int wanted = Link::instance().settings().world;
    if (wanted >= 0 && wanted != number) return;
    known_[world] = obstacle != nullptr
                        ? Known{number, nullptr, *obstacle}
                        : Known{number, std::make_shared<Watcher>(std::forward<Source>(source), number), {}};
    if (obstacle == nullptr) is_watching_ = true;
  }

  void remove(const World* world) {
    if (!Link::instance().is_open()) return;
    const std::lock_guard<std::mutex> lock(mutex_);
    known_.erase(world);
    if (current_ == world) current_ = nullptr;
  }

  // Until then, the program's objects may have another layout than ours, and must not be read.
  bool is_watching() const { return is_watching_ && Link::instance().is_open(); }

  // Null for a world that isn't watched.
  std::shared_ptr<Watcher> find(const World* world) {
    if (!is_watching()) return nullptr;
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto found = known_.find(world);
    return found != known_.end() ? found->second.watcher : nullptr;
  }

  // For a world that is about to step. Null if that step isn't recorded; otherwise call `end_step` after it.
  std::shared_ptr<Watcher> begin_step(const World* world) {
    Link& link = Link::instance();
    if (!link.is_open()) return nullptr;
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto found = known_.find(world);
    if (found == known_.end() || !link.claim()) return nullptr;
    link.leave_if_done();
    const Known& next = found->second;
    if (current_ != nullptr && current_ != world) {
      Known& left = known_[current_];
      left = {left.number, nullptr, {Notice::worlds_alternate, {{left.number, next.number}}}};
      if (is_stepping_) link.give_up(left.obstacle);
    }
    if (!next.watcher) link.give_up(next.obstacle);
    if (!link.is_open()) return nullptr;
    current_ = world;
    is_stepping_ = true;
    return next.watcher;
  }

  void end_step() { is_stepping_ = false; }

 private:
  struct Known {
    int number;  // In the order of creation.
    std::shared_ptr<Watcher> watcher;
    Notice obstacle;  // Why it has no watcher.
  };

  std::mutex mutex_;
  std::map<const World*, Known> known_;
  const World* current_ = nullptr;
  int count_ = 0;
  std::atomic<bool> is_watching_{false};
  std::atomic<bool> is_stepping_{false};
};

}  // namespace restep_tap
