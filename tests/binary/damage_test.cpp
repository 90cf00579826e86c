#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <random>

#include "base/error.h"
#include "binary/binary.h"
#include "binary/guard.h"
#include "support/sandbox.h"
#include "symbolize/inspect/inspection.h"
#include "symbolize/symbolize.h"

namespace dwell::test {
namespace {

// The parts that are worth damaging: headers and tables, not code.
std::vector<std::string_view> tables_of(const SharedBytes& file) {
  std::vector<std::string_view> tables = {
      file.bytes.substr(0, 2048), file.bytes.substr(file.bytes.size() - std::min<size_t>(file.bytes.size(), 2048))};
  if (!looks_like_binary(file.bytes)) return {tables[0], tables[1], file.bytes};
  const std::unique_ptr<Binary> binary = open_binary(file);
  for (const Section& section : binary->sections()) {
    if (!section.is_code && !section.bytes.empty()) tables.push_back(section.bytes);
  }
  return tables;
}

void expect_a_name_for_every_address(const Module& module, AddressRange code) {
  Profile profile;
  const ModuleId id = profile.add_module(module);
  for (uint64_t address = code.start; address < code.end; address += 1 + (code.end - code.start) / 64) {
    profile.add_location({.module = id, .address = address});
  }
  const size_t count = profile.locations().size() - 1;
  const std::vector<Replacement> replacements = name_addresses(profile, {});
  ASSERT_EQ(replacements.size(), count);
  for (const Replacement& replacement : replacements) {
    ASSERT_FALSE(replacement.frames.empty());
    ASSERT_NE(profile.locations()[replacement.frames[0]].function, kNone);
  }
}

}  // namespace

TEST(Guard, TurnsAnAbortOrAShrunkenFileIntoAnError) {
  EXPECT_THROW(guarded([] { std::abort(); }), Error);

  const Sandbox box;
  box.write("file", std::string(1 << 16, 'x'));
  const SharedBytes file = SharedBytes::map(box.path("file"));
  ASSERT_EQ(truncate(box.path("file").c_str(), 0), 0);
  EXPECT_THROW(guarded([&] { EXPECT_EQ(file.bytes.back(), 'x'); }), Error);
}

TEST(Damage, NeverStopsNamingOrInspection) {
  const Sandbox box;
  box.write("a.cpp", R"(extern "C" int puts(const char*);
namespace ns { struct Box { static int open(int n) { return puts("") + n; } }; }
int main(int count, char**) { return [&] { return ns::Box::open(count); }() + 1; })");
  box.write("a.ml", "let () = print_int (List.length (List.map succ [ 1 ]))");
  box.check(
      R"(g++ -g -O2 a.cpp -o gcc; g++ -g -gz -O2 a.cpp -o packed; ocamlopt -g a.ml -o native; strip native; ocamlc -g a.ml -o byte
      clang-19 -target arm64-apple-macos13 -g -O2 -c a.cpp -o mac.o; ar rc mac.a mac.o
      clang-19 -target arm64-apple-macos13 -fuse-ld=lld -nostdlib -Wl,-undefined,dynamic_lookup mac.o -o mac)");
  const char* rounds = std::getenv("DWELL_DAMAGE_ROUNDS");
  std::mt19937 random(1);
  for (const std::string name : {"gcc", "packed", "native", "byte", "mac", "mac.a", "a.cmo", "a.o"}) {
    const SharedBytes original = SharedBytes::map(box.path(name));
    const std::vector<std::string_view> tables = tables_of(original);
    const bool is_native = looks_like_binary(original.bytes);
    const AddressRange code = is_native ? open_binary(original)->section("text")->range : AddressRange{0, 20'000};
    const Module module = {.path = box.path("damaged"),
                           .address_kind = is_native ? AddressKind::kLinked : AddressKind::kBytecode};
    for (int round = 0; round < (rounds != nullptr ? std::atoi(rounds) : 60); ++round) {
      std::string bytes(original.bytes);
      const std::string_view table = tables[random() % tables.size()];
      for (auto count = 1 + random() % 8; count != 0; --count) {
        bytes[table.data() - original.bytes.data() + random() % table.size()] =
            static_cast<char>(random() % 3 == 0 ? 0xff : random());
      }
      if (round % 16 == 0) bytes.resize(random() % bytes.size());
      box.write("damaged", bytes);
      expect_a_name_for_every_address(module, code);
      try {
        EXPECT_FALSE(inspect_file(module.path).format.empty());
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr(module.path));
      }
    }
  }
}

}  // namespace dwell::test
