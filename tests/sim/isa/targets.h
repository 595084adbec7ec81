/* tests/sim/isa/targets.h: building programs for each instruction set. A test's state is its
 * target, and the test skips where the compiler is missing. */
#ifndef LP_TESTS_SIM_ISA_TARGETS_H
#define LP_TESTS_SIM_ISA_TARGETS_H
#include "sim/isa/decoded.h"
#include "tests/support/process.h"

#define LP_PROGRAMS "tests/sim/isa/programs/"

typedef struct {
    const char *name, *compiler;
    const char *reference; /* The start of a line of sh that runs a program without Longpole. */
} lp_test_target;

extern lp_test_target lp_test_aarch64, lp_test_riscv, lp_test_x86;

#define LP_ON(target, test) \
    { \
#test " on " #target, test, NULL, NULL, &lp_test_##target \
    }

/* Builds a file of the source tree with -O2 and then `flags`, once for each target and flags. */
const char *lp_test_build(const lp_test_target *target, const char *source, const char *flags);

/* An instruction, and its micro-ops: `CLASS DESTS <- SOURCES`, with `; ` between them. A load or
 * store has its bytes after a slash, and any extra latency follows a plus. Marks come first:
 * `&` fusible, `=` eliminable, `0` zeroing, `^` stack, `?` prefetch. A last ` |` marks fusion with
 * the next instruction, and a branch ends with its kind in brackets. */
typedef struct {
    const char *assembly, *uops;
} lp_test_cracking;

typedef struct {
    const lp_test_target *target;
    const char *directives;
    void (*decode)(uint64_t pc, const uint8_t *bytes, size_t available, lp_decoded *out);
    const char *(*register_name)(lp_reg reg);
} lp_test_decoder;

const char *lp_test_uops_text(const lp_test_decoder *decoder, const lp_instruction *instruction);
/* The rows end with a zeroed one. */
void lp_assert_cracks(const lp_test_decoder *decoder, const lp_test_cracking *rows);
#define assert_cracks(decoder, ...) \
    lp_assert_cracks((decoder), (const lp_test_cracking[]){__VA_ARGS__, {0}})
#endif
