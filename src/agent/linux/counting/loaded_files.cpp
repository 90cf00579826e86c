// Starts the counting of calls, and has each file patched before any of its code runs.

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>

#include "agent/linux/counting/counters.h"
#include "agent/linux/counting/patched_code.h"
#include "agent/linux/counting/stub_signals.h"
#include "agent/linux/kernel.h"
#include "agent/linux/loaded_code.h"
#include "agent/linux/process.h"
#include "agent/linux/thread_pool.h"
#include "unwind/linux/elf_image.h"
#include "unwind/pattern.h"
#include "unwind/x86_64/decoder.h"

namespace dwell::agent {
namespace {

using unwind::ElfImage;

struct KnownFile {
  uint64_t bias;
  bool is_listed;
};

// The loader's lock guards these.
constinit wire::CallSettings call_settings = {};
constinit std::array<KnownFile, 4096> known_files = {};
constinit size_t known_count = 0;

ElfImage image_of(const dl_phdr_info& file) {
  return ElfImage::loaded({file.dlpi_phdr, file.dlpi_phnum}, file.dlpi_addr,
                          *file.dlpi_name == '\0' ? getauxval(AT_ENTRY) : 0);
}

wire::PlanAnswer ask_for_plan(uint64_t address) {
  const uint32_t serial = process.ring->next_serial();
  if (wire::send(*process.ring, wire::PlanRequest{process.serial, mailbox_block(), serial, address}) == 0) return {};
  // The recorder wakes for SIGURG, which any other process ignores.
  kernel(SYS_kill, process.ring->settings.recorder_pid, SIGURG);
  wire::PlanAnswer& answer = mailbox().answer;
  for (timespec pause = {.tv_nsec = 50'000}; std::atomic_ref(answer.serial).load() != serial;) {
    if (!process.is_recording() || !process.can_pass_on_agent()) return {};
    kernel(SYS_nanosleep, &pause, nullptr);
    pause.tv_nsec = std::min(pause.tv_nsec * 9 / 8, 2'000'000L);
  }
  return answer;
}

// Whether it has changed the file's code.
bool count_calls_in(const dl_phdr_info& file) {
  const bool is_program = *file.dlpi_name == '\0';
  // The agent runs on these: itself, the loader and the kernel's library.
  const bool is_exempt = file.dlpi_name == process.paths.library || file.dlpi_addr == getauxval(AT_BASE) ||
                         file.dlpi_addr == getauxval(AT_SYSINFO_EHDR);
  if (!is_program && (is_exempt || !call_settings.counts_libraries)) return false;
  const std::span segments(file.dlpi_phdr, file.dlpi_phnum);
  const auto code = std::ranges::find_if(segments, ElfImage::is_code);
  if (code == segments.end()) return false;
  const uint64_t address = file.dlpi_addr + code->p_vaddr;
  const wire::PlanAnswer answer = ask_for_plan(address);
  if (answer.size == 0) return false;
  const int error = apply_plan(file, call_settings.plans_fd, answer);
  if (error != 0) wire::send(*process.ring, wire::PlanFailure{process.serial, error, address});
  return error == 0;
}

// The unwinder reads instructions to mend wrong tables, and must find them as they were.
void unwind_by_original_code(const dl_phdr_info& file) {
  const char* path = *file.dlpi_name == '\0' ? "/proc/self/exe" : file.dlpi_name;
  const long fd = kernel(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  const ElfImage image = image_of(file);
  for (const Elf64_Phdr& segment : image.segments()) {
    if (!ElfImage::is_code(segment)) continue;
    const long start = kernel(SYS_mmap, nullptr, segment.p_offset + segment.p_filesz, PROT_READ, MAP_PRIVATE, fd, 0);
    if (start < 0) continue;
    unwind::Code code = image.code_in(segment);
    code.text.data = reinterpret_cast<const uint8_t*>(start) + segment.p_offset;
    add_permanent_code(code);
  }
  kernel(SYS_close, fd);
}

// False if it was known already, or there is no room.
bool add_known_file(uint64_t bias) {
  const std::span known = std::span(known_files).first(known_count);
  const auto found = std::ranges::find(known, bias, &KnownFile::bias);
  if (found != known.end()) found->is_listed = true;
  if (found != known.end() || known_count == known_files.size()) return false;
  known_files[known_count++] = {bias, true};
  return true;
}

int visit_first_file(dl_phdr_info* file, size_t /*size*/, void* /*data*/) {
  if (add_known_file(file->dlpi_addr) && count_calls_in(*file)) unwind_by_original_code(*file);
  return 0;
}

int visit_later_file(dl_phdr_info* file, size_t /*size*/, void* /*data*/) {
  if (!add_known_file(file->dlpi_addr)) return 0;
  // Even one that is not counted may call one that is, and must then have a name.
  announce_library(*file);
  count_calls_in(*file);
  return 0;
}

void on_loader_event() {
  if (_r_debug.r_state != r_debug::RT_CONSISTENT || !process.is_recording()) return;
  for (KnownFile& file : std::span(known_files).first(known_count)) file.is_listed = false;
  dl_iterate_phdr(visit_later_file, nullptr);
  for (size_t index = known_count; index-- > 0;) {
    if (known_files[index].is_listed) continue;
    forget_patches(known_files[index].bias);
    known_files[index] = known_files[--known_count];
  }
}

// The loader calls an empty function for debuggers to break on, when it has mapped a library and before it runs it.
// Standing in for dlopen() would be too late, and would change where libraries are looked for.
void listen_to_loader() {
  constexpr size_t kAlignment = 16;
  const unwind::Bytes function = {reinterpret_cast<const uint8_t*>(_r_debug.r_brk), kAlignment, _r_debug.r_brk};
  const bool is_empty = unwind::matches(function, function.address, {0xc3}) ||
                        unwind::matches(function, function.address, {0xf3, 0x0f, 0x1e, 0xfa, 0xc3});
  if (!is_empty || function.address % kAlignment != 0) return;
  for (uint64_t at = function.address + (*function.data == 0xc3 ? 1 : 5); at < function.end();) {
    unwind::x86_64::Instruction padding;
    if (!decode(function.from(at), padding) || !wire::is_padding_opcode(padding.opcode)) return;
    at += padding.length;
  }
  if (protect(function.address, function.size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return;
  // jmp *0(%rip), and the address.
  constexpr std::array<uint8_t, 6> kJump = {0xff, 0x25};
  const auto listener = reinterpret_cast<uint64_t>(on_loader_event);
  std::memcpy(std::ranges::copy(kJump, const_cast<uint8_t*>(function.data)).out, &listener, sizeof listener);
  protect(function.address, function.size, PROT_READ | PROT_EXEC);
}

[[gnu::constructor]] void start_counting_calls() {
  ThreadSampler* thread = current_thread();
  if (thread == nullptr) return;
  std::memcpy(&call_settings, process.ring->settings.for_mode.data(), sizeof call_settings);
  thread->pause();
  const int64_t started_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (start_counters(call_settings.blocks_fd)) {
    hide_stubs_from_signals();
    dl_iterate_phdr(visit_first_file, nullptr);
    listen_to_loader();
  } else {
    wire::send(*process.ring, wire::PlanFailure{process.serial, ENOMEM, getauxval(AT_ENTRY)});
  }
  wire::send(*process.ring, wire::PatchingTime{thread->serial(), read_clock(CLOCK_THREAD_CPUTIME_ID) - started_ns});
  thread->resume();
}

}  // namespace
}  // namespace dwell::agent
