// A stand-in for dyld, which runs x86-64 Mach-O programs in a Linux process. It lists and binds its images, loads an
// inserted library and honours its interposing, and aborts if that does not fit the program.
//
// Variables that steer it:
//   FAKE_MACOS_13=1      libmalloc lacks what came later
//   FAKE_LINKED=FILE     an ELF library is loaded at launch, as if it were Mach-O, and has the program's real main()

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <list>
#include <map>

#include "base/descriptor.h"
#include "base/error.h"
#include "mach/macos/binder.h"
#include "mach/macos/libsystem.h"
#include "mach/macos/processes.h"
#include "programs/mach/system.h"

namespace fake {
namespace {

using Observer = void (*)(Word header, Word slide);

System services;
Image loader;
std::list<Image> images;
std::map<Word, Word> replacements;
std::vector<Observer> on_added;
std::vector<Observer> on_removed;

template <typename Function>
void set_to(Function& function, Word address) {
  function = reinterpret_cast<Function>(address);
}

// dyld_all_image_infos, as words.
void publish_list() {
  static std::vector<std::array<Word, 3>> entries;
  auto& list = at<std::array<volatile Word, 25>>(kImageList);
  list[1] = 0;
  entries.clear();
  for (const Image& image : images) entries.push_back({image.header, reinterpret_cast<Word>(image.path.c_str())});
  list[0] = 17 | entries.size() << 32;
  list[4] = loader.header;
  list[23] = list[23] + 1;
  list[24] = reinterpret_cast<Word>(loader.path.c_str());
  list[1] = reinterpret_cast<Word>(entries.data());
}

void observe_adding(Observer observer) {
  for (const Image& image : images) observer(image.header, 0);
  on_added.push_back(observer);
}

int describe_address(Word address, Dl_info* info) {
  const auto image = std::ranges::find_if(images, [&](const Image& each) { return address - each.header < each.size; });
  if (image != images.end()) *info = {image->path.c_str(), &at<char>(image->header)};
  return image != images.end() ? 1 : 0;
}

Word original(const std::string& name) {
  static const std::map<std::string, Word> own = {
      {"_NSGetExecutablePath", reinterpret_cast<Word>(+[](char* path, const uint32_t* room) {
         return std::snprintf(path, *room, "%s", images.front().path.c_str()), 0;
       })},
      {"_dyld_register_func_for_add_image", reinterpret_cast<Word>(observe_adding)},
      {"_dyld_register_func_for_remove_image",
       reinterpret_cast<Word>(+[](Observer observer) { on_removed.push_back(observer); })},
      {"dladdr", reinterpret_cast<Word>(describe_address)}};
  if (own.contains(name)) return own.at(name);
  const bool is_recent = name.starts_with("malloc_type_") || name.find("_with_options") != name.npos;
  if (is_recent && !setting("FAKE_MACOS_13").empty()) return 0;
  for (const Image& image : images) {
    if (const Word address = image.path.starts_with("/usr/lib/") ? image.symbol(name) : 0) return address;
  }
  return libsystem_symbol(name);
}

Word interposed(Word address) { return replacements.contains(address) ? replacements.at(address) : address; }
Word as_bound(const std::string& name) { return interposed(original(name)); }

template <typename T>
std::span<T> entries_of(const Image& image, const char* section) {
  const std::span<char> bytes = image.section(section);
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

Work* load_plugin(const char* file) {
  const Image& plugin = images.emplace_back(map_image(file, 0x2'0000'0000));
  bind_image(plugin, as_bound);
  publish_list();
  for (const Observer observer : on_added) observer(plugin.header, 0);
  return reinterpret_cast<Work*>(plugin.symbol("in_plugin"));
}

void unload_plugin() {
  for (const Observer observer : on_removed) observer(images.back().header, 0);
  munmap(&at<char>(images.back().header), images.back().size);
  images.pop_back();
  publish_list();
}

void add_services(const Image& program, const Image& system) {
  set_to(services.main, program.symbol("program_main"));
  set_to(services.thread_start, system.symbol("thread_start"));
  set_to(services.cpu_ns, system.symbol("cpu_ns"));
  set_to(services.sleep_ms, system.symbol("sleep_ms"));
  set_to(services.call_back, system.symbol("call_back"));
  set_to(services.execve, as_bound("execve"));
  set_to(services.spawn, as_bound("posix_spawn"));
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
  services.wait = wait;
  services.exit = _exit;
  services.load_plugin = load_plugin;
  services.unload_plugin = unload_plugin;
}

void load_linked_library() {
  if (setting("FAKE_LINKED").empty()) return;
  std::span<Word> imports;
  images.push_back(load_in_disguise(setting("FAKE_LINKED"), imports));
  std::ranges::transform(imports, imports.begin(), interposed);
  set_to(services.linked_main, images.back().symbol("main"));
}

[[noreturn]] void run_program(char** arguments) {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  const std::string inserted = setting("DYLD_INSERT_LIBRARIES");
  if (dwell::read_file(arguments[0])[4] != 7) inserted.empty() ? _exit(0) : std::abort();

  // The program's address differs from run to run.
  images.push_back(map_image(arguments[0], 0x1'0000'0000 + getpid() % 256 * 0x4000));
  const std::vector<Image> cache = map_shared_cache();
  loader = cache.at(0);
  images.insert(images.end(), cache.begin() + 1, cache.end());
  const Image library = inserted.empty() ? Image() : map_image(inserted, 0x1'4000'0000);
  if (!inserted.empty()) {
    bind_image(library, original);
    for (const auto& [replacement, replaced] : entries_of<std::array<Word, 2>>(library, "__interpose")) {
      if (replaced != 0) replacements[replaced] = replacement;
    }
  }
  for (const Image& image : images) bind_image(image, as_bound);
  if (!inserted.empty()) images.push_back(library);
  load_linked_library();
  add_services(images.front(), cache.at(1));
  services.arguments = arguments;

  map_pages(kImageList, 4096);
  publish_list();
  at<Word>(kTaskStamp) = std::chrono::steady_clock::now().time_since_epoch().count();
  if (!inserted.empty()) {
    for (const uint32_t offset : entries_of<uint32_t>(library, "__init_offsets")) at<Work>(library.header + offset)();
  }
  at<void(System*)>(loader.symbol("dyld_start"))(&services);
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
