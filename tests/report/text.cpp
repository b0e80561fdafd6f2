#include <pugixml.hpp>
#include <string>

#include "base/csv.hpp"
#include "report/suite/verdict_text.hpp"
#include "report/text_grid.hpp"
#include "support/catch.hpp"

namespace restep {

TEST_CASE("A CSV cell never runs in a spreadsheet, and its guard can be taken off") {
  CHECK(csv_cell("a,\"b\"") == R"("a,""b""")");
  for (const std::string text : {"=1+1", "-x", "@a", "'=1"}) {
    CHECK(csv_cell(text) == "'" + text);
    CHECK(without_formula_guard(csv_cell(text)) == text);
  }
}

TEST_CASE("A table's columns line up, and its cells stay text") {
  const TextGrid grid{.columns = {{"name", true}, {"ms"}}, .rows = {{"ä|<b>", "1"}, {"c", "200"}}};
  CHECK(aligned_table(grid) == "name    ms\nä|<b>    1\nc      200\n");
  CHECK(markdown_table(grid).find("ä|") == std::string::npos);
  CHECK(html_table(grid).find("<b>") == std::string::npos);
}

TEST_CASE("JUnit tells a pass, a failure, an error and a skip apart") {
  const std::string name = "a<&\"b.toml";
  const SuiteResult suite{
      .scenes = {
          {.scene = name,
           .checks = {{.verdict = Verdict::from({.frames = 9, .expectations = 1, .ended_as_planned = true})}}},
          {.scene = "b", .exit = Exit::failed, .checks = {{.verdict = Verdict::fail(), .details = {"]]> \x01"}}}},
          {.scene = "c", .exit = Exit::broke, .diagnostics = {{.message = "crashed"}}},
          {.scene = "d", .checks = {{}}}}};
  pugi::xml_document xml;
  REQUIRE(xml.load_string(to_junit(suite).c_str()));
  CHECK(xml.select_node("//testcase").node().attribute("name").value() == name);
  for (const char* query : {"//testcase[2]/failure", "//testcase[3]/error", "//testcase[4]/skipped"})
    CHECK(xml.select_nodes(query).size() == 1);
  CHECK(xml.select_nodes("//testcase[1]/*").empty());
  CHECK(suite.exit() == Exit::broke);
}

TEST_CASE("A verdict passes only with frames, something judged in them, and a planned end") {
  CHECK(Verdict().outcome() == Outcome::skip);
  CHECK(Verdict::from({.frames = 9, .values = {"x"}, .ended_as_planned = true}).passed());
  CHECK(Verdict::from({.frames = 9, .ended_as_planned = true}).outcome() == Outcome::skip);
  CHECK(Verdict::from({.expectations = 1, .ended_as_planned = true}).outcome() == Outcome::skip);
  CHECK(Verdict::from({.frames = 9, .expectations = 1}).failed());
}

TEST_CASE("Markdown stays below GitHub's limit, and says what it left out") {
  SuiteResult suite;
  for (int i = 0; i < 5000; ++i) {
    suite.scenes.push_back({.scene = std::string(300, 'a'),
                            .exit = Exit::failed,
                            .checks = {{.verdict = Verdict::fail({.left_out = {std::string(300, 'b')}}),
                                        .details = {std::string(i == 0 ? 2'000'000 : 900, 'c')}}}});
  }
  const std::string text = to_markdown(suite);
  CHECK(text.size() < std::size_t{1} << 20);
  for (const char* part : {"5000 failed", "### FAIL", "more failures left out", "more rows left out", "</details>"})
    CHECK(text.find(part) != std::string::npos);
}

}  // namespace restep
