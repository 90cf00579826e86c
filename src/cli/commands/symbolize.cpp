#include "cli/command.h"
#include "symbolize/address_list.h"

namespace dwell {
namespace {

int run_symbolize(const Arguments& arguments) {
  AddressQuery query{.binary = arguments.text("BINARY"),
                     .architecture = arguments.text("--arch"),
                     .addresses = arguments.list("ADDRESS"),
                     .bytecode = arguments.has("--bytecode"),
                     .json = arguments.has("--json")};
  if (arguments.has("--load-address")) query.load_address = arguments.text("--load-address");
  Output out("-");
  print_address_names(query, out);
  out.commit();
  return 0;
}

}  // namespace

Command symbolize_command() {
  return {"symbolize",
          "Name the functions and lines at addresses in a binary",
          {"dwell symbolize ./server 0x401a2f", "dwell symbolize ./server --load-address 0x104f10000 0x104f2a334"},
          {{"BINARY", "", "An ELF or Mach-O file, or an OCaml bytecode program", Arity::kRequired},
           {"ADDRESS", "", "In hexadecimal, or - to read them from standard input", Arity::kAtLeastOne},
           {"--load-address", "ADDRESS", "Where the file's header was in memory, if the addresses are from a process"},
           {"--arch", "NAME", "The slice of a universal file", Arity::kOptional, {"x86-64", "arm64"}},
           {"--bytecode", "", "The addresses are offsets into the OCaml bytecode inside a native program"},
           {"--json", "", "Print JSON"}},
          run_symbolize};
}

}  // namespace dwell
