#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "run/session.hpp"
#include "scene/load/load.hpp"

namespace restep {

// Where the bodies that can move were at one time, sorted by the hashes of their names.
struct PositionSample {
  struct Place {
    std::uint64_t name_hash = 0;
    float x = 0;
    float y = 0;
  };
  double seconds = 0;
  std::vector<Place> places;
};

// A run with fine settings, which others are measured against.
struct Reference {
  std::vector<PositionSample> moments;
  double chaos = NAN;  // How far the same run strays when it is nudged by one bit.
  std::string chaos_error;
};

template <class Archive>
void transfer(Archive& archive, PositionSample::Place& p) {
  archive(p.name_hash, p.x, p.y);
}
template <class Archive>
void transfer(Archive& archive, PositionSample& m) {
  archive(m.seconds, m.places);
}
template <class Archive>
void transfer(Archive& archive, Reference& r) {
  archive(r.moments, r.chaos, r.chaos_error);
}

// From frame `from` on.
Reference record_reference(const ScenePtr& scene, FrameNumber from, const LevelReader& read_level);

// The root mean square of the distances from a reference, over the times and the bodies that both runs have.
class Deviation {
 public:
  explicit Deviation(const Reference& reference) : moments_(reference.moments) {}
  void add(Session& simulation);
  // NaN if the runs shared no time after the start.
  double result() const;

 private:
  std::span<const PositionSample> moments_;  // Those still to come.
  bool compared_ = false;
  double squares_ = 0;
  double count_ = 0;
};

}  // namespace restep
