/* mfir/timed/scan/software.h: how often each static instruction ran, and the basic blocks and
 * calls that control flow shows, from one pass over a file's measured flows. */
#ifndef LP_MFIR_TIMED_SCAN_SOFTWARE_H
#define LP_MFIR_TIMED_SCAN_SOFTWARE_H
#include "base/map.h"
#include "mfir/file.h"

typedef struct {
    int64_t executions, wrong_path_executions;
    int64_t loop_entries; /* Of a loop's header. */
    int64_t block;        /* Its block's first instruction; absent if it never committed. */
    int64_t previous, next;
    bool starts_block;
} lp_software_site;

typedef struct {
    lp_software_site *sites; /* By instruction. */
    lp_map calls;            /* How often, by the call's id above the 32 bits of its target's. */
} lp_software;

/* On success the caller owns *out. */
lp_status lp_software_read(lp_mfir_file *file, const lp_code *code, lp_software **out,
                           lp_error *err);
void lp_software_free(lp_software *software); /* Accepts NULL. */
#endif
