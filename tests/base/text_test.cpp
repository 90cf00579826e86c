#include "base/text.h"

#include <gtest/gtest.h>

#include "base/json_writer.h"
#include "support/sandbox.h"

namespace dwell::test {

TEST(Text, PrintableDisarmsTerminalControls) {
  EXPECT_EQ(printable("a\x1b[31m\n\xc2\x9b é"), "a\\x1b[31m\\x0a\\x9b é");
  EXPECT_EQ(printable("caf\xe9"), "caf\\xe9");
}

TEST(Text, AShellReadsQuotedWordsBack) {
  for (const std::string word : {"plain", "", "a b", "it's", "$(exit 1)", "*", "new\nline"}) {
    EXPECT_EQ(Sandbox().check("printf '[%s]' " + shell_quoted(word)), "[" + word + "]");
  }
}

TEST(JsonWriter, SeparatesAndEscapes) {
  Output out;
  JsonWriter json(out);
  json.begin_object().field("name", "</script>\"\n").field("whole", true);
  json.key("list").begin_array().value(1).value(0.5).null().end_array().end_object();
  EXPECT_EQ(out.text(), R"({"name":"\u003c/script>\"\u000a","whole":true,"list":[1,0.5,null]})");
}

}  // namespace dwell::test
