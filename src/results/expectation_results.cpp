#include "results/expectation_results.hpp"

#include <fmt/format.h>

#include <utility>

namespace restep {

std::string describe(RunEnding ending, FrameNumber last_frame) {
  switch (ending) {
    case RunEnding::last_frame: return fmt::format("the run ended at frame {}", last_frame);
    case RunEnding::stop_when: return fmt::format("`stop_when` ended the run at frame {}", last_frame);
    case RunEnding::frames_option: return fmt::format("the run was cut short at frame {}", last_frame);
    case RunEnding::program_quit: return fmt::format("the program ended at frame {}", last_frame);
    case RunEnding::unfinished: return fmt::format("the run broke after frame {}", last_frame);
  }
  unreachable();
}

Verdict ExpectationResults::verdict() const {
  Evidence evidence{.frames = static_cast<std::uint64_t>(last_frame) + 1,
                    .expectations = passed,
                    .ended_as_planned = ending != RunEnding::unfinished};
  const auto leave_out = [&](const Strings& names, const char* how) {
    constexpr std::size_t most_named = 20;
    if (names.empty()) return;
    evidence.left_out.push_back(fmt::format("{} {}, as {}: {}", counted(names.size(), "expectation"), how,
                                            describe(ending, last_frame), first_few(names, most_named)));
  };
  leave_out(skipped, "skipped");
  leave_out(partly_judged, "judged only in part");
  return failures.empty() ? Verdict::from(std::move(evidence)) : Verdict::fail(std::move(evidence));
}

std::vector<Diagnostic> ExpectationResults::messages() const {
  std::vector<Diagnostic> list;
  for (const Failure& failure : failures) list.push_back(failure.diagnostic);
  return list;
}

}  // namespace restep
