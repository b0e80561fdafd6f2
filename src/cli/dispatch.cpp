#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "base/io/files.hpp"
#include "base/toml.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "program/process.hpp"
#include "run/platform.hpp"
#include "trace/summary.hpp"

namespace restep {

namespace {

// CLI11 would read numbers by the locale, and take "0x10" or "1e3x".
double number_for(const Option& option, const std::string& text, bool whole) {
  const std::optional<double> value = parse_number(trim(text));
  const std::string name = split(option.names, ',').back();
  if (!value || (whole && *value != std::floor(*value)))
    refuse("{} takes {}, not `{}`", name, whole ? "a whole number" : "a number", text);
  if (!(*value >= option.low)) refuse("{} must be {} or more, not {}", name, shortest(option.low), text);
  if (*value > option.high) refuse("{} must be {} or less, not {}", name, shortest(option.high), text);
  return *value;
}

void add_option(CLI::App& app, const Option& option) {
  const auto add = [&]<class Value>(Value* slot) {
    if constexpr (std::is_same_v<Value, bool>) {
      return app.add_flag_callback(option.names, [slot] { *slot = true; }, option.help);
    } else {
      return app.add_option(
          option.names,
          [&option, slot](Strings texts) {
            // However standard output is spelled, the commands know it as "-" and keep their own text out of it.
            for (std::string& text : texts) {
              if ((option.value == "FILE" || option.value == "SCENE") && descriptor_named_by(text) == 1) text = "-";
            }
            if (std::ranges::count(texts, "") != 0) refuse("{} can't be empty", split(option.names, ',').back());
            if constexpr (std::is_same_v<Value, Strings>) {
              for (const std::string& text : texts)
                slot->push_back(option.sets.empty() ? text : option.sets + "=" + toml_value(text));
            } else if constexpr (std::is_same_v<Value, std::string>) {
              *slot = texts.back();
            } else {
              using Number = std::conditional_t<std::is_same_v<Value, std::optional<double>>, double, std::int64_t>;
              if (const std::string text = lower(trim(texts.back()));
                  option.seconds != nullptr && text.ends_with('s')) {
                *option.seconds =
                    number_for({.names = option.names, .high = 1e7}, text.substr(0, text.size() - 1), false);
                return true;
              }
              *slot = static_cast<Number>(number_for(option, texts.back(), std::is_integral_v<Number>));
            }
            return true;
          },
          option.help + (option.seconds != nullptr ? "; or a time such as 2s" : ""));
    }
  };
  CLI::Option* added = std::visit(add, option.slot)->required(option.required);
  if (!std::holds_alternative<bool*>(option.slot)) added->type_name(option.value);
  if (option.help.empty()) added->group("");
  if (!option.is_list()) return;
  if (!option.is_positional()) {
    added->take_all();
  } else {
    added->expected(1, -1)->allow_extra_args();
  }
}

Exit run_with(const Command& command, Strings arguments) {
  std::string color;
  bool allows_programs = false;
  const Options options = command.options + common_options(command, color, allows_programs);
  const auto rest = std::ranges::find(options, true, &Option::takes_rest);
  const auto dashes = rest != options.end() ? std::ranges::find(arguments, "--") : arguments.end();
  const Strings untouched(dashes + (dashes != arguments.end() ? 1 : 0), arguments.end());
  arguments.erase(dashes, arguments.end());
  CLI::App app(command.summary, "restep " + command.name);
  app.footer("Example:\n  " + command.example);
  app.allow_extras();
  Strings names;
  for (const Option& option : options) {
    add_option(app, option);
    names.push_back(split(option.names, ',').back());
  }
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return Exit::ok;
  } catch (const CLI::ParseError& error) {
    refuse("{}; see `restep {} --help`", error.what(), command.name);
  }
  for (const std::string& extra : app.remaining()) {
    if (extra != "--")
      refuse("`restep {}` doesn't take `{}`{}", command.name, extra, did_you_mean(split(extra, '=')[0], names));
  }
  for (const std::string& word : untouched) std::get<Strings*>(rest->slot)->push_back(word);
  if (allows_programs) allow_programs();
  choose_color(color);
  return command.run();
}

std::string overview() {
  std::string text =
      "restep tests 2D physics: your own Box2D game, your levels, or scenes written in TOML.\n\n"
      "Usage: restep COMMAND [OPTIONS]\n";
  for (const CommandGroup& group : command_groups()) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Command& command : group.commands) {
      if (!command.summary.empty()) text += fmt::format("  {:10} {}\n", command.name, command.summary);
    }
  }
  return text +
         "\nEach has --help. `restep --version` names the engine and its arithmetic.\n\nExamples:\n"
         "  restep init && restep test\n  restep record --test tests/level_1.toml -- ./game\n";
}

}  // namespace

Exit dispatch(const Strings& arguments) {
  const std::vector<Command> commands = all_commands();
  Strings rest = arguments;
  // --color may stand before the command.
  const std::size_t leading =
      !rest.empty() && rest[0].starts_with("--color") ? 1 + (rest[0] == "--color" ? 1U : 0U) : 0;
  if (rest.size() <= leading) {
    print_stderr(overview());
    return Exit::bad_input;
  }
  const std::string name = rest[leading];
  rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(leading));
  if (name == "help" && rest.size() == 1) return dispatch({rest[0], "--help"});
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    print(name == "--version" ? fmt::format("restep {}\n{}\n", this_platform().program, describe(this_platform()))
                              : overview());
    return Exit::ok;
  }
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command != commands.end()) return run_with(*command, std::move(rest));
  Strings names;
  for (const Command& known : commands) names.push_back(known.name);
  const std::string hint = name.ends_with(".toml") ? fmt::format("; did you mean `restep run {}`?", shell_word(name))
                                                   : did_you_mean(name, names);
  refuse("there is no command `{}`{}", name, hint.empty() ? "; see `restep --help`" : hint);
}

}  // namespace restep
