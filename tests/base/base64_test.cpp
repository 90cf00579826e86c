#include "base/base64.h"

#include <gtest/gtest.h>

namespace dwell {
namespace {

TEST(Base64, PadsEveryLengthAndTakesHighBytes) {
  EXPECT_EQ(base64(""), "");
  EXPECT_EQ(base64("d"), "ZA==");
  EXPECT_EQ(base64("dw"), "ZHc=");
  EXPECT_EQ(base64("dwe"), "ZHdl");
  EXPECT_EQ(base64("dwell"), "ZHdlbGw=");
  EXPECT_EQ(base64(std::string_view("\xfb\xff\xbf\0", 4)), "+/+/AA==");
}

}  // namespace
}  // namespace dwell
