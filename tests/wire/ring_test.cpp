#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "wire/ring_reader.h"

namespace dwell::test {

class RingTest : public testing::Test {
 protected:
  bool send(int pid, size_t length = 0) {
    return wire::send(*ring, wire::ChildRecord{.pid = pid}, std::string(length, 'x')) != 0;
  }

  std::vector<int> drain() {
    std::vector<int> pids;
    reader.drain([&](const wire::RecordView& view) { pids.push_back(view.as<wire::ChildRecord>()->pid); });
    return pids;
  }

  std::unique_ptr<wire::Ring> ring = std::make_unique<wire::Ring>();
  wire::RingReader reader{*ring};
};

TEST_F(RingTest, AStalledWriterHoldsNobodyUp) {
  wire::RecordWriter stalled(*ring, wire::ChildRecord{.pid = 1}, 0);
  send(2);
  EXPECT_EQ(drain(), std::vector{2});
  stalled.complete();
  send(3);
  EXPECT_EQ(drain(), (std::vector{1, 3}));
  EXPECT_EQ(reader.lost(), 0);
}

TEST_F(RingTest, AWriterKilledBeforeItsHeaderCostsOneRecord) {
  ring->head += 5;
  for (int pid = 0; pid < 50; ++pid) {
    ASSERT_TRUE(send(pid, 1 << 20));
    ASSERT_EQ(drain(), std::vector{pid});
  }
  EXPECT_EQ(reader.lost(), 1);
}

TEST_F(RingTest, WhatDoesNotFitIsCounted) {
  size_t sent = 0;
  for (int pid = 0; pid < 40; ++pid) sent += send(pid, 1 << 20) ? 1 : 0;
  EXPECT_EQ(drain().size(), sent);
  EXPECT_EQ(reader.lost(), 40 - sent);
  EXPECT_LT(sent, 40);
}

TEST_F(RingTest, EachWritersRecordsArriveInOrder) {
  constexpr int kWriters = 4;
  constexpr int kEach = 5000;
  std::vector<std::thread> writers;
  writers.reserve(kWriters);
  for (int writer = 0; writer < kWriters; ++writer) {
    writers.emplace_back([&, writer] {
      for (int index = 0; index < kEach;) index += send(writer * kEach + index, index % 100) ? 1 : 0;
    });
  }
  std::array<int, kWriters> next = {};
  for (int received = 0; received < kWriters * kEach;) {
    for (const int pid : drain()) {
      EXPECT_EQ(pid % kEach, next[pid / kEach]++);
      ++received;
    }
  }
  for (std::thread& writer : writers) writer.join();
}

TEST_F(RingTest, ScribblesAreSkipped) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 20; ++round) {
    for (int word = random() % 1000; word > 0; --word) ring->at(ring->head++) = random();
    send(round);
    EXPECT_EQ(drain(), std::vector{round});
  }
}

}  // namespace dwell::test
