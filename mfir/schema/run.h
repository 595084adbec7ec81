/* mfir/schema/run.h: flows as a guest executes them, a few at a time. */
#ifndef LP_MFIR_SCHEMA_RUN_H
#define LP_MFIR_SCHEMA_RUN_H
#include <stdbool.h>
#include <stdint.h>

enum { LP_RUN_MAX_FLOWS = 64, LP_RUN_MAX_ACCESSES = 256 };
enum { LP_RUN_PADDING = 16 }; /* The arrays of a guest's run have at least this many entries. */

/* Consecutive flows, of which only the last can be a branch. It lasts until the next step. */
typedef struct {
    uint32_t count, access_count;
    const uint32_t *instructions; /* By flow: its id in the code table. */
    const uint64_t *addresses;    /* By access. */
    const uint64_t *values;       /* By access, 0 for a store; NULL unless asked for. */
    /* Where the last flow really goes. The next run starts there, unless a signal handler or a
     * part that is not measured comes between. */
    uint64_t next_pc;
    uint32_t stack; /* Of all its flows, where LP_COLUMN_STACKS is held. */
    bool taken;     /* The last flow is a taken branch. */
    bool warmup;
    uint32_t span; /* Which of the measured parts it belongs to. */
} lp_run;
#endif
