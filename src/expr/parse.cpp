#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <iterator>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "expr/expression.hpp"

namespace restep {

namespace {

using Op = Term::Op;

struct Function {
  const char* name;
  Op op;
  std::size_t least = 1;
  std::size_t most = least;
  std::size_t texts = 0;  // Leading arguments that are selectors in quotes.
};

constexpr std::array<Function, 29> functions{{
    {"abs", Op::abs},
    {"min", Op::min, 2, 64},
    {"max", Op::max, 2, 64},
    {"sqrt", Op::sqrt},
    {"sin", Op::sin},
    {"cos", Op::cos},
    {"tan", Op::tan},
    {"atan2", Op::atan2, 2},
    {"exp", Op::exp},
    {"floor", Op::floor},
    {"mod", Op::mod, 2},
    {"hypot", Op::hypot, 2},
    {"not", Op::logical_not},
    {"deg", Op::deg},
    {"near", Op::near, 3},
    {"ceil", Op::ceil},
    {"round", Op::round},
    {"log", Op::log},
    {"asin", Op::asin},
    {"acos", Op::acos},
    {"clamp", Op::clamp, 3},
    {"random", Op::call, 2},
    {"initial", Op::call},
    {"previous", Op::call},
    {"touching", Op::call, 2, 2, 2},
    {"count", Op::call, 1, 1, 1},
    {"sum", Op::call, 2, 2, 1},
    {"least", Op::call, 2, 2, 1},
    {"most", Op::call, 2, 2, 1},
}};

struct Operator {
  std::string_view symbol;
  Op op;
  int level;
};

constexpr int comparison_level = 3;
constexpr std::array<Operator, 12> operators{{
    {"||", Op::logical_or, 1},
    {"&&", Op::logical_and, 2},
    {"<=", Op::less_equal, 3},
    {">=", Op::greater_equal, 3},
    {"==", Op::equal, 3},
    {"!=", Op::unequal, 3},
    {"<", Op::less, 3},
    {">", Op::greater, 3},
    {"+", Op::add, 4},
    {"-", Op::subtract, 4},
    {"*", Op::multiply, 5},
    {"/", Op::divide, 5},
}};

bool in_identifier(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c) ||
         static_cast<unsigned char>(c) >= 0x80;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Term whole() {
    Term term = choice();
    if (!rest().empty()) unexpected("an operator");
    return term;
  }

 private:
  template <class... Terms>
  static Term make(Op op, Terms... arguments) {
    Term term{.op = op};
    (term.arguments.push_back(std::move(arguments)), ...);
    return term;
  }

  std::string_view rest() {
    at_ = static_cast<std::size_t>(trim(text_.substr(at_)).empty() ? std::ssize(text_)
                                                                   : trim(text_.substr(at_)).data() - text_.data());
    return text_.substr(at_);
  }
  bool take(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }
  void expect(std::string_view symbol) {
    if (!take(symbol)) unexpected(fmt::format("`{}`", symbol));
  }
  [[noreturn]] void fail(const std::string& message) const { throw ExpressionError(message, at_); }

  [[noreturn]] void unexpected(const std::string& wanted) {
    if (rest().empty()) fail(fmt::format("the expression ends where {} should follow", wanted));
    const std::size_t start = at_;
    std::string found = identifier();
    at_ = start;
    if (found.empty()) found = rest().substr(0, 1);
    if (found == "=") fail("`=` doesn't compare; write `==`");
    if (found == ",") fail(fmt::format("a bare comma in `{}`; write decimals with a point", text_.substr(0, 60)));
    if (found == "&" || found == "and") fail("write `&&` for \"and\"");
    if (found == "|" || found == "or") fail("write `||` for \"or\"");
    if (found == "%") fail("there is no `%`; write mod(a, b)");
    fail(fmt::format("found `{}` where {} should be", found, wanted));
  }

  void descend() {
    if (++depth_ > 2 * limit::expression_depth)
      fail(fmt::format("the expression is nested more than {} deep", limit::expression_depth));
  }

  Term choice() {
    descend();
    Term term = binary(1);
    if (take("?")) {
      Term yes = choice();
      expect(":");
      term = make(Op::choose, std::move(term), std::move(yes), choice());
    }
    --depth_;
    return term;
  }

  Term binary(int level) {
    Term left = unary();
    for (int last_level = 0;;) {
      const std::string_view next = rest();
      const auto* found =
          std::ranges::find_if(operators, [&](const Operator& o) { return next.starts_with(o.symbol); });
      if (found == operators.end() || found->level < level) return left;
      if (found->level == comparison_level && last_level == comparison_level) {
        fail(fmt::format("comparisons don't chain; write `a {0} b && b {0} c`", found->symbol));
      }
      at_ += found->symbol.size();
      last_level = found->level;
      left = make(found->op, std::move(left), binary(found->level + 1));
    }
  }

  Term unary() {
    descend();
    Term term;
    if (take("-")) {
      term = make(Op::negate, unary());
    } else if (take("!")) {
      term = make(Op::logical_not, unary());
    } else if (take("+")) {
      term = unary();
    } else {
      term = primary();
      if (take("^")) term = make(Op::power, std::move(term), unary());
    }
    --depth_;
    return term;
  }

  Term primary() {
    if (take("(")) {
      Term term = choice();
      expect(")");
      return term;
    }
    const std::string_view next = rest();
    if (!next.empty() && (is_digit(next[0]) || next[0] == '.')) return number();
    const bool quoted = next.starts_with('`');
    Term term{.op = Op::name, .offset = at_};
    term.name = quoted ? enclosed() : identifier();
    if (term.name.empty()) unexpected("a number or a name");
    if (!quoted && take("(")) return call(std::move(term));
    if (take("[")) {
      term.op = Op::element;
      term.arguments.push_back(choice());
      expect("]");
    } else if (take(".")) {
      term.property = identifier();
      if (term.name == "marker" && rest().starts_with('`')) term.property = enclosed();
      if (term.property.empty()) unexpected("a property");
      if (term.name == "marker" && take(".")) term.property += "." + identifier();
    } else if (!quoted && (lower(term.name) == "true" || lower(term.name) == "false")) {
      return {.number = lower(term.name) == "true" ? 1.0 : 0.0};
    }
    return term;
  }

  Term number() {
    Term term;
    const bool is_hex = take("0x");
    const std::string_view next = text_.substr(at_);
    const auto [end, error] = std::from_chars(next.begin(), next.end(), term.number,
                                              is_hex ? std::chars_format::hex : std::chars_format::general);
    if (error != std::errc()) fail("this number is malformed or out of range");
    at_ += static_cast<std::size_t>(end - next.begin());
    return term;
  }

  std::string identifier() {
    const std::string_view next = rest();
    std::string name(next.begin(), std::ranges::find_if_not(next, in_identifier));
    name.resize(std::min(name.size(), name.find("\u00a0")));
    at_ += name.size();
    return name;
  }

  std::string enclosed() {
    const std::size_t end = text_.find(text_[at_], at_ + 1);
    if (end == std::string_view::npos) fail(fmt::format("this {} is never closed", text_[at_]));
    const std::size_t start = at_ + 1;
    at_ = end + 1;
    return std::string(text_.substr(start, end - start));
  }

  Term call(Term term) {
    const auto* function = std::ranges::find(functions, term.name, &Function::name);
    if (function == functions.end()) {
      Strings names;
      for (const Function& known : functions) names.emplace_back(known.name);
      throw ExpressionError(fmt::format("there is no function `{}`{}", term.name, did_you_mean(term.name, names)),
                            term.offset);
    }
    term.op = function->op;
    if (term.name == "random") term.number = draws_++;
    while (!take(")")) {
      if (!term.arguments.empty() && !take(",")) unexpected("`,` or `)`");
      if (term.arguments.size() >= function->texts) {
        term.arguments.push_back(choice());
        continue;
      }
      if (!rest().starts_with('"') && !rest().starts_with('\'')) unexpected("a selector in quotes");
      const std::size_t offset = at_;
      term.arguments.push_back({.op = Op::text, .name = enclosed(), .offset = offset});
    }
    if (term.arguments.size() < function->least || term.arguments.size() > function->most) {
      throw ExpressionError(fmt::format("`{}` takes {}{}", term.name, counted(function->least, "argument"),
                                        function->most > function->least ? " or more" : ""),
                            term.offset);
    }
    return term;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int depth_ = 0;
  int draws_ = 0;
};

}  // namespace

Term parse_expression(std::string_view text) {
  if (display_width(text) > limit::expression_length) {
    throw ExpressionError(fmt::format("the expression is longer than {} characters", limit::expression_length));
  }
  return Parser(text).whole();
}

std::string replace_name(std::string text, std::string_view name, const std::string& replacement) {
  std::set<std::size_t, std::greater<>> offsets;
  try {
    any_term(parse_expression(text), [&](const Term& term) {
      if (term.op == Op::name && term.full_name() == name) offsets.insert(term.offset);
      return false;
    });
  } catch (const ExpressionError&) {
    return text;
  }
  for (const std::size_t offset : offsets)
    text.replace(offset, name.size() + (text[offset] == '`' ? 2 : 0), replacement);
  return text;
}

}  // namespace restep
