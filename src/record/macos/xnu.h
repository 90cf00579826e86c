#pragma once

// Every call that the recorder makes to macOS alone. It uses no C++ library, so that it also compiles for another
// system, where the tests give it a kernel of their own.

#include <stddef.h>  // NOLINT(modernize-deprecated-headers)
#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

namespace dwell::xnu {

// One reference to a send right, or to the name that remains when its port has died.
class Right {
 public:
  Right() = default;
  explicit Right(uint32_t name) : name_(name) {}
  Right(Right&& other) noexcept : name_(other.name_) { other.name_ = 0; }
  Right& operator=(Right&&) = delete;
  ~Right();

  uint32_t name() const { return name_; }
  explicit operator bool() const { return name_ != 0 && name_ != UINT32_MAX; }

 private:
  uint32_t name_ = 0;
};

// Memory that the kernel has mapped into this process.
class Block {
 public:
  Block() = default;
  Block(uintptr_t address, size_t size) : address_(address), size_(size) {}
  Block(Block&& other) noexcept : address_(other.address_), size_(other.size_) { other.size_ = 0; }
  Block& operator=(Block&&) = delete;
  ~Block();

  const uint8_t* data() const { return reinterpret_cast<const uint8_t*>(address_); }
  uint64_t size() const { return size_; }

 private:
  uint64_t address_ = 0;
  uint64_t size_ = 0;
};

// Keeps a task still. Its token is a send-once right, and the kernel resumes the task when that is destroyed, so even
// kill -9 of dwell cannot leave it frozen. thread_suspend() is a bare counter, with no such promise.
class Suspension {
 public:
  explicit Suspension(const Right& task);
  Suspension(const Suspension&) = delete;
  Suspension& operator=(const Suspension&) = delete;
  ~Suspension();

  explicit operator bool() const { return token_ != 0; }

 private:
  uint32_t token_ = 0;
};

// A named port, to which the inserted library sends task ports.
class Mailbox {
 public:
  explicit Mailbox(const char* name);
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  explicit operator bool() const { return port_ != 0; }
  // The next live task that has come, without waiting.
  Right receive() const;

 private:
  uint32_t port_ = 0;
};

struct ThreadStatus {
  int64_t cpu_ns;
  bool is_running;  // Or ready to.
  char name[64];
};

struct ThreadRegisters {
  uint64_t pc;
  uint64_t values[32];  // By DWARF's numbers.
  unsigned count;
};

// Each of these gives false, 0 or nothing if its subject has ended, or if the kernel refuses.
Right task_for(int pid);
Right own_task();
int pid_of(const Right& task);
// An array of 32-bit names, each of which is a reference for the caller to put in a Right.
Block list_threads(const Right& task);
uint64_t id_of(const Right& thread);
bool read_status(const Right& thread, ThreadStatus& status);
bool read_registers(const Right& thread, ThreadRegisters& registers);
// All or nothing.
bool read_memory(const Right& task, uintptr_t address, void* destination, size_t size);
// The pages are shared until one side writes.
Block copy_memory(const Right& task, uintptr_t address, size_t size);
// Of dyld_all_image_infos.
uint64_t image_list_address(const Right& task);

struct Path {
  char text[4096];
};
bool program_path(int pid, Path& path);
bool working_folder(int pid, Path& path);
// Under Rosetta, the registers are the translator's.
bool is_translated(int pid);
// Returns how many it has put in `pids`.
int list_children(int pid, int* pids, int room);

}  // namespace dwell::xnu
