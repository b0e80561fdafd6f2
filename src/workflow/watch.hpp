#pragma once

#include <functional>

#include "workflow/suite.hpp"

namespace restep {

// `test --watch`: tests the scenes, and then again each one whose files change, until it is interrupted. `show` gets
// the latest result of every scene, and how many of them are new.
[[noreturn]] void watch_suite(const SuiteRequest& given, const Observer& observer,
                              const std::function<void(const SuiteResult&, std::size_t rerun)>& show);

}  // namespace restep
