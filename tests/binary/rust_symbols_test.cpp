#include <fmt/core.h>
#include <gtest/gtest.h>

#include <sstream>

#include "binary/mangling.h"
#include "support/sandbox.h"

namespace dwell::test {
namespace {

// f::<(u8, u8), ((u8, u8), (u8, u8)), ...>, in which each argument refers twice to the one before.
std::string doubling_symbol(int arguments) {
  constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string text = "IC1f";
  for (std::string part = "h"; arguments > 0; --arguments) {
    const size_t before = text.size() - 1;
    text += fmt::format("T{0}{0}E", part);
    part = fmt::format("B{}{}_", kDigits[before / 62], kDigits[before % 62]);
  }
  return "_R" + text + "E";
}

TEST(RustSymbols, ThatWouldExpandWithoutEndStayMangled) {
  EXPECT_EQ(demangle_rust_v0(doubling_symbol(2)), "f::<(u8, u8), ((u8, u8), (u8, u8))>");
  EXPECT_EQ(demangle_rust_v0(doubling_symbol(60)), std::nullopt);
  EXPECT_EQ(demangle_rust_v0("_RIC1fTB3_B3_EE"), std::nullopt);
}

TEST(RustSymbols, FromTheCompilerAreAllWithinTheLimits) {
  const Sandbox box;
  if (box.run("rustc --version && command -v llvm-cxxfilt-19").status != 0) GTEST_SKIP() << "needs rustc and LLVM";
  box.write("a.rs", R"(
    fn größe<T, const N: usize, const B: bool>() -> usize { std::mem::size_of::<T>() + N }
    fn main() {
      let mut map = std::collections::BTreeMap::new();
      map.extend(std::env::args().map(|word| (word.len(), word)).filter(|pair| pair.0 > 1));
      größe::<(&mut [u8; 3], *const [i8], for<'a> unsafe extern "C" fn(&'a u8) -> &'a u8), 300, true>();
      größe::<Box<dyn for<'a> Fn(&'a str) -> u8 + Send>, 0, false>();
    })");
  box.check("rustc -C symbol-mangling-version=v0 --emit obj a.rs; nm -j a.o | grep ^_R | cut -d. -f1 > symbols");
  std::istringstream symbols(box.read("symbols"));
  std::istringstream names(box.check("llvm-cxxfilt-19 < symbols"));
  int count = 0;
  for (std::string symbol, name; std::getline(symbols, symbol) && std::getline(names, name); ++count) {
    EXPECT_EQ(demangle_rust_v0(symbol).value_or(symbol), name);
  }
  EXPECT_GT(count, 100);
}

}  // namespace
}  // namespace dwell::test
