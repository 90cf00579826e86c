// The list of frametables and the runtime's own table, as OCaml's linker would add them to tiny.ml.
  .text
start_up:
  nop
  nop
  .data
  .balign 8
caml_frametable:
  .quad start_up_table, system_table, camlTiny__frametable, 0
start_up_table:
  .quad 1, start_up + 1, 16
system_table:
  .quad 1, start_up + 2, 0xffff
