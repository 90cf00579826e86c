#include "binary/marshal.h"

#include "formats/helpers.h"
#include "support/ocaml.h"

namespace dwell::test {
namespace {

TEST(Marshal, ReadsWhatOCamlWrites) {
  const std::optional<std::string> ocaml = ocaml_setup("4.13");
  DWELL_REQUIRE(ocaml, "OCaml 4.13");
  const Sandbox sandbox;
  sandbox.write("write.ml", R"(
    let text = String.make 300 'x'
    let rec cycle = 1 :: cycle
    let rec nest n inner = if n = 0 then inner else nest (n - 1) (Obj.repr (inner, n))
    let () =
      output_value stdout ([||], 1.5, [|2.5|], 1l, 2L, 3n, text, [-1; 200; 70000; min_int], text, cycle, Error "e");
      output_value stdout (nest 1_000_000 (Obj.repr "core"))
  )");
  const std::string bytes = sandbox.check(*ocaml + "\nocaml write.ml");
  ByteReader reader(bytes);

  const Marshalled tuple(reader);
  EXPECT_EQ(tuple.root().field(0).size(), 0);
  std::vector<int64_t> numbers;
  for (const MarshalValue item : tuple.root().field(7).list()) numbers.push_back(item.integer());
  EXPECT_THAT(numbers, testing::ElementsAre(-1, 200, 70000, INT64_MIN / 2));
  EXPECT_EQ(tuple.root().field(8).string(), std::string(300, 'x'));
  EXPECT_THROW(tuple.root().field(9).list(), Error);
  EXPECT_EQ(tuple.root().field(10).tag(), 1);
  EXPECT_THROW(tuple.root().field(11), Error);
  EXPECT_THROW(tuple.root().field(1).string(), Error);

  const Marshalled nested(reader);
  MarshalValue value = nested.root();
  int depth = 0;
  for (; value.is_block(); value = value.field(0)) ++depth;
  EXPECT_EQ(depth, 1'000'000);
  EXPECT_EQ(value.string(), "core");
  EXPECT_TRUE(reader.at_end());
}

TEST(Marshal, RefusesSizesAndReferencesThatLie) {
  for (const std::string data : {"\x08\xff\xff\xfc\x01", "\x04\x01", "\x0a\x7f\xff\xff\xff", "\xa0\x41"}) {
    const std::string bytes =
        "\x84\x95\xa6\xbe" + std::string(3, '\0') + static_cast<char>(data.size()) + std::string(12, '\0') + data;
    ByteReader reader(bytes);
    EXPECT_THROW(Marshalled{reader}, Error);
  }
}

}  // namespace
}  // namespace dwell::test
