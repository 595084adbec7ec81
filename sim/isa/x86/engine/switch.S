/* sim/isa/x86/engine/switch.S: passing the CPU between C and translated code. */
#include "sim/isa/x86/engine/context.h"

#define EACH_VECTOR .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define EACH_HIGH_VECTOR .irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define EACH_MASK .irp n, 0, 1, 2, 3, 4, 5, 6, 7
#define EACH_GENERAL .irp name, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
#define DIRECTION_FLAG 0x400
#define OVERFLOW_FLAG 0x800

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 5
\name:
.endm

    .text

/* Loads every register but rax, which holds the context until a block's first instruction. */
function lp_x86_enter
    .irp name, rbx, rbp, r12, r13, r14, r15
    push %\name
    .endr
    mov %rdi, %rax
    mov %rsp, LP_X86_HOST_STACK(%rax)
    mov LP_X86_NEEDS(%rax), %ecx
    test %ecx, %ecx
    jnz .Lload_slow_registers
.Lload_general_registers:
    mov LP_X86_FLAGS(%rax), %rdx
    test $DIRECTION_FLAG, %edx
    jz 1f
    std
    /* popf is slow. Adding bit 11 to the largest byte sets overflow, and sahf sets the rest. */
1:  mov %edx, %ecx
    shr $11, %ecx
    and $1, %ecx
    add $0x7f, %cl
    mov %dl, %ah
    sahf
    mov %rdi, %rax
    .set offset, 8
    EACH_GENERAL
    mov offset(%rax), %\name
    .set offset, offset + 8
    .endr
    jmp *LP_X86_ENTRY(%rax)

.Lload_slow_registers:
    test $LP_X86_NEEDS_X87, %ecx
    jz 1f
    frstor LP_X86_X87(%rax)
1:  stmxcsr LP_X86_HOST_MXCSR(%rax)
    ldmxcsr LP_X86_MXCSR(%rax)
    test $LP_X86_NEEDS_YMM, %ecx
    jz 2f
    EACH_VECTOR
    vmovdqa LP_X86_VECTORS + 32 * \n(%rax), %ymm\n
    .endr
    test $LP_X86_NEEDS_ZMM, %ecx
    jz .Lload_general_registers
    EACH_VECTOR
    vinserti64x4 $1, LP_X86_TOPS + 32 * \n(%rax), %zmm\n, %zmm\n
    .endr
    EACH_HIGH_VECTOR
    vmovdqa64 LP_X86_HIGH_VECTORS + 64 * (\n - 16)(%rax), %zmm\n
    .endr
    EACH_MASK
    kmovq LP_X86_MASKS + 8 * \n(%rax), %k\n
    .endr
    jmp .Lload_general_registers
2:  EACH_VECTOR
    movaps LP_X86_VECTORS + 32 * \n(%rax), %xmm\n
    .endr
    jmp .Lload_general_registers

/* Returns from lp_x86_enter. The guest's rax is already saved, and rax holds the context. */
function lp_x86_leave
    .set offset, 8
    EACH_GENERAL
    mov %\name, offset(%rax)
    .set offset, offset + 8
    .endr
    mov LP_X86_HOST_STACK(%rax), %rsp
    mov LP_X86_NEEDS(%rax), %ecx
    jrcxz 1f
    jmp .Lsave_slow_registers
    /* pushf is slow too, and this block has changed only the arithmetic flags. */
1:  mov %rax, %rdi
    seto %cl
    lahf
    mov LP_X86_FLAGS(%rdi), %rdx
    and $~OVERFLOW_FLAG, %rdx
    shl $11, %ecx
    or %rcx, %rdx
    mov %ah, %dl
    mov %rdx, LP_X86_FLAGS(%rdi)
.Lreturn:
    test $DIRECTION_FLAG, %edx
    jz 1f
    cld
1:
    .irp name, r15, r14, r13, r12, rbp, rbx
    pop %\name
    .endr
    ret

.Lsave_slow_registers:
    pushf
    pop %rdx
    mov %dx, LP_X86_FLAGS(%rax) /* The upper flags never reach the host. */
    test $LP_X86_NEEDS_X87, %ecx
    jz 1f
    fnsave LP_X86_X87(%rax)
1:  stmxcsr LP_X86_MXCSR(%rax)
    ldmxcsr LP_X86_HOST_MXCSR(%rax)
    test $LP_X86_NEEDS_YMM, %ecx
    jz 2f
    EACH_VECTOR
    vmovdqa %ymm\n, LP_X86_VECTORS + 32 * \n(%rax)
    .endr
    test $LP_X86_NEEDS_ZMM, %ecx
    jz 3f
    EACH_VECTOR
    vextracti64x4 $1, %zmm\n, LP_X86_TOPS + 32 * \n(%rax)
    .endr
    EACH_HIGH_VECTOR
    vmovdqa64 %zmm\n, LP_X86_HIGH_VECTORS + 64 * (\n - 16)(%rax)
    .endr
    EACH_MASK
    kmovq %k\n, LP_X86_MASKS + 8 * \n(%rax)
    .endr
3:  vzeroupper
    jmp .Lreturn
2:  EACH_VECTOR
    movaps %xmm\n, LP_X86_VECTORS + 32 * \n(%rax)
    .endr
    jmp .Lreturn

/* Vets a wrong path's access to `operand`, and logs the words that a write will change. It is
 * called on the probe stack with the size in al, and LP_X86_PROBE_WRITE in eax for a write. It
 * keeps the flags and every register but rax. If the access is refused it leaves the cache, with
 * registers that are of no use until the wrong path is undone. */
#define PROBE_PUSHES 7
#define CONTEXT(offset) (offset - LP_X86_PROBE_STACK_TOP + 8 * PROBE_PUSHES)(%rsp)
function lp_x86_probe
    .irp name, rcx, rdx, rbx, rsi, rdi
    push %\name
    .endr
    mov %eax, %ebx
    lahf
    seto %al
    push %rax

    movzbl %bh, %eax
    shl $4, %eax
    lea CONTEXT(LP_X86_RANGES), %rcx
    mov (%rcx, %rax), %rsi
    mov 8(%rcx, %rax), %rcx
    mov CONTEXT(LP_X86_OPERAND), %rdi
    /* A binary search for the last range that starts at or before the address. */
    jmp 2f
1:  sub %rdx, %rcx
    shl $4, %rdx
    add %rsi, %rdx
    cmp (%rdx), %rdi
    cmovae %rdx, %rsi
2:  mov %rcx, %rdx
    shr %rdx
    jnz 1b

    cmp (%rsi), %rdi
    jb .Lrefuse
    movzbl %bl, %edx
    add %rdi, %rdx
    jc .Lrefuse
    cmp 8(%rsi), %rdx
    ja .Lrefuse
    test %bh, %bh
    jz 4f

    and $-8, %rdi
    mov CONTEXT(LP_X86_UNDO), %rsi
3:  mov (%rdi), %rax /* This faults past the end of a mapped file, before the word is logged. */
    mov %rdi, (%rsi)
    mov %rax, 8(%rsi)
    add $16, %rsi
    mov %rsi, CONTEXT(LP_X86_UNDO)
    add $8, %rdi
    cmp %rdx, %rdi
    jb 3b

4:  pop %rax
    add $0x7f, %al
    sahf
    .irp name, rdi, rsi, rbx, rdx, rcx
    pop %\name
    .endr
    ret

.Lrefuse:
    mov CONTEXT(LP_X86_PROBE_STACK_TOP - 8), %rcx
    lea CONTEXT(0), %rax
    mov %rcx, LP_X86_STOPPED_AT(%rax)
    jmp lp_x86_leave

    .section .note.GNU-stack, "", @progbits
