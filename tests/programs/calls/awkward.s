# Functions whose first bytes are hard to patch. main returns 0 only if each did its work.
        .macro function name
        .type \name, @function
\name:  .cfi_startproc
        .endm
        .macro end name
        .cfi_endproc
        .size \name, . - \name
        .endm
        # Code with no padding, for longer than a short jump reaches.
        .macro wall name
        function \name
        .rept 50
        add $1, %eax
        .endr
        ret
        end \name
        .endm

        .text
        .p2align 4
        function padded
        ret
        end padded
        .p2align 4
        function tight_loop
        dec %edi
        jnz tight_loop
        xor %eax, %eax
        ret
        end tight_loop
        .p2align 4
        wall first_wall

        function one_byte
        ret
        end one_byte
        function three_bytes
        xor %eax, %eax
        ret
        end three_bytes
        function calls_at_once
        push %rax
        .cfi_adjust_cfa_offset 8
        call where_from
returned:
        pop %rcx
        .cfi_adjust_cfa_offset -8
        ret
        end calls_at_once
        function where_from
        mov (%rsp), %rax
        ret
        end where_from
        function reads_data
        cmpl $7, seven(%rip)
        setne %al
        ret
        end reads_data
        function table_target
        cwtl
1:      inc %eax
        dec %edi
        jz 2f
        lea table(%rip), %rdx
        movslq (%rdx), %rcx
        add %rdx, %rcx
        jmp *%rcx
2:      ret
        end table_target
        .section .rodata
table:  .long 1b - table, 0
seven:  .long 7
        .text
        wall second_wall

        .globl main
        function main
        .irp register, rbx, rbp, r12, r13, r14, r15, rax
        push %\register
        .cfi_adjust_cfa_offset 8
        .endr
        # The first call from a place goes the slow way round, and the second the fast way.
        movq $2, (%rsp)
again:  .set value, 100
        .irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
        .set value, value + 1
        mov $value, %\register
        .endr
        movq %r15, %xmm0
        call padded
        .set value, 100
        .irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
        .set value, value + 1
        cmp $value, %\register
        jne failed
        .endr
        movq %xmm0, %rax
        cmp %rax, %r15
        jne failed
        mov $10, %edi
        call tight_loop
        call one_byte
        call three_bytes
        call calls_at_once
        lea returned(%rip), %rcx
        cmp %rax, %rcx
        jne failed
        call reads_data
        test %al, %al
        jnz failed
        mov $5, %edi
        xor %eax, %eax
        call table_target
        cmp $5, %eax
        jne failed
        decq (%rsp)
        jnz again
        xor %edi, %edi
        call exit@PLT
failed: mov $1, %edi
        call exit@PLT
        end main
        .section .note.GNU-stack, "", @progbits
