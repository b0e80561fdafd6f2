#include "base/text.hpp"

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/csv.hpp"
#include "base/json.hpp"
#include "base/toml.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/play.hpp"

namespace restep {

TEST_CASE("A glob's ? is one character, however many bytes that takes") {
  CHECK(glob_matches("b?ll*", "bäll_2"));
  CHECK(!glob_matches("b??ll", "bäll"));
  CHECK(glob_matches("*a*a*", "banana"));
  CHECK(!glob_matches("*a*a*a*a*a*a*a*a*b", std::string(5000, 'a')));
}

TEST_CASE("A number's shortest text reads back to the same bits") {
  Dice dice(1);
  for (int i = 0; i < 1000; ++i) {
    const double value = dice.between(-1, 1) * std::pow(10, dice.between(-30, 30));
    CHECK(parse_number(shortest(value)) == value);
  }
  CHECK(widen(0.1F) == 0.1);
  for (const char* text : {"", "1,5", "1 m", "--1"}) CHECK(!parse_number(text));
}

TEST_CASE("A suggestion is made only for a near miss") {
  CHECK(did_you_mean("frictoin", {"density", "friction"}) == "; did you mean `friction`?");
  CHECK(did_you_mean("colour", {"density", "friction"}).empty());
}

TEST_CASE("A user's text stays text in a shell, in markup, in TOML and in JSON") {
  CHECK(shell_word("a/b.toml") == "a/b.toml");
  CHECK(shell_word("it's $HOME") == R"('it'\''s $HOME')");
  CHECK(escape_markup("<a href=\"x\">&").find_first_of("<>\"") == std::string::npos);
  const std::string text = "\"quoted\" \\ \n\t é'";
  const SourceFile toml{.text = toml_key(text) + " = " + toml_value(text)};
  CHECK(parse_toml(toml)[text].text == text);
  const SourceFile json{.text = to_json(Node::list({text}))};
  CHECK(parse_json(json).items.at(0).text == text);
}

TEST_CASE("CSV cells may hold separators, quotes and line ends") {
  const SourceFile file{.text = "a, \"b,\"\"c\"\"\nd\" ,\n"};
  std::vector<CsvCell> cells;
  CsvRows rows(file, ',');
  REQUIRE(rows.next(cells));
  REQUIRE(cells.size() == 3);
  CHECK(cells[1].text == "b,\"c\"\nd");
  CHECK(!rows.next(cells));
}

TEST_CASE("An archive that is cut short at any byte is refused") {
  using Value = std::map<std::string, std::vector<std::optional<double>>>;
  const Value value{{"a", {1.5, std::nullopt}}, {"b", {}}};
  const std::string bytes = to_bytes(value);
  CHECK(from_bytes<Value>(bytes) == value);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    CHECK_THROWS_AS(from_bytes<Value>(bytes.substr(0, size)), Error);
}

TEST_CASE("A broken invariant says internal error, and doesn't blame the input") {
  const Scene scene;
  const World world(scene);
  CHECK_THROWS_AS(world.body(7), InternalError);
  CHECK(error_of([&] { world.body(7); }).find("internal error") != std::string::npos);
}

}  // namespace restep
