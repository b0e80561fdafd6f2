#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <utility>
#include <vector>

#include "base/diagnostic.hpp"
#include "model/entities.hpp"

namespace restep {

// Records in rising order of id, at addresses that don't change, so that Box2D's user data may point to them.
template <class Record>
class IdMap {
 public:
  Record& add(Id id) {
    ensure(id != no_id && (slots_.empty() || id > slots_.back().id), "ids are out of order");
    if (free_.empty()) free_.push_back(&records_.emplace_back());
    Record* record = free_.back();
    free_.pop_back();
    record->id = id;
    slots_.push_back({.id = id, .record = record});
    return *record;
  }
  Record* find(Id id) const {
    Record*& recent = recent_[id % recent_.size()];
    if (recent != nullptr && recent->id == id && id != no_id) return recent;
    const std::size_t place = place_of(id);
    return recent = place < slots_.size() && slots_[place].id == id ? slots_[place].record : nullptr;
  }
  Record& operator[](Id id) const {
    Record* record = find(id);
    ensure(record != nullptr, "the engine has nothing with an id that is in use");
    return *record;
  }
  void remove(Id id) {
    (*this)[id] = {};
    free_.push_back(std::exchange(slots_[place_of(id)].record, nullptr));
    if (++holes_ > slots_.size() / 2) {
      std::erase_if(slots_, [](const Slot& slot) { return slot.record == nullptr; });
      holes_ = 0;
    }
  }
  std::size_t size() const { return slots_.size() - holes_; }
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Slot& slot : slots_) {
      if (slot.record != nullptr) visit(*slot.record);
    }
  }

 private:
  struct Slot {
    Id id;
    Record* record;
  };

  std::size_t place_of(Id id) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(slots_, id, {}, &Slot::id) - slots_.begin());
  }

  std::vector<Slot> slots_;
  std::size_t holes_ = 0;
  mutable std::array<Record*, 32> recent_{};  // A script asks for the same few in every frame.
  std::deque<Record> records_;
  std::vector<Record*> free_;
};

}  // namespace restep
