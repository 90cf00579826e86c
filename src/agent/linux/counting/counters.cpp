#include "agent/linux/counting/counters.h"

#include <asm/prctl.h>
#include <pthread.h>

#include <utility>

#include "agent/linux/kernel.h"
#include "agent/linux/mode_hooks.h"
#include "agent/linux/process.h"
#include "agent/linux/regions/pause.h"
#include "agent/linux/thread_blocks.h"

namespace dwell::agent {

using wire::CallsBlock;
using wire::CallsHeader;
using wire::Edge;

// It never runs: only a function may hold assembly that takes constants.
//
// The routine gets the callee's number in %r10d and the place to go on at in %r11. Like the stubs, it saves registers
// in the red zone and leaves %rsp alone, so it unwinds as a function's first instruction does. A signal handler may
// enter it again at any point; at worst an edge is then listed twice.
[[gnu::used]] static void define_find_edge() {
  asm(R"(
    .pushsection .text.dwell_find_edge, "ax", @progbits
    .globl "[dwell: counting calls]", dwell_find_edge_end
    .hidden dwell_find_edge_end
    .type "[dwell: counting calls]", @function
  "[dwell: counting calls]":
  0:.cfi_startproc
    mov %%rax, -24(%%rsp)
    mov %%rcx, -32(%%rsp)
    mov %%rdx, -40(%%rsp)
    imul $%c[factor], %%r10d, %%ecx
    movzwl %%cx, %%ecx
    movzwl (%%rsp), %%eax
    add %%eax, %%ecx
    mov (%%rsp), %%rax
    mov %%gs:%c[buckets](, %%rcx, 4), %%edx
  1:test %%edx, %%edx
    jz 3f
    cmp %%rax, %%gs:%c[return_address](%%rdx)
    jne 2f
    cmp %%r10d, %%gs:%c[callee](%%rdx)
    je 5f
  2:mov %%gs:%c[next](%%rdx), %%edx
    jmp 1b

  3:mov $%c[edge_size], %%edx
    lock xadd %%rdx, %%gs:%c[edge_bytes]
    cmp $%c[room], %%rdx
    jae 7f
    add $%c[edges], %%edx
    mov %%rax, %%gs:%c[return_address](%%rdx)
    mov %%r10d, %%gs:%c[callee](%%rdx)
    mov %%gs:%c[buckets](, %%rcx, 4), %%eax
  4:mov %%eax, %%gs:%c[next](%%rdx)
    lock cmpxchg %%edx, %%gs:%c[buckets](, %%rcx, 4)
    jne 4b

  5:incq %%gs:%c[count](%%rdx)
  6:mov -40(%%rsp), %%rdx
    mov -32(%%rsp), %%rcx
    mov -24(%%rsp), %%rax
    jmp *%%r11
  7:incq %%gs:%c[lost_calls]
    jmp 6b
  dwell_find_edge_end:
    .cfi_endproc
    .size "[dwell: counting calls]", . - 0b
    .popsection
  )"
      :
      : [factor] "i"(CallsBlock::kBucketFactor), [buckets] "i"(offsetof(CallsBlock, buckets)),
        [edges] "i"(offsetof(CallsBlock, edges)), [room] "i"(sizeof(CallsBlock::edges)), [edge_size] "i"(sizeof(Edge)),
        [edge_bytes] "i"(offsetof(CallsHeader, edge_bytes)), [lost_calls] "i"(offsetof(CallsHeader, lost_calls)),
        [return_address] "i"(offsetof(Edge, return_address)), [callee] "i"(offsetof(Edge, callee)),
        [next] "i"(offsetof(Edge, next)), [count] "i"(offsetof(Edge, count)));
}

namespace {

constinit ThreadBlocks call_blocks;
constinit uint32_t first_block = 0;

void set_paused(CallsBlock& block, bool paused) {
  if ((block.header.paused != 0) == paused) return;
  for (Edge& edge : std::span(block.edges).first(edges_in_use(block.header))) {
    const uint64_t count = std::atomic_ref(edge.count).load(std::memory_order_relaxed);
    const uint64_t since = count - std::exchange(edge.resumed_at, count);
    if (paused) edge.kept += since;
  }
  block.header.paused = paused ? 1 : 0;
}

void pause_counters(bool paused) {
  for (uint32_t block = 1; block <= call_blocks.highest_claimed(); ++block) {
    if (call_blocks.is_own(block)) set_paused(call_blocks.at<CallsBlock>(block), paused);
  }
}

// A thread that gets none goes on with its creator's, which it has inherited.
uint32_t claim_counters() {
  const uint32_t block = call_blocks.claim();
  if (block == 0) return 0;
  CallsBlock& counters = call_blocks.at<CallsBlock>(block);
  if (process.paused) counters.header.paused = 1;
  return kernel(SYS_arch_prctl, ARCH_SET_GS, &counters) == 0 ? block : 0;
}

void claim_first_block() {
  if (const uint32_t block = claim_counters()) first_block = block;
}

}  // namespace

bool start_counters(int recorders_descriptor) {
  if (!call_blocks.map(recorders_descriptor)) return false;
  claim_first_block();
  if (first_block == 0) return false;
  mode_hooks.begin_thread = [] { claim_counters(); };
  pthread_atfork(nullptr, nullptr, claim_first_block);
  on_pause = pause_counters;
  return true;
}

uint32_t mailbox_block() { return first_block; }

CallsHeader& mailbox() { return call_blocks.at<CallsBlock>(first_block).header; }

}  // namespace dwell::agent
