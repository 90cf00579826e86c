#include "cli/manual.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "base/text.h"

namespace dwell {
namespace {

// "-o" and "--output"; none for a positional argument.
std::vector<std::string> spellings(const Option& option) {
  std::vector<std::string> all;
  std::istringstream names(option.names);
  for (std::string name; std::getline(names, name, ',') && name.starts_with('-');) all.push_back(name);
  return all;
}

// With a backslash before each of the `special` characters.
std::string backslashed(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

// The leading \& keeps a line from being read as a request.
std::string roff(std::string_view text) { return "\\&" + backslashed(text, "\\-"); }

std::string man_page(const std::vector<Command>& commands) {
  std::string page = R"(.TH DWELL 1
.nh
.ad l
.SH NAME
dwell \- say where a native program spends its time and memory, and who called it
.SH SYNOPSIS
.B dwell
[\fIRECORD OPTIONS\fR] \-\- \fICMD\fR...
.br
.B dwell
\fICOMMAND\fR [\fIOPTIONS\fR]
.SH COMMANDS
)";
  for (const Command& command : commands) {
    page += fmt::format(".SS dwell {}\n{}.\n", command.name, roff(command.summary));
    for (const Option& option : command.options) {
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.names), roff(option.value_name),
                          roff(help_with_choices(option)));
    }
    for (const std::string& example : command.examples) page += fmt::format(".PP\n$ {}\n", roff(example));
  }
  return page + R"(.SH EXIT STATUS
0 for success, 1 for a "no", and 2 for bad usage or input.
.B record
gives the program's status, 125 for its own failure, and 126 or 127 as a shell does.
)";
}

std::string bash_completions(const std::vector<Command>& commands) {
  std::string names;
  std::string choices;
  std::string options;
  for (const Command& command : commands) {
    names += command.name + " ";
    std::string words;
    for (const Option& option : command.options) {
      for (const std::string& name : spellings(option)) {
        words += name + " ";
        if (option.choices.empty()) continue;
        choices += fmt::format("    '{} {}') words='{}' ;;\n", command.name, name, fmt::join(option.choices, " "));
      }
    }
    options += fmt::format("    '{} '*) [[ $word == -* ]] && words='{}--help' ;;\n", command.name, words);
  }
  return fmt::format(R"(_dwell() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} words=
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]] && return
  [[ $command == -* ]] && command=record
  case "$command ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}{}  esac
  [[ $COMP_CWORD == 1 && $word != -* ]] && words='{}'
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _dwell dwell
)",
                     choices, options, names);
}

std::string zsh_completions(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += " " + shell_quoted(command.name + ":" + command.summary);
    cases += fmt::format("  {}) _arguments -S", command.name);
    for (const Option& option : command.options) {
      const std::string values =
          option.choices.empty() ? "_files" : fmt::format("({})", fmt::join(option.choices, " "));
      const std::string value = option.value_name.empty() ? "" : fmt::format(":{}:{}", option.value_name, values);
      for (const std::string& name : spellings(option)) {
        cases += " " + shell_quoted(fmt::format("{}[{}]{}", name, backslashed(option.help, "[]\\"), value));
      }
    }
    cases += command.takes_command_line ? " '*::command:_normal' ;;\n" : " '*:file:_files' ;;\n";
  }
  return fmt::format(R"(#compdef dwell
local -a names=({})
local name=record
if [[ $words[2] != -* ]]; then
  (( CURRENT == 2 )) && {{ _describe command names; return }}
  name=$words[2]
  shift words
  (( CURRENT-- ))
fi
case $name in
{}esac
)",
                     names, cases);
}

std::string fish_completions(const std::vector<Command>& commands) {
  const auto quoted = [](std::string_view text) { return "'" + backslashed(text, "'\\") + "'"; };
  std::string lines;
  for (const Command& command : commands) {
    lines += fmt::format("complete -c dwell -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                         quoted(command.summary));
    for (const Option& option : command.options) {
      std::string flags;
      for (const std::string& name : spellings(option))
        flags += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (flags.empty()) continue;
      if (!option.value_name.empty()) flags += " -r";
      if (!option.choices.empty()) flags += fmt::format(" -f -a '{}'", fmt::join(option.choices, " "));
      lines += fmt::format("complete -c dwell -n '__fish_seen_subcommand_from {}{}'{} -d {}\n", command.name,
                           command.takes_command_line ? "; or __fish_use_subcommand" : "", flags, quoted(option.help));
    }
  }
  return lines;
}

}  // namespace

std::string help_with_choices(const Option& option) {
  return option.choices.empty() ? option.help : fmt::format("{}: {}", option.help, fmt::join(option.choices, ", "));
}

std::string generate_help(const std::vector<Command>& commands, const std::string& kind) {
  if (kind == "man") return man_page(commands);
  if (kind == "bash") return bash_completions(commands);
  if (kind == "zsh") return zsh_completions(commands);
  if (kind == "fish") return fish_completions(commands);
  throw UsageError(fmt::format("--generate takes one of man, bash, zsh, fish, not '{}'", kind));
}

}  // namespace dwell
