/* engine/commands/diff.h: what `diff` is given and what it finds, for those who draw it. */
#ifndef LP_ENGINE_COMMANDS_DIFF_H
#define LP_ENGINE_COMMANDS_DIFF_H
#include "engine/diff/diff.h"

typedef enum { LP_NO_GATE, LP_GATE_PASSED, LP_GATE_FAILED, LP_GATE_UNDECIDED } lp_gate_verdict;

typedef struct {
    double limit;
    uint64_t rows;

    lp_diff diff;
    lp_gate_verdict verdict;
} lp_diff_work;
#endif
