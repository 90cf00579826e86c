// Call frame instructions and expressions that compilers seldom write, for either processor.
  .text
  .globl rules
rules:
  .cfi_startproc
  nop
  .cfi_remember_state
  // The CFA is *(register 7 + 8) + 16.
  .cfi_escape 0x0f, 5, 0x77, 8, 0x06, 0x23, 16
  nop
  // As in a PLT: register 7 + 8 + ((register 16 & 15) >= 11) << 3.
  .cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22
  nop
  // Register 6 is at an address that takes a branch, a division and the stack operations to find.
  .cfi_escape 0x10, 6, 14, 0x12, 0x28, 1, 0, 0x96, 0x09, 0xf0, 0x32, 0x1b, 0x16, 0x14, 0x17, 0x13, 0x22
  .cfi_escape 0x16, 3, 4, 0x92, 7, 8, 0x1f
  nop
  .cfi_restore_state
  .cfi_register 6, 3
  nop
  .cfi_def_cfa 3, 32
  // DW_CFA_val_offset
  .cfi_escape 0x14, 6, 2
  nop
  .cfi_undefined 16
  ret
  .cfi_endproc

handler:
  .cfi_startproc
  .cfi_signal_frame
  .cfi_offset 6, -32
  nop
  ret
  .cfi_endproc
