#include "check/program_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/io/files.hpp"
#include "results/explanation.hpp"
#include "run/session_source.hpp"
#include "trace/trace_reader.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

namespace {

bool has_calls(const Frame& frame) { return !frame.notes.empty() && frame.notes[0].type == NoteType::calls; }

// Splits "ball: spawn with radius = 1; density = 2" into what was called, and its values.
std::pair<std::string, Strings> parts_of_call(const std::string& text) {
  constexpr std::string_view with = " with ";
  const std::size_t place = text.find(with, text.rfind(": ", text.find(" = ")));
  if (place == std::string::npos) return {text, {}};
  return {text.substr(0, place), split(replace_all(text.substr(place + with.size()), "; ", "\n"), '\n')};
}

std::string values_only_in(Strings own, const Strings& other) {
  std::erase_if(own, [&](const std::string& value) { return value.empty() || std::ranges::count(other, value) != 0; });
  return join(own, ", ");
}

std::string first_other_call(const Frame& before, const EntityTable& old_names, const Frame& after,
                             const EntityTable& names, const std::string& expected) {
  const auto text_at = [](const Frame& frame, std::size_t i, const EntityTable& table) -> std::string {
    if (i >= frame.notes.size() || frame.notes[i].type != NoteType::call) return {};
    const EntityInfo& entity = table[frame.notes[i].a];
    return fmt::format("{}{}: {}", entity.kind == Kind::collider ? "a fixture of " : "",
                       entity.id != no_id ? entity.name : "the world", frame.notes[i].text);
  };
  for (std::size_t i = 1; before.has_events && after.has_events; ++i) {
    const std::string old = text_at(before, i, old_names);
    const std::string now = text_at(after, i, names);
    if (old.empty() && now.empty()) break;
    const auto [old_call, old_values] = parts_of_call(old);
    const auto [call, values] = parts_of_call(now);
    if (old_call == call) {
      if (before.notes[i].digest == after.notes[i].digest) continue;
      const std::string gained = values_only_in(values, old_values);
      const std::string lost = values_only_in(old_values, values);
      if (gained == lost || old == old_call) return call + ", with other values";
      return fmt::format("{} with {}; {} has {}", call, gained.empty() ? "the default" : gained, expected,
                         lost.empty() ? "the default" : lost);
    }
    return fmt::format("{}; {} has {}", now.empty() ? "no more calls" : now, expected,
                       old.empty() ? "no more calls" : old);
  }
  return "the arguments of Step, or a call that wasn't kept";
}

}  // namespace

Strings blame_program(FrameSource& before, FrameSource& after, FrameNumber frame, const std::string& expected) {
  for (const Frame *old = before.next(), *now = after.next(); old != nullptr && now != nullptr;
       old = before.next(), now = after.next()) {
    if (!has_calls(*old) || !has_calls(*now) || old->number != now->number) return {};
    if (old->notes[0].digest != now->notes[0].digest) {
      return {
          labelled("cause", fmt::format("the game's input to the engine changed first, before frame {}", now->number)),
          labelled("  input", first_other_call(*old, before.entities(), *now, after.entities(), expected))};
    }
    if (now->number >= frame)
      return {labelled("cause",
                       "the engine gave another answer to the same inputs: Box2D, its build or the processor differs")};
  }
  return {labelled("cause", "the program ran for another number of frames")};
}

std::optional<CheckResult> compare_broken_program(const std::string& golden, const std::string& trace,
                                                  const Scene& scene) {
  TraceReader expected(golden);
  TraceReader actual(trace);
  const Comparison comparison = compare(expected, actual, {.tolerance = scene.golden.tolerance});
  if (!comparison.first || comparison.first->frame > actual.end().last_frame) return std::nullopt;
  CheckResult result{.check = Check::golden,
                     .verdict = Verdict::fail(),
                     .details = explain(comparison, "golden"),
                     .difference = comparison.first};
  TraceReader before(golden);
  TraceReader after(trace);
  for (std::string& line : blame_program(before, after, comparison.first->frame, "golden"))
    result.details.push_back(std::move(line));
  return result;
}

CheckResult check_program_again(const ScenePtr& scene, const std::string& first_trace) {
  ScratchFile second_trace;
  SceneSource second(scene, {.program = {.launch = {.is_second_run = true}}});
  TraceWriter writer(second.info(), [&](std::string_view bytes) { second_trace.write(bytes); });
  copy_frames(second, writer);
  const auto with_both = [&](const auto& use) {
    TraceReader expected(first_trace);
    TraceReader actual(second_trace.path());
    return use(expected, actual);
  };
  const Comparison comparison = with_both([](FrameSource& a, FrameSource& b) { return compare(a, b, {}); });
  if (comparison.equal() && !second.failure) return {.check = Check::determinism, .verdict = verdict_of(comparison)};
  CheckResult result{.check = Check::determinism,
                     .verdict = Verdict::fail(),
                     .details = explain(comparison, "the first run"),
                     .difference = comparison.first};
  result.details.insert(
      result.details.begin(),
      "a second run, with another heap, differs; the program may order things by address, or read the "
      "clock or uninitialised memory");
  if (second.failure) result.details.push_back(labelled("second run", second.failure->what()));
  if (const auto& first = comparison.first) {
    for (std::string& line :
         with_both([&](FrameSource& a, FrameSource& b) { return blame_program(a, b, first->frame, "the first run"); }))
      result.details.push_back(std::move(line));
  }
  return result;
}

}  // namespace restep
