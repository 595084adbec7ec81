/* scenarios/keys.h: every key of a machine as a table that can be walked, and its values as text.
 * The rows are those of parameters.h, the keys of each class of micro-op, core.base and those
 * that set several widths at once. */
#ifndef LP_SCENARIOS_KEYS_H
#define LP_SCENARIOS_KEYS_H
#include "scenarios/machine.h"

typedef enum {
    LP_KEY_COUNT,
    LP_KEY_CHOICE,
    LP_KEY_SWITCH,
    LP_KEY_SIZE,
    LP_KEY_SHARE,
    LP_KEY_GIGAHERTZ,
    LP_KEY_NANOSECONDS,
    LP_KEY_BANDWIDTH,
    LP_KEY_MODULE,
    LP_KEY_LATENCY,
    LP_KEY_PORTS,
    LP_KEY_UNITS,
    LP_KEY_WIDTH,
    LP_KEY_SCALED_WIDTH,
    LP_KEY_BASE
} lp_key_type;

typedef struct {
    const char *name; /* "core.rob" */
    lp_key_type type;
    const char *unit; /* For a choice or a module, its words. */
    const char *min, *max;
    const char *initial; /* Before any file is read; empty when only files set it. */
    const char *help;
    size_t offset;        /* In lp_machine. */
    lp_op_class op_class; /* For latencies, ports and units. */
} lp_key;

typedef struct {
    char text[sizeof(lp_module)];
} lp_value_text;

/* The first key after NULL, and NULL after the last. A section's keys are together. */
const lp_key *lp_key_next(const lp_key *key);
const lp_key *lp_key_find(const char *name); /* NULL when unknown. */
/* The same, but fails with the keys that may have been meant. */
lp_status lp_key_require(const char *name, const lp_key **out, lp_error *err);
const char *lp_key_short_name(const lp_key *key);             /* "rob" */
bool lp_is_in_section(const char *name, const char *section); /* As "core.rob" is in "core". */

/* Numeric keys have a value in their unit, which ranges and searches can step through. */
bool lp_key_is_numeric(const lp_key *key);
bool lp_key_is_whole(const lp_key *key);
bool lp_key_is_cache_size(const lp_key *key);
/* Whether it only sets other keys, and has no value of its own in a machine. */
bool lp_key_is_shorthand(const lp_key *key);
/* Checks the form but not the range. `gigahertz` converts a time that is given in cycles. */
bool lp_key_parse_number(const lp_key *key, const char *text, double gigahertz, double *out);
lp_value_text lp_key_number_text(const lp_key *key, double value);
double lp_key_number(const lp_key *key, const lp_machine *machine);

/* Reads a multiple such as "2x" or "0.5x". */
bool lp_parse_multiple(const char *text, double *out);
/* That many times the machine's value, rounded and kept within the key's range. */
double lp_key_multiple(const lp_key *key, const lp_machine *machine, double multiple);
/* Whether the range cuts that multiple short. */
bool lp_key_limits_multiple(const lp_key *key, const lp_machine *machine, double multiple);
void lp_key_range(const lp_key *key, double *min, double *max);

/* The machine's value, in a form that lp_machine_set() takes. */
lp_value_text lp_key_text(const lp_key *key, const lp_machine *machine);
/* What the key accepts, as in "1 to 8192 slots" or "none, top or full". */
lp_value_text lp_key_range_text(const lp_key *key);
#endif
