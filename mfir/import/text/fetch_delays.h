/* mfir/import/text/fetch_delays.h: how long fetch waited for each instruction's line, for a trace
 * that gives only the times of stages. A gap in fetch is such a wait if decode had run dry by its
 * end, and no redirect explains it. */
#ifndef LP_MFIR_IMPORT_TEXT_FETCH_DELAYS_H
#define LP_MFIR_IMPORT_TEXT_FETCH_DELAYS_H
#include "mfir/schema/timed.h"

/* Empty when zeroed. */
typedef struct {
    bool has_previous, follows_squash;
    int64_t fetched, decoded; /* Of the micro-op before. */
    int64_t resolved;         /* The completion of the last one that was committed. */
    int64_t redirect_cycles;  /* The least from such a completion to the next fetch; or 0. */
} lp_fetch_delays;

/* Takes each row in fetch order. Returns 0 for a hit, and on a wrong path. */
uint16_t lp_fetch_delay_of(lp_fetch_delays *delays, const lp_timed_flow *row);
#endif
