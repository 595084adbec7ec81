/* graph/dram.h: when DRAM gives one lane a line. Requests may come in any order of time. */
#ifndef LP_GRAPH_DRAM_H
#define LP_GRAPH_DRAM_H
#include "graph/occupancy.h"
#include "model/model.h"

typedef struct {
    uint64_t row, from; /* It is open until the next one is. */
    uint32_t cycles;    /* In which no other can be opened. */
} lp_row_opening;

typedef struct {
    LP_ARRAY(lp_row_opening) openings; /* In order of time. */
    uint64_t last_row;                 /* To be asked for, plus one. */
    uint64_t latest_request;
    lp_occupancy columns;
} lp_booked_bank;

/* Of the latest request that did not wait for its bank. */
typedef struct {
    uint64_t asked, done;
} lp_bus_order;

typedef struct {
    const lp_dram *timings;
    lp_booked_bank *banks;
    lp_occupancy *channels;
    lp_bus_order *orders; /* By channel. */
    uint64_t latest_write;
} lp_booked_dram;

typedef struct {
    const lp_weights *weights;
    uint64_t line, time; /* The line is physical. */
    uint64_t horizon;    /* No later request is for an earlier time. */
    uint32_t ordinal;    /* For lp_shrink. */
    bool writes;
} lp_dram_request;

typedef struct {
    uint64_t done;
    uint32_t queue_cycles;
    uint32_t contested_cycles; /* That it or another might have been spared in order of time. */
} lp_dram_reply;

lp_booked_dram lp_booked_dram_new(const lp_dram *timings);
void lp_booked_dram_free(lp_booked_dram *dram);
lp_dram_reply lp_booked_dram_serve(lp_booked_dram *dram, lp_dram_request request);
#endif
