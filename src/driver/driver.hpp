#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/archive.hpp"
#include "driver/expectations.hpp"
#include "driver/run_view.hpp"

namespace restep {

// What a driver may or may not be able to do. Ask with `can`, in run/drivers.hpp.
enum class Ability : std::uint8_t {
  save,         // Write a checkpoint, and go on from one.
  rerun,        // Run from the sources that a trace holds, in any process, with no leave from the user.
  edit,         // Run with other bodies or solver settings than the scene gives.
  steer,        // Follow inputs and a seed that restep chooses.
  lockstep,     // Take new inputs at each frame, as a search gives them.
  know_length,  // Run to the scene's last frame, unless `stop_when` comes first.
};

// What a Session has made of a run so far. A checkpoint holds it beside the driver's own state.
struct RunTally {
  explicit RunTally(RunView& view) : expectations(view, view.scene) {}

  std::uint64_t hash = 0;    // Of the current frame.
  std::uint64_t digest = 0;  // Of all frames so far.
  std::uint64_t event_count = 0;
  Expectations expectations;
};

// What moves the bodies of a run: restep's own simulation of a scene, or a user's program. A Session calls it, and
// does all that the two have in common.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual RunView& view() = 0;

  // Brings the view to frame 0.
  virtual void start() = 0;
  // A frame calls the next four in this order. Each may throw an Error, which breaks the run.
  // Responds to the current frame's events, while all that they name is still known.
  virtual void react(const std::vector<Event>& /*events*/) {}
  // Brings the view's entities and events to the next frame. `inputs` are the values at the current one.
  virtual void advance(std::span<const double> inputs) = 0;
  // Lists every body and character, in scene units, and appends sleep and wake events to `changes`.
  virtual void read_poses(std::vector<Id>& ids, std::vector<BodyState>& states, std::vector<Event>& changes) = 0;
  // Makes the driver's own measurements: after the new frame's inputs are set, and before its probes are evaluated.
  virtual void measure() {}

  // A checkpoint: all that the run needs to go on exactly. These need Ability::save.
  virtual void save(Writer& /*writer*/, const RunTally& /*tally*/) const { unreachable(); }
  virtual void restore(Reader& /*reader*/, RunTally& /*tally*/) { unreachable(); }

  // Corrects what the scene alone says of the run.
  virtual void describe_run(RunInfo& /*info*/) const {}
  virtual std::span<const QueryShape> query_shapes() const { return {}; }
  // Adds what only stored and drawn runs pay for. Call it at each frame in turn.
  virtual void annotate(Frame& /*frame*/, bool /*lists_contacts*/) {}

  virtual std::vector<Diagnostic> warnings() const = 0;
  // Once the run is over: an error for each expectation that it shows could never have failed.
  virtual std::vector<Diagnostic> vacuous_expectations() const { return {}; }
};

// Ends the run, since this body is beyond the world's extent or isn't finite.
[[noreturn]] void break_out_of_range(const RunView& view, Id body);

}  // namespace restep
