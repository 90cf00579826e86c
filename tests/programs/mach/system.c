// Plays both dyld and the system's libraries. Its system calls are Linux's.

#include "system.h"

__asm__(
    ".globl _dyld_start, _thread_start\n"
    "_dyld_start:\n"
    "  and $-16, %rsp\n"
    "  push $1\n"
    "  jmp _start\n"
    "_thread_start:\n"
    "  push $0\n"
    "  push %rbp\n"
    "  mov %rsp, %rbp\n"
    "  sub $8, %rsp\n"
    "  call *%rdi\n"
    "  leave\n"
    "  pop %rax\n"
    "  ret\n");

static long system_call(long number, long first, void* second) {
  __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second) : "rcx", "r11", "memory");
  return number;
}

void start(struct System* system) { system->exit(system->main(system) & 0xff), __builtin_trap(); }

long cpu_ns(void) {
  long time[2];
  system_call(228, 3, time);
  return time[0] * 1000000000 + time[1];
}

void sleep_ms(long ms) {
  long time[2] = {ms / 1000, ms % 1000 * 1000000};
  system_call(35, (long)time, 0);
}

void call_back(Work* work) {
  work();
  __asm__ volatile("");
}
