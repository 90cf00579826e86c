#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace dwell {

inline constexpr int kExitNo = 1;
inline constexpr int kExitBadInput = 2;

// Ends any command with kExitBadInput, whatever its status for other failures.
class UsageError : public Error {
 public:
  using Error::Error;
};

enum class Arity { kOptional, kRequired, kAny, kAtLeastOne };

// An option ("-o,--output") or, with no dash, a positional argument ("FILE").
struct Option {
  std::string names;
  std::string value_name;  // Empty for a flag or a positional argument.
  std::string help;
  Arity arity = Arity::kOptional;
  std::vector<std::string> choices;
};

// What the user gave, by each option's last name.
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values) { values_[name] = std::move(values); }

  bool has(const std::string& name) const { return values_.contains(name); }
  std::vector<std::string> list(const std::string& name) const;
  std::string text(const std::string& name, const std::string& fallback = {}) const;
  // Throws UsageError unless the value is a number within the bounds.
  std::optional<double> number(const std::string& name, double least, double most) const;
  std::optional<long> integer(const std::string& name, long least, long most) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

// Help is made from these. `run` returns the exit status, or throws Error.
struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  int (*run)(const Arguments&) = nullptr;
  // The last option is then another program's command line.
  bool takes_command_line = false;
  int failure_status = kExitBadInput;
};

std::vector<Command> all_commands();

}  // namespace dwell
