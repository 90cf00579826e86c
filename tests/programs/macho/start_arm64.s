// Starts as a thread of libpthread does, and stands in for dyld.
  .text
  .p2align 2
  .globl _thread_start
_thread_start:
  stp xzr, xzr, [sp, #-16]!
  bl _bind
  bl _run
  brk #1

_bind:
  adrp x0, _binder@PAGE
  add x0, x0, _binder@PAGEOFF
  adrp x1, section$start$__DATA_CONST$__got@PAGE
  str x0, [x1, section$start$__DATA_CONST$__got@PAGEOFF]
  ret

_binder:
  add sp, sp, #16
  ret
