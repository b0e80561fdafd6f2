#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scene/fields/field.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// Stands in a name for a number that isn't known until the run.
constexpr char any_number = '\x01';

// Turns a scene's nodes into values. As it is, it knows constants only; the simulation extends it with its state.
class EvalContext : public Scope {
 public:
  explicit EvalContext(const Scene& source, Problems* sink = nullptr) : scene(source), problems(sink) {}

  // NaN for what must wait for the run.
  double number(const Node& node);
  // With each {expression} filled in.
  std::string text(const Node& node);
  FrameNumber time(const Node& node);
  Formula formula(const Node& node);
  // Runs `step`. With `problems`, a refusal is kept there and sets `failed`.
  void attempt(const std::function<void()>& step);

  double look_up(const Term& name) override;
  double call(const Term& call) override;
  const std::vector<double>& list(const Term& name) override;
  // Whether the term reads only what is known at load.
  bool is_constant(const Term& term) const;
  bool is_constant_name(const Term& name) const;

  const Scene& scene;
  Problems* problems;
  bool failed = false;
  bool is_running = false;  // The scene is loaded, so its nodes stay where they are.
  bool in_action = false;   // There `n` counts firings.
  Indices indices;
  std::string_view key;  // The one being read, for messages.
  // What random() depends on, besides the seed and the indices.
  std::uint64_t subject = 0;
  std::uint64_t place = 0;
  std::uint64_t firing = 0;

  // While an action or query is loaded, values that depend on the run are noted here instead of being refused.
  std::vector<Formula>* deferred = nullptr;
  std::optional<Location> first_time_in_frames;
  std::optional<Location> first_time_in_seconds;
  std::optional<Location> first_thin_shape;

 protected:
  const double* param(const Term& name) const;

 private:
  double value_of(const std::string& expression, const Location& at);
  Formula parse(const std::string& expression, const Location& at) const;
};

// Puts the caret on the place in the expression, where the text on the line allows it.
[[noreturn]] void refuse_expression(const Formula& formula, const ExpressionError& error);

// " (where i = 0, j = 2)", to end a message about one copy of a repeated table. Empty if the table isn't repeated.
std::string which_copy(const Indices& indices);

}  // namespace restep
