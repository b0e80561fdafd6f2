#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"

namespace restep {

// How a long piece of work tells its caller what is happening. Nothing in this folder prints.
struct Observer {
  std::function<void(const std::vector<Diagnostic>&)> warn = [](const auto& /*warnings*/) {};
  std::function<void(const std::string& line)> say = [](const auto& /*line*/) {};
  std::function<void(std::uint64_t done, std::uint64_t total)> progress = [](auto... /*counts*/) {};
};

}  // namespace restep
