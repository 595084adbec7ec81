#include "tests/graph/loop.h"
#include "tests/support/test.h"
#include <stdio.h>
#include <string.h>

enum {
    MAX_STEPS = 256,
    VALUE_RUN = 24,
    HALF_CODE = 0x1000000,
    DATA = 0x40000000,
    AREA = 0x4000000
};

typedef struct {
    lp_uop uops[2];
    uint8_t uop_count, flags;
    bool far, fuses, jumps, calls, replaces;
    unsigned repeats;
    uint64_t address, stride, circle, offset;
} step;

static void read_registers(char *word, lp_uop *uop)
{
    uop->dests[0] = (lp_reg)strtoul(word, &word, 10);
    for (unsigned i = 0; *word && word[1]; i++)
        uop->sources[i] = (lp_reg)strtoul(word + 1, &word, 10);
    if (uop->dests[0])
        uop->flags |= uop->op_class >= LP_OP_FP_ADD ? LP_UOP_WRITES_FP : LP_UOP_WRITES_INT;
}

static void read_word(char *word, step *into)
{
    if (strchr(word, '<'))
        read_registers(word, into->uops);
    else if (*word == '*')
        into->repeats = (unsigned)strtoul(word + 1, NULL, 10);
    else if (*word == '@' && word[1] != '+')
        into->address = DATA + strtoull(word + 1, NULL, 10) * LP_LINE_BYTES;
    else if (*word == '@') {
        into->stride = strtoull(word + 2, &word, 10);
        if (*word) into->circle = strtoull(word + 1, NULL, 10);
    } else if (strcmp(word, "taken") == 0)
        into->flags |= LP_FLOW_TAKEN;
    else if (strcmp(word, "mispredicted") == 0)
        into->flags |= LP_FLOW_MISPREDICTED;
    else if (strcmp(word, "wrong") == 0)
        into->flags |= LP_FLOW_WRONG_PATH;
    else if (strcmp(word, "fused") == 0)
        into->uops->flags |= LP_UOP_FUSIBLE;
    else if (strcmp(word, "fuses") == 0)
        into->fuses = true;
    else if (strcmp(word, "replaces") == 0)
        into->replaces = true;
    else if (strcmp(word, "jumps") == 0)
        into->jumps = true;
    else if (strcmp(word, "calls") == 0)
        into->calls = true;
    else if (strcmp(word, "split") == 0)
        into->address += LP_LINE_BYTES - 4;
    else if (strcmp(word, "beside") == 0)
        into->address += 8;
    else if (strcmp(word, "wide") == 0)
        into->uops->access_bytes = 16;
    else if (strcmp(word, "far") == 0)
        into->far = true;
    else
        fail_msg("no such word: %s", word);
}

static size_t read_steps(const char *body, step *steps)
{
    char *text = lp_strdup(body), *rest = text;
    size_t count = 0;
    for (char *words; (words = strsep(&rest, ";"));) {
        step *next = &steps[count];
        *next = (step){
            .uop_count = 1, .repeats = 1, .address = DATA + (count + 1) * AREA, .circle = AREA};
        const char *name = strtok_r(words, " ", &words);
        while (strcmp(name, lp_op_class_name(next->uops->op_class)) != 0)
            assert_true(++next->uops->op_class < LP_OP_CLASS_COUNT);
        next->uops->access_bytes = lp_uop_accesses_memory(next->uops) ? 8 : 0;
        for (char *word; (word = strtok_r(NULL, " ", &words));) read_word(word, next);
        if (next->uops->flags & LP_UOP_FUSIBLE)
            next[-1].uops[next[-1].uop_count++] = *next->uops;
        else
            assert_true(++count < MAX_STEPS);
    }
    free(text);
    return count;
}

/* Returns the PC after its code. */
static uint64_t declare_iteration(lp_test_flows *flows, const step *steps, size_t count,
                                  uint64_t pc)
{
    for (const step *each = steps; each < steps + count; each++) {
        for (unsigned i = 0; i < each->repeats; i++, pc += 4) {
            if (each->far) pc = (pc / LP_LINE_BYTES + 1) * LP_LINE_BYTES;
            bool branches = each->uops[each->uop_count - 1].op_class == LP_OP_BRANCH;
            lp_code_add(flows->code,
                        &(lp_instruction){.pc = pc,
                                          .length = 4,
                                          .marks = each->replaces ? LP_MARK_REPLACES : 0,
                                          .uops = each->uops,
                                          .uop_count = each->uop_count,
                                          .flags = each->fuses ? LP_INSTRUCTION_FUSES_WITH_NEXT : 0,
                                          .branch = each->calls   ? LP_BRANCH_CALL
                                                    : each->jumps ? LP_BRANCH_JUMP
                                                    : branches    ? LP_BRANCH_CONDITIONAL
                                                                  : 0,
                                          .direct_target = branches ? pc + 4 : 0,
                                          .text = lp_op_class_name(each->uops->op_class)});
        }
    }
    return pc;
}

lp_test_flows loop_flows(const char *body, unsigned iterations, bool straight)
{
    step steps[MAX_STEPS];
    size_t count = read_steps(body, steps);
    lp_test_flows flows = lp_test_flows_new();
    flows.flows.columns = LP_COLUMN_VALUES;
    uint64_t pc = HALF_CODE;
    uint32_t first = 0;
    for (unsigned turn = 0; turn < iterations; turn++) {
        if (turn == iterations / 2) pc = 2 * (uint64_t)HALF_CODE;
        if (straight || turn % (iterations / 2) == 0) {
            first = (uint32_t)flows.code->count;
            pc = declare_iteration(&flows, steps, count, pc);
        }
        uint32_t id = first;
        for (step *each = steps; each < steps + count; each++) {
            for (unsigned i = 0; i < each->repeats; i++, id++) {
                const lp_instruction *instruction = lp_code_at(flows.code, id);
                lp_test_execute(&flows, id, each->flags,
                                instruction->branch ? instruction->direct_target
                                                    : each->address + each->offset);
                if (instruction->access_count)
                    flows.flows.values[flows.flows.access_count - 1] = (turn + 3 * id) / VALUE_RUN;
                each->offset = (each->offset + each->stride) % each->circle;
            }
        }
    }
    return flows;
}

lp_status scenario_with(const lp_scenario *parent, const char *keys, lp_scenario *out,
                        lp_error *err)
{
    char *text = lp_strdup(keys), *rest = text;
    lp_assignments list = {0};
    for (char *value; (value = strtok_r(NULL, "; ", &rest));) {
        const char *key = strsep(&value, "=");
        LP_PUSH(list, ((lp_assignment){.key = key, .value = value, .origin = "test"}));
    }
    lp_status status = lp_scenario_derive(parent, "test", list.items, list.count, out, err);
    free(list.items);
    free(text);
    return status;
}
