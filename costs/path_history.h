/* costs/path_history.h: a hash of the last N branches, for any N, in one multiplication.
 *
 * Hardware keeps a folded copy of the history for each table, and updates them all at every
 * branch. Here a ring holds the polynomial hash of every prefix of the path, and the hash of a
 * window is the difference of two prefixes, as in Rabin and Karp's string search. Adding a branch
 * takes one step, and undoing a wrong path only moves the ring's position. Empty when zeroed. */
#ifndef LP_COSTS_PATH_HISTORY_H
#define LP_COSTS_PATH_HISTORY_H
#include "costs/bits.h"

enum { LP_PATH_RING = 2048, LP_PATH_MAX_LENGTH = 1024 };
#define LP_PATH_BASE 0xd1342543de82ef95

typedef struct {
    uint32_t position, saved_position;
    bool saved;
    uint64_t prefixes[LP_PATH_RING];
} lp_path_history;

typedef struct {
    uint64_t weight; /* LP_PATH_BASE to the power of `length`. */
    uint32_t length;
} lp_path_window;

static inline lp_path_window lp_path_window_of(uint32_t length)
{
    lp_path_window window = {1, length};
    for (uint32_t i = 0; i < length; i++) window.weight *= LP_PATH_BASE;
    return window;
}

static inline uint64_t lp_path_hash(const lp_path_history *history, const lp_path_window *window)
{
    return history->prefixes[history->position % LP_PATH_RING] -
           history->prefixes[(history->position - window->length) % LP_PATH_RING] * window->weight;
}

static inline void lp_path_add(lp_path_history *history, uint64_t pc, uint64_t next_pc)
{
    /* A very long wrong path stops counting before it would overwrite the correct path's past. */
    uint32_t speculated = history->position - history->saved_position;
    if (history->saved && speculated >= LP_PATH_RING - LP_PATH_MAX_LENGTH - 1) return;
    uint64_t step = lp_spread(pc ^ (next_pc << 32 | next_pc >> 32));
    uint64_t prefix = history->prefixes[history->position % LP_PATH_RING];
    history->prefixes[++history->position % LP_PATH_RING] =
        (prefix + (step ^ step >> 32)) * LP_PATH_BASE;
}

static inline void lp_path_save(lp_path_history *history)
{
    history->saved = true;
    history->saved_position = history->position;
}

static inline void lp_path_restore(lp_path_history *history)
{
    history->saved = false;
    history->position = history->saved_position;
}
#endif
