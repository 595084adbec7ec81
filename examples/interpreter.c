/* A stack machine that counts the Collatz steps of every number up to a limit.
 * Bottleneck: the indirect jump that dispatches each opcode, and values that pass through memory.
 */
#include "example.h"

enum { PUSH, LOAD, STORE, ADD, MULTIPLY, AND, SHIFT_RIGHT, JUMP, JUMP_IF_ZERO, HALT };
enum { NUMBER, VALUE, STEPS, VARIABLE_COUNT };
enum { NEXT_NUMBER = 0, STEP = 8, EVEN = 27, DONE = 31, STACK_DEPTH = 4 };

typedef struct {
    int16_t opcode, operand;
} operation;

/* clang-format off */
static const operation collatz[] = {
    [NEXT_NUMBER] = {LOAD, NUMBER}, {JUMP_IF_ZERO, DONE},
    {LOAD, NUMBER}, {STORE, VALUE},
    {LOAD, NUMBER}, {PUSH, -1}, {ADD, 0}, {STORE, NUMBER},
    [STEP] = {LOAD, VALUE}, {PUSH, -1}, {ADD, 0}, {JUMP_IF_ZERO, NEXT_NUMBER},
    {LOAD, STEPS}, {PUSH, 1}, {ADD, 0}, {STORE, STEPS},
    {LOAD, VALUE}, {LOAD, VALUE}, {PUSH, 1}, {AND, 0}, {JUMP_IF_ZERO, EVEN},
    {PUSH, 3}, {MULTIPLY, 0}, {PUSH, 1}, {ADD, 0}, {STORE, VALUE}, {JUMP, STEP},
    [EVEN] = {PUSH, 1}, {SHIFT_RIGHT, 0}, {STORE, VALUE}, {JUMP, STEP},
    [DONE] = {HALT, 0}};
/* clang-format on */

NOINLINE static void interpret(const operation *program, uint64_t *variables)
{
    uint64_t stack[STACK_DEPTH] = {0}, *top = stack;
    for (const operation *next = program;;) {
        operation now = *next++;
        switch (now.opcode) {
        case PUSH: *++top = (uint64_t)now.operand; break;
        case LOAD: *++top = variables[now.operand]; break;
        case STORE: variables[now.operand] = *top--; break;
        case ADD: top--, top[0] += top[1]; break;
        case MULTIPLY: top--, top[0] *= top[1]; break;
        case AND: top--, top[0] &= top[1]; break;
        case SHIFT_RIGHT: top--, top[0] >>= top[1]; break;
        case JUMP: next = program + now.operand; break;
        case JUMP_IF_ZERO:
            if (*top-- == 0) next = program + now.operand;
            break;
        default: return;
        }
    }
}

int main(int argc, char **argv)
{
    uint64_t variables[VARIABLE_COUNT] = {0};
    variables[NUMBER] = read_arguments(argc, argv, "interpreter [LIMIT]", 600, 1 << 26).size;
    interpret(collatz, variables);
    return print_checksum(variables[STEPS]);
}
