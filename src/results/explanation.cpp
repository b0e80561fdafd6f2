#include "results/explanation.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <utility>

namespace restep {

namespace {

// With as few digits as tell the two apart, and at least four.
std::pair<std::string, std::string> distinct_texts(double a, double b) {
  for (int digits = 4;; ++digits) {
    std::pair texts{fmt::format("{:.{}g}", a, digits), fmt::format("{:.{}g}", b, digits)};
    if (texts.first != texts.second || digits == 17) return texts;
  }
}

std::string what_differs(const Comparison& comparison, const Difference& first, std::string_view expected) {
  if (first.field == "hash") return "the hashes differ, in the order of the bodies or in values that weren't kept";
  if (first.field == "rate")
    return fmt::format("the rate is {} Hz, {} has {} Hz", first.actual, expected, first.expected);
  if (first.field == "static")
    return fmt::format("{} is {} here, and not in {}", first.body, first.actual != 0 ? "static" : "movable", expected);
  if (first.field == "probe_name") {
    if (first.actual == first.expected)
      return fmt::format("the probes are in another order, from the probe {} on", first.body);
    return first.actual == 0 ? fmt::format("the probe {} is missing; {} has it", first.body, expected)
                             : fmt::format("the probe {} is extra; {} lacks it", first.body, expected);
  }
  if (first.field == "event") return comparison.first_event_difference;
  if (first.field == "frames")
    return fmt::format("this frame is {}", first.actual == 0 ? fmt::format("missing; {} has it", expected)
                                                             : fmt::format("extra; {} lacks it", expected));
  const std::string when = comparison.values_frame != first.frame
                               ? fmt::format("by frame {}, the next with values, ", comparison.values_frame)
                               : "";
  if (first.field == "exists")
    return fmt::format("{}{} {}", when, first.body,
                       first.actual == 0 ? fmt::format("is missing; {} has it", expected)
                                         : fmt::format("is extra; {} lacks it", expected));
  const auto [found, wanted] = distinct_texts(first.actual, first.expected);
  return fmt::format("{}{} is {}, {} has {}", when,
                     first.field == "probe" ? "the probe " + first.body : first.body + "." + first.field, found,
                     expected, wanted);
}

}  // namespace

std::string labelled(std::string_view label, std::string_view text) { return fmt::format("{:22} {}", label, text); }

Strings explain(const Comparison& comparison, std::string_view expected) {
  if (!comparison.first) return {};
  const Difference& first = *comparison.first;
  Strings lines{fmt::format("first difference at frame {} ({:.3f} s): {}", first.frame,
                            static_cast<double>(first.frame) / comparison.rate,
                            what_differs(comparison, first, expected))};
  if (!comparison.at_that_frame.empty())
    lines.push_back(labelled("at that frame", first_few(comparison.at_that_frame, 3)));
  if (comparison.bodies_at_most > 0) {
    std::string spread =
        comparison.bodies_at_first > 0
            ? fmt::format("{} at frame {}", counted(comparison.bodies_at_first, "body"), comparison.values_frame)
            : "no body at first";
    if (comparison.bodies_at_most > comparison.bodies_at_first)
      spread += fmt::format(", {} by frame {}", comparison.bodies_at_most, comparison.spread_frame);
    if (const auto& largest = comparison.largest) {
      spread +=
          fmt::format("; largest {:.3g} {} ({}.{}, frame {})", std::abs(largest->actual - largest->expected),
                      comparison.units_per_meter == 1 ? "m" : "units", largest->body, largest->field, largest->frame);
    }
    // A wheel that only turns at another speed would otherwise read like rounding.
    const auto size = [](const std::optional<Difference>& d) { return d ? std::abs(d->actual - d->expected) : 0; };
    constexpr double far_more = 100;
    if (const auto& turn = comparison.largest_turn;
        turn && size(turn) > far_more * size(comparison.largest) / comparison.units_per_meter)
      spread += fmt::format("; largest turn {:.3g} rad ({}, frame {})", size(turn), turn->body, turn->frame);
    lines.push_back(labelled("spread", spread));
  }
  if (const std::uint64_t count = comparison.event_differences; count > 0) {
    lines.push_back(labelled(
        "events", comparison.first_event_difference +
                      (count > 1 ? fmt::format("; {} more {}", count - 1, count == 2 ? "differs" : "differ") : "")));
  }
  return lines;
}

std::string coverage(const Comparison& comparison) {
  const std::string frames = comparison.frames_with_values == comparison.frames
                                 ? counted(comparison.frames, "frame")
                                 : fmt::format("{} of {} frames", comparison.frames_with_values, comparison.frames);
  return labelled("compared",
                  fmt::format("{} on {}{}", join(comparison.compared, ", "), frames,
                              comparison.left_out.empty() ? "" : "; not compared: " + join(comparison.left_out, ", ")));
}

Verdict verdict_of(const Comparison& comparison) {
  if (comparison.equal() && !comparison.why_void.empty())
    return Verdict::skip("nothing was compared: " + comparison.why_void);
  Evidence evidence{.frames = comparison.frames_with_values, .values = comparison.compared, .ended_as_planned = true};
  if (!comparison.equal()) return Verdict::fail(std::move(evidence));
  Strings left_out = comparison.left_out;
  if (const std::uint64_t unkept = comparison.frames - comparison.frames_with_values; unkept > 0)
    left_out.push_back(fmt::format("{} whose values weren't kept", counted(unkept, "frame")));
  if (!left_out.empty()) evidence.left_out = {"not compared: " + join(left_out, ", ")};
  return Verdict::from(std::move(evidence));
}

}  // namespace restep
