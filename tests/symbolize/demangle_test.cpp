#include "symbolize/demangle.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "symbolize/namesakes.h"

namespace dwell::test {
namespace {

struct DemangleCase {
  std::string symbol;
  std::string name;
  Language language;
};

const std::vector<DemangleCase>& demangle_cases() {
  using enum Language;
  static const std::vector<DemangleCase> cases = {
      {"camlLedger__descend_123", "Ledger.descend", kOCaml},
      {"camlLedger.descend_123", "Ledger.descend", kOCaml},
      {"_camlLedger$descend_123", "Ledger.descend", kOCaml},
      {"camlLedger__$2b$7c_81", "Ledger.(+|)", kOCaml},
      {"camlLedger.$2b$7c_81", "Ledger.(+|)", kOCaml},
      {"_camlLib__Ledger$$$2b$$7c_81", "Lib.Ledger.(+|)", kOCaml},
      {"camlLedger__let$2a_5", "Ledger.(let*)", kOCaml},
      {"camlLib__Ledger__next$27_9", "Lib.Ledger.next'", kOCaml},
      {"camlLedger__fun_597", "Ledger.(fun)", kOCaml},
      {"camlLedger__anon_fn$5bledger$2eml$3a3$2c18$2d$2d34$5d_22", "Ledger.(fun)", kOCaml},
      {"camlLedger__entry", "Ledger.entry", kOCaml},
      {"camlLedger__sha_256_17", "Ledger.sha_256", kOCaml},
      {"camlLedger__two__words_17", "Ledger.two__words", kOCaml},
      {"camlLedger___hidden_17", "Ledger._hidden", kOCaml},
      {"camlDune__exe__Main__run_1", "Main.run", kOCaml},
      {"camlDune__exe__Main.run_1", "Main.run", kOCaml},
      {"camlBank____entry", "Bank.entry", kOCaml},
      {"camlStdlib__list__map_236", "Stdlib.List.map", kOCaml},
      {"_camlStdlib__List__map_482", "Stdlib.List.map", kOCaml},
      {"camlStdlib__print_int_400", "Stdlib.print_int", kOCaml},
      {"caml_modify", "caml_modify", kUnknown},
      {"_ZN2ns1fEi", "ns::f", kCpp},
      {"__ZN2ns1fEi", "ns::f", kCpp},
      {"_ZN2ns1fEi.isra.0.cold", "ns::f", kCpp},
      {"_ZN2ns1fEi@plt", "ns::f@plt", kCpp},
      {"_Z3maxIiET_S0_S0_", "max<int>", kCpp},
      {"_ZSteqIcEN9__gnu_cxx11__enable_ifIXsrSt9__is_charIT_E7__valueEbE6__typeERKS3_S8_", "std::operator==<char>",
       kCpp},
      {"_ZZ1fIcENSt9enable_ifIXsrSt7is_sameIT_cE5valueEvE4typeEvEN5Local3runEv", "f<char>::Local::run", kCpp},
      {"_Z4nameB5cxx11v", "name", kCpp},
      {"_ZZ3runiENKUliE_clEi", "run::{lambda}::operator()", kCpp},
      {"_ZZ3runiENKUliE0_clEi", "run::{lambda#2}::operator()", kCpp},
      {"_ZThn8_N1A1fEv", "non-virtual thunk to A::f", kCpp},
      {"_ZN4core3ptr13drop_in_place17h0123456789abcdefE.llvm.42", "core::ptr::drop_in_place", kRust},
      {"_ZN29_$LT$a..B$u20$as$u20$c..D$GT$1f17h0123456789abcdefE", "<a::B as c::D>::f", kRust},
      {"_ZN1a6$ue9$t17h0123456789abcdefE", "a::ét", kRust},
      {"_$LT$a..B$GT$::f::h0123456789abcdef (.llvm.1)", "<a::B>::f", kRust},
      {"_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar", kRust},
      {"work.part.0", "work", kUnknown},
      {"work.constprop.0.isra.0", "work", kUnknown},
      {"work.cold", "work", kUnknown},
      {"python3.11", "python3.11", kUnknown},
      {"java.lang.Object.clone", "java.lang.Object.clone", kUnknown},
      {"_start", "_start", kUnknown},
      {"i", "i", kUnknown},
      {"", "", kUnknown},
  };
  return cases;
}

std::vector<std::string> distinct_names(std::vector<Function> functions) {
  demangle_functions(functions, Profile());
  std::vector<std::string> names;
  names.reserve(functions.size());
  for (const Function& function : functions) names.push_back(function.name);
  return names;
}

}  // namespace

TEST(Demangle, GivesWhatTheProgrammerWrote) {
  for (const DemangleCase& known : demangle_cases()) {
    const SourceName source = demangle(known.symbol);
    EXPECT_EQ(source.name, known.name) << known.symbol;
    EXPECT_EQ(source.language, known.language) << known.symbol;
    EXPECT_EQ(demangle(source.name).name, source.name);
  }
  EXPECT_EQ(demangle("_ZNK1A1fEic").parameters, "(int, char) const");
}

TEST(Demangle, LeavesWhatWouldExhaustTheStackOrMemory) {
  const std::string deep = fmt::format("_Z1f{}i", std::string(60'000, 'P'));
  EXPECT_EQ(demangle(deep).name, "f");

  // Each parameter is a template of two copies of the one before.
  const std::string digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string doubling = "_Z1f1AIiiE";
  for (int i = 0; i < 4; ++i) doubling += fmt::format("S_IS{0}_S{0}_E", digits[i]);
  EXPECT_THAT(demangle(doubling).parameters, testing::HasSubstr("A<A<A<int, int>, A<int, int>>"));
  for (int i = 4; i < 35; ++i) doubling += fmt::format("S_IS{0}_S{0}_E", digits[i]);
  EXPECT_EQ(demangle(doubling).name, doubling);
}

TEST(Demangle, GivesSomeNameForEveryMutation) {
  std::mt19937 random(1);
  for (const DemangleCase& known : demangle_cases()) {
    for (int round = 0; round < 500 && known.symbol.size() > 2; ++round) {
      std::string symbol = known.symbol.substr(0, 2 + random() % known.symbol.size());
      symbol[random() % symbol.size()] = known.symbol[random() % known.symbol.size()];
      ASSERT_FALSE(demangle(symbol).name.empty()) << symbol;
    }
  }
}

TEST(Namesakes, GrowOnlyByWhatTellsThemApart) {
  using testing::ElementsAre;
  EXPECT_THAT(distinct_names({{"_Z1fi"}, {"_Z1fd"}, {"_Z1fi.cold"}, {"_Z1gi"}}),
              ElementsAre("f(int)", "f(double)", "f(int)", "g"));
  EXPECT_THAT(distinct_names({{"_ZN1AC1Ev"}, {"_ZN1AC2Ev"}}), ElementsAre("A::A", "A::A"));
  EXPECT_THAT(distinct_names({{.name = "camlA__fun_1", .line = 7}, {.name = "camlA__fun_2", .line = 3}}),
              ElementsAre("A.(fun):7", "A.(fun):3"));
  EXPECT_THAT(distinct_names({{"camlA__fun_1"}, {"camlA__fun_2"}}), ElementsAre("A.(fun)#1", "A.(fun)#2"));
  EXPECT_THAT(distinct_names({{"_Z1fi", 1}, {"_Z1fd", 2}}), ElementsAre("f", "f"));
}

}  // namespace dwell::test
