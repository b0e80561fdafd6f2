#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "base/diagnostic.hpp"
#include "expr/expression.hpp"

namespace restep {

namespace {

double truth(bool holds) { return holds ? 1 : 0; }

double apply(Term::Op op, double a, double b, double c) {
  using enum Term::Op;
  switch (op) {
    case negate: return -a;
    case logical_not: return truth(a == 0);
    case add: return a + b;
    case subtract: return a - b;
    case multiply: return a * b;
    case divide: return a / b;
    case power: return std::pow(a, b);
    case less: return truth(a < b);
    case less_equal: return truth(a <= b);
    case greater: return truth(a > b);
    case greater_equal: return truth(a >= b);
    case equal: return truth(a == b);
    case unequal: return truth(a != b);
    case abs: return std::abs(a);
    case sqrt: return std::sqrt(a);
    case sin: return std::sin(a);
    case cos: return std::cos(a);
    case tan: return std::tan(a);
    case atan2: return std::atan2(a, b);
    case exp: return std::exp(a);
    case floor: return std::floor(a);
    case mod: return a - b * std::floor(a / b);
    case hypot: return std::sqrt(a * a + b * b);
    case deg: return a * std::numbers::pi / 180;
    case near: return truth(std::abs(a - b) <= c);
    case ceil: return std::ceil(a);
    case round: return std::round(a);
    case log: return std::log(a);
    case asin: return std::asin(a);
    case acos: return std::acos(a);
    case clamp: return std::min(std::max(a, b), c);
    default: unreachable();  // `evaluate` handles the operators that don't take plain numbers.
  }
}

double element_of(const std::vector<double>& list, double index, const Term& term) {
  const double whole = std::round(index);
  if (std::abs(index - whole) <= 1e-9 && whole >= 0 && whole < static_cast<double>(list.size()))
    return list[static_cast<std::size_t>(whole)];
  throw ExpressionError(fmt::format("the index {} is out of range: `{}` takes whole numbers from 0 to {}", index,
                                    term.name, list.size() - 1),
                        term.offset);
}

}  // namespace

double evaluate(const Term& term, Scope& scope) {
  using enum Term::Op;
  const auto argument = [&](std::size_t i) { return evaluate(term.arguments[i], scope); };
  switch (term.op) {
    case number: return term.number;
    case name: return scope.look_up(term);
    case call: return scope.call(term);
    case element: return element_of(scope.list(term), argument(0), term);
    case logical_and: return truth(argument(0) != 0 && argument(1) != 0);
    case logical_or: return truth(argument(0) != 0 || argument(1) != 0);
    case choose: return argument(argument(0) != 0 ? 1 : 2);
    case min:
    case max: {
      double best = argument(0);
      for (std::size_t i = 1; i < term.arguments.size(); ++i)
        best = term.op == min ? std::min(best, argument(i)) : std::max(best, argument(i));
      return best;
    }
    default: break;
  }
  std::array<double, 3> values{};
  for (double* value = values.data(); const Term& below : term.arguments)
    *value++ = below.op == number ? below.number : evaluate(below, scope);
  const double result = apply(term.op, values[0], values[1], values[2]);
  if (std::isfinite(result)) return result;
  if (term.op == divide && values[1] == 0) throw ExpressionError("it divides by zero, so the result isn't finite");
  throw ExpressionError(
      term.name.empty() ? "the result isn't finite" : "the result of `" + term.name + "` isn't finite", term.offset);
}

bool any_term(const Term& term, const std::function<bool(const Term&)>& test) {
  return test(term) || std::ranges::any_of(term.arguments, [&](const Term& below) { return any_term(below, test); });
}

}  // namespace restep
