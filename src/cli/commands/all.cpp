#include "cli/command.h"

namespace dwell {

Command record_command();
Command report_command();
Command annotate_command();
Command view_command();
Command export_command();
Command diff_command();
Command merge_command();
Command push_command();
Command top_command();
Command inspect_command();
Command symbolize_command();
Command doctor_command();

std::vector<Command> all_commands() {
  return {record_command(), report_command(),  annotate_command(),  view_command(),
          export_command(), diff_command(),    merge_command(),     push_command(),
          top_command(),    inspect_command(), symbolize_command(), doctor_command()};
}

}  // namespace dwell
