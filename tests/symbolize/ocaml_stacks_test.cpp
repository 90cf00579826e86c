#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/folded.h"
#include "symbolize/naming.h"

namespace dwell::test {

class OCamlStacks : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Releases, OCamlStacks, testing::Values("4.06", "4.11", "4.14"));

TEST_P(OCamlStacks, ReachMainThroughCallbacksAndTheCollector) {
  const Sandbox box;
  const std::optional<std::string> setup = ocaml_in(box, GetParam());
  DWELL_REQUIRE(setup, "OCaml " + GetParam());
  box.write("stubs.c", R"(#include <caml/callback.h>
value through_c(value function) { caml_callback(function, Val_unit); return Val_unit; })");
  box.write("work.ml", R"(external through_c : (unit -> unit) -> unit = "through_c"
let kept = Array.make 100_000 []
let[@inline never] allocate () = for i = 0 to Array.length kept - 1 do kept.(i) <- [ i; i ] done
let[@inline never] inner () = while Sys.time () < 0.25 do try allocate () with Exit -> () done
let[@inline never] rec descend n = 1 + if n = 0 then (through_c inner; 0) else descend (n - 1)
let () = ignore (descend 2))");
  const Folded stacks = parse_folded(box.check(
      *setup + "ocamlopt -g stubs.c work.ml -o work; dwell -q --rate 5000 -- ./work; dwell export --format folded"));
  const double in_work = share_of(stacks, "Work.inner;Work.allocate");
  EXPECT_GT(in_work, 85);
  for (const char* frames : {"main", "Work.entry;Work.descend;Work.descend;Work.descend"})
    EXPECT_GE(share_of(stacks, frames), in_work - 1) << frames;
  EXPECT_GE(share_of(stacks, "through_c"), in_work - 1);
  EXPECT_GT(share_of(stacks, "Work.allocate;caml_call_gc") + share_of(stacks, "Work.allocate;caml_modify"), 20);
}

TEST(OCamlUnderDune, HasItsOwnNamesInWholeStacks) {
  const Sandbox box;
  box.write("dune-project", "(lang dune 2.0)");
  box.write("lib/dune", "(library (name bank))");
  box.write("lib/book.ml", R"(module Make (Key : Map.OrderedType) = struct
  module Accounts = Map.Make (Key)
  let[@inline never] post book key =
    let book = Accounts.add key 1 book in assert (book != Accounts.empty); book
  let[@inline never] fill keys = Accounts.cardinal (List.fold_left post Accounts.empty keys)
end)");
  box.write("bin/dune", "(executable (name main) (modes exe byte) (libraries bank))");
  box.write("bin/main.ml", R"(module Cash = Bank.Book.Make (Int)
let[@inline never] run keys = while Sys.time () < 0.3 do ignore (Cash.fill keys) done
let () = run (List.init 5000 Fun.id))");
  box.check("dune build --root .");
  for (const std::string program : {"main.exe", "main.bc"}) {
    const std::string text = box.check(fmt::format(
        "dwell -q --rate 5000 -- dune exec --root . bin/{0}; dwell export --format folded --process {0}", program));
    const Folded stacks = parse_folded(text);
    EXPECT_GT(total_of(stacks), 100e6) << program;
    EXPECT_GT(share_of(stacks,
                       "Main.entry;Main.run;Bank.Book.Make.fill;Stdlib.List.fold_left;Bank.Book.Make.post;"
                       "Stdlib.Map.Make.add"),
              60)
        << program;
    EXPECT_THAT(text, testing::Not(testing::ContainsRegex("Dune__|Bank__|Stdlib__|camlBank")));
    EXPECT_THAT(box.check("dwell inspect _build/default/bin/" + program),
                testing::AllOf(testing::HasSubstr(box.check("ocamlopt -version | tr -d '\\n'")),
                               testing::ContainsRegex("Instrumentation +none"),
                               testing::Not(testing::ContainsRegex("ocaml(c|opt) -g"))));
  }
}

}  // namespace dwell::test
