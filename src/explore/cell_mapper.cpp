#include "explore/cell_mapper.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <initializer_list>

#include "base/hash.hpp"
#include "explore/state/outlines.hpp"

namespace restep {

namespace {

std::int64_t bucket(double value) { return static_cast<std::int64_t>(std::floor(std::clamp(value, -1e15, 1e15))); }

// Fine near 0, and coarser as it grows.
std::int64_t speed_bucket(double speed) { return bucket(std::copysign(2 * std::sqrt(std::abs(speed)), speed) + 0.5); }

std::int64_t direction_of(double speed, double least) {
  if (std::abs(speed) < least) return 0;
  return speed > 0 ? 1 : -1;
}

std::uint64_t mixed(std::uint64_t hash, std::initializer_list<std::int64_t> words) {
  for (const std::int64_t word : words) hash = hash_mix(hash, static_cast<std::uint64_t>(word));
  return hash;
}

bool is_switched_on(const Registry& entities, Id id) {
  if (!entities.exists(id)) return false;
  switch (entities.kind(id)) {
    case Kind::body: return entities.get<Body>(id).enabled;
    case Kind::collider: return entities.get<Collider>(id).enabled;
    case Kind::joint: return entities.get<Joint>(id).enabled;
    case Kind::area: return entities.get<Area>(id).enabled;
    case Kind::character:
    case Kind::query: return true;
  }
  unreachable();
}

}  // namespace

CellMapper::CellMapper(const SearchSpace& space, Session& session) : space_(space), relevance_(space, session.view()) {
  const RunView& view = session.view();
  up_ = view.scene.world.up();
  // A program's scene needn't say which way its y points.
  if (space.game && view.gravity().y != 0) up_ = view.gravity().y < 0 ? 1 : -1;
  lowest_at_start_ = HUGE_VAL;
  for (const Id id : view.entities.select({"*"}, bits(Kind::body, Kind::character))) {
    lowest_at_start_ = std::min(lowest_at_start_, bottom_of(view, id));
    last_first_body_ = std::max(last_first_body_, id);
  }
  list_entities(view);
  // A game's hero is usually a body that can't turn.
  const auto walks = [&](Id id) { return view.entities.kind(id) == Kind::character || view.body(id).inertia == 0; };
  const bool is_walker = space.settings.follow.empty() || std::ranges::any_of(followed_, walks);
  tuning_ = is_walker ? walker_tuning : vehicle_tuning;
  if (!space.game) return;
  tuning_.rollout_spread = tuning_.program_rollout_spread;
  tuning_.goal_rollouts = std::max(tuning_.goal_rollouts, tuning_.program_goal_rollouts);
}

double CellMapper::bottom_of(const RunView& view, Id id) const {
  const Pose pose = view.body(id).pose;
  double bottom = HUGE_VAL;
  for (const Convex& piece : local_pieces(view, id)) {
    const Bounds bounds = piece.placed(pose).bounds();
    bottom = std::min({bottom, bounds.low.y * up_, bounds.high.y * up_});
  }
  return bottom;
}

void CellMapper::add_mover(const RunView& view, Id id) {
  if (!view.entities.exists(id) || std::ranges::count(followed_, id) != 0) return;
  const auto known = own_movers_.find(id);
  if (known != own_movers_.end()) {
    movers_.push_back(known->second);
  } else {
    movers_.push_back({.id = id, .reach = reach_of(local_pieces(view, id))});
    // The same id may be another spawn's in another play.
    if (id <= view.scene.entries.size() && view.entities.kind(id) == Kind::body) {
      movers_.back().is_idle_at_start = true;
      movers_.back().start = view.scene.bodies[view.scene.entries[id - 1].index].body.position;
      own_movers_[id] = movers_.back();
    }
  }
  movers_.back().is_dynamic =
      view.entities.kind(id) == Kind::character || view.entities.get<Body>(id).type == Motion::dynamic;
}

void CellMapper::list_entities(const RunView& view) {
  const Registry& entities = view.entities;
  followed_.clear();
  if (space_.settings.follow.empty()) followed_ = entities.select({"*"}, bits(Kind::character));
  for (const std::string& pattern : space_.settings.follow) {
    for (const Id id : entities.select({pattern}, bits(Kind::body, Kind::character))) followed_.push_back(id);
  }
  movers_.clear();
  lowest_ = lowest_at_start_;
  lasting_bodies_ = 0;
  for (const Id id : entities.select({"*"}, bits(Kind::body, Kind::character))) {
    if (space_.game) {
      const Motion motion = entities.get<Body>(id).type;
      // Its next level may lie deeper than its first.
      if (view.world_number > 0 && motion == Motion::fixed) lowest_ = std::min(lowest_, bottom_of(view, id));
      if ((motion != Motion::dynamic || id <= last_first_body_) && view.body(id).enabled) ++lasting_bodies_;
    }
    if (entities.kind(id) == Kind::character || entities.get<Body>(id).type != Motion::fixed ||
        blinkers_.contains(id) || std::ranges::binary_search(relevance_.moved_scenery, id))
      add_mover(view, id);
  }
  missing_ = missing_count_ = 0;
  for (const Id id : relevance_.entities) {
    if (is_switched_on(entities, id) || blinkers_.contains(id)) continue;
    missing_ = hash_mix(missing_, id);
    ++missing_count_;
  }
}

void CellMapper::learn_from_idle_frame(const RunView& view) {
  constexpr double rounding = 0.01;
  for (auto& [id, mover] : own_movers_) {
    if (view.entities.exists(id) && length(view.position(id) - mover.start) > rounding) mover.is_idle_at_start = false;
  }
  for (const Id id : view.changed) {
    if (!view.entities.exists(id) || view.entities.kind(id) != Kind::body) continue;
    const bool is_off = !is_switched_on(view.entities, id);
    const bool has_switched = is_off ? idle_off_.insert(id).second : idle_off_.erase(id) != 0;
    if (has_switched && ++idle_switches_[id] > 1) blinkers_.insert(id);
  }
}

std::uint64_t CellMapper::surroundings(const RunView& view) const {
  std::uint64_t hash = hash_mix(missing_, progress(view));
  for (const Mover& mover : movers_) {
    const BodyInfo body = view.body(mover.id);
    hash = mixed(hash, {bucket(body.pose.origin.x * 1000), bucket(body.pose.origin.y * 1000), bucket(body.angle * 1000),
                        body.enabled ? 1 : 0});
  }
  return hash;
}

std::uint64_t CellMapper::progress(const RunView& view) const {
  std::uint64_t hash = missing_count_ + game_progress_;
  for (const std::size_t variable : relevance_.flags) hash = mixed(hash, {bucket(view.probes.values()[variable])});
  // A lift that a switch has set off matters from any distance.
  for (const Mover& mover : movers_) {
    if (mover.is_idle_at_start && !mover.is_dynamic && length(view.position(mover.id) - mover.start) > tuning_.square)
      hash = hash_mix(hash, mover.id);
  }
  return hash;
}

// A body is in the air while it gains speed as gravity says.
bool CellMapper::is_in_the_air(const RunView& view, Id id, const BodyInfo& body) const {
  if (view.entities.kind(id) == Kind::character) {
    const Footing footing = view.footing(id);
    return !footing.grounded && !footing.is_driven;
  }
  if (id != followed_[0]) return false;
  const Vec gain = view.gravity() * (body.gravity_scale * view.dt());
  return dot(body.velocity - earlier_velocity_, gain) > dot(gain, gain) / 2;
}

std::uint64_t CellMapper::phase_near(const RunView& view, Vec place) {
  near_.clear();
  // A crate that is awake may yet fall into a pit and be a way out, which the same pit doesn't have once all sleep.
  std::uint64_t sum = 0;
  for (const Mover& mover : movers_) {
    if (mover.is_dynamic && tuning_.is_vehicle) continue;  // Most likely one of its own parts.
    if (mover.is_dynamic && space_.settings.never_stuck && view.body(mover.id).awake) ++sum;
    const double distance = length(view.position(mover.id) - place) - mover.reach;
    if (distance < tuning_.near) near_.emplace_back(distance, &mover);
  }
  std::ranges::sort(near_);
  near_.resize(std::min(near_.size(), tuning_.most_near));
  for (const auto& [distance, mover] : near_) {
    const BodyInfo body = view.body(mover->id);
    const Vec at = body.pose.origin / (mover->is_dynamic ? tuning_.crate_square : tuning_.platform_square);
    const double least_speed = mover->is_dynamic ? 0.5 : 0.01;
    const double eighths = mover->is_dynamic ? 0 : std::remainder(body.angle, 2 * pi) * 4 / pi;
    // A ferry that is coming differs from one that is leaving.
    sum += mixed(mover->id, {bucket(at.x), bucket(at.y), bucket(eighths + 0.5), body.enabled ? 1 : 0,
                             direction_of(body.velocity.x, least_speed), direction_of(body.velocity.y, least_speed)});
  }
  return sum;
}

void CellMapper::restart(Playhead& playhead) {
  const Session& session = playhead.session();
  list_entities(session.view());
  near_.clear();
  earlier_values_.assign(space_.settings.also.size(), NAN);
  earlier_velocity_ = followed_.empty() ? Vec{} : session.view().body(followed_[0]).velocity;
  advance(playhead);
}

void CellMapper::advance(Playhead& playhead) {
  Session& session = playhead.session();
  const RunView& view = session.view();
  if (!view.gone.empty() || !view.changed.empty()) list_entities(view);
  // Nothing says which of a game's bodies are keys and which are coins. To tell each set of them apart would make too
  // many cells, so they are counted.
  if (space_.game)
    game_progress_ =
        hash_mix(hash_mix(lasting_bodies_, playhead.sensors_entered()), static_cast<std::uint64_t>(view.world_number));
  const std::uint64_t progress_hash = progress(view);
  std::uint64_t key = hash_mix(missing_, progress_hash);
  cell_.places.clear();
  cell_.region = progress_hash;
  cell_.is_airborne = false;
  cell_.world = view.world_number;
  cell_.sensors_entered = playhead.sensors_entered();
  positions_.clear();
  for (const Id id : followed_) {
    const BodyInfo body = view.body(id);
    Vec at = body.pose.origin;
    positions_.push_back(at);
    bool is_airborne = is_in_the_air(view, id, body);
    // An endless fall is a state that it stays in.
    const bool has_fallen = at.y * up_ < lowest_ - tuning_.fall_depth && body.velocity.y * up_ < 0;
    if (has_fallen) {
      at = {std::floor(at.x / (4 * tuning_.region)) * 4 * tuning_.region, (lowest_ - 2 * tuning_.fall_depth) * up_};
      is_airborne = false;
    }
    cell_.is_airborne = cell_.is_airborne || is_airborne;
    const std::int64_t flight = is_airborne && !tuning_.is_vehicle ? direction_of(body.velocity.y, 0) : 0;
    cell_.places.push_back(
        mixed(progress_hash, {id, bucket(at.x / tuning_.square), bucket(at.y / tuning_.square), flight}));
    key = hash_mix(key, cell_.places.back());
    if (id != followed_[0]) continue;
    cell_.region = mixed(progress_hash, {bucket(at.x / tuning_.region), bucket(at.y / tuning_.region)});
    earlier_velocity_ = body.velocity;
    if (tuning_.is_vehicle && !has_fallen) {
      key = mixed(key, {speed_bucket(body.velocity.x), speed_bucket(body.velocity.y), speed_bucket(body.omega),
                        bucket(std::remainder(body.angle, 2 * pi) * 4 + 0.5)});
    }
  }
  if (!followed_.empty() && (!cell_.is_airborne || tuning_.is_vehicle))
    key = hash_mix(key, phase_near(view, positions_[0]));
  for (std::size_t i = 0; i < earlier_values_.size(); ++i) {
    const double value = session.value_of(*space_.settings.also[i].term).value_or(0);
    key = mixed(key, {bucket(value + 0.5), value < earlier_values_[i] ? 1 : 0});
    earlier_values_[i] = value;
  }
  cell_.key = key;
}

}  // namespace restep
