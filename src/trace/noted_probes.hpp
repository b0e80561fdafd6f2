#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "trace/compare.hpp"

namespace restep {

// The probes that a game sets and its scene doesn't list. A run's hashes cover them, but a comparison of values has
// only the notes of their changes.
class NotedProbes {
 public:
  // Call it for each frame that the runs share. Returns a probe that `differs` there.
  std::optional<Difference> compare(const Frame& expected, const Frame& actual,
                                    const std::function<bool(double, double)>& differs) {
    is_whole_ = is_whole_ && expected.number == next_frame_++ && expected.has_events && actual.has_events;
    Strings changed;
    for (const Frame* frame : {&expected, &actual}) {
      for (const Note& note : frame->notes) {
        if (note.type != NoteType::probe || note.arguments.empty()) continue;
        const auto& [name, value] = note.arguments[0];
        values_.try_emplace(name, std::array<double, 2>{NAN, NAN}).first->second[frame == &actual ? 1 : 0] =
            parse_number(value).value_or(NAN);
        changed.push_back(name);
      }
    }
    if (!is_whole_) return std::nullopt;
    for (const std::string& name : changed) {
      const auto [wanted, found] = values_[name];
      if (differs(wanted, found))
        return Difference{
            .frame = expected.number, .body = name, .field = "probe", .expected = wanted, .actual = found};
    }
    return std::nullopt;
  }

  bool has_any() const { return !values_.empty(); }
  // Whether both runs kept every frame's notes, from the start.
  bool is_whole() const { return is_whole_; }

 private:
  std::map<std::string, std::array<double, 2>> values_;  // In the expected run, and in the actual one.
  FrameNumber next_frame_ = 0;
  bool is_whole_ = true;
};

}  // namespace restep
