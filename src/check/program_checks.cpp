#include "check/program_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "base/io/files.hpp"
#include "compat/old_calls.hpp"
#include "results/explanation.hpp"
#include "run/session_source.hpp"
#include "trace/trace_reader.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

namespace {

bool has_calls(const Frame& frame) { return !frame.notes.empty() && frame.notes[0].type == NoteType::calls; }

// A program's call, with the name of what it is about.
struct NamedCall {
  std::string subject;
  Note note;
  std::size_t place = 0;  // Among its frame's calls.

  std::string text() const { return fmt::format("{}: {}", subject, describe(note)); }
};

std::vector<NamedCall> calls_in(const Frame& frame, const EntityTable& entities) {
  std::vector<NamedCall> calls;
  for (Note note : frame.notes) {
    if (note.type != NoteType::call && note.type != NoteType::probe) continue;
    if (note.arguments.empty()) note.arguments = split_old_call(note.text);
    const EntityInfo& entity = entities[note.a];
    const std::string subject = entity.kind == Kind::collider ? "a fixture of " + entity.name : entity.name;
    calls.push_back(
        {.subject = entity.id != no_id ? subject : "the world", .note = std::move(note), .place = calls.size()});
  }
  return calls;
}

// Leaves in each list the calls that the other lacks. A call's digest also covers the state that it found.
void remove_common_calls(std::vector<NamedCall>& old_calls, std::vector<NamedCall>& new_calls) {
  std::erase_if(new_calls, [&](const NamedCall& call) {
    const auto same = std::ranges::find_if(old_calls, [&](const NamedCall& old) {
      const bool is_alike = old.note.text == call.note.text && old.note.arguments == call.note.arguments;
      // One message of the tap may hold several calls, and format 2 has some of them as one text.
      const bool is_stored_alike = old.note.digest == call.note.digest && old.note.arguments.empty();
      return old.subject == call.subject && (is_alike || is_stored_alike);
    });
    if (same == old_calls.end()) return false;
    old_calls.erase(same);
    return true;
  });
}

// "friction = 0.2", for the arguments that the other call lacks.
std::string own_arguments(Note note, const Note& other) {
  std::erase_if(note.arguments,
                [&](const auto& argument) { return std::ranges::count(other.arguments, argument) != 0; });
  note.text.clear();
  return note.arguments.empty() ? "the default" : describe(note);
}

std::string first_other_call(std::vector<NamedCall> old_calls, std::vector<NamedCall> new_calls,
                             const std::string& expected) {
  remove_common_calls(old_calls, new_calls);
  if (old_calls.empty() && new_calls.empty())
    return "the order of the calls, a shape's points, or a call that wasn't kept";
  const bool is_new = !new_calls.empty() && (old_calls.empty() || new_calls[0].place <= old_calls[0].place);
  const NamedCall& first = is_new ? new_calls[0] : old_calls[0];
  const std::vector<NamedCall>& others = is_new ? old_calls : new_calls;
  auto partner = std::ranges::find_if(others, [&](const NamedCall& other) {
    return other.subject == first.subject && other.note.text == first.note.text;
  });
  if (partner == others.end()) partner = std::ranges::find(others, first.subject, &NamedCall::subject);
  if (partner == others.end()) {
    return is_new ? fmt::format("a new call, which {} doesn't have: {}", expected, first.text())
                  : fmt::format("a missing call, which {} has: {}", expected, first.text());
  }
  const NamedCall& now = is_new ? first : *partner;
  const NamedCall& old = is_new ? *partner : first;
  if (now.note.text.empty() || now.note.text != old.note.text)
    return fmt::format("{}; {} has {}", now.text(), expected, old.text());
  return fmt::format("{}: {} with {}; {} has {}", now.subject, now.note.text, own_arguments(now.note, old.note),
                     expected, own_arguments(old.note, now.note));
}

// Whether the two frames are known to have the same poses and as many events.
bool has_same_answer(const Frame& a, const Frame& b) {
  return a.has_poses && b.has_poses && a.has_events && b.has_events && a.events.size() == b.events.size() &&
         bytes_of<BodyState>(a.states) == bytes_of<BodyState>(b.states);
}

}  // namespace

Strings blame_program(FrameSource& before, FrameSource& after, FrameNumber frame, const std::string& expected) {
  if (!before.info().recorded_fields || !after.info().recorded_fields) return {};
  if (before.info().program_engine != after.info().program_engine) {
    const auto engine = [](const RunInfo& info) {
      return info.program_engine.empty() ? "Box2D 2.4, or a table" : info.program_engine;
    };
    return {labelled("cause", fmt::format("the engine differs: this is {}, and {} has {}", engine(after.info()),
                                          expected, engine(before.info())))};
  }
  const Frame* now = after.next();
  for (const Frame* old = before.next(); old != nullptr && now != nullptr; old = before.next(), now = after.next()) {
    if (!has_calls(*old) || !has_calls(*now) || old->number != now->number) return {};
    if (old->notes[0].digest != now->notes[0].digest) {
      const std::string call =
          old->has_events && now->has_events
              ? first_other_call(calls_in(*old, before.entities()), calls_in(*now, after.entities()), expected)
              : "a call that wasn't kept";
      return {
          labelled("cause", fmt::format("the game's input to the engine changed first, before frame {}", now->number)),
          labelled("  input", call)};
    }
    // Another rate is reported at frame 0, and the step that has it comes later.
    if (now->number < frame || before.info().rate != after.info().rate) continue;
    if (has_same_answer(*old, *now)) return {};
    return {labelled("cause",
                     "the engine gave another answer to the same inputs: Box2D, its build or the processor differs")};
  }
  if (now != nullptr && std::ranges::count(now->notes, NoteType::world, &Note::type) != 0)
    return {labelled("cause", fmt::format("the game goes on to another world, where {} ends; to watch only the first, "
                                          "add `world = 0` under [program]",
                                          expected))};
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
  bool has_usual_heap = false;
  const auto note_heap = [&](const ProgramFrame& frame) { has_usual_heap = has_usual_heap || frame.has_usual_heap; };
  SceneSource second(scene, {.program = {.launch = {.is_second_run = true}, .on_frame = note_heap}});
  TraceWriter writer(second.info(), [&](std::string_view bytes) { second_trace.write(bytes); });
  copy_frames(second, writer);
  const auto with_both = [&](const auto& use) {
    TraceReader expected(first_trace);
    TraceReader actual(second_trace.path());
    return use(expected, actual);
  };
  Comparison comparison = with_both([](FrameSource& a, FrameSource& b) { return compare(a, b, {}); });
  if (has_usual_heap)
    comparison.left_out.emplace_back("another heap, since the program has its own allocator or no preloaded libraries");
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
