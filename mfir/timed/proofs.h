/* mfir/timed/proofs.h: what must hold in any timed recording, checked row by row. */
#ifndef LP_MFIR_TIMED_PROOFS_H
#define LP_MFIR_TIMED_PROOFS_H
#include "mfir/file.h"

/* How many of each were checked. */
typedef struct {
    uint64_t edges;     /* None goes back in time. */
    uint64_t releases;  /* Each tenancy has its release, or is open at the end. */
    uint64_t occupancy; /* Tenancies of resources with a capacity, which is never passed. */
    uint64_t squashed;  /* None commits. */
    /* A lossy trace may have lost releases, so the two proofs about tenancies are then left out. */
    uint64_t dropped_events;
} lp_timed_proofs;

/* Fails with LP_BAD_INPUT at the first violation, naming its flow and cycle. */
lp_status lp_timed_prove(lp_mfir_file *file, lp_timed_proofs *out, lp_error *err);
#endif
