#include "cli/manual_page.hpp"

#include <fmt/format.h>

#include <utility>

namespace restep {

namespace {

constexpr const char* manual_opening = R"(.TH RESTEP 1 "" "restep )" RESTEP_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
restep \- run 2D physics scenes, and test them against golden files
.SH SYNOPSIS
.B restep
.I COMMAND
.RI [ OPTIONS ]
.br
.B restep \-\-version
.SH DESCRIPTION
A scene is a TOML file of bodies, joints, actions and expectations.
.B restep
steps it on Box2D, writes what happened, and checks it against a recorded run, its golden.
Results go to standard output; diagnostics and progress go to standard error.
.PP
To start a project:
.PP
.RS
.EX
restep init && restep test
.EE
.RE
.SH COMMANDS
)";

constexpr const char* manual_closing = R"(.SH EXIT STATUS
.TP
.B 0
All is well.
.TP
.B 1
A check or an expectation failed, or a difference was found.
.TP
.B 2
The call or an input is wrong.
.TP
.B 3
The run broke: a body left the finite range, time or memory ran out, or a file couldn't be written.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.TP
.B CI
A mismatch leaves no new golden beside the old one.
.TP
.B GITHUB_ACTIONS
Failures are also printed as annotations.
.SH FILES
.TP
.I scenes/a/b.toml
A scene. Names that start with _ are includes.
.TP
.IR golden/a/b.trace ", " golden/a/b.txt
Its golden, and a summary of that for people.
.SH SEE ALSO
The manual, in
.I share/doc/restep
under the prefix where restep is installed.
)";

// As one line, which may start with any character.
std::string roff(std::string text) {
  for (const auto& [plain, escaped] :
       {std::pair("\\", "\\e"), {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"\"", "\\(dq"}, {"\n", "\n\\&"}})
    text = replace_all(text, plain, escaped);
  return "\\&" + text;
}

std::string synopsis(const Command& command) {
  std::string line = fmt::format("\\fBrestep {}\\fR", command.name);
  for (const Option& option : command.options) {
    if (!option.is_positional() && !option.required) continue;
    const std::string named = fmt::format("\\fB{} \\fI{}\\fR", roff(split(option.names, ',')[0]), roff(option.value));
    const std::string shown = option.is_positional() ? fmt::format("\\fI{}\\fR", roff(option.names)) : named;
    line += (option.required ? " " + shown : " [" + shown + "]") + (option.is_list() ? "..." : "");
  }
  return line + " [\\fIOPTIONS\\fR]";
}

std::string command_section(const Command& command) {
  std::string text = fmt::format(".SS {}\n{}\n.PP\n{}.\n", command.name, synopsis(command), roff(command.summary));
  for (const Option& option : command.options) {
    text += fmt::format(".TP\n\\f{}{}\\fI {}\\fR\n{}{}\n", option.is_positional() ? 'I' : 'B',
                        roff(replace_all(option.names, ",", ", ")), roff(option.value), roff(option.help),
                        option.is_list() && !option.is_positional() ? " (repeatable)" : "");
  }
  return text + fmt::format(".PP\nExample:\n.RS\n.EX\n{}\n.EE\n.RE\n", roff(command.example));
}

}  // namespace

std::string manual_page(const std::vector<Command>& commands) {
  std::string page = manual_opening;
  for (const Command& command : commands) page += command_section(command);
  return page + manual_closing;
}

}  // namespace restep
