#pragma once

// The manual page and the shells' completions, made from the commands' own definitions.

#include <string>
#include <vector>

#include "cli/command.h"

namespace dwell {

std::string help_with_choices(const Option& option);

// `kind` is "man", "bash", "zsh" or "fish". Throws UsageError for another.
std::string generate_help(const std::vector<Command>& commands, const std::string& kind);

}  // namespace dwell
