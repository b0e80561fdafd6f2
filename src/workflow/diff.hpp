#pragma once

#include <string>

#include "report/outputs.hpp"
#include "trace/compare.hpp"
#include "workflow/observer.hpp"

namespace restep {

// The arguments of `restep diff`. Each side is a trace, a scene or a CSV table.
struct DiffRequest {
  std::string expected;
  std::string actual;
  Strings tolerance;  // KEY=VALUE
  Strings overrides;  // For `actual`.
  bool partial = false;
  std::string json;  // The caller writes this one. It is here so that it can't replace an input.
  std::string html;
  OutputOptions pictures;                  // Films, and which frames and bodies they and the page show.
  std::string expected_name = "expected";  // In the explanation.
  bool is_review = false;                  // Then equal runs get their `causes`, and no page.
};

struct DiffResult {
  Comparison comparison;
  Strings explanation;  // The first difference, its likely cause, and what was compared.
  Strings causes;       // What differs between the two scenes or machines, even if the runs are equal.
};

// Throws an Error if a side can't be read or run, or if the two have nothing to compare.
DiffResult diff_runs(const DiffRequest& given, const Observer& observer);

}  // namespace restep
