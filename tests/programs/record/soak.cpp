// Loads libraries, throws, allocates and forks, on many threads at once.
#include "truth.h"

#include <dlfcn.h>
#include <sys/wait.h>

#include <stdexcept>
#include <thread>
#include <vector>

// By bare name, so that the search depends on this program's RUNPATH.
static void run_plugin(const char* name, long ns) {
  void* library = dlopen(name, RTLD_NOW);
  CHECK(library != nullptr);
  reinterpret_cast<void (*)(long)>(dlsym(library, "run"))(ns);
  dlclose(library);
}

extern "C" PART void through_one(long ns) {
  run_plugin("libone.so", ns);
  NO_TAIL_CALL();
}

extern "C" PART void through_two(long ns) {
  run_plugin("libtwo.so", ns);
  NO_TAIL_CALL();
}

static void plugins() {
  for (int round = 0; round < 100; ++round) {
    through_one(MS);
    through_two(3 * MS);
  }
}

PART static void thrower(int depth) {
  const std::vector<int> destroyed(depth + 1);
  if (depth == 0) throw std::runtime_error("expected");
  thrower(depth - 1);
}

static long catch_some() {
  long caught = 0;
  for (int count = 0; count < 100; ++count) {
    try {
      thrower(count % 10);
    } catch (const std::runtime_error&) {
      ++caught;
    }
  }
  return caught;
}

template <typename Body>
static void on_threads(int count, const Body& body) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) threads.emplace_back(body, index);
  for (std::thread& thread : threads) thread.join();
}

static void exceptions() {
  on_threads(8, [](int) {
    for (int round = 0; round < 20; ++round) CHECK(catch_some() == 100);
    work(25);
  });
}

static void everything() {
  const long end = clock_ns(CLOCK_MONOTONIC) + atol(getenv("SOAK_SECONDS")) * 1000 * MS;
  on_threads(6, [end](int index) {
    for (unsigned round = 1; clock_ns(CLOCK_MONOTONIC) < end; ++round) {
      if (index == 0) through_one(MS / 10);
      if (index == 1) through_two(MS / 10);
      if (index == 2) CHECK(catch_some() == 100);
      if (index == 3) CHECK(std::vector<char>(1 + round * 7919 % 500000, 1).back() == 1);
      if (index == 4) on_threads(2, [](int) { burn(MS / 5); });
      if (index != 5) continue;
      const pid_t child = fork();
      if (child == 0) {
        burn(MS);
        if (round % 2 == 0) execl("/bin/true", "true", nullptr);
        _exit(0);
      }
      int status = -1;
      CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
  });
  puts("done");
}

SCENARIOS(SCENARIO(plugins), SCENARIO(exceptions), SCENARIO(everything))
