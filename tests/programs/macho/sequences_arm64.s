// The sequences that OCaml 5.3 emits, with its mistakes in the tables, and those of Apple's own libraries.
  .text
  .p2align 2
  .globl _run
_run:
  stp x29, x30, [sp, #-16]!
  mov x29, sp
  bl _imported
  bl _signed
  bl _shares_epilogue
  bl _enter_ocaml
  bl _finish

_finish:
  brk #1

// Unicorn's processor signs nothing, so this sets the bits itself.
_signed:
  .cfi_startproc
  orr x30, x30, #0x7fff800000000000
  stp x29, x30, [sp, #-16]!
  mov x29, sp
  .cfi_def_cfa w29, 16
  .cfi_offset w30, -8
  .cfi_offset w29, -16
  bl _leaf
  ldp x29, x30, [sp], #16
  and x30, x30, #0x7fffffffffff
  eor x16, x30, x30, lsl #1
  tbz x16, #62, 1f
  brk #0xc471
1:
  b _leaf
  .cfi_endproc

_shares_epilogue:
  .cfi_startproc
  stp x20, x19, [sp, #-32]!
  stp x29, x30, [sp, #16]
  add x29, sp, #16
  .cfi_def_cfa w29, 16
  .cfi_offset w30, -8
  .cfi_offset w29, -16
  .cfi_offset w19, -24
  .cfi_offset w20, -32
  mov x19, #1
  bl _leaf
  ldp x29, x30, [sp, #16]
  b _outlined_epilogue
  .cfi_endproc

_outlined_epilogue:
  ldp x20, x19, [sp], #32
  b _leaf

_leaf:
  add x0, x0, #1
  ret

// x28 points to a word that holds the stack for C, which lies apart.
_enter_ocaml:
  .cfi_startproc
  stp x28, x27, [sp, #-32]!
  stp x29, x30, [sp, #16]
  add x29, sp, #16
  .cfi_def_cfa w29, 16
  .cfi_offset w30, -8
  .cfi_offset w29, -16
  .cfi_offset w27, -24
  .cfi_offset w28, -32
  sub x28, sp, #0x10, lsl #12
  str x28, [x28, #0x40]
  bl _ocaml_function
  ldp x29, x30, [sp, #16]
  ldp x28, x27, [sp], #32
  ret
  .cfi_endproc

Lgrow:
  mov x16, #36
  stp x16, x30, [sp, #-16]!
  bl _grow_stack
  ldp x16, x30, [sp], #16
_ocaml_function:
  .cfi_startproc
  ldr x16, [x28, #0x28]
  cbnz x16, Lgrow
  sub sp, sp, #16
  .cfi_adjust_cfa_offset 16
  .cfi_offset 30, -8
  str x30, [sp, #8]
  str x29, [sp, #-16]!
  mov x29, sp
  .cfi_remember_state
  .cfi_def_cfa_register 29
  ldr x16, [x28, #0x40]
  mov sp, x16
  bl _signed
  mov sp, x29
  ldr x29, [sp], #16
  .cfi_restore_state
  stp x26, x16, [sp, #-16]!
  .cfi_adjust_cfa_offset 16
  b Lcollect
Lcollected:
  ldr x26, [sp], #16
  .cfi_adjust_cfa_offset -16
  adr x9, _leaf
  ldr x30, [sp, #8]
  add sp, sp, #16
  .cfi_adjust_cfa_offset -16
  br x9
  .cfi_adjust_cfa_offset 16
Lcollect:
  bl _signed
  b Lcollected
  .cfi_endproc

_grow_stack:
  str xzr, [x28, #0x28]
  ret
