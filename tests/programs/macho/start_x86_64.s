// Starts as a thread of libpthread does, and stands in for dyld.
  .text
  .globl _thread_start
_thread_start:
  push $0
  push %rbp
  mov %rsp, %rbp
  sub $16, %rsp
  call _bind
  call _run
  ud2

_bind:
  lea _binder(%rip), %rax
  mov %rax, section$start$__DATA_CONST$__got(%rip)
  ret

_binder:
  .cfi_startproc
  .cfi_def_cfa_offset 24
  add $16, %rsp
  .cfi_def_cfa_offset 8
  ret
  .cfi_endproc
