#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "binary/bytecode.h"
#include "binary/frametables.h"
#include "symbolize/naming.h"

namespace dwell::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;

constexpr const char* kLedger = R"(let[@inline never] probe x = ignore (Sys.opaque_identity x)
let[@inline never] ( +| ) a b = probe a; a + b
let[@inline always] shout x =
  probe x; Sys.opaque_identity ()
module Sub = struct
  let[@inline never] first x = probe x; 1
  let[@inline never] leaf x = x * x
  let[@inline never] last x = probe x; 2
end
let[@inline never] rec descend n =
  if n = 0 then (shout n; 0) else 1 + descend (n - 1)
let[@inline never] closure_part items =
  List.iter (fun x -> probe x; Sys.opaque_identity ()) items;
  List.iter (fun x -> probe (x + 1); Sys.opaque_identity ()) items
let[@inline never] pair ?(by = 1) x = probe by; [ (x, by) ]
let result = probe 0; descend 3 +| Sub.leaf 2
)";

class OCamlVersion : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::optional<std::string> found = ocaml_in(box, GetParam());
    DWELL_REQUIRE(found, "OCaml " + GetParam());
    setup = *found;
    box.write("ledger.ml", kLedger);
  }

  static bool has_scopes() { return GetParam() != "4.06"; }

  // Of every instruction in a bytecode program.
  Naming name_all_bytecode(const std::string& file) const {
    const BytecodeLayout layout = Bytecode::find(SharedBytes::map(box.path(file))).value().layout();
    std::vector<uint64_t> offsets;
    for (uint64_t offset = 0; offset < layout.size; offset += 4) offsets.push_back(offset);
    return {{.path = box.path(file), .address_kind = AddressKind::kBytecode}, offsets};
  }

  Sandbox box;
  std::string setup;
};

std::set<std::string> with_prefix(const std::vector<std::string>& names, std::string_view prefix) {
  std::set<std::string> chosen;
  for (const std::string& name : names) {
    if (name.starts_with(prefix)) chosen.insert(name);
  }
  return chosen;
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Releases, OCamlVersion, testing::Values("4.06", "4.11", "4.13", "4.14", "5.3"));

TEST_P(OCamlVersion, NamesCallsWithScopesLinesAndInlining) {
  box.check(setup + "ocamlopt -g ledger.ml -o full");
  const std::vector<uint64_t> sites = call_sites(box, "full", "camlLedger.*probe.*");
  const std::string sub = has_scopes() ? "Ledger.Sub" : "Ledger";
  const std::string closure = has_scopes() ? "Ledger.closure_part.(fun)" : "Ledger.(fun)";
  const auto expected = UnorderedElementsAre(
      "Ledger.(+|) ledger.ml:2", "Ledger.shout ledger.ml:4", sub + ".first ledger.ml:6", sub + ".last ledger.ml:8",
      "Ledger.descend ledger.ml:11;Ledger.shout ledger.ml:4", closure + ":13 ledger.ml:13",
      closure + ":14 ledger.ml:14", has_scopes() ? "Ledger.pair ledger.ml:15" : "Ledger.pair_inner ledger.ml:15",
      "Ledger.entry ledger.ml:16");
  const Naming naming({box.path("full")}, sites);
  EXPECT_THAT(naming.places, expected);
  EXPECT_EQ(naming.profile.functions().size(), 1 + 9);
  EXPECT_THAT(naming.profile.files(), ElementsAre("", testing::EndsWith("/ledger.ml")));
  for (size_t i = 1; i < naming.profile.functions().size(); ++i)
    EXPECT_EQ(naming.profile.functions()[i].language, Language::kOCaml);
  EXPECT_THAT(Naming({box.path("full")}, symbol_addresses(box, "full", "camlLedger.*leaf.*")).places,
              ElementsAre(sub + ".leaf ledger.ml:7"));

  box.check("strip full -o stripped");
  EXPECT_THAT(Naming({box.path("stripped")}, sites).places, expected);
}

TEST_P(OCamlVersion, NamesAProgramThatHasNoSymbolsAtAll) {
  // lld leaves pointers zero until they are relocated.
  const char* linker = GetParam() == "4.13" ? "-ccopt -B/usr/lib/llvm-19/bin -ccopt -fuse-ld=lld" : "";
  box.check(setup +
            fmt::format("ocamlopt -g ledger.ml -o full {} && objcopy --strip-all -R .dynsym full bare", linker));
  const std::vector<uint64_t> sites = call_sites(box, "full", "camlLedger.*probe.*");
  const Naming bare({box.path("bare")}, sites);
  if (has_scopes()) {
    EXPECT_EQ(bare.places, Naming({box.path("full")}, sites).places);
  } else {
    EXPECT_THAT(bare.places, Contains(fmt::format("bare+{:#x} ledger.ml:6",
                                                  symbol_addresses(box, "full", "camlLedger.*first.*").at(0))));
  }
}

TEST_P(OCamlVersion, NamesFunctionsWithoutDebugInformation) {
  box.check(setup + "ocamlopt ledger.ml -o plain");
  const Naming naming({box.path("plain")}, symbol_addresses(box, "plain", "camlLedger(__|.)(descend|fun|entry|.2b).*"));
  EXPECT_THAT(naming.names, IsSupersetOf({"Ledger.descend", "Ledger.entry", "Ledger.(+|)"}));
  EXPECT_EQ(std::set(naming.names.begin(), naming.names.end()).size(), 5);
}

TEST_P(OCamlVersion, NamesAPlugin) {
  if (!has_scopes()) GTEST_SKIP() << "conda-forge's 4.06 cannot link one";
  box.check(setup + "ocamlopt -g -shared ledger.ml -o ledger.cmxs");
  EXPECT_THAT(Naming({box.path("ledger.cmxs")}, call_sites(box, "ledger.cmxs", "camlLedger.*probe.*")).places,
              Contains("Ledger.descend ledger.ml:11;Ledger.shout ledger.ml:4"));
}

TEST_P(OCamlVersion, NamesBytecodeFromItsDebugEvents) {
  for (const char* form : {"", "-custom"}) {
    box.check(setup + fmt::format("ocamlc -g {} ledger.ml -o ledger.byte", form));
    const Naming naming = name_all_bytecode("ledger.byte");
    EXPECT_THAT(naming.profile.recording.notes, testing::IsEmpty());
    if (!has_scopes()) {
      EXPECT_THAT(naming.places, IsSupersetOf({"Ledger:11 ledger.ml:11", "Ledger.entry ledger.ml:16"}));
      continue;
    }
    EXPECT_THAT(
        with_prefix(naming.names, "Ledger"),
        UnorderedElementsAre("Ledger.probe", "Ledger.(+|)", "Ledger.shout", "Ledger.Sub.first", "Ledger.Sub.leaf",
                             "Ledger.Sub.last", "Ledger.descend", "Ledger.closure_part", "Ledger.closure_part.(fun):13",
                             "Ledger.closure_part.(fun):14", "Ledger.pair", "Ledger.entry"));
    EXPECT_THAT(naming.places, IsSupersetOf({"Ledger.descend ledger.ml:11", "Ledger.closure_part ledger.ml:14"}));
    EXPECT_THAT(naming.names, IsSupersetOf({"Stdlib.List.iter", "Stdlib.(caml_ml_flush)"}));
  }
}

TEST_P(OCamlVersion, NamesBytecodeCallersAsItsRuntimeDoes) {
  if (!has_scopes()) GTEST_SKIP() << "needs Printexc.Slot.name";
  // A backtrace holds return addresses, each with its lowest bit set.
  box.write("start.c", R"(#include <caml/mlvalues.h>
extern code_t caml_start_code;
value offset_of(value trace, value index) { return Val_long((Field(trace, Int_val(index)) & ~1) - (value)caml_start_code); })");
  box.write("walk.ml", R"(external offset_of : Printexc.raw_backtrace -> int -> int = "offset_of"
let show x =
  let trace = Printexc.get_callstack 9 in
  Option.get (Printexc.backtrace_slots trace) |> Array.iteri (fun i slot ->
    let place = Option.get (Printexc.Slot.location slot) in
    Printf.printf "%d %s %s:%d\n" (offset_of trace i) (Option.get (Printexc.Slot.name slot)) place.filename place.line_number);
  x
let pushes x =
  let y = x + 1 in
  let z =
    show y in
  z * 2
let outer x =
  1 +
  pushes x
let () = ignore (outer 1)
)");
  std::istringstream truth(box.check(setup + "ocamlc -g -custom start.c walk.ml -o walk && ./walk"));
  std::vector<uint64_t> callers;
  std::vector<std::string> places;
  for (uint64_t offset = 0; truth >> offset >> std::ws;) {
    callers.push_back(offset - 1);
    std::getline(truth, places.emplace_back());
  }
  ASSERT_EQ(places.size(), 4);
  places.back().insert(4, ".entry");
  EXPECT_EQ(Naming({.path = box.path("walk"), .address_kind = AddressKind::kBytecode}, callers).places, places);
}

TEST_P(OCamlVersion, DividesBytecodeIntoModulesAndFunctionsWithoutDebugEvents) {
  std::vector<std::string> builds = {"ocamlc ledger.ml -o a"};
  if (has_scopes()) builds.emplace_back("ocamlc -g -output-complete-exe ledger.ml -o a && strip a");
  for (const std::string& build : builds) {
    box.check(setup + build);
    const Naming naming = name_all_bytecode("a");
    EXPECT_EQ(with_prefix(naming.names, "Ledger+0x").size(), 11) << build;
    EXPECT_THAT(naming.names, Contains("Ledger.entry"));
    EXPECT_THAT(naming.profile.recording.notes, ElementsAre(HasSubstr("-g")));
  }
}

TEST(OCaml, NamesEachOfSeveralCombinedAllocations) {
  const Sandbox box;
  box.write("a.ml", "let[@inline always] box x = Some x\nlet[@inline never] both x =\n  (box x,\n   x)\n");
  box.check("ocamlopt -g a.ml -o a");
  const std::unique_ptr<Binary> binary = open_binary(SharedBytes::map(box.path("a")));
  const Frametables tables = Frametables::find(*binary, binary->symbols()).value();
  const AddressRange data = binary->section("data")->range;
  std::vector<uint64_t> records;
  for (uint64_t address = data.start; address < data.end; address += 4) {
    if (tables.allocation_with(address) != nullptr) records.push_back(address);
  }
  EXPECT_THAT(with_prefix(Naming({box.path("a")}, records).places, "A.both"),
              UnorderedElementsAre("A.both a.ml:3", "A.both a.ml:3;A.box a.ml:1"));
}

TEST(OCaml, NamesADuneProjectWithoutItsWrappers) {
  const Sandbox box;
  box.write("dune-project", "(lang dune 2.0)");
  box.write("lib/dune", "(library (name bank))");
  box.write("lib/book.ml", R"(let[@inline never] probe x = ignore (Sys.opaque_identity x)
module Make (Key : sig val key : int end) = struct
  let first = probe Key.key; 1
  let[@inline never] post x = probe x; Key.key
end)");
  box.write("bin/dune", "(executable (name main) (modes exe byte) (libraries bank))");
  box.write("bin/main.ml", R"(module Cash = Bank.Book.Make (struct let key = 3 end)
let[@inline never] run x = Bank.Book.probe x; Cash.post x
let () = ignore (run 1))");
  box.check("dune build --root . --profile release bin/main.exe bin/main.bc && cp _build/default/bin/main.* .");
  EXPECT_THAT(Naming({box.path("main.exe")}, call_sites(box, "main.exe", "camlBank.*probe.*")).places,
              UnorderedElementsAre("Bank.Book.Make book.ml:3", "Bank.Book.Make.post book.ml:4", "Main.run main.ml:2"));
  EXPECT_THAT(
      box.check("seq 0 4 100000 | xargs printf '%x\\n' | dwell symbolize main.bc -"),
      testing::AllOf(HasSubstr(" Bank.Book.Make.post "), HasSubstr(" Main.run "), testing::Not(HasSubstr("Dune__"))));
}

TEST(OCaml, NamesTheInstalledCompilerAlikeWithAndWithoutSymbols) {
  const Sandbox box;
  box.check("ln -s $(which ocamlopt.opt) full && objcopy --strip-all -R .dynsym full bare");
  const std::vector<uint64_t> starts =
      addresses_from(box, "llvm-nm-19 -D full | awk '/ T caml[A-Z]/ && !/code_(begin|end)|fun_[0-9]+$/ { print $1 }'");
  if (starts.empty()) GTEST_SKIP() << "needs an ocamlopt.opt that exports its symbols";
  const Naming full({box.path("full")}, starts);
  const Naming bare({box.path("bare")}, starts);
  EXPECT_THAT(bare.names, IsSupersetOf({"Typecore.type_label_exp", "Stdlib.List.map"}));
  const auto without_suffix = [](const std::string& name) { return name.substr(0, name.find_first_of(":#")); };
  size_t named = 0;
  size_t alike = 0;
  for (size_t i = 0; i < starts.size(); ++i) {
    named += bare.names[i].starts_with("bare+") ? 0 : 1;
    alike += without_suffix(bare.names[i]) == without_suffix(full.names[i]) ? 1 : 0;
  }
  EXPECT_GT(named, starts.size() * 2 / 3);
  EXPECT_GT(alike, named * 98 / 100);
}

}  // namespace dwell::test
