#include "explore/playhead.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace restep {

Unrepeatable::Unrepeatable(FrameNumber by_frame)
    : Error(
          Exit::broke,
          {error_at({}, fmt::format("the same inputs gave two different runs by frame {}, so nothing can be searched; "
                                    "`restep test --check determinism` may show why",
                                    by_frame))}),
      frame(by_frame) {}

Playhead::Playhead(const SearchSpace& space, const Checkpoint& start, bool starts_afresh) try
    : space_(space),
      steering_{.log = start.log, .varied = space.varied, .settled = start.frame},
      scene_inputs_(*space.scene),
      session_(open(start, starts_afresh)) {
  ensure(!log().empty(), "a checkpoint has no inputs");
  while (frame() < start.frame && !session_.at_end()) advance_session();
  if (start.digest != 0 && start.digest != session_.digest()) throw Unrepeatable(start.frame);
} catch (const InternalError&) {
  throw;
} catch (const Error& error) {
  // Some run got to the checkpoint. If that was a fork, or this one is, the two differ.
  if (space.game && space.game->obstacle().empty() && start.frame > space.first_frame && error.exit == Exit::broke)
    throw Unrepeatable(start.frame);
  throw;
}

Session Playhead::open(const Checkpoint& start, bool starts_afresh) {
  RunOptions options{.last_frame = space_.horizon, .inputs = this};
  if (space_.game) options.program = steered(steering_, starts_afresh ? nullptr : space_.game->paused_game(steering_));
  if (start.state.empty()) return Session(space_.scene, options);
  return Session(space_.scene, {.bytes = start.state}, options);
}

void Playhead::advance_session() {
  const RunView& view = session_.view();
  const std::int32_t world = view.world_number;
  session_.advance();
  if (!space_.game) return;
  if (view.world_number != world) sensors_entered_.clear();
  const auto is_sensor = [&](Id collider) { return view.entities.get<Collider>(collider).sensor; };
  for (const Event& event : view.events) {
    if (event.type != EventType::sensor_begin || !view.entities.exists(event.a) || !view.entities.exists(event.b))
      continue;
    // In Box2D 3, a sensor also sees the wall that it hangs on.
    if (view.entities.get<Body>(event.b).type != Motion::fixed &&
        std::ranges::all_of(view.entities.colliders_of(event.a), is_sensor))
      sensors_entered_.insert(event.a);
  }
}

std::span<const double> Playhead::values_at(RunView& view) {
  const InputRow* row = row_at(log(), view.frame);
  if (row == nullptr) return scene_inputs_.values_at(view);
  if (space_.varied.size() == row->values.size()) return row->values;
  const std::span<const double> logged = scene_inputs_.values_at(view);
  values_.assign(logged.begin(), logged.end());
  for (const std::size_t input : space_.varied) values_[input] = row->values[input];
  return values_;
}

void Playhead::hold(const std::vector<double>& values, FrameNumber from) {
  ensure(from > std::max({log().back().frame, steering_.settled, frame()}), "the search changes inputs that are past");
  if (values != log().back().values) steering_.log.push_back({.frame = from, .values = values});
}

std::optional<Failure> Playhead::failure() const {
  for (const std::size_t index : space_.invariants) {
    if (!session_.expectations().failure_of(index).empty()) return session_.expectations().failure(index);
  }
  return std::nullopt;
}

std::optional<Failure> Playhead::advance() {
  const FrameNumber next = frame() + 1;
  try {
    advance_session();
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    return Failure::of_error(error, next);
  }
  if (session_.expectations().just_failed().empty()) return std::nullopt;
  return failure();
}

std::string Playhead::save() const {
  if (space_.game) return {};
  Writer state;
  session_.save(state);
  return std::string(state.bytes());
}

}  // namespace restep
