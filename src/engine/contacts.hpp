#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "base/archive.hpp"
#include "engine/breakables.hpp"
#include "engine/contact_rules.hpp"

namespace restep {

// A begin or an end that Box2D reported in this frame, or a lasting contact whose force is being measured.
struct ContactRecord {
  SidePair sides;
  int change = 0;                // +1 for a begin, -1 for an end, 0 for a lasting contact.
  b2Contact* contact = nullptr;  // While it touches.
  bool single = false;           // No other contact can join the same two colliders.
  float force_threshold = -1;
  b2Vec2 point{0, 0};
  b2Vec2 normal{0, 0};
  float speed = 0;
  double impulse = 0;
};

// Box2D reports contacts between fixtures, and may do so several times in a step. This class records those reports, and
// merges them into at most one begin and one end event for each pair of colliders in a frame. It also decides what
// collides: filters, one-way colliders and conveyors.
class Contacts final : public b2ContactListener, public b2ContactFilter {
 public:
  Contacts(EngineCore& core, Breakables& breakables);

  // Between frames.
  void save(Writer& writer) const { writer(sleeping_pairs_, put_to_sleep_); }
  void restore(Reader& reader) { reader(sleeping_pairs_, put_to_sleep_); }
  void discard_records() {
    records_.clear();
    ended_by_actions_.clear();
  }

  // Call it for each collider that has a `force_threshold`. Until then no forces are measured.
  void watch_forces() { has_force_thresholds_ = true; }
  // Before the scene, and not Box2D, puts a body to sleep.
  void prepare_for_sleep(BodyRecord& record);
  // Takes the friction, restitution and belt speed from the two colliders again.
  void mix_surfaces(b2Contact& contact) const;
  // After a frame's last step. Appends the events in the creation order of their colliders.
  void finish_frame(std::vector<Event>& out);

  // As in World.
  std::vector<std::pair<Id, Id>> touching(Id body) const;
  double penetration_towards(Id body, Vec direction) const;
  double max_penetration() const;
  std::vector<ContactPoint> points() const;

  ContactRules rules;

 private:
  bool ShouldCollide(b2Fixture* a, b2Fixture* b) override;
  void BeginContact(b2Contact* contact) override;
  void EndContact(b2Contact* contact) override;
  void PreSolve(b2Contact* contact, const b2Manifold* old) override;
  void PostSolve(b2Contact* contact, const b2ContactImpulse* impulse) override;

  void open_record(b2Contact& contact, const ContactRecord& record);
  bool is_sleeping_pair(const SidePair& pair) const;
  int count_now(std::span<const ContactRecord* const> pair_records) const;
  void emit_pair_events(std::span<const ContactRecord* const> pair_records, std::vector<Event>& out) const;
  std::optional<ContactRecord> overlooked_begin(b2Contact& contact) const;
  void record_sleeping_pairs();

  EngineCore& core_;
  Breakables& breakables_;
  std::vector<SidePair> sleeping_pairs_;  // Sleepers that touch though Box2D hasn't looked at them yet, sorted by key.
  std::vector<Id> put_to_sleep_;          // By the scene, since the last step.
  std::vector<ContactRecord> records_;    // Of this frame.
  std::set<std::uint64_t> ended_by_actions_;  // The keys of pairs whose solid contact this frame's actions ended.
  bool has_force_thresholds_ = false;
};

}  // namespace restep
