#include "cli/completion.hpp"

#include <fmt/format.h>

#include "report/outputs.hpp"
#include "results/verdict.hpp"

namespace restep {

namespace {

// Between spaces; empty if its value isn't one of a few words.
std::string words_after(const Option& option) {
  if (option.names == "--color") return "auto always never";
  if (option.names == "--format")
    return replace_all(std::string(spelling(OutputFormat{})), " npz", "");  // It needs a file.
  return option.names == "--check" ? "default all " + join(words<Check>(), " ") : "";
}

bool takes_path(const Option& option) {
  return option.is_positional() || option.value == "FILE" || option.value == "DIR" ||
         option.value.find('.') != std::string::npos;
}

constexpr const char* bash_script = R"(# shellcheck shell=bash
_restep() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} offered= typed=
  # Bash splits `--check=go` into three words, unless COMP_WORDBREAKS was changed.
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  elif [[ $current == --*=* ]]; then
    previous=${current%%=*} typed=${current%%=*}= current=${current#*=}
  fi
  if [[ $previous == --check && $current == *,* ]]; then
    typed+=${current%,*}, current=${current##*,}
  fi
  if ((COMP_CWORD == 1)) || [[ $previous == help ]]; then
    offered='@COMMANDS@ --help --version'
  else
    case "${COMP_WORDS[1]} $previous" in
@CASES@    esac
  fi
  mapfile -t COMPREPLY < <(compgen -P "$typed" -W "$offered" -- "$current")
}
# Where nothing is offered, the shell completes file names.
complete -o default -F _restep restep
)";

std::string bash_cases(const Command& command) {
  std::string cases;
  Strings names;
  for (const Option& option : command.options) {
    if (option.is_positional()) continue;
    const std::string offered = words_after(option);
    for (const std::string& name : split(option.names, ',')) {
      names.push_back(name);
      if (!offered.empty()) cases += fmt::format("      '{} {}') offered='{}' ;;\n", command.name, name, offered);
    }
  }
  return cases +
         fmt::format("      '{} '*) [[ $current == -* ]] && offered='{} --help' ;;\n", command.name, join(names, " "));
}

constexpr const char* zsh_script = R"(#compdef restep

if (( CURRENT == 2 )); then
  local -a subcommands=(
@COMMANDS@  )
  _describe command subcommands
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
@CASES@esac
)";

std::string zsh_action(const Option& option) {
  if (const std::string offered = words_after(option); !offered.empty()) return "(" + offered + ")";
  if (option.value == "DIR" || option.names == "DIR") return "_files -/";
  return takes_path(option) ? "_files" : " ";
}

// A specification for _arguments.
std::string zsh_argument(const Option& option, const std::string& name) {
  const std::string again = option.is_list() ? "*" : "";
  if (option.is_positional()) return fmt::format("{}:{}:{}", again, name, zsh_action(option));
  const std::string help = replace_all(replace_all(option.help, "[", "\\["), "]", "\\]");
  const std::string value =
      option.value.empty() ? "" : fmt::format(":{}:{}", replace_all(option.value, ":", "\\:"), zsh_action(option));
  return fmt::format("{}{}[{}]{}", again, name, help, value);
}

std::string zsh_case(const Command& command) {
  std::string text = fmt::format("  {})\n    _arguments '--help[Show the options]'", command.name);
  for (const Option& option : command.options) {
    for (const std::string& name : split(option.names, ','))
      text += " \\\n      " + shell_word(zsh_argument(option, name));
  }
  return text + "\n    ;;\n";
}

std::string fill_script(const char* script, const std::string& commands, const std::string& cases) {
  return replace_all(replace_all(script, "@COMMANDS@", commands), "@CASES@", cases);
}

}  // namespace

std::string bash_completion(const std::vector<Command>& commands) {
  Strings names;
  std::string cases;
  for (const Command& command : commands) {
    names.push_back(command.name);
    cases += bash_cases(command);
  }
  return fill_script(bash_script, join(names, " "), cases);
}

std::string zsh_completion(const std::vector<Command>& commands) {
  std::string described;
  std::string cases;
  for (const Command& command : commands) {
    described += fmt::format("    {}\n", shell_word(command.name + ":" + command.summary));
    cases += zsh_case(command);
  }
  return fill_script(zsh_script, described, cases);
}

}  // namespace restep
