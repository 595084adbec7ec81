/* engine/calibrate/probes.h: short x86-64 loops, each of which meets one limit of a core. */
#ifndef LP_ENGINE_CALIBRATE_PROBES_H
#define LP_ENGINE_CALIBRATE_PROBES_H
#include "base/error.h"
#include "mfir/schema/instruction.h"
#include <stddef.h>

enum { LP_PROBE_OPERATIONS = 96, LP_PROBE_LINE_BYTES = 64 };

/* Does LP_PROBE_OPERATIONS an iteration, and returns the state for the next call. */
typedef uint64_t lp_probe_code(uint64_t iterations, uint64_t state);

typedef struct {
    lp_probe_code *code;
    unsigned instructions; /* Of one operation. */
} lp_probe;

typedef struct {
    lp_op_class op_class;
    lp_probe chain;    /* Each operation waits for the one before. It may have no code. */
    lp_probe parallel; /* None waits. It may have no code. */
    /* A link of the chain is this many of the class, and this many one-cycle operations. */
    unsigned members, helpers;
} lp_class_probes;

typedef struct {
    const lp_class_probes *classes; /* Ends with a zeroed one. */
    lp_probe adds, nops, jumps;
    lp_probe chase; /* Its state is the address of a word that holds the next one. */
    /* Multiplies and rotates its state, and branches on one of its bits: never, for a state of 0.
     * It counts on average half an instruction more than `instructions`. */
    lp_probe toss;
    /* All their code, which may be moved. It starts with a jump to the probe whose offset is in
     * its first word of data, with the state in the second; the data is LP_PROBE_DATA_OFFSET on. */
    const uint8_t *begin, *end;
} lp_probes;

#define LP_PROBE_DATA_OFFSET 0x200000

/* Fails unless the host can run them. */
lp_status lp_probes_get(const lp_probes **out, lp_error *err);

/* Links the lines of `memory` in one circle, in a random order, as they will be at `address`. */
void lp_probe_link_lines(uint64_t *memory, size_t bytes, uint64_t address);
#endif
