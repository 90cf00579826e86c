// OCaml's call to the collector from inside a `try`, whose handler the tables miss there.
  .text
  .globl _run
_run:
  push %rbp
  mov %rsp, %rbp
  call _imported
  call _ocaml_function
  call _finish

_finish:
  ud2

_ocaml_function:
  .cfi_startproc
  sub $8, %rsp
  .cfi_adjust_cfa_offset 8
  push %r11
  .cfi_adjust_cfa_offset 8
  push %r11
  .cfi_adjust_cfa_offset 8
  jmp Lcollect
Lcollected:
  add $16, %rsp
  .cfi_adjust_cfa_offset -16
  add $8, %rsp
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_adjust_cfa_offset 8
Lcollect:
  call _collect
  jmp Lcollected
  .cfi_endproc

_collect:
  ret
