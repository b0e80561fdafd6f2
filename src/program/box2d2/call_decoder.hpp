#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/archive.hpp"
#include "program/program_frame.hpp"

namespace restep {

// Reads Box2D 2.4's layer of the tap's stream into a frame: each call as a change to an entity, as an action that would
// repeat it, and as a note for reports.
class CallDecoder {
 public:
  explicit CallDecoder(ProgramFrame& frame) : frame_(frame) {}

  void read(restep_tap::Message type, std::string_view payload);
  void end_frame();

 private:
  void read_body(const restep_tap::BodyChange& change);
  void read_edit(const restep_tap::BodyChange& change, ReplayCall::Order order);
  void read_velocity(const restep_tap::BodyChange& change, const restep_tap::BodyValues& before,
                     ReplayCall::Order order);
  void read_fixture(Reader& reader);
  void read_surface(const restep_tap::SurfaceChange& change);
  void read_joint(const restep_tap::JointChange& change);
  void read_joint_reset(const restep_tap::JointReset& reset);
  void read_step(const restep_tap::StepSettings& step);
  void read_rule(Reader& reader);

  std::size_t add_change(EntityChange change);
  // `name` and `arguments` are how reports show it.
  void add_call(ReplayCall call, std::string name, const Node& arguments);
  void add_set(ProgramKey key, ReplayCall::Order order, std::optional<std::size_t> change, const Node& values);
  void add_spawn(EntityChange change, ReplayCall::Order order);
  void add_note(ProgramKey key, std::string name, const Node& arguments);
  bool wants_note() const;

  ProgramFrame& frame_;
  ReplayCall::Order order_ = ReplayCall::Order::between;  // Of a call that has none by its kind.
  std::uint64_t message_digest_ = 0;
  std::vector<std::uint64_t> call_digests_;  // Of this frame.
  std::optional<restep_tap::StepSettings> last_step_;
  bool is_first_frame_ = true;
  std::uint64_t bodies_ = 0;
  std::uint64_t joints_ = 0;
  std::map<ProgramKey, restep_tap::JointValues> distance_joints_;
};

}  // namespace restep
