#include "graph/record.h"

static size_t seek_first_of(lp_wait_log *log, uint32_t node)
{
    const lp_wait_entry *entries = log->entries.items;
    size_t at = log->cursor;
    while (at && entries[at - 1].node >= node) at--;
    while (at < log->entries.count && entries[at].node < node) at++;
    return log->cursor = at;
}

const uint32_t *lp_wait_log_find(lp_wait_log *log, uint32_t node, lp_wait wait)
{
    static const uint32_t none[LP_MAX_WIDTH];
    const lp_wait_entry *entries = log->entries.items;
    for (size_t at = seek_first_of(log, node); at < log->entries.count && entries[at].node == node;
         at++)
        if (entries[at].wait == wait) return entries[at].times;
    return none;
}

void lp_wait_log_drop(lp_wait_log *log, uint32_t nodes)
{
    size_t dropped = seek_first_of(log, nodes);
    log->entries.count -= dropped;
    for (size_t i = 0; i < log->entries.count; i++) {
        log->entries.items[i] = log->entries.items[i + dropped];
        log->entries.items[i].node -= nodes;
    }
    log->cursor = 0;
}
