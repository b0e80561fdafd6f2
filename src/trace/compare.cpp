#include "trace/compare.hpp"

#include <fmt/core.h>

#include <bit>
#include <unordered_set>

#include "model/selector.hpp"
#include "trace/event_matcher.hpp"

namespace restep {

namespace {

using Field = BodyState::Field;

std::string in_words(const Event& event, const Roster& names, const std::string& subject) {
  const std::string& a = names[event.a].name;
  const std::string& other = a == subject ? names[event.b].name : a;
  switch (event.type) {
    case EventType::contact_begin: return fmt::format("{} began touching {}", subject, other);
    case EventType::contact_end: return fmt::format("{} stopped touching {}", subject, other);
    case EventType::sleep: return a + " fell asleep";
    case EventType::wake: return a + " woke";
    default: return describe(event, names);
  }
}

class Comparer {
 public:
  Comparer(FrameSource& expected, FrameSource& actual, const CompareOptions& options)
      : expected_(expected),
        actual_(actual),
        options_(options),
        by_hash_(!options.tolerance && !options.partial && !options.poses_only),
        events_(options.tolerance) {
    const RunInfo& info = (expected.info().recipe.files.empty() ? actual : expected).info();
    result_.rate = info.rate;
    result_.units_per_meter = info.units_per_meter;
    const Tolerance loose = options.tolerance.value_or(Tolerance{0, 0, 0, 0, 0});
    allowed_ = {loose.position,
                loose.position,
                loose.angle,
                loose.velocity,
                loose.velocity,
                loose.angular_velocity,
                options.tolerance ? std::nullopt : std::optional(0.0)};
    for (std::size_t field = 0; field < allowed_.size(); ++field) {
      if (!has(options.fields, field)) allowed_[field].reset();
      (allowed_[field] ? result_.compared : result_.left_out).push_back(words<Field>()[field]);
    }
    probe_allowed_ = options.poses_only ? std::nullopt : loose.probe;
    if (!info.probes.empty()) (probe_allowed_ ? result_.compared : result_.left_out).emplace_back("probes");
    (options.poses_only ? result_.left_out : result_.compared).emplace_back("events");
  }

  Comparison run() {
    const Frame* expected = expected_.next();
    const Frame* actual = actual_.next();
    while (expected != nullptr || actual != nullptr) {
      const bool has_expected = expected != nullptr && (actual == nullptr || expected->number <= actual->number);
      const bool has_actual = actual != nullptr && (expected == nullptr || actual->number <= expected->number);
      if (has_expected && has_actual) {
        compare_frames(*expected, *actual);
      } else if (!options_.partial && (!options_.poses_only || lists_something(has_expected ? *expected : *actual,
                                                                               has_expected ? expected_ : actual_))) {
        note({.frame = (has_expected ? expected : actual)->number,
              .field = "frames",
              .expected = has_expected ? 1.0 : 0.0,
              .actual = has_actual ? 1.0 : 0.0});
      }
      if (result_.frames > 0 && (expected == nullptr || actual == nullptr) && (result_.first || options_.partial))
        break;
      if (has_expected) expected = expected_.next();
      if (has_actual) actual = actual_.next();
    }
    finish();
    return std::move(result_);
  }

 private:
  // A table has no rows for a frame in which nothing can move.
  static bool lists_something(const Frame& frame, const FrameSource& source) {
    return frame.has_poses &&
           std::ranges::any_of(frame.ids, [&](Id id) { return source.roster()[id].motion != Motion::fixed; });
  }

  void note(const Difference& difference) {
    if (result_.first) return;
    result_.first = difference;
    result_.values_frame = difference.frame;
  }

  void compare_frames(const Frame& expected, const Frame& actual) {
    ++result_.frames;
    const bool has_values = expected.has_poses && actual.has_poses;
    const bool same_hash = !options_.poses_only && expected.hash == actual.hash;
    if (has_values || same_hash) ++result_.frames_with_values;
    if (!options_.poses_only && expected.has_events && actual.has_events)
      events_.add(expected, expected_.roster(), actual, actual_.roster());
    if (same_hash) return;
    if (by_hash_) note({.frame = expected.number, .field = "hash", .expected = NAN, .actual = NAN});
    std::optional<Difference> worst = has_values ? compare_bodies(expected, actual) : std::nullopt;
    if (!worst && has_values) worst = compare_probes(expected, actual);
    if (!worst && by_hash_ && has_values && result_.first && result_.first->frame == expected.number)
      worst = compare_event_numbers(expected, actual);
    if (!worst || (result_.first && result_.first->field != "hash")) return;
    result_.values_frame = worst->frame;
    if (result_.first) worst->frame = result_.first->frame;
    result_.first = worst;
    result_.bodies_at_first = differing_.size();
    for (const Event& event : worst->frame == actual.number ? actual.events : std::vector<Event>()) {
      const Roster& names = actual_.roster();
      if (names[event.a].name == worst->body || names[event.b].name == worst->body)
        result_.at_that_frame.push_back(in_words(event, names, worst->body));
    }
  }

  bool differs(double expected, double actual, double allowed) const {
    if (by_hash_) return std::bit_cast<std::uint64_t>(expected) != std::bit_cast<std::uint64_t>(actual);
    return !(std::abs(actual - expected) <=
             allowed + (options_.tolerance ? options_.tolerance->relative * std::abs(expected) : 0));
  }

  void pair_bodies(const Frame& expected, const Frame& actual) {
    if (expected.ids == expected_ids_ && actual.ids == actual_ids_) return;
    expected_ids_ = expected.ids;
    actual_ids_ = actual.ids;
    std::map<std::string_view, std::size_t> unpaired;
    for (std::size_t i = 0; i < actual.ids.size(); ++i) unpaired[actual_.roster()[actual.ids[i]].name] = i;
    pairs_.clear();
    for (std::size_t i = 0; i < expected.ids.size(); ++i) {
      const auto partner = unpaired.extract(expected_.roster()[expected.ids[i]].name);
      pairs_.emplace_back(i, partner ? partner.mapped() : absent);
    }
    for (const auto& entry : unpaired) pairs_.emplace_back(absent, entry.second);
  }

  // Whether a side ought to list this body.
  bool is_missed(const Figure& figure, const FrameSource& side) const {
    const Strings& kept = side.info().kept_bodies;
    return !options_.partial && (by_hash_ || figure.motion != Motion::fixed) &&
           (kept.empty() || any_matches(kept, figure.name, figure.tags));
  }

  // The largest difference is the likeliest to be the cause of the others.
  std::optional<Difference> compare_bodies(const Frame& expected, const Frame& actual) {
    pair_bodies(expected, actual);
    std::optional<Difference> worst;
    double worst_size = -1;
    const auto offer = [&](const std::string& name, const std::string& field, double wanted, double found,
                           double size) {
      if (differing_.insert(name).second) result_.spread_frame = expected.number;
      if (size <= worst_size) return;
      worst_size = std::isnan(size) ? HUGE_VAL : size;
      worst = {.frame = expected.number, .body = name, .field = field, .expected = wanted, .actual = found};
    };
    for (const auto& [e, a] : pairs_) {
      const Figure& figure = e != absent ? expected_.roster()[expected.ids[e]] : actual_.roster()[actual.ids[a]];
      if (e == absent || a == absent) {
        if (is_missed(figure, e == absent ? expected_ : actual_))
          offer(figure.name, "exists", e != absent ? 1 : 0, a != absent ? 1 : 0, HUGE_VAL);
        continue;
      }
      ++result_.values;
      for (std::size_t field = 0; field < allowed_.size(); ++field) {
        const double wanted = expected.states[e].values[field];
        const double found = actual.states[a].values[field];
        if (!allowed_[field] || !differs(wanted, found, allowed_[field].value_or(0))) continue;
        const double apart = std::abs(found - wanted);
        const bool linear = field != Field::angle && field < Field::omega;
        offer(figure.name, words<Field>()[field], wanted, found,
              linear ? apart / result_.units_per_meter : apart * (field == Field::awake ? 1e-12 : 0.01));
        if (field <= Field::y &&
            apart > (result_.largest ? std::abs(result_.largest->actual - result_.largest->expected) : 0)) {
          result_.largest = {.frame = expected.number,
                             .body = figure.name,
                             .field = words<Field>()[field],
                             .expected = wanted,
                             .actual = found};
        }
      }
    }
    return worst;
  }

  std::optional<Difference> compare_probes(const Frame& expected, const Frame& actual) const {
    const auto value = [](const Frame& frame, const Strings& names, const std::string& name) {
      const auto found = std::ranges::find(names, name);
      return found != names.end() ? std::optional(frame.probes[static_cast<std::size_t>(found - names.begin())])
                                  : std::nullopt;
    };
    for (const Strings* names : {&expected_.info().probes, &actual_.info().probes}) {
      for (const std::string& name : probe_allowed_ ? *names : Strings()) {
        const std::optional<double> wanted = value(expected, expected_.info().probes, name);
        const std::optional<double> found = value(actual, actual_.info().probes, name);
        const bool same = wanted && found ? (std::isnan(*wanted) && std::isnan(*found)) ||
                                                !differs(*wanted, *found, probe_allowed_.value_or(0))
                                          : !by_hash_;
        if (!same)
          return Difference{.frame = expected.number,
                            .body = name,
                            .field = "probe",
                            .expected = wanted.value_or(NAN),
                            .actual = found.value_or(NAN)};
      }
    }
    return std::nullopt;
  }

  std::optional<Difference> compare_event_numbers(const Frame& expected, const Frame& actual) const {
    for (std::size_t i = 0; i < std::min(expected.events.size(), actual.events.size()); ++i) {
      const Event& wanted = expected.events[i];
      const Event& found = actual.events[i];
      const std::string name = describe(wanted, expected_.roster());
      for (std::size_t n = 0; n < number_names(wanted.type).size() && name == describe(found, actual_.roster()); ++n) {
        if (wanted.numbers[n] == found.numbers[n]) continue;
        return Difference{.frame = expected.number,
                          .body = name,
                          .field = number_names(wanted.type)[n],
                          .expected = wanted.numbers[n],
                          .actual = found.numbers[n]};
      }
    }
    return std::nullopt;
  }

  void finish() {
    events_.finish();
    result_.bodies_at_most = differing_.size();
    result_.event_differences = events_.count;
    result_.first_event_difference = events_.first_text;
    if (!events_.first) return;
    const std::optional<Difference>& first = result_.first;
    if (!first || events_.first->frame < first->frame ||
        (events_.first->frame == first->frame && (first->field == "hash" || result_.values_frame > first->frame) &&
         result_.bodies_at_most == 0)) {
      result_.first = events_.first;
      result_.values_frame = events_.first->frame;
      result_.at_that_frame.clear();
    }
  }

  static constexpr std::size_t absent = ~std::size_t{0};

  FrameSource& expected_;
  FrameSource& actual_;
  const CompareOptions& options_;
  bool by_hash_;
  std::array<std::optional<double>, Field::field_count> allowed_;
  std::optional<double> probe_allowed_;
  EventMatcher events_;
  std::vector<Id> expected_ids_;
  std::vector<Id> actual_ids_;
  std::vector<std::pair<std::size_t, std::size_t>> pairs_;
  std::unordered_set<std::string> differing_;
  Comparison result_;
};

}  // namespace

Comparison compare(FrameSource& expected, FrameSource& actual, const CompareOptions& options) {
  return Comparer(expected, actual, options).run();
}

}  // namespace restep
