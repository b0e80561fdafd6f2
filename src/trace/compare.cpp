#include "trace/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "model/selector.hpp"
#include "trace/event_matcher.hpp"
#include "trace/noted_probes.hpp"

namespace restep {

namespace {

using Field = BodyState::Field;

std::string in_words(const Event& event, const EntityTable& names, const std::string& subject) {
  const std::string& a = names[event.a].name;
  const std::string& other = a == subject ? names[event.b].name : a;
  if (event.type == EventType::contact_begin) return fmt::format("{} began touching {}", subject, other);
  if (event.type == EventType::contact_end) return fmt::format("{} stopped touching {}", subject, other);
  if (event.type == EventType::sleep) return a + " fell asleep";
  return event.type == EventType::wake ? a + " woke" : describe(event, names);
}

class Comparer {
 public:
  Comparer(FrameSource& expected, FrameSource& actual, const CompareOptions& options)
      : expected_(expected),
        actual_(actual),
        options_(options),
        by_hash_(!options.tolerance && !options.partial && !options.poses_only),
        events_(expected, actual, options.tolerance) {
    const RunInfo& info = (expected.info().sources.files.empty() ? actual : expected).info();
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
    // A field that neither program reported reads as 0 in both.
    const unsigned reported = expected.info().recorded_fields.value_or(~0) | actual.info().recorded_fields.value_or(~0);
    for (std::size_t field = 0; field < allowed_.size(); ++field) {
      if (!has(options.fields & reported, field)) allowed_[field].reset();
      (allowed_[field] ? result_.compared : result_.left_out).push_back(words<Field>()[field]);
    }
    if (options.tolerance) result_.tolerance = join(settings_of(loose), " ");
    probe_allowed_ = options.poses_only ? std::nullopt : loose.probe;
    for (std::size_t i = 0; i < actual.info().probes.size(); ++i) actual_probes_[actual.info().probes[i]] = i;
    for (const std::string& name : expected.info().probes)
      probe_partners_.push_back(actual_probes_.contains(name) ? actual_probes_[name] : absent);
    has_same_probes_ = expected.info().probes == actual.info().probes;
    for (const std::string& name : expected.info().probes) common_probes_ += actual_probes_.count(name);
    if (!expected.info().probes.empty() || !actual_probes_.empty())
      (probe_allowed_ && common_probes_ > 0 ? result_.compared : result_.left_out).emplace_back("probes");
  }

  Comparison run() {
    if (!options_.poses_only && expected_.info().rate != actual_.info().rate) return run_at_two_rates();
    const Frame* expected = expected_.next();
    const Frame* actual = actual_.next();
    while (expected != nullptr || actual != nullptr) {
      const bool has_expected = expected != nullptr && (actual == nullptr || expected->number <= actual->number);
      const bool has_actual = actual != nullptr && (expected == nullptr || actual->number <= expected->number);
      if (has_expected && has_actual) {
        compare_frames(*expected, *actual);
      } else if (options_.partial) {
        const bool other_has_ended = expected == nullptr || actual == nullptr;
        const FrameNumber number = (has_expected ? expected : actual)->number;
        leave_out_frames(has_expected, number,
                         other_has_ended ? (has_expected ? expected_ : actual_).info().last_frame : number);
      } else if ((!options_.poses_only ||
                  lists_something(has_expected ? *expected : *actual, has_expected ? expected_ : actual_))) {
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
    look_for_late_events(true, expected);
    look_for_late_events(false, actual);
    finish();
    return std::move(result_);
  }

 private:
  // Frames of one number are then different moments, so the bodies are compared where the two runs' times meet. Frames
  // are numbered as in the expected run.
  Comparison run_at_two_rates() {
    const double expected_rate = expected_.info().rate;
    const double actual_rate = actual_.info().rate;
    const Frame* expected = expected_.next();
    const Frame* actual = actual_.next();
    note({.frame = expected != nullptr ? expected->number : 0,
          .field = "rate",
          .expected = expected_rate,
          .actual = actual_rate});
    while (expected != nullptr && actual != nullptr) {
      constexpr double same_moment = 1e-9;  // Seconds.
      const double lead =
          static_cast<double>(expected->number) / expected_rate - static_cast<double>(actual->number) / actual_rate;
      if (std::abs(lead) < same_moment && expected->has_poses && actual->has_poses) {
        ++result_.frames;
        ++result_.frames_with_values;
        if (compare_bodies(*expected, *actual) && result_.bodies_at_first == 0) {
          result_.bodies_at_first = differing_.size();
          result_.values_frame = expected->number;
        }
      }
      if (lead < same_moment) expected = expected_.next();
      if (lead > -same_moment) actual = actual_.next();
    }
    result_.bodies_at_most = differing_.size();
    return std::move(result_);
  }

  // A table has no rows for a frame in which nothing can move.
  static bool lists_something(const Frame& frame, const FrameSource& source) {
    return frame.has_poses &&
           std::ranges::any_of(frame.ids, [&](Id id) { return source.entities()[id].motion != Motion::fixed; });
  }

  void note(const Difference& difference) {
    if (result_.first) return;
    result_.first = difference;
    result_.values_frame = difference.frame;
  }

  void leave_out_frames(bool of_expected, FrameNumber from, FrameNumber to) {
    if (!lone_frames_.empty() && lone_frames_.back().of_expected == of_expected && lone_frames_.back().to + 1 == from) {
      lone_frames_.back().to = to;
    } else {
      lone_frames_.push_back({.of_expected = of_expected, .from = from, .to = to});
    }
  }

  // An event that one run lacks near the end may only be late, so that run goes on until it is too late. `frame` is its
  // first frame after the common ones, if it has been read.
  void look_for_late_events(bool in_expected, const Frame* frame) {
    FrameSource& source = in_expected ? expected_ : actual_;
    bool at_end = frame == nullptr;
    for (FrameNumber number = last_common_ + 1; !result_.first && events_.awaits(in_expected, number); ++number) {
      if (frame == nullptr && !at_end) at_end = (frame = source.next()) == nullptr;
      if (frame == nullptr) frame = source.next_past_end();
      if (frame == nullptr) return;
      events_.add_past_end(in_expected, *std::exchange(frame, nullptr));
    }
  }

  // A hash doesn't say which bodies are static, though a trajectory lists only those that aren't.
  void compare_types(const Frame& expected, const Frame& actual) {
    for (const Frame* frame : {&expected, &actual}) {
      for (const EntityInfo& entity : frame->entities) {
        if (entity.kind != Kind::body && entity.kind != Kind::character) continue;
        is_static_[entity.name][frame == &actual ? 1 : 0] = entity.motion == Motion::fixed;
      }
    }
    for (const Frame* frame : {&expected, &actual}) {
      for (const EntityInfo& entity : frame->entities) {
        const auto found = is_static_.find(entity.name);
        if (found == is_static_.end()) continue;
        const auto [wanted, got] = found->second;
        if (wanted && got && *wanted != *got && !unhashed_)
          unhashed_ = {.frame = frame->number,
                       .body = entity.name,
                       .field = "static",
                       .expected = *wanted ? 1.0 : 0.0,
                       .actual = *got ? 1.0 : 0.0};
      }
    }
  }

  // Nor does it cover the probes' names.
  void compare_probe_names(FrameNumber frame) {
    const RunInfo& wanted = expected_.info();
    const RunInfo& found = actual_.info();
    if (!probe_allowed_ || options_.partial) return;
    const auto differ_in = [&](const std::string& name, double in_expected, double in_actual) {
      unhashed_ = {.frame = frame, .body = name, .field = "probe_name", .expected = in_expected, .actual = in_actual};
    };
    const std::set<std::string> wanted_names(wanted.probes.begin(), wanted.probes.end());
    for (const std::string& name : found.probes) {
      if (!wanted_names.contains(name)) return differ_in(name, 0, 1);
    }
    for (const std::string& name : wanted.probes) {
      if (!actual_probes_.contains(name)) return differ_in(name, 1, 0);
    }
    if (by_hash_ && wanted.probes != found.probes)
      differ_in(*std::ranges::mismatch(wanted.probes, found.probes).in2, 1, 1);
  }

  void compare_frames(const Frame& expected, const Frame& actual) {
    if (result_.frames == 0 && !options_.poses_only) compare_probe_names(expected.number);
    last_common_ = expected.number;
    ++result_.frames;
    const bool has_values = expected.has_poses && actual.has_poses;
    const bool same_hash = !options_.poses_only && expected.hash == actual.hash;
    if (has_values || same_hash) ++result_.frames_with_values;
    if (!options_.poses_only) compare_types(expected, actual);
    if (!options_.poses_only && expected.has_events && actual.has_events) {
      events_.add(expected, actual);
      has_any_event_ = has_any_event_ || !expected.events.empty() || !actual.events.empty();
      if (frames_with_events_++ == 0) first_with_events_ = expected.number;
      last_with_events_ = expected.number;
    }
    const std::optional<Difference> noted = noted_probes_.compare(
        expected, actual, [&](double wanted, double found) { return probe_differs(wanted, found); });
    // Equal hashes have equal values in equal places, which two probes that swapped names still do.
    if (same_hash && (!has_values || has_same_probes_)) return;
    if (same_hash) {
      if (const std::optional<Difference> probe = compare_probes(expected, actual)) note(*probe);
      return;
    }
    hashes_differ_ = true;
    if (by_hash_) note({.frame = expected.number, .field = "hash", .expected = NAN, .actual = NAN});
    std::optional<Difference> worst = has_values ? compare_bodies(expected, actual) : std::nullopt;
    if (!worst && unhashed_ && unhashed_->frame == expected.number) worst = unhashed_;
    if (!worst && has_values) worst = compare_probes(expected, actual);
    if (!worst) worst = noted;
    if (!worst && by_hash_ && has_values && result_.first && result_.first->frame == expected.number)
      worst = compare_event_numbers(expected, actual);
    if (!worst || (result_.first && result_.first->field != "hash")) return;
    result_.values_frame = worst->frame;
    if (result_.first) worst->frame = result_.first->frame;
    result_.first = worst;
    result_.bodies_at_first = differing_.size();
    if (worst->frame != actual.number) return;
    for (const Event& event : actual.events) {
      const EntityTable& names = actual_.entities();
      if (names[event.a].name == worst->body || names[event.b].name == worst->body)
        result_.at_that_frame.push_back(in_words(event, names, worst->body));
    }
  }

  bool differs(double expected, double actual, double allowed) const {
    if (by_hash_ || options_.tells_zeros_apart)
      return std::bit_cast<std::uint64_t>(expected) != std::bit_cast<std::uint64_t>(actual);
    return !(std::abs(actual - expected) <=
             allowed + (options_.tolerance ? options_.tolerance->relative * std::abs(expected) : 0));
  }

  bool probe_differs(double expected, double actual) const {
    return probe_allowed_ && (!std::isnan(expected) || !std::isnan(actual)) &&
           differs(expected, actual, *probe_allowed_);
  }

  void pair_bodies(const Frame& expected, const Frame& actual) {
    if (expected.ids == expected_ids_ && actual.ids == actual_ids_) return;
    expected_ids_ = expected.ids;
    actual_ids_ = actual.ids;
    std::map<std::string_view, std::size_t> unpaired;
    for (std::size_t i = 0; i < actual.ids.size(); ++i) unpaired[actual_.entities()[actual.ids[i]].name] = i;
    pairs_.clear();
    for (std::size_t i = 0; i < expected.ids.size(); ++i) {
      const auto partner = unpaired.extract(expected_.entities()[expected.ids[i]].name);
      pairs_.emplace_back(i, partner ? partner.mapped() : absent);
    }
    for (const auto& entry : unpaired) pairs_.emplace_back(absent, entry.second);
  }

  // Whether a side ought to list this body.
  bool is_missed(const EntityInfo& entity, const FrameSource& side) const {
    const Strings& kept = side.info().kept_bodies;
    return !options_.partial && (by_hash_ || entity.motion != Motion::fixed) &&
           (kept.empty() || any_matches(kept, entity.name, entity.tags));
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
      const EntityInfo& entity =
          e != absent ? expected_.entities()[expected.ids[e]] : actual_.entities()[actual.ids[a]];
      if (e == absent || a == absent) {
        if (entity.motion != Motion::fixed) lone_bodies_[e != absent ? 0 : 1].insert(entity.name);
        if (is_missed(entity, e == absent ? expected_ : actual_))
          offer(entity.name, "exists", e != absent ? 1 : 0, a != absent ? 1 : 0, HUGE_VAL);
        continue;
      }
      ++result_.values;
      has_common_moving_body_ = has_common_moving_body_ || (entity.motion != Motion::fixed &&
                                                            actual_.entities()[actual.ids[a]].motion != Motion::fixed);
      for (std::size_t field = 0; field < allowed_.size(); ++field) {
        const double wanted = expected.states[e].values[field];
        const double found = actual.states[a].values[field];
        if (!allowed_[field] || !differs(wanted, found, allowed_[field].value_or(0))) continue;
        const double apart = std::abs(found - wanted);
        const bool linear = field != Field::angle && field < Field::omega;
        offer(entity.name, words<Field>()[field], wanted, found,
              linear ? apart / result_.units_per_meter : apart * (field == Field::awake ? 1e-12 : 0.01));
        std::optional<Difference>& largest = field == Field::angle ? result_.largest_turn : result_.largest;
        if (field <= Field::angle && apart > (largest ? std::abs(largest->actual - largest->expected) : 0)) {
          largest = {.frame = expected.number,
                     .body = entity.name,
                     .field = words<Field>()[field],
                     .expected = wanted,
                     .actual = found};
        }
      }
    }
    return worst;
  }

  std::optional<Difference> compare_probes(const Frame& expected, const Frame& actual) const {
    const Strings& names = expected_.info().probes;
    for (std::size_t i = 0; i < names.size() && probe_allowed_; ++i) {
      if (probe_partners_[i] == absent) continue;
      const double wanted = expected.probes[i];
      const double found = actual.probes[probe_partners_[i]];
      if (probe_differs(wanted, found))
        return Difference{
            .frame = expected.number, .body = names[i], .field = "probe", .expected = wanted, .actual = found};
    }
    return std::nullopt;
  }

  std::optional<Difference> compare_event_numbers(const Frame& expected, const Frame& actual) const {
    for (std::size_t i = 0; i < std::min(expected.events.size(), actual.events.size()); ++i) {
      const Event& wanted = expected.events[i];
      const Event& found = actual.events[i];
      const std::string name = describe(wanted, expected_.entities());
      for (std::size_t n = 0; n < number_names(wanted.type).size() && name == describe(found, actual_.entities());
           ++n) {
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

  // Says what --partial, or a trace that keeps only some entities, left out.
  void list_what_was_left_out() {
    if (frames_with_events_ == 0) {
      result_.left_out.emplace_back("events");
    } else if (frames_with_events_ < result_.frames) {
      result_.compared.emplace_back("events");
      result_.left_out.push_back(
          fmt::format("events outside frames {} to {}, which weren't kept", first_with_events_, last_with_events_));
    } else {
      result_.compared.emplace_back("events");
    }
    if (noted_probes_.has_any() && !by_hash_)
      (probe_allowed_ && noted_probes_.is_whole() ? result_.compared : result_.left_out)
          .emplace_back("the game's other probes");
    const auto leave_out = [&](const char* noun, const Strings& items, bool of_expected) {
      if (!items.empty())
        result_.left_out.push_back(
            fmt::format("{} only in {} ({})", noun, of_expected ? "expected" : "actual", first_few(items, 5, ", ")));
    };
    for (const bool of_expected : {true, false}) {
      Strings ranges;
      for (const FrameRange& range : lone_frames_) {
        if (range.of_expected == of_expected)
          ranges.push_back(range.from == range.to ? std::to_string(range.from)
                                                  : fmt::format("{} to {}", range.from, range.to));
      }
      leave_out("frames", ranges, of_expected);
      const std::set<std::string>& bodies = lone_bodies_[of_expected ? 0 : 1];
      if (options_.partial || !result_.first) leave_out("bodies", {bodies.begin(), bodies.end()}, of_expected);
      Strings probes =
          options_.partial && probe_allowed_ ? (of_expected ? expected_ : actual_).info().probes : Strings();
      const Strings& others = (of_expected ? actual_ : expected_).info().probes;
      const std::set<std::string> in_other(others.begin(), others.end());
      std::erase_if(probes, [&](const std::string& name) { return in_other.contains(name); });
      leave_out("probes", probes, of_expected);
    }
  }

  std::string why_void() const {
    if (result_.frames_with_values == 0) return "they have no frame with values in common";
    if (std::ranges::any_of(allowed_, &std::optional<double>::has_value)) {
      const bool has_moving_body = !lone_bodies_[0].empty() || !lone_bodies_[1].empty();
      const bool compared = !hashes_differ_ || has_common_moving_body_ || (!has_moving_body && result_.values > 0);
      return compared ? "" : "they have no moving body in common";
    }
    if (probe_allowed_)
      return common_probes_ > 0 ? "" : "the tolerance is only for probes, and they have none in common";
    return has_any_event_ ? "" : "they have no field or event in common that the tolerance covers";
  }

  void finish() {
    if (unhashed_) note(*unhashed_);
    events_.finish(last_with_events_ < last_common_);
    list_what_was_left_out();
    result_.why_void = why_void();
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

  struct FrameRange {
    bool of_expected;
    FrameNumber from;
    FrameNumber to;
  };

  static constexpr std::size_t absent = ~std::size_t{0};

  FrameSource& expected_;
  FrameSource& actual_;
  const CompareOptions& options_;
  bool by_hash_;
  std::array<std::optional<double>, BodyState::field_count> allowed_;
  std::optional<double> probe_allowed_;
  EventMatcher events_;
  NotedProbes noted_probes_;
  std::vector<Id> expected_ids_;
  std::vector<Id> actual_ids_;
  std::vector<std::pair<std::size_t, std::size_t>> pairs_;
  std::unordered_set<std::string> differing_;
  std::unordered_map<std::string, std::size_t> actual_probes_;  // Their places, by name.
  std::vector<std::size_t> probe_partners_;                     // For each of expected's, its place among actual's.
  bool has_same_probes_ = false;
  std::size_t common_probes_ = 0;
  std::unordered_map<std::string, std::array<std::optional<bool>, 2>> is_static_;  // By name, in each run.
  std::optional<Difference> unhashed_;                                             // Reported only if no value differs.

  // What there was to compare.

  FrameNumber last_common_ = 0;
  FrameNumber first_with_events_ = 0;
  FrameNumber last_with_events_ = 0;
  std::uint64_t frames_with_events_ = 0;
  bool hashes_differ_ = false;
  bool has_any_event_ = false;
  bool has_common_moving_body_ = false;
  std::vector<FrameRange> lone_frames_;
  std::array<std::set<std::string>, 2> lone_bodies_;  // Moving ones that only expected has, and only actual.

  Comparison result_;
};

}  // namespace

Strings settings_of(const Tolerance& tolerance) {
  Strings settings;
  for (const auto& [key, limit] : tolerance_fields) {
    if (tolerance.*limit) settings.push_back(fmt::format("{}={}", key, shortest(*(tolerance.*limit))));
  }
  if (tolerance.relative != 0) settings.push_back("relative=" + shortest(tolerance.relative));
  if (tolerance.event_frames != 0 || settings.empty())
    settings.push_back("event_frames=" + shortest(tolerance.event_frames));
  return settings;
}

Comparison compare(FrameSource& expected, FrameSource& actual, const CompareOptions& options) {
  return Comparer(expected, actual, options).run();
}

}  // namespace restep
