#include <cstdio>
#include <exception>
#include <new>

#include "base/text.h"
#include "cli/parse.h"

int main(int argc, char** argv) {
  int failure_status = dwell::kExitBadInput;
  try {
    const std::vector<dwell::Command> commands = dwell::all_commands();
    const dwell::Invocation invocation = dwell::parse_command_line(commands, {argv + 1, argv + argc});
    if (invocation.command == nullptr) return 0;
    failure_status = invocation.command->failure_status;
    return invocation.command->run(invocation.arguments);
  } catch (const std::bad_alloc&) {
    std::fputs("dwell: out of memory\n", stderr);
  } catch (const std::exception& error) {
    if (dynamic_cast<const dwell::UsageError*>(&error) != nullptr) failure_status = dwell::kExitBadInput;
    std::fprintf(stderr, "dwell: %s\n", dwell::printable(error.what()).c_str());
  }
  return failure_status;
}
