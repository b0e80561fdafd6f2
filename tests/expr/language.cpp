#include <cmath>
#include <numbers>

#include "expr/expression.hpp"
#include "support/catch.hpp"

namespace restep {
namespace {

// Every name is 3, and every call of the world's functions 7.
struct NotingScope : Scope {
  double look_up(const Term& name) override {
    asked += name.full_name() + ";";
    return 3;
  }
  double call(const Term& call) override {
    asked += call.name + "(" + call.arguments[0].name + ");";
    return 7;
  }
  std::string asked;
};

double value_of(const std::string& text) {
  NotingScope scope;
  return evaluate(parse_expression(text), scope);
}

std::string asked_by(const std::string& text) {
  NotingScope scope;
  evaluate(parse_expression(text), scope);
  return scope.asked;
}

ExpressionError error_of(const std::string& text) {
  try {
    return ExpressionError("no error, but " + std::to_string(value_of(text)));
  } catch (const ExpressionError& error) {
    return error;
  }
}

void check_values(std::initializer_list<std::pair<const char*, double>> cases) {
  for (const auto& [text, wanted] : cases) {
    INFO(text);
    CHECK(value_of(text) == within(1e-12, wanted));
  }
}

}  // namespace

TEST_CASE("Operators bind as in mathematics") {
  check_values(
      {{"1 + 2 * 3", 7}, {"(1 + 2) * 3", 9},    {"8 - 3 - 2", 3}, {"8 / 4 / 2", 1},    {"2 ^ 3 ^ 2", 512},
       {"-2 ^ 2", -4},   {"2 ^ -1", 0.5},       {"1 - -1", 2},    {"1 + 1 == 2", 1},   {"2 <= 2", 1},
       {"2 < 2", 0},     {"2 != 3", 1},         {"!0 + 1", 2},    {"1 || 0 && 0", 1},  {"0 ? 1 : 0 ? 2 : 3", 3},
       {"5 && 7", 1},    {"1.5e2 + .5", 150.5}, {"0x10", 16},     {"true + false", 1}, {"(1 < 2) < 2", 1}});
}

TEST_CASE("Functions give what their names say") {
  constexpr double half_turn = std::numbers::pi;
  check_values({{"abs(-2)", 2},
                {"min(3, 1, 2)", 1},
                {"max(3, 1, 4)", 4},
                {"sqrt(9)", 3},
                {"deg(180)", half_turn},
                {"sin(deg(30))", 0.5},
                {"cos(deg(60))", 0.5},
                {"tan(deg(45))", 1},
                {"atan2(1, 0)", half_turn / 2},
                {"log(exp(2))", 2},
                {"floor(-1.5)", -2},
                {"ceil(1.2)", 2},
                {"round(2.5)", 3},
                {"mod(-1, 3)", 2},
                {"hypot(3, 4)", 5},
                {"not(2)", 0},
                {"near(1, 1.5, 0.5)", 1},
                {"near(1, 1.5, 0.4)", 0},
                {"clamp(5, 0, 2)", 2},
                {"asin(1) + acos(0)", half_turn}});
}

TEST_CASE("Only the side that decides is evaluated") {
  CHECK(asked_by("0 && a").empty());
  CHECK(asked_by("a || b") == "a;");
  CHECK(asked_by("a ? b : c") == "a;b;");
}

TEST_CASE("Names and the world's functions are left to the scope") {
  CHECK(asked_by("`my crate`.x + floor.y + floor(1)") == "my crate.x;floor.y;");
  CHECK(asked_by("sum('#enemy', it.mass) + count(\"a*\")") == "sum(#enemy);count(a*);");
}

TEST_CASE("A mistake is refused in words that say how to mend it") {
  const std::vector<std::pair<std::string, std::string>> cases{{"x = 3", "write `==`"},
                                                               {"1,5", "bare comma"},
                                                               {"1 < x < 2", "don't chain"},
                                                               {"a and b", "`&&`"},
                                                               {"5 % 2", "mod(a, b)"},
                                                               {"", "ends where"},
                                                               {"(1", "ends where `)`"},
                                                               {"2 x", "found `x`"},
                                                               {"`crate", "never closed"},
                                                               {"sqr(4)", "`sqrt`"},
                                                               {"near(1, 2)", "takes 3 arguments"},
                                                               {"count(a)", "selector in quotes"},
                                                               {"1e999", "out of range"},
                                                               {"1 / 0", "divides by zero"},
                                                               {"sqrt(-1) < 1", "isn't finite"},
                                                               {"10 ^ 400", "isn't finite"},
                                                               {std::string(2000, '(') + "1", "nested more than"},
                                                               {std::string(2000, '-') + "1", "nested more than"},
                                                               {std::string(4097, '1'), "longer than 4096"}};
  for (const auto& [text, wanted] : cases) {
    const std::string message = error_of(text).what();
    CAPTURE(message, wanted);
    CHECK(message.find(wanted) != std::string::npos);
  }
  CHECK(error_of("1 + sqr(4)").offset == 4);
  CHECK(error_of("ball.x = 3").offset == 7);
}

}  // namespace restep
