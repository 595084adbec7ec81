#include "graph/record.h"
#include <string.h>

void lp_wait_log_slide(lp_wait_log *log, uint32_t dropped, uint32_t kept, uint32_t room)
{
    LP_RESERVE(log->first, (size_t)room + 1);
    log->spare.count = 0;
    for (uint32_t node = 0; node < kept; node++) {
        uint32_t first = 0;
        for (uint32_t at = log->first.items[dropped + node]; at; at = lp_wait_at(log, at)->next) {
            LP_PUSH(log->spare, *lp_wait_at(log, at));
            log->spare.items[log->spare.count - 1].next = first;
            first = (uint32_t)log->spare.count;
        }
        log->first.items[node] = first;
    }
    memset(log->first.items + kept, 0, (room - kept) * sizeof *log->first.items);
    __typeof__(log->entries) emptied = log->entries;
    log->entries = log->spare;
    log->spare = emptied;
}

void lp_wait_log_free(lp_wait_log *log)
{
    free(log->entries.items);
    free(log->spare.items);
    free(log->first.items);
}
