/* mfir/import/champsim_layout.h: the size of a ChampSim trace's records. The format has no header,
 * so all there is to go by is which size gives plausible instructions. */
#ifndef LP_MFIR_IMPORT_CHAMPSIM_LAYOUT_H
#define LP_MFIR_IMPORT_CHAMPSIM_LAYOUT_H
#include "mfir/import/champsim_record.h"
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t record_bytes; /* 0 when no size fits. */
    bool is_cloudsuite;
    /* False for a fork's longer record whose own fields lie among the standard ones. */
    bool is_known;
} lp_champsim_layout;

lp_champsim_layout lp_champsim_layout_of(const uint8_t *prefix, size_t size);

static inline bool lp_champsim_is_plausible(uint64_t ip, uint8_t is_branch)
{
    const uint64_t top_byte = ip >> 56;
    return ip && (top_byte == 0 || top_byte == 0xff) && is_branch <= 1;
}
#endif
