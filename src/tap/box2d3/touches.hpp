// Finds which shapes of a Box2D 3 world begin and end to touch.
//
// Contact events are off by default, and turning them on would show in the game. So this compares each moving body's
// list of contacts with that of the step before. Sensors have no such list in 3.0, so they go by Box2D's events.
#pragma once

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../channel.hpp"
#include "bridge.h"

namespace restep_tap {

class TouchTracker {
 public:
  TouchTracker(const RestepReader& reader, Outbox& outbox) : read_(reader), outbox_(outbox) {}

  void add_shape(RestepId id, Key key) { keys_[id] = key; }

  void remove_shape(RestepId id) {
    const Key key = keys_.at(id);
    for (auto pair = pairs_.lower_bound({key, 0}); pair != pairs_.end() && pair->first.first == key;) {
      outbox_.add(Message::touch, TouchChange{key, pair->first.second, 0, 0, 0, {}, {}, 0, 0});
      pairs_.erase({pair->first.second, key});
      pair = pairs_.erase(pair);
    }
    keys_.erase(id);
  }

  // `known` is the body's list as it was last read.
  void read_contacts(RestepId body, std::vector<RestepId>& known) {
    int pairs = 0;
    const RestepId* now = read_.contacts_of(body, &pairs);
    const std::size_t size = 2 * static_cast<std::size_t>(pairs);
    if (std::equal(known.begin(), known.end(), now, now + size)) return;
    const std::vector<Ids> before = sorted_pairs(known.data(), known.size());
    const std::vector<Ids> after = sorted_pairs(now, size);
    for (std::size_t i = 0; i < size; i += 2) {
      if (std::binary_search(before.begin(), before.end(), Ids(now[i], now[i + 1]))) continue;
      RestepContact contact{};
      read_.contact(static_cast<int>(i / 2), &contact);
      count(now[i], now[i + 1],
            {0,
             0,
             1,
             0,
             0,
             {{contact.point[0], contact.point[1]}},
             {{contact.normal[0], contact.normal[1]}},
             contact.speed,
             contact.impulse});
    }
    for (const Ids& pair : before) {
      if (!std::binary_search(after.begin(), after.end(), pair)) count(pair.first, pair.second, {});
    }
    known.assign(now, now + size);
  }

  void read_sensors(std::uint32_t world) {
    for (const int begins : {1, 0}) {
      int pairs = 0;
      const RestepId* ids = read_.sensor_events(world, begins, &pairs);
      for (const RestepId* end = ids + 2 * static_cast<std::size_t>(pairs); ids != end; ids += 2)
        count(ids[0], ids[1], {0, 0, static_cast<std::uint32_t>(begins), 1, 0, {}, {}, 0, 0});
    }
  }

 private:
  using Ids = std::pair<RestepId, RestepId>;

  static std::vector<Ids> sorted_pairs(const RestepId* ids, std::size_t size) {
    std::vector<Ids> pairs;
    pairs.reserve(size / 2);
    for (std::size_t i = 0; i < size; i += 2) pairs.emplace_back(ids[i], ids[i + 1]);
    std::sort(pairs.begin(), pairs.end());
    return pairs;
  }

  // Both bodies of a contact list it, and two sensors report each other. Only the first begin and the last end count.
  void count(RestepId a, RestepId b, TouchChange touch) {
    if (keys_.count(a) == 0 || keys_.count(b) == 0) return;  // Its end was sent when the shape went.
    touch.a = keys_[a];
    touch.b = keys_[b];
    const int before = pairs_[{touch.a, touch.b}];
    const int after = std::max(before + (touch.begins != 0 ? 1 : -1), 0);
    if ((before == 0) != (after == 0)) outbox_.add(Message::touch, touch);
    for (const auto& pair : {std::make_pair(touch.a, touch.b), std::make_pair(touch.b, touch.a)}) {
      if (after == 0) {
        pairs_.erase(pair);
      } else {
        pairs_[pair] = after;
      }
    }
  }

  const RestepReader& read_;
  Outbox& outbox_;
  std::unordered_map<RestepId, Key> keys_;    // Of the shapes.
  std::map<std::pair<Key, Key>, int> pairs_;  // Those that touch, in both orders.
};

}  // namespace restep_tap
