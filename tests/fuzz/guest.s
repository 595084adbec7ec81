# The program behind the seeds: a loop with a call, a load, a store and a branch that is hard to
# predict. It has no C library, so its log and its checkpoints are small.
    .globl _start
    .type _start, @function
_start:
    mov $3000, %ebx
1:  call step
    dec %ebx
    jnz 1b
    mov $60, %eax
    xor %edi, %edi
    syscall
    .size _start, . - _start

    .type step, @function
step:
    imul $1103515245, %ecx, %ecx
    add $12345, %ecx
    test $0x10000, %ecx
    jz 2f
    add %ecx, -8(%rsp)
2:  ret
    .size step, . - step
