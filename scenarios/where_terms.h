/* scenarios/where_terms.h: a parsed `where` or `from`, for the files that read, match and check it.
 *
 * `function:a, b and not class:load, pc:0x10` is two alternatives. The first has two factors, and
 * the first of those has two terms. */
#ifndef LP_SCENARIOS_WHERE_TERMS_H
#define LP_SCENARIOS_WHERE_TERMS_H
#include "scenarios/where.h"

/* Those from LP_BY_CALLS on differ from one execution of an instruction to the next. */
typedef enum {
    LP_BY_FUNCTION,
    LP_BY_PC,
    LP_BY_LINE,
    LP_BY_LOOP,
    LP_BY_OP_CLASS,
    LP_BY_MNEMONIC,
    LP_BY_CALLS,
    LP_BY_LEVEL,
    LP_BY_MISPREDICTED,
    LP_BY_CRITICAL,
    LP_SELECTOR_COUNT
} lp_selector;
extern const char *const lp_selector_names[LP_SELECTOR_COUNT];

typedef struct {
    lp_selector by;
    bool opens_alternative, opens_factor, negated;
    char *text; /* As written, after the selector. */
    char *file; /* LP_BY_LINE only. */
    /* Addresses or line numbers: those that fit the glob, or else those from `first` to `last`. */
    char *glob;
    uint64_t first, last;
    uint64_t classes; /* Bit n: lp_op_class n. */
    uint32_t kinds;   /* Bit n: lp_branch_kind n, or lp_level n. */
    double share;
} lp_term;

struct lp_where {
    lp_instruction_mark mark; /* LP_MARK_WHERE or LP_MARK_FROM */
    char *text;
    char *place; /* "FILE:LINE: ", or empty. */
    LP_ARRAY(lp_term) terms;
};

static inline const char *lp_where_key(const lp_where *where)
{
    return where->mark == LP_MARK_FROM ? "from" : "where";
}

/* Whether the term's alternative has an `and` or a `not`. */
bool lp_term_is_combined(const lp_where *where, const lp_term *term);
bool lp_term_matches(const lp_term *term, const lp_code *code, uint32_t id, const lp_fate *fate);
/* Whether some execution of the instruction could match. */
bool lp_where_may_match(const lp_where *where, const lp_code *code, uint32_t id);
#endif
