#pragma once

// A stand-in for the part of XNU that dwell uses, on top of ptrace and /proc. It keeps the kernel's books: rights have
// reference counts, and names outlive their ports. mach_calls.cpp gives it Apple's signatures, and so this header
// must suit the C libraries of both systems.
//
// Variables that steer it:
//   FAKE_REFUSE=CALL         that call always fails
//   FAKE_FLAKY=1             one call in ten fails, of those that can be tried again
//   FAKE_SLOW=1              a suspension comes late, so that short threads end before it
//   FAKE_KILL=self|target    that process is killed in the middle of a suspension
//   FAKE_SIGNING_FLAGS=N     what csops() gives
//   FAKE_ROSETTA=1           every other process is translated

namespace fake {

using Name = unsigned;
using Word = unsigned long;

// Where the stand-in for dyld keeps its list of images. The page's last word differs after each exec.
inline constexpr Word kImageList = 0x7000'0000;
inline constexpr Word kTaskStamp = kImageList + 4088;
inline constexpr Name kOwnTask = 0x103;

bool is_refused(const char* call);
bool fails_by_chance();
void report_misuse(const char* what);
// "rights=N blocks=N misuses=N ended_threads=N"
void print_books();

// Those that make a right give 0 on failure.
Name task_of(int pid);
int pid_of(Name task);  // 0 if it is no live task.
int tid_of(Name thread);
// In a new block.
Name* threads_of(Name task, unsigned& count);
bool release(Name name);
void retain_own_task();

Name suspend(Name task);
// False if the task has died, in which case the token remains.
bool resume(Name token);

bool thread_status(Name thread, Word& cpu_ns, bool& is_running, char* name);
// rax rbx rcx rdx rdi rsi rbp rsp r8-r15 rip.
bool thread_registers(Name thread, Word* values);
bool read_memory(Name task, Word address, Word size, void* destination);
// Puts a copy of some pages, which must be code, in the place of others. A refusal takes those away.
bool replace_code(Word target, Word size, Word source);
void pause_ms(unsigned ms);
void* new_block(Word size);
void free_block(Word address, Word size);

Name open_mailbox(const char* service);
Name find_mailbox(const char* service);
bool send_own_task(Name mailbox);
// False if the queue is empty. `task` is 0 if it has died since.
bool receive_task(Name mailbox, Name& task);

unsigned signing_flags();
bool is_translated(int pid);
int program_path(int pid, char* path, unsigned size);
int working_folder(int pid, char* path, unsigned size);
int children_of(int pid, int* pids, int room);

}  // namespace fake
