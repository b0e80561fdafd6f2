#include <fmt/format.h>

#include <cmath>
#include <string>

#include "explore/search.hpp"
#include "geometry/polygon.hpp"

namespace restep {

namespace {

// "2,000,000"
std::string with_commas(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string place_text(Vec place) {
  return fmt::format("[{:.5g}, {:.5g}]", std::round(place.x * 100) / 100 + 0.0, std::round(place.y * 100) / 100 + 0.0);
}

std::string where(const Route& route) {
  const std::string world = route.world > 0 ? fmt::format(" in world {}", route.world) : "";
  return fmt::format("frame {}, at {}{}", route.frame, place_text(route.place), world);
}

void describe_failures(const Exploration& found, Strings& lines) {
  for (const auto& [route, failure] : found.failures) {
    lines.push_back("failure at " + where(route));
    for (const std::string& line : split(trim(to_text(failure.diagnostic)), '\n')) lines.push_back("  " + line);
  }
  if (!found.failures.empty() || !found.objections.empty()) return;
  lines.push_back(found.looked_for_failures
                      ? fmt::format("no expectation failed in {} frames", with_commas(found.frames))
                      : "no failure was searched for; add an [[expect]] with `always`, `never` or `max_count`");
}

void describe_soft_locks(const Exploration& found, Strings& lines) {
  for (const SoftLock& lock : found.soft_locks) {
    const Bounds extent = bounds_of(lock.squares).grown(found.square / 2);
    lines.push_back(fmt::format("soft lock at {}: nothing gets out of {} to {}", where(lock.route),
                                place_text(extent.low), place_text(extent.high)));
  }
  for (const Route& route : found.undecided)
    lines.push_back(
        fmt::format("undecided at {}: no way out was found before the frames ran out; raise `budget`", where(route)));
  if (found.looked_for_soft_locks && found.soft_locks.empty() && found.undecided.empty() && found.objections.empty())
    lines.emplace_back("no soft lock: there is a way out from all the ground that was reached");
}

void describe_goals(const Exploration& found, Strings& lines) {
  std::size_t visits = 0;
  std::size_t visited = 0;
  for (const GoalResult& goal : found.goals) {
    if (goal.is_visit) ++visits;
    std::string label = goal.name == "goal" ? goal.name : fmt::format("goal `{}`", goal.name);
    if (goal.is_visit) label = fmt::format("`{}`, at {}", goal.name, place_text(goal.target.value_or(Vec{})));
    if (!goal.is_reached) {
      lines.push_back(fmt::format("{}: not found in {} frames{}", label, with_commas(found.frames),
                                  goal.route ? "; the nearest was " + where(*goal.route) : ""));
    } else if (goal.is_visit) {
      ++visited;
    } else if (goal.route) {
      lines.push_back(fmt::format("{}: reached at {}; found after {} frames", label, where(*goal.route),
                                  with_commas(goal.frames_spent)));
    }
  }
  if (visits > 0) lines.push_back(fmt::format("visited {} of {}", visited, visits));
}

}  // namespace

Strings describe(const Exploration& found) {
  Strings lines = found.objections;
  describe_failures(found, lines);
  describe_soft_locks(found, lines);
  describe_goals(found, lines);
  for (const std::string& line : found.verdict.evidence().left_out) lines.push_back(line);
  if (!found.why_slow.empty())
    lines.push_back("the search was slow, since the program had to be started for each try: " + found.why_slow);
  const bool is_growing = found.frames_to_last_state > found.frames - found.frames / 10;
  lines.push_back(fmt::format(
      "covered {} states in {} squares; {}", with_commas(found.states), with_commas(found.square_count),
      is_growing ? "it was still finding new ones, so a larger budget may find more"
                 : fmt::format("the last new one came after {} frames", with_commas(found.frames_to_last_state))));
  return lines;
}

}  // namespace restep
