/* model/form_table.h: a table of instruction forms, as it is built into the binary from
 * model/forms/. docs/forms.md describes its lines. Only its head is read when it is opened: the
 * rest is sorted, and is searched as text. */
#ifndef LP_MODEL_FORM_TABLE_H
#define LP_MODEL_FORM_TABLE_H
#include "model/plan.h"

enum lp_step_marks {
    LP_STEP_SIDE = 1 << 0,   /* It only takes a port: nothing waits for it. */
    LP_STEP_JOINS = 1 << 1,  /* It shares the slot of the step before. */
    LP_STEP_APART = 1 << 2,  /* It does not share the slot of the instruction's load. */
    LP_STEP_FALSE = 1 << 3,  /* It waits for its destination. */
    LP_STEP_IDIOM = 1 << 4,  /* It waits for the flags alone. */
    LP_STEP_COPIES = 1 << 5, /* Rename does it, if any constant is small. */
    LP_STEP_LOW = 1 << 6,    /* It writes all results but the second general register. */
    /* These sources are needed only at this step, and not at the first: */
    LP_STEP_VECTOR = 1 << 7, /* vector registers, */
    LP_STEP_DATA = 1 << 8,   /* all but the flags, */
    LP_STEP_FIRST = 1 << 9,  /* the first of several, */
    LP_STEP_LAST = 1 << 10   /* the last of several. */
};

/* A micro-op, with its figures on the machine that the table was made for. */
typedef struct {
    lp_op_class op_class;
    uint32_t latency, ports;
    uint32_t interval; /* Of a divide. */
    uint32_t marks;    /* lp_step_marks */
    uint32_t repeats;
} lp_step;

enum { LP_MAX_FORM_STEPS = 12 };

typedef struct {
    lp_step items[LP_MAX_FORM_STEPS];
    uint32_t count;
} lp_steps;

typedef struct {
    lp_step plain[LP_OP_CLASS_COUNT]; /* What the machine's keys for each class stand for. */
    /* Latencies below their class's, and ports other than their class's. */
    lp_step latencies[LP_MAX_TABLE_ROWS], ports[LP_MAX_TABLE_ROWS];
    uint32_t latency_count, port_count;
    const char *begin, *end; /* The lines of the forms. */
} lp_form_table;

/* `forms` is the value of x86.forms. The table of 0 is empty. */
void lp_form_table_open(uint32_t forms, lp_form_table *out);

/* `operands` is as in "r64_m64", or "-" for none. False if the table leaves the form to its class.
 */
bool lp_form_table_find(const lp_form_table *table, const char *mnemonic, const char *operands,
                        lp_steps *out);

/* Gives the micro-op the rows of weights, and the extra cycles, that make a step's figures. */
void lp_form_table_set_latency(const lp_form_table *table, const lp_step *step, lp_op *op);
void lp_form_table_set_ports(const lp_form_table *table, const lp_step *step, lp_op *op);
#endif
