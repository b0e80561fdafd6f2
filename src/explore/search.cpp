#include "explore/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "explore/shorten.hpp"
#include "explore/soft_locks.hpp"
#include "process/interrupts.hpp"

namespace restep {

namespace {

constexpr std::size_t most_state_bytes = (std::size_t{256} << 20) - 2 * Rounds::side_state_bytes;

bool is_same_ending(const std::optional<Failure>& a, const std::optional<Failure>& b) {
  if (!a || !b) return !a && !b;
  return a->kind == b->kind && a->error_kind == b->error_kind;
}

// Proves a way through a program in a process of its own. The route has what the program was given.
Route replay_afresh(RolloutPlayer& player, const Way& way, Route route, bool is_to_goal) {
  const InterruptSetAside finishing;
  const Arrival& arrival = way.arrival;
  Playhead playhead(player.space, {.frame = arrival.frame - 1, .log = way.log}, true);
  // A goal such as `world.number == 1` is reached at the exit of the world before.
  if (is_to_goal && playhead.session().view().world_number != arrival.world) {
    player.mapper.restart(playhead);
    route.place = player.mapper.position();
    route.world = player.mapper.cell().world;
    route.leaves_world = true;
  }
  std::optional<Failure> failure = playhead.failure();
  if (playhead.frame() < arrival.frame && !playhead.has_stopped()) failure = playhead.advance();
  const bool is_same =
      arrival.digest == playhead.session().digest() && (!arrival.failure || is_same_ending(failure, arrival.failure));
  if (arrival.digest != 0 && !is_same) throw Unrepeatable(arrival.frame);
  route.rows = playhead.timed_log();
  route.goes_by_clock = true;
  return route;
}

// Forks that end too soon would find nothing, and no way that is reported would show it.
void check_forks(const SearchSpace& space) {
  const Checkpoint start{.frame = space.first_frame, .log = space.own_log};
  const auto ending = [&](bool starts_afresh) {
    Playhead playhead(space, start, starts_afresh);
    playhead.settle(space.scene->last_frame);
    while (playhead.frame() < space.scene->last_frame && !playhead.has_stopped() && !playhead.advance()) continue;
    return std::pair(playhead.frame(), playhead.session().digest());
  };
  const auto fresh = ending(true);
  bool is_same = false;
  try {
    is_same = ending(false) == fresh;
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    // A fork may not even get to the first frame, as when it waits for threads that it lacks.
    if (error.exit != Exit::broke) throw;
  }
  if (!is_same) throw Unrepeatable(fresh.first);
}

class Search {
 public:
  Search(const SearchSpace& space, Session& start, const SearchOptions& options)
      : space_(space),
        options_(options),
        player_(space, start),
        findings_(player_),
        rounds_(player_, findings_, options),
        main_{.archive = {tuning(), space.scene->last_frame, most_state_bytes}},
        soft_locks_(rounds_, findings_) {}

  Exploration run() {
    play_logs();
    if (space_.settings.never_stuck) {
      search_with_soft_locks();
    } else {
      search_until(rounds_.budget());
    }
    result_.was_interrupted = was_interrupted();
    result_.frames = findings_.frames;
    result_.states = main_.archive.entries().size();
    result_.square = tuning().square * space_.scene->world.units_per_meter;
    result_.square_count = findings_.squares.size();
    report_ways();
    result_.reached = centers_of(findings_.squares, result_.route().world);
    judge();
    return std::move(result_);
  }

 private:
  const Tuning& tuning() const { return player_.mapper.tuning(); }

  // Whatever the budget, no input at all and the scene's own log are played to the end.
  void play_logs() {
    const FrameNumber last = space_.scene->last_frame;
    const Checkpoint idle{.frame = space_.first_frame, .log = space_.idle_log()};
    rounds_.play_log(main_, RolloutKind::survey, idle, last);
    rounds_.play_log(main_, RolloutKind::scripted, idle, findings_.has_seen_change ? last : idle.frame);
    const InputLog& own = space_.own_log;
    if (own.size() > 1 || own[0].values != idle.log[0].values)
      rounds_.play_log(main_, RolloutKind::scripted, {.frame = idle.frame, .log = own}, last);
  }

  bool has_found_all() const {
    return space_.invariants.empty() && !space_.settings.never_stuck && findings_.has_reached_all() &&
           findings_.has_left_idle_path;
  }

  // The goals that are conditions take turns, until they are reached.
  std::optional<std::size_t> next_goal() {
    const std::size_t count = space_.settings.goals.size();
    for (std::size_t tried = 0; tried < count; ++tried) {
      const std::size_t goal = goal_turns_++ % count;
      if (!findings_.goals[goal]) return goal;
    }
    return std::nullopt;
  }

  void search_until(std::uint64_t frames) {
    while (findings_.frames < frames && !has_found_all()) {
      const double share = findings_.has_seen_change ? tuning().wait_share : tuning().still_wait_share;
      const bool waits = static_cast<double>(main_.frames_waited) <= share * static_cast<double>(main_.frames);
      const std::size_t cells = main_.archive.entries().size();
      const std::size_t regions = main_.archive.region_count();
      const std::optional<std::size_t> goal = next_goal();
      if (!rounds_.play(main_, {.rollouts = tuning().round_size, .goal = goal, .waits = waits})) return;
      if (main_.archive.entries().size() > cells) result_.frames_to_last_state = findings_.frames;
      if (main_.archive.region_count() > regions) frames_to_last_region_ = main_.frames;
      if (goal && tuning().restart_after > 0) try_afresh(*goal);
    }
  }

  // Starts a new search when the latest has stalled, and gives it most of the rounds.
  void try_afresh(std::size_t goal) {
    constexpr int rounds_in_a_turn = 3;
    const Expedition& latest = afresh_ ? *afresh_ : main_;
    double distance = 0;
    for (std::size_t i = 0; i < space_.settings.goals.size(); ++i) distance += latest.archive.least_distance(i);
    if (distance < 0.95 * progress_.distance) progress_ = {.distance = distance, .frames = latest.frames};
    if (latest.frames - progress_.frames > std::max(tuning().restart_after, progress_.frames / 2)) {
      afresh_.emplace(
          rounds_.set_out({.frame = space_.first_frame, .log = space_.idle_log()}, space_.scene->last_frame));
      progress_ = {};
    }
    for (int i = 0; i < rounds_in_a_turn && afresh_ && !findings_.goals[goal]; ++i)
      rounds_.play(*afresh_, {.rollouts = tuning().goal_rollouts, .goal = goal});
  }

  // The search and the examination of its dead ends take turns, and the examination must always have frames left.
  void search_with_soft_locks() {
    const std::uint64_t budget = rounds_.budget();
    while (rounds_.frames_left() > budget / 4 && !was_interrupted()) {
      const std::uint64_t before = findings_.frames;
      search_until(before + std::max<std::uint64_t>(rounds_.frames_left() * 2 / 5, 1));
      if (findings_.has_found_exit) soft_locks_.examine(main_.archive);
      if (findings_.frames == before) return;
    }
    // With no way out from anywhere, there is nothing to examine.
    if (!findings_.has_found_exit) search_until(budget);
    if (findings_.has_found_exit) soft_locks_.examine(main_.archive);
  }

  Points centers_of(const std::set<Square>& squares, std::int32_t world) const {
    Points centers;
    for (const Square& square : squares) {
      if (square.world == world) centers.push_back(Vec{square.column + 0.5, square.row + 0.5} * result_.square);
    }
    return centers;
  }

  Route route_of(const Way& way, bool is_to_goal = false) {
    Route route{.frame = way.arrival.frame,
                .place = way.arrival.position * space_.scene->world.units_per_meter,
                .world = way.arrival.world};
    if (space_.game) return replay_afresh(player_, way, std::move(route), is_to_goal);
    route.rows = space_.complete(way.log, way.arrival.frame);
    return route;
  }

  // The route that the outputs replay comes first, and gets the most work.
  void shorten_way(Way& way, const std::function<bool(Session&)>& is_there) {
    constexpr std::int64_t first_route_frames = 200'000;
    constexpr std::int64_t later_route_frames = 20'000;
    if (options_.shortens && !findings_.has_found_hang())
      shorten(way, player_, is_there, has_shortened_ ? later_route_frames : first_route_frames);
    has_shortened_ = true;
  }

  // By the condition's comparisons, and then by the distance to its place.
  std::optional<Route> nearest_to(std::size_t goal) {
    const std::optional<Vec>& place = player_.goals[goal].place;
    const auto distance = [&](const CellArchive::Entry& entry) {
      return std::pair(goal < entry.distances.size() ? entry.distances[goal] : 0,
                       place ? length(entry.position - *place) : 0);
    };
    if (main_.archive.entries().empty()) return std::nullopt;
    const auto [nearest, furthest] = std::ranges::minmax_element(main_.archive.entries(), {}, distance);
    if (distance(*nearest) == distance(*furthest)) return std::nullopt;
    return route_of(way_to(*nearest, main_.archive));
  }

  void report_goal(std::size_t index) {
    const Goal& goal = player_.goals[index];
    std::optional<Way>& way = findings_.goals[index];
    GoalResult result{.name = goal.name,
                      .is_visit = goal.condition == nullptr,
                      .is_reached = way.has_value(),
                      .frames_spent = findings_.frames_to_goals[index]};
    if (goal.place) result.target = *goal.place * space_.scene->world.units_per_meter;
    if (way && !has_shortened_)
      shorten_way(*way, [&](Session& session) { return goal.is_reached(session, player_.mapper); });
    result.route = way ? route_of(*way, true) : nearest_to(index);
    result_.goals.push_back(std::move(result));
  }

  void report_ways() {
    for (Way& way : findings_.failures) {
      if (!has_shortened_) shorten_way(way, {});
      result_.failures.push_back({.route = route_of(way), .failure = way.arrival.failure.value_or(Failure{})});
    }
    std::ranges::stable_sort(soft_locks_.traps, {}, [](const Trap& trap) { return trap.way_in.arrival.frame; });
    for (Trap& trap : soft_locks_.traps) {
      const auto is_inside = [&](Session& /*session*/) { return trap.keys.contains(player_.mapper.cell().key); };
      shorten_way(trap.way_in, is_inside);
      const Route route = route_of(trap.way_in);
      result_.soft_locks.push_back({.route = route, .squares = centers_of(trap.squares, route.world)});
    }
    for (const Way& way : soft_locks_.undecided) result_.undecided.push_back(route_of(way));
    for (std::size_t goal = 0; goal < player_.goals.size(); ++goal) report_goal(goal);
    const auto& entries = main_.archive.entries();
    const auto latest = std::ranges::max_element(entries, {}, [](const auto& entry) { return entry.point.frame; });
    result_.longest =
        route_of(latest != entries.end() ? way_to(*latest, main_.archive) : Way{.log = space_.idle_log()});
  }

  // The ways in which a search may find nothing because it couldn't have.
  void raise_objections() {
    const Scene& scene = *space_.scene;
    Strings& objections = result_.objections;
    if (result_.was_interrupted) objections.emplace_back("the search was interrupted");
    if (result_.was_interrupted || !result_.failures.empty()) return;
    if (findings_.frames == 0) {
      objections.push_back(
          fmt::format("nothing was searched: the run ends by frame {}, where the search starts", space_.first_frame));
      return;
    }
    if (!findings_.has_left_idle_path)
      objections.emplace_back(
          "no input moved what is followed; an action that reads an input needs `from = 0` or `when`, to act at "
          "every frame");
    for (std::size_t i = 0; i < space_.invariants.size(); ++i) {
      const Expectation& expectation = scene.expectations[space_.invariants[i]];
      const bool is_over = expectation.schedule.last(scene.last_frame) < space_.first_frame;
      if (findings_.judged[i] && !is_over) continue;
      const char* reason = expectation.each.empty() ? "no play lasted until it was due" : "its `each` never matched";
      if (is_over) reason = "it is due only before `from`, where the search starts";
      objections.push_back(fmt::format("the expectation at {}:{} judged nothing: {}", expectation.origin.at.file->path,
                                       expectation.origin.at.line, reason));
    }
    for (const GoalResult& goal : result_.goals) {
      // The log may have got there by `from`, but then it is no way out.
      if (goal.is_visit || (space_.settings.from && !space_.settings.never_stuck)) continue;
      if (goal.is_reached && goal.route && goal.route->frame <= space_.first_frame)
        objections.push_back(fmt::format("`{}` is true where the search starts, so it asks nothing", goal.name));
    }
    if (!space_.settings.never_stuck) return;
    if (!findings_.has_found_exit)
      objections.emplace_back("soft locks weren't looked for, since no play reached a goal or ended the run");
    else if (frames_to_last_region_ > main_.frames - main_.frames / 10)
      objections.emplace_back(
          "undecided: the search was still finding new ground, where there may be soft locks; raise `budget`");
  }

  void judge() {
    const Scene& scene = *space_.scene;
    raise_objections();
    const Node* warned = nullptr;
    for (std::size_t i = 0; i < scene.actions.size() && !has_found_all() && !result_.was_interrupted; ++i) {
      if (findings_.fired[i] || scene.actions[i].table == warned) continue;
      warned = scene.actions[i].table;
      result_.warnings.push_back(warning_at(scene.actions[i].origin.at, "this action never fired in the search"));
    }
    result_.looked_for_failures = !space_.invariants.empty();
    result_.looked_for_soft_locks = space_.settings.never_stuck && findings_.has_found_exit;

    Evidence evidence{.frames = findings_.frames,
                      .expectations = static_cast<std::uint64_t>(std::ranges::count(findings_.judged, true)),
                      .ended_as_planned = !result_.was_interrupted};
    if (!result_.goals.empty()) evidence.values.emplace_back("goals");
    if (result_.looked_for_soft_locks) evidence.values.emplace_back("soft locks");
    if (const std::size_t others = scene.expectations.size() - space_.invariants.size(); others > 0)
      evidence.left_out.push_back(fmt::format("not judged by the search: {} with `that`, `eventually` or `min_count`",
                                              counted(others, "expectation")));
    const auto needs_events = [&](std::size_t i) {
      return scene.expectations[i].event && scene.expectations[i].least_events() > 0;
    };
    if (std::ranges::any_of(space_.invariants, needs_events))
      evidence.left_out.emplace_back(
          "not judged by the search: that there are enough events for a `count` or a `min_count`");
    const bool is_clean = result_.failures.empty() && result_.soft_locks.empty() && result_.undecided.empty() &&
                          result_.objections.empty() && findings_.has_reached_all();
    result_.verdict = is_clean ? Verdict::from(std::move(evidence)) : Verdict::fail(std::move(evidence));
  }

  const SearchSpace& space_;
  const SearchOptions& options_;
  RolloutPlayer player_;
  Findings findings_;
  Rounds rounds_;
  Expedition main_;
  std::optional<Expedition> afresh_;
  struct {
    double distance = HUGE_VAL;
    std::uint64_t frames = 0;
  } progress_;  // When the latest of those two last came nearer to the goals.
  SoftLockFinder soft_locks_;
  std::size_t goal_turns_ = 0;
  std::uint64_t frames_to_last_region_ = 0;  // Of `main_`.
  bool has_shortened_ = false;
  Exploration result_;
};

}  // namespace

Exploration explore(const ScenePtr& scene, const SearchOptions& options) {
  const SearchSpace space(scene);
  const auto search = [&] {
    Playhead start(space, {.frame = space.first_frame, .log = space.idle_log()}, true);
    Exploration found = Search(space, start.session(), options).run();
    if (space.game) found.why_slow = space.game->obstacle();
    return found;
  };
  try {
    if (space.game) check_forks(space);
    return search();
  } catch (const Unrepeatable&) {
    if (!space.game || !space.game->obstacle().empty() || was_interrupted()) throw;
  }
  space.game->stop_forking("its forks don't go on as it does");
  return search();
}

}  // namespace restep
