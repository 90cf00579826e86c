#include "base/output.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "support/sandbox.h"

namespace dwell::test {

TEST(Output, AnAbandonedWriteLeavesTheEarlierFile) {
  const Sandbox box;
  box.write("file", "earlier");
  Output(box.path("file")).write(std::string(1 << 20, 'x'));
  EXPECT_EQ(box.read("file"), "earlier");
  EXPECT_EQ(box.check("ls"), "file\n");
}

TEST(Output, AFullDiskIsAnError) {
  Output out("/dev/full");
  out.write("text");
  EXPECT_THROW(out.commit(), Error);
}

}  // namespace dwell::test
