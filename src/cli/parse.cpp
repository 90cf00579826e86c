#include "cli/parse.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/subprocess.h"
#include "cli/manual.h"

namespace dwell {
namespace {

std::string last_name(const Option& option) { return option.names.substr(option.names.rfind(',') + 1); }

size_t edit_distance(const std::string& from, const std::string& to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)});
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

// A question that offers the known word nearest to a mistyped one, if any is near.
std::optional<std::string> suggestion(const std::string& typed, const std::vector<std::string>& known) {
  const auto nearest =
      std::ranges::min_element(known, {}, [&](const auto& word) { return edit_distance(typed, word); });
  if (nearest == known.end() || edit_distance(typed, *nearest) > 2) return std::nullopt;
  return fmt::format("did you mean '{}'?", *nearest);
}

void print_overview(const std::vector<Command>& commands) {
  fmt::print(
      "dwell says where a native program spends its time and memory, and who called it.\n\n"
      "Usage: dwell [RECORD OPTIONS] -- CMD...\n"
      "       dwell COMMAND [OPTIONS]\n"
      "       dwell --version | --generate man|bash|zsh|fish\n\nCommands:\n");
  for (const Command& command : commands) fmt::print("  {:<11}{}\n", command.name, command.summary);
  fmt::print("\nExample:\n  dwell -- ./my_program input.txt\n\n'dwell COMMAND --help' lists a command's options.\n");
}

[[noreturn]] void reject_command(const std::vector<Command>& commands, const std::string& typed) {
  std::vector<std::string> names;
  names.reserve(commands.size());
  for (const Command& command : commands) names.push_back(command.name);
  if (find_program(typed)) fail("'{0}' is not a command; to profile that program, type: dwell -- {0}", typed);
  fail("'{}' is not a command; {}", typed, suggestion(typed, names).value_or("see 'dwell --help'"));
}

[[noreturn]] void reject_argument(const Command& command, const std::string& typed) {
  std::vector<std::string> names;
  names.reserve(command.options.size());
  for (const Option& option : command.options) names.push_back(last_name(option));
  const std::string advice =
      suggestion(typed.substr(0, typed.find('=')), names).value_or(fmt::format("see 'dwell {} --help'", command.name));
  fail("{} does not take '{}'; {}", command.name, typed, advice);
}

CLI::Option* declare(CLI::App& app, const Option& option) {
  const bool positional = option.names.front() != '-';
  if (!positional && option.value_name.empty()) return app.add_flag(option.names, option.help);
  CLI::Option* declared =
      app.add_option(option.names)->description(help_with_choices(option))->type_name(option.value_name);
  if (option.arity == Arity::kAny || option.arity == Arity::kAtLeastOne) {
    declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (positional) declared->expected(1, -1)->allow_extra_args();
  }
  return declared->required(option.arity == Arity::kRequired || option.arity == Arity::kAtLeastOne);
}

void check_choices(const Option& option, const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    if (option.choices.empty() || std::ranges::count(option.choices, value) != 0) continue;
    fail("{} takes one of {}, not '{}'", last_name(option), fmt::join(option.choices, ", "), value);
  }
}

// Takes another program's words off the end. CLI11 would look into them, and split any in square brackets.
std::vector<std::string> take_command_line(const Command& command, std::vector<std::string>& words) {
  size_t own = 0;
  while (own < words.size() && words[own].starts_with('-') && words[own] != "--") {
    const std::string& word = words[own];
    const auto option = std::ranges::find_if(command.options, [&](const Option& known) {
      return last_name(known) == word || known.names.starts_with(word + ",");
    });
    own += option != command.options.end() && !option->value_name.empty() ? 2 : 1;
  }
  if (own >= words.size()) return {};
  std::vector<std::string> rest(words.begin() + own + (words[own] == "--" ? 1 : 0), words.end());
  words.resize(own);
  return rest;
}

Invocation parse_options(const Command& command, std::vector<std::string> words) {
  Invocation invocation{&command, {}};
  if (const auto rest = command.takes_command_line ? take_command_line(command, words) : std::vector<std::string>();
      !rest.empty()) {
    invocation.arguments.set(command.options.back().names, rest);
  }
  CLI::App app(command.summary, "dwell " + command.name);
  app.footer(fmt::format("Examples:\n  {}", fmt::join(command.examples, "\n  ")));
  app.allow_extras();
  std::vector<CLI::Option*> declared;
  declared.reserve(command.options.size());
  for (const Option& option : command.options) declared.push_back(declare(app, option));
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return {};
  } catch (const CLI::ParseError& error) {
    fail("{}; see 'dwell {} --help'", error.what(), command.name);
  }
  for (const std::string& extra : app.remaining()) {
    if (extra != "--") reject_argument(command, extra);
  }

  for (size_t i = 0; i < declared.size(); ++i) {
    if (declared[i]->count() == 0) continue;
    check_choices(command.options[i], declared[i]->results());
    invocation.arguments.set(last_name(command.options[i]), declared[i]->results());
  }
  return invocation;
}

}  // namespace

Invocation parse_command_line(const std::vector<Command>& commands, std::vector<std::string> words) {
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  if (words.empty() || words[0] == "help" || words[0] == "--help" || words[0] == "-h") {
    print_overview(commands);
    return {};
  }
  if (words[0] == "--version") {
    fmt::print("dwell {}\n", DWELL_VERSION);
    return {};
  }
  if (words[0] == "--generate") {
    fmt::print("{}", generate_help(commands, words.size() == 2 ? words[1] : ""));
    return {};
  }
  if (words[0].starts_with('-')) words.insert(words.begin(), "record");
  const auto command = std::ranges::find(commands, words[0], &Command::name);
  if (command == commands.end()) reject_command(commands, words[0]);
  words.erase(words.begin());
  return parse_options(*command, std::move(words));
}

}  // namespace dwell
