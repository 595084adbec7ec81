/* base/symbols/perf_map.h: the names that a program gives to the code that it generates, in the
 * file that perf reads. Each line is "START SIZE NAME", with both numbers in hexadecimal. The file
 * may still be growing. One thread uses a map at a time. */
#ifndef LP_BASE_SYMBOLS_PERF_MAP_H
#define LP_BASE_SYMBOLS_PERF_MAP_H
#include <stdint.h>

typedef struct lp_perf_map lp_perf_map;

lp_perf_map *lp_perf_map_new(const char *path); /* The file need not be there yet. */
void lp_perf_map_free(lp_perf_map *map);        /* Accepts NULL. */

/* The name of the last line so far that covers the address, and that line's start; or NULL. The
 * name lasts as long as the map. As in perf, a line that is not of this form names nothing. */
const char *lp_perf_map_find(lp_perf_map *map, uint64_t address, uint64_t *start);
#endif
