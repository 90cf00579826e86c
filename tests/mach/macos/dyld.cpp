// A stand-in for dyld, which runs the x86-64 Mach-O programs of tests/programs/mach in a Linux process. It lists its
// images, loads inserted libraries and honours their interposing, and aborts if they do not fit the program.

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <span>
#include <utility>

#include "base/descriptor.h"
#include "base/error.h"
#include "mach/macos/kernel.h"
#include "mach/macos/processes.h"
#include "mach/macos/spawn_attributes.h"
#include "programs/mach/system.h"
#include "support/mach_file.h"
#include "unwind/macho/image.h"

extern "C" int posix_spawnattr_getbinpref_np(const posix_spawnattr_t*, size_t, int*, size_t*) { return EINVAL; }

extern "C" int posix_spawn(pid_t* pid, const char* path, const posix_spawn_file_actions_t*, const posix_spawnattr_t*,
                           char* const* arguments, char* const* environment) {
  *pid = _Fork();
  if (*pid == 0) _exit(execve(path, arguments, environment));
  return 0;
}

namespace fake {
namespace {

template <typename T>
T& at(Word address) {
  return *reinterpret_cast<T*>(address);
}

char* map_pages(Word address, Word size) {
  void* pages = mmap(&at<char>(address), size, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (pages == MAP_FAILED) dwell::fail_errno("cannot map {:#x}", address);
  return static_cast<char*>(pages);
}

Word load_image(const std::string& path, Word address) {
  const std::string memory = dwell::test::map_mach_file(dwell::read_file(path));
  memory.copy(map_pages(address, memory.size()), memory.size());
  return address;
}

template <typename Function>
void find_symbol(Word header, const std::string& name, Function& function) {
  const auto image = *dwell::unwind::MachImage::parse({&at<uint8_t>(header), 1 << 16, header});
  for (Word symbol = image.symbols.address; symbol < image.symbols.end(); symbol += 16) {
    if (&at<char>(image.symbol_names.address + at<uint32_t>(symbol)) != "_" + name) continue;
    function = reinterpret_cast<Function>(at<Word>(symbol + 8) + image.slide);
  }
}

// lld makes neither a loader nor a shared cache, so their marks are added here.
void mark_as_cached(Word header) { at<uint32_t>(header + 24) |= 0x80000000; }

void mark_as_loader(Word header, Word linked_entry) {
  constexpr uint32_t kSize = 184;
  const Word command = header + 32 + std::exchange(at<uint32_t>(header + 20), at<uint32_t>(header + 20) + kSize);
  at<uint32_t>(header + 12) = 7;
  ++at<uint32_t>(header + 16);
  at<std::array<uint32_t, 4>>(command) = {5, kSize, 4, 42};
  at<Word>(command + 16 + 16 * 8) = linked_entry;
}

// dyld_all_image_infos, as words.
void list_image(Word header, const char* path) {
  static std::vector<std::array<Word, 3>> images;
  auto& list = at<std::array<volatile Word, 25>>(kImageList);
  list[1] = 0;
  images.push_back({header, reinterpret_cast<Word>(path)});
  list[0] = 17 | images.size() << 32;
  list[23] = list[23] + 1;
  list[1] = reinterpret_cast<Word>(images.data());
}

System services;

void insert_library(const std::string& path) {
  link_map* library = nullptr;
  if (dlinfo(dlopen(path.c_str(), RTLD_NOW), RTLD_DI_LINKMAP, static_cast<void*>(&library)) != 0) std::abort();
  const std::string file = dwell::read_file(path);
  const auto start = reinterpret_cast<Word>(file.data());
  const auto& header = at<Elf64_Ehdr>(start);
  const std::span sections(&at<Elf64_Shdr>(start + header.e_shoff), header.e_shnum);
  for (const Elf64_Shdr& section : sections) {
    if (std::strcmp(&file[sections[header.e_shstrndx].sh_offset + section.sh_name], "__DATA,__interpose") != 0)
      continue;
    const std::span pairs(&at<std::array<void*, 2>>(library->l_addr + section.sh_addr), section.sh_size / 16);
    for (const auto& [replacement, original] : pairs) {
      for (void** slot : {reinterpret_cast<void**>(&services.execve), reinterpret_cast<void**>(&services.spawn)}) {
        if (*slot == original) *slot = replacement;
      }
    }
  }
}

void add_host_services() {
  services.environment = &environ;
  services.print = [](const char* text, long number) { dprintf(STDOUT_FILENO, "%s %ld\n", text, number); };
  services.create_thread = [](Work* work, const char* name) {
    pthread_t thread = 0;
    pthread_create(&thread, nullptr, services.thread_start, reinterpret_cast<void*>(work));
    pthread_setname_np(thread, name);
    return thread;
  };
  services.join_thread = [](unsigned long thread) { pthread_join(thread, nullptr); };
  services.fork = fork;
  services.execve = execve;
  services.spawn = reinterpret_cast<decltype(services.spawn)>(posix_spawn);
  services.wait = wait;
  services.exit = _exit;
  services.load_plugin = [] {
    static const std::string path = std::filesystem::absolute("plugin");
    Work* work = nullptr;
    find_symbol(load_image(path, 0x2'0000'0000), "in_plugin", work);
    list_image(0x2'0000'0000, path.c_str());
    return work;
  };
}

[[noreturn]] void run_program(char** arguments) {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  const std::string inserted = setting("DYLD_INSERT_LIBRARIES");
  const std::string file = dwell::read_file(arguments[0]);
  if (file[4] != 7) inserted.empty() ? _exit(0) : std::abort();

  // The program's address differs from run to run.
  const Word program = load_image(arguments[0], 0x1'0000'0000 + getpid() % 256 * 0x4000);
  const Word system = load_image("system", 0x1'8000'0000);
  const Word loader = load_image("system", 0x1'9000'0000);
  void (*start)(System*) = nullptr;
  find_symbol(loader, "dyld_start", start);
  find_symbol(program, "program_main", services.main);
  find_symbol(system, "thread_start", services.thread_start);
  find_symbol(system, "cpu_ns", services.cpu_ns);
  find_symbol(system, "sleep_ms", services.sleep_ms);
  find_symbol(system, "call_back", services.call_back);
  mark_as_cached(system);
  mark_as_cached(loader);
  mark_as_loader(loader, reinterpret_cast<Word>(start) - loader + 0x1'0000'0000);

  map_pages(kImageList, 4096);
  at<Word>(kImageList + 32) = loader;
  at<const char*>(kImageList + 192) = "/usr/lib/dyld";
  list_image(program, arguments[0]);
  list_image(system, "/usr/lib/libSystem.B.dylib");
  at<Word>(kTaskStamp) = std::chrono::steady_clock::now().time_since_epoch().count();

  add_host_services();
  services.arguments = arguments;
  if (!inserted.empty()) insert_library(inserted);
  start(&services);
  std::abort();
}

}  // namespace
}  // namespace fake

int main(int /*count*/, char** arguments) {
  try {
    fake::run_program(arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dyld: %s\n", error.what());
    return 1;
  }
}
