// What docs/safety.md says of a profile's contents, of temporary files and of the network.

#include <gmock/gmock.h>

#include <csignal>

#include "base/error.h"
#include "formats/native/chunk.h"
#include "formats/read.h"
#include "support/workload.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string unpacked(const std::string& path) {
  Input input(open_for_reading(path));
  native::ChunkReader chunks(input);
  std::string all;
  for (std::string message; chunks.next(message);) all += message;
  return all;
}

TEST(Privacy, AProfileHoldsNothingOfTheEnvironmentStackOrHeap) {
  const Workload box;
  box.copy_program("safety/secretive.c");
  box.build("secretive.c");
  for (const std::string mode : {"cpu", "wall", "alloc"}) {
    box.check(fmt::format("SECRET=zzzzzzzz dwell -q --mode {0} -o {0} -- ./secretive argument", mode));
    EXPECT_THAT(unpacked(box.path(mode)), testing::AllOf(HasSubstr("argument"), HasSubstr("work_beside"),
                                                         Not(HasSubstr("zzzzzzzz")), Not(HasSubstr("SECRET"))));
    const Profile profile = read_profile(box.path(mode));
    for (const Location& location : profile.locations()) EXPECT_NE(location.address >> 8 & 0xffffffff, 0x7a7a7a7a);
  }
}

TEST(Privacy, SharedMemoryHasNoNameAndIsTheUsersAlone) {
  const Sandbox box;
  box.write("look", R"(for fd in /proc/$PPID/fd/*; do
    case $(readlink $fd) in /memfd:* | /dev/shm/*) echo $(readlink $fd | cut -c1-12) $(stat -Lc %a $fd) ;; esac
  done | sort -u)");
  EXPECT_EQ(box.check("dwell -q -- sh look"), "/memfd:dwell 600\n");
}

TEST(Privacy, TemporaryFoldersArePrivateAndRemovedHoweverTheProgramEnds) {
  const Sandbox box;
  DWELL_REQUIRE(box.run("command -v valgrind").status == 0, "valgrind");
  box.check("mkdir tmp");
  const Outcome killed =
      box.run(R"(TMPDIR=$PWD/tmp dwell -q --mode instructions -- sh -c 'stat -c %a tmp/dwell-*; kill -TERM $$')");
  EXPECT_EQ(killed.out, "700\n");
  EXPECT_EQ(killed.status, 143);
  EXPECT_EQ(box.check("TMPDIR=$PWD/tmp dwell -q -- true; ls -A tmp"), "");
}

TEST(Privacy, APageForTheBrowserIsPrivateAndIsRemovedADayLater) {
  const Sandbox box;
  const std::string view = "TMPDIR=$PWD/tmp BROWSER=true dwell view ";
  box.check("mkdir tmp; for name in old recent new; do echo 'a;b 1' > $name; done");
  box.check(view + "old; touch -d '2 days ago' tmp/*; mkdir -m 700 tmp/mine; touch -d '2 days ago' tmp/mine");
  box.check(view + "recent; " + view + "new");
  EXPECT_EQ(box.check("stat -c %a tmp/*; find tmp -type f -printf '%f\n' | sort"),
            "700\n700\n700\nnew.html\nrecent.html\n");
}

TEST(Privacy, NoCommandButPushOpensASocket) {
  const Workload box;
  box.copy_program("safety/offline.c");
  box.build("offline.c");
  box.write("commands", R"(set -e
    export DEBUGINFOD_URLS=file:///absent SECRET=s
    for mode in alloc wall cpu; do dwell --mode $mode -o p -- ./secretive; done
    dwell report p; dwell annotate p work_beside --asm; dwell view p -o page; dwell export p --format pprof -o q
    dwell diff p q; dwell merge p p -o m; dwell inspect secretive; dwell symbolize secretive 0x1000)");
  box.copy_program("safety/secretive.c");
  box.build("secretive.c");
  box.check("./offline sh commands");
  EXPECT_EQ(box.run("./offline python3 -c 'import socket; socket.socket()'").status, 128 + SIGSYS);
}

TEST(Privacy, TheToolsThatDwellRunsAreNotToldToDownload) {
  const Sandbox box;
  box.write("perf", "#!/bin/sh\necho \"$0: ${DEBUGINFOD_URLS-unset}\" >> told; exit 1\n");
  box.write("perf.data", "PERFILE2");
  box.run(R"(cp perf valgrind; chmod +x perf valgrind; export PATH=$PWD:$PATH DEBUGINFOD_URLS=file:///absent
    dwell report perf.data; dwell --mode instructions -- true)");
  EXPECT_THAT(box.read("told"), testing::AllOf(HasSubstr("perf: unset"), HasSubstr("valgrind: unset")));
}

}  // namespace
}  // namespace dwell::test
