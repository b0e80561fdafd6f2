#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace restep {

// The moves that rollouts have made between cells on the ground. A cell is *settled* once it is known to lead to a
// goal, to the run's end, or into a soft lock that is already reported. Cells in the air are left out, since a jump
// that clears a pit's edge and one that doesn't may share one.
class EscapeGraph {
 public:
  bool is_settled(std::uint64_t key) const {
    const auto node = nodes_.find(key);
    return node != nodes_.end() && node->second.is_settled;
  }

  void add_path(std::span<const std::uint64_t> keys) {
    for (std::size_t i = 1; i < keys.size(); ++i) {
      if (is_settled(keys[i - 1])) continue;
      Node& to = nodes_[keys[i]];
      if (to.is_settled) {
        settle(keys[i - 1]);
      } else if (std::ranges::count(to.sources, keys[i - 1]) == 0) {
        to.sources.push_back(keys[i - 1]);
      }
    }
  }

  // And all that lead to it.
  void settle(std::uint64_t key) {
    std::vector<std::uint64_t> pending{key};
    while (!pending.empty()) {
      Node& node = nodes_[pending.back()];
      pending.pop_back();
      pending.insert(pending.end(), node.sources.begin(), node.sources.end());
      node = {.is_settled = true};
    }
  }

 private:
  struct Node {
    bool is_settled = false;
    std::vector<std::uint64_t> sources;  // Kept only until it is settled.
  };

  std::unordered_map<std::uint64_t, Node> nodes_;
};

}  // namespace restep
