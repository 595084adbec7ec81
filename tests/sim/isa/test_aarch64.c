/* The AArch64 interpreter, against Unicorn. */
#include "sim/isa/aarch64/decode.h"
#include "tests/support/test.h"
#include <inttypes.h>
#include <string.h>
#include <unicorn/unicorn.h>

enum { SEED = 1, WORDS = 40000, CODE = 0x10000000, DATA = 0x40000000, DATA_BYTES = 4096 };
/* Every instruction has a place of its own, so that Unicorn has no translation of another. */
enum { SLOT_BYTES = 16, CODE_BYTES = 1 << 24, SEEN_BYTES = 256, ACCESS_OFFSET = 64 };

static uint64_t random_value(uint64_t *seed)
{
    uint64_t choice = lp_test_random(seed), value = lp_test_random(seed);
    switch (choice % 4) {
    case 0: return value % 3 - 1;
    case 1: return (UINT64_C(1) << (choice & 4 ? 63 : 31)) + value % 3 - 1;
    case 2: return (uint64_t)((int64_t)value >> (choice >> 8) % 64);
    default: return value;
    }
}

/* Many groups have fields that must be zero, which uniform bits would seldom give. */
static uint32_t random_word(uint64_t *seed)
{
    uint64_t bits = lp_test_random(seed);
    uint32_t word = (uint32_t)bits;
    switch (bits >> 32 & 7) {
    case 0: return (word & 0xe0dff7ef) | 0x1a000000; /* Conditional compares and selects. */
    case 1: return (word & 0x801f2fff) | 0x1ac00000; /* Divides and shifts. */
    case 2: return (word & 0x80ffffff) | 0x1b000000; /* Multiplies. */
    case 3: return (word & 0x00600000) | 0xd61f0000 | (word & 0x3e0); /* Indirect branches. */
    default: return word;
    }
}

static void exchange_registers(uc_engine *unicorn, lp_cpu_state *state, bool writes)
{
    enum { COUNT = 2 * LP_CPU_REGISTERS + 2 };
    int numbers[COUNT] = {UC_ARM64_REG_PC, UC_ARM64_REG_NZCV};
    void *places[COUNT] = {&state->pc, &state->status[LP_AARCH64_NZCV]};
    static const int last[] = {UC_ARM64_REG_X29, UC_ARM64_REG_X30, UC_ARM64_REG_SP};
    for (int i = 0; i < LP_CPU_REGISTERS; i++) {
        numbers[2 + 2 * i] = i < LP_AARCH64_FP ? UC_ARM64_REG_X0 + i : last[i - LP_AARCH64_FP];
        places[2 + 2 * i] = &state->general[i];
        numbers[3 + 2 * i] = UC_ARM64_REG_Q0 + i;
        places[3 + 2 * i] = state->vectors[i];
    }
    assert_int_equal(writes ? uc_reg_write_batch(unicorn, numbers, places, COUNT)
                            : uc_reg_read_batch(unicorn, numbers, places, COUNT),
                     UC_ERR_OK);
}

/* Points an access at the data, and a jump at the code. False where the base cannot do that. */
static bool aim(const lp_outline *outline, lp_cpu_state *state)
{
    const lp_cpu_access *access = &outline->access;
    if (outline->branch && outline->target_register != LP_CPU_NO_REGISTER)
        state->general[outline->target_register] = CODE - SLOT_BYTES;
    if (!access->bytes || access->hint) return true;
    if (access->base == LP_CPU_NO_REGISTER || access->base == access->index) return false;
    state->general[access->base] += DATA + ACCESS_OFFSET - lp_cpu_address_in(access, state);
    return true;
}

static void stop_after_one(uc_engine *unicorn, uint64_t pc, uint32_t size, void *seen)
{
    (void)pc, (void)size;
    if (++*(unsigned *)seen > 1) uc_emu_stop(unicorn);
}

static void random_words_have_the_effects_that_they_have_in_unicorn(LP_UNUSED_STATE)
{
    print_message("seed %d\n", SEED);
    uc_engine *unicorn;
    uc_hook hook;
    unsigned seen, compared = 0;
    uint64_t seed = SEED, floating_point_is_on = 3 << 20;
    assert_false(uc_open(UC_ARCH_ARM64, UC_MODE_ARM, &unicorn) ||
                 uc_ctl_set_cpu_model(unicorn, UC_CPU_ARM64_MAX) ||
                 uc_reg_write(unicorn, UC_ARM64_REG_CPACR_EL1, &floating_point_is_on) ||
                 uc_mem_map(unicorn, CODE, CODE_BYTES, UC_PROT_ALL) ||
                 uc_mem_map(unicorn, DATA, DATA_BYTES, UC_PROT_READ | UC_PROT_WRITE) ||
                 uc_hook_add(unicorn, &hook, UC_HOOK_CODE, stop_after_one, &seen, 1, 0));
    for (uint64_t i = 0; i < WORDS; i++) {
        const uint64_t pc = CODE + CODE_BYTES / 2 + i * SLOT_BYTES;
        const uint32_t word = random_word(&seed), code[] = {word, 0x14000000 /* b . */};
        const lp_outline outline = lp_aarch64_cpu.outline(pc, word);
        if (outline.treatment != LP_CPU_BY_EMULATOR) continue;
        lp_cpu_state ours = {.pc = pc, .status = {lp_test_random(&seed) & 0xf0000000}};
        uint64_t memory[SEEN_BYTES / 8], their_memory[SEEN_BYTES / 8];
        for (int j = 0; j < LP_CPU_REGISTERS; j++) {
            ours.general[j] = random_value(&seed);
            ours.vectors[j][0] = lp_test_random(&seed), ours.vectors[j][1] = lp_test_random(&seed);
            their_memory[j] = memory[j] = lp_test_random(&seed);
        }
        if (!aim(&outline, &ours)) continue;
        lp_cpu_state theirs = ours;
        if (!lp_aarch64_interpret(&ours, &outline, (char *)memory + ACCESS_OFFSET)) continue;

        exchange_registers(unicorn, &theirs, true);
        uc_mem_write(unicorn, DATA, their_memory, SEEN_BYTES);
        uc_mem_write(unicorn, pc, code, sizeof code);
        uc_ctl_remove_cache(unicorn, pc, pc + sizeof code);
        seen = 0;
        uc_err error = uc_emu_start(unicorn, pc, 0, 0, 0);
        if (error == UC_ERR_EXCEPTION || error == UC_ERR_INSN_INVALID)
            continue; /* It is reserved. */
        exchange_registers(unicorn, &theirs, false);
        uc_mem_read(unicorn, DATA, their_memory, SEEN_BYTES);
        if (memcmp(&ours, &theirs, sizeof ours) != 0 ||
            memcmp(memory, their_memory, SEEN_BYTES) != 0)
            fail_msg("%08" PRIx32 " has another effect in Unicorn", word);
        compared++;
    }
    uc_close(unicorn);
    assert_in_range(compared, WORDS / 4, WORDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_words_have_the_effects_that_they_have_in_unicorn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
