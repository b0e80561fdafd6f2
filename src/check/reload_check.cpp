#include "check/reload_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "base/hash.hpp"
#include "results/explanation.hpp"
#include "run/session_source.hpp"
#include "trace/trace_reader.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

namespace {

bool is_numbered(std::string_view name) {
  constexpr std::string_view prefix = "body_";
  return name.starts_with(prefix) && std::ranges::all_of(name.substr(prefix.size()), is_digit);
}

// A run with only its named bodies and its probes. A load makes the other bodies anew, under other numbers, and begins
// each contact again.
class NamedBodies : public FrameSource {
 public:
  explicit NamedBodies(FrameSource& whole) : whole_(whole) {}

  const RunInfo& info() const override { return whole_.info(); }
  const EntityTable& entities() const override { return whole_.entities(); }
  RunEnd end() const override { return whole_.end(); }
  const Frame* next() override {
    const Frame* whole = whole_.next();
    if (whole == nullptr) return nullptr;
    frame_ = {.number = whole->number, .hash = hash_text(bytes_of<double>(whole->probes)), .probes = whole->probes};
    for (std::size_t i = 0; i < whole->ids.size(); ++i) {
      const std::string& name = entities()[whole->ids[i]].name;
      if (is_numbered(name)) continue;
      frame_.ids.push_back(whole->ids[i]);
      frame_.states.push_back(whole->states[i]);
      frame_.hash += hash_text(bytes_of(std::span(&whole->states[i], 1)), hash_text(name));
      has_bodies = true;
    }
    return &frame_;
  }

  bool has_bodies = false;

 private:
  FrameSource& whole_;
  Frame frame_;
};

// Evenly spread, and never before the first step or after the last.
std::vector<FrameNumber> reload_frames(FrameNumber last_frame) {
  constexpr FrameNumber most = 16;
  const FrameNumber gap = last_frame / most + 1;
  std::vector<FrameNumber> frames;
  for (FrameNumber frame = gap; frame < last_frame; frame += gap) frames.push_back(frame);
  return frames;
}

}  // namespace

CheckResult check_reloads(const ScenePtr& scene, FrameNumber last_frame) {
  // One after the other, since two copies of a game might share a file or a port.
  ScratchFile plain;
  {
    SceneSource source(scene);
    TraceWriter writer(source.info(), [&](std::string_view bytes) { plain.write(bytes); });
    copy_frames(source, writer);
  }
  TraceReader first(plain.path());
  GameNotes notes;
  SceneSource second(scene, {.program = {.harness = {.reloads = reload_frames(last_frame), .notes = &notes}}});
  NamedBodies expected(first);
  NamedBodies actual(second);
  const Comparison comparison = compare(expected, actual, {.tolerance = scene->golden.tolerance});
  CheckResult result{.check = Check::continuation, .verdict = Verdict::fail(), .difference = comparison.first};
  if (comparison.equal() && !second.failure) {
    if (notes.reloads.empty()) {
      result.verdict = Verdict::skip("skipped, since the game never asked to reload between two steps");
    } else if (!expected.has_bodies && notes.probes_set.empty()) {
      result.verdict = Verdict::skip("skipped, since the game has no named body and no probe to compare");
    } else {
      result.verdict =
          Verdict::from({.frames = comparison.frames, .values = {"named bodies", "probes"}, .ended_as_planned = true});
    }
    return result;
  }
  result.details = explain(comparison, "the plain run");
  const auto after = std::ranges::lower_bound(notes.reloads, comparison.first ? comparison.first->frame : last_frame);
  if (after != notes.reloads.begin())
    result.details.insert(
        result.details.begin(),
        fmt::format("the game goes on differently once it has saved and loaded at frame {}", after[-1]));
  if (second.failure) result.details.push_back(labelled("with reloads", second.failure->what()));
  return result;
}

}  // namespace restep
