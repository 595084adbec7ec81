/* A function whose stack moves and changes threads while it runs, as a goroutine's does. */
#include <pthread.h>
#include <string.h>

/* spin(n) runs 2n + 1 instructions. swap(save, to) runs 3. So each of the five turns of task()
 * runs 2 + 2001 + 3 + 3 + 2, and it has 3 more. It keeps no pointer to its
 * own stack. */
void spin(long n), task(void), task_entry(void), swap(void **save, void *to);
void *task_stack, *scheduler_stack;
__asm__(".macro function name\n .globl \\name\n .type \\name, @function\n \\name:\n .endm\n"
        ".text\n"
        "function spin\n dec %rdi\n jnz spin\n ret\n .size spin, . - spin\n"
        "function swap\n mov %rsp, (%rdi)\n mov %rsi, %rsp\n ret\n .size swap, . - swap\n"
        "function task\n push $5\n"
        "1: mov $1000, %edi\n call spin\n"
        "lea task_stack(%rip), %rdi\n mov scheduler_stack(%rip), %rsi\n call swap\n"
        "decq (%rsp)\n jnz 1b\n pop %rax\n ret\n .size task, . - task\n"
        "function task_entry\n call task\n mov $50000, %edi\n call spin\n"
        "lea task_stack(%rip), %rdi\n mov scheduler_stack(%rip), %rsi\n call swap\n");

enum { WORDS = 512 };
static void *stacks[3][WORDS];

static void *run_task(void *unused)
{
    swap(&scheduler_stack, task_stack);
    spin(7000);
    return unused;
}

int main(int argc, char **argv)
{
    static const int homes[] = {1, 2, 0, 0, 1, 2};
    stacks[1][WORDS - 1] = task_entry;
    task_stack = &stacks[1][WORDS - 1];
    for (int turn = 0, home = 1; turn < 6; home = homes[turn++]) {
        memmove(stacks[homes[turn]], stacks[home], sizeof *stacks);
        if (homes[turn] != home) memset(stacks[home], 0, sizeof *stacks);
        task_stack = (void **)task_stack + (homes[turn] - home) * WORDS;
        pthread_t thread;
        if (turn % 2 == 0 || argc == 1)
            run_task(NULL);
        else if (pthread_create(&thread, NULL, run_task, NULL) == 0)
            pthread_join(thread, NULL);
    }
    return 0;
}
