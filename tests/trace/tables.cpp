// Another program's table is read as it comes, and what is ambiguous is refused.

#include <string>
#include <tuple>

#include "support/catch.hpp"
#include "support/folder.hpp"
#include "trace/csv_source.hpp"

namespace restep {

TEST_CASE("A table reads the same however it was saved") {
  const std::string table = GENERATE(values<std::string>({
      "frame,body,x,y\n0,=a b,1234.5,-0.001\n1,=a b,1234.75,-0.001\n",
      "frame,body,x,y\n0,'=a b,1234.5,-0.001\n1,'=a b,1234.75,-0.001\n",
      "Y,Note,Body,X (m),FRAME\n-1e-3,,=a b,1234.75,1\n-1E-03,hi,=a b,+1234.5,0.0\n",
      "step,name,pos_x,Position.Y\n0,=a b,1234.5,-0.001\n1,=a b,1234.75,-0.001\n",
      "time,body,x,awake\n0,=a b,1234.5,TRUE\n0.100,=a b,1234.75,yes\n",
      "frame;body;x;y\n0;=a b;1234,5;-0,001\n1;=a b;1234,75;-0,001\n",
      "frame;body;x;y\n0;=a b;1.234,5;−0,001\n1;=a b;1.234,75;−0,001\n",
      "frame\tbody\tx\ty\n0\t=a b\t1234.5\t-0.001\n1\t=a b\t1234.75\t-0.001\n",
      "frame   body   x   y\n0   \"=a b\"   1234.5   -0.001\n1   \"=a b\"   1234.75   -0.001\n",
      "\uFEFFframe,body,x,y\r\n0,=a b,1234.5,-0.001\r\n1,=a b,1234.75,-0.001\r\n",
      "Frame, by \"frame\n\nframe,body,x,y\n,,,\n\n0,=a b,1234.5,-0.001\n,,,\n\n1,=a b,1234.75,-0.001\n,,,\n\n# the "
      "end\n",
      "frame,body,x,y\n,,m,m\n0,=a b,1234.5,-0.001\n1,=a b,1234.75,-0.001\n",
      "frame,body,x,y\n0,=a b,1234.5,-0.001\n1,=a b,1234.75,-0.001\nframe,body,x,y\n0,=a b,1234.5,-0.001\n1,=a "
      "b,1234.75,-0.001\n",
  }));
  CAPTURE(table);
  const Folder folder;
  CsvSource source(folder.write("game.csv", table), 10);
  for (const FrameNumber number : {0, 1}) {
    const Frame* frame = source.next();
    REQUIRE(frame != nullptr);
    REQUIRE(frame->ids.size() == 1);
    CHECK(frame->number == number);
    CHECK(source.entities()[frame->ids[0]].name == "=a b");
    CHECK(frame->states[0].values[BodyState::x] == (number == 0 ? 1234.5F : 1234.75F));
    if (has(source.fields(), BodyState::y)) CHECK(frame->states[0].values[BodyState::y] == -0.001F);
  }
  CHECK(source.next() == nullptr);
}

TEST_CASE("An ambiguous or broken table is refused at its line") {
  using Row = std::tuple<std::string, int, std::string>;
  const Row row = GENERATE(values<Row>({
      {"0,a,1,2\n", 1, "no header"},
      {"frame,body,x\n", 1, "no rows"},
      {"title\nframe,x,y\n0,1,2\n", 2, "`body` column"},
      {"body,x\na,1\n", 1, "`frame` or a `time`"},
      {"frame,body,x,X\n0,a,1,2\n", 1, "both `X`"},
      {"frame,body,angle (deg)\n0,a,90\n", 1, "radians"},
      {"frame,body,angle\n,,°\n0,a,90\n", 2, "radians"},
      {"frame,body,x,y\n0,=a b,1234,5,-0,001\n1,=a b,1234,75,-0,001\n", 2, "needs quotes"},
      {"frame;body;x;y\n0;=a b;1234,5;-0,001\n1;=a b;1234.75;-0,001\n", 3, "different decimal marks"},
      {"frame\tbody\tx\n0\ta\t1,234\n", 2, "decimals or thousands"},
      {"frame,body,x,y\n0,=a b,1234.5,-0.001\n1,=a b,12 m,-0.001\n", 3, "needs a number"},
      {"frame,body,x,y\n0,=a b,1234.5,-0.001\n1,=a b,1234.75,-0.001\n2,=a b,12", 4, "ends before its `y`"},
      {"frame,body,x,y\n0,=a b,1234.5,-0.001\n1,=a b,1234.75,-0.001\n2,\"a,1,2\n", 4, "never closed"},
      {"frame,body,x,y\n0,=a b,1234.5,-0.001\n1,=a b,1234.75,-0.001\n1,=a b,0,0\n", 4, "line 3 has other values"},
      {"frame,body,x,y\n0,=a b,1234.5,-0.001\n1,=a b,1234.75,-0.001\n1.5,=a b,0,0\n", 4, "whole numbers"},
      {"time,body,x\n0.05,a,1\n", 2, "between two frames at 10 Hz"},
  }));
  const auto& [text, line, words] = row;
  const Folder folder;
  try {
    const CsvSource source(folder.write("game.csv", text), 10);
    FAIL("it was read");
  } catch (const Error& error) {
    CAPTURE(error.text());
    CHECK(error.diagnostics[0].line == line);
    CHECK(error.diagnostics[0].message.find(words) != std::string::npos);
  }
}

}  // namespace restep
