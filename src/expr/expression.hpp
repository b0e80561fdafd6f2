#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace restep {

struct Term {
  enum class Op : std::uint8_t {
    number,
    text,
    name,
    call,
    element,  // name[index]
    negate,
    logical_not,
    add,
    subtract,
    multiply,
    divide,
    power,
    less,
    less_equal,
    greater,
    greater_equal,
    equal,
    unequal,
    logical_and,
    logical_or,
    choose,
    // Functions of numbers alone.
    abs,
    min,
    max,
    sqrt,
    sin,
    cos,
    tan,
    atan2,
    exp,
    floor,
    mod,
    hypot,
    deg,
    near,
    ceil,
    round,
    log,
    asin,
    acos,
    clamp,
  };
  Op op = Op::number;
  double number = 0;     // For a call of `random`, how many stand before it.
  std::string name;      // A name, a function's name, or a text's content.
  std::string property;  // After the first dot, if there is one.
  std::vector<Term> arguments;
  std::size_t offset = 0;  // In the expression's text.

  // What a name stands for. The Scope that first reads it may note that here, to look it up only once.
  struct Meaning {
    std::uint8_t kind = 0;  // 0 until then.
    std::uint32_t subject = 0;
    std::uint32_t property = 0;
  };
  mutable Meaning meaning;

  // As in `marker.exit.x`.
  bool is_marker() const { return name == "marker" && property.find('.') != std::string::npos; }
  // "ball.x"
  std::string full_name() const { return property.empty() ? name : name + "." + property; }
};

// It has no place in a file; whoever holds the expression adds that.
struct ExpressionError : std::runtime_error {
  explicit ExpressionError(const std::string& message, std::size_t where = 0)
      : std::runtime_error(message), offset(where) {}
  std::size_t offset;
};

// What an expression reads doesn't exist at the moment.
struct MissingSubject : ExpressionError {
  using ExpressionError::ExpressionError;
};

// All that the language knows of the world.
class Scope {
 public:
  virtual ~Scope() = default;
  virtual double look_up(const Term& name) = 0;
  // random, touching, initial, previous, count, sum, least and most, whose arguments are left unevaluated.
  virtual double call(const Term& call) = 0;
  virtual const std::vector<double>& list(const Term& name) {
    throw ExpressionError("`" + name.name + "` isn't a list under [params]", name.offset);
  }
};

Term parse_expression(std::string_view text);
double evaluate(const Term& term, Scope& scope);
// Replaces each use of a plain name, such as `t`. Text that isn't an expression stays as it is.
std::string replace_name(std::string text, std::string_view name, const std::string& replacement);
// Whether `test` holds for the term or any below it.
bool any_term(const Term& term, const std::function<bool(const Term&)>& test);

}  // namespace restep
