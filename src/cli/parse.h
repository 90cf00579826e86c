#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace dwell {

struct Invocation {
  const Command* command = nullptr;  // Null when the words asked only for help or the version, which was printed.
  Arguments arguments;
};

// `words` follow the program's name. Throws Error on bad usage.
Invocation parse_command_line(const std::vector<Command>& commands, std::vector<std::string> words);

}  // namespace dwell
