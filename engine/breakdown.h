/* engine/breakdown.h: where in the program a scenario's critical path runs. */
#ifndef LP_ENGINE_BREAKDOWN_H
#define LP_ENGINE_BREAKDOWN_H
#include "engine/answers.h"

typedef enum { LP_BY_FUNCTION, LP_BY_PC, LP_BY_LINE, LP_BY_LOOP } lp_grouping;

/* Its strings are NULL when unknown. All but `name` last as long as the answers. */
typedef struct {
    char *name; /* "partition", "sort.c:88" or "0x401a2c"; in brackets for the rest. */
    bool known; /* False for the rest: code without a symbol, a line or a loop. */
    uint64_t cycles;
    double margin;       /* Half the 95% interval of those; NaN if they have none. */
    uint64_t executions; /* Instructions executed there. */
    /* Its instruction with the most cycles, and where that is. */
    uint32_t id;
    const lp_instruction *instruction;
    const char *function, *file, *module;
    uint32_t line;
    uint64_t file_address; /* As in lp_place. */
} lp_hot_place;

typedef LP_ARRAY(lp_hot_place) lp_breakdown;

/* The places that hold cycles of the answer's path, most first; they sum to its cycles. Code
 * counts for the real function that it was inlined into, its innermost line and innermost loop. */
lp_breakdown lp_breakdown_of(const lp_answers *answers, const lp_answer *answer, lp_grouping by);
void lp_breakdown_free(lp_breakdown *breakdown);

/* For a breakdown of something else: the row of an instruction's place, appended if `identities`
 * has not met it; and making an instruction the one that a row shows. */
lp_hot_place *lp_breakdown_row(lp_breakdown *rows, lp_names *identities, const lp_code *code,
                               uint32_t id, lp_grouping by);
void lp_hot_place_describe(lp_hot_place *row, const lp_code *code, uint32_t id, lp_grouping by);

/* The `where` that selects a known place. The caller frees it. */
char *lp_hot_place_where(const lp_hot_place *place, lp_grouping by);
#endif
