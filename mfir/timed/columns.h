/* mfir/timed/columns.h: any cell of a stored table, with each column of a chunk decoded when it is
 * first touched. This is how analyses read millions of flows. A cell that cannot be read, or that
 * is out of its range, is absent; the first failure is kept for lp_timed_status(). */
#ifndef LP_MFIR_TIMED_COLUMNS_H
#define LP_MFIR_TIMED_COLUMNS_H
#include "mfir/timed/reader.h"
#include "mfir/timed/stored.h"

enum { LP_CACHED_CHUNKS = 4, LP_ZONE_ROWS = 256 };

typedef struct {
    size_t chunk;
    uint64_t decoded, zoned; /* Bit n: column n. */
    int64_t *values[LP_MAX_TABLE_COLUMNS];
    lp_range *zones[LP_MAX_TABLE_COLUMNS];
} lp_cached_chunk;

typedef struct {
    lp_mfir_file *file;
    const lp_mfir_table *table;
    uint64_t row_count;
    lp_range allowed[LP_MAX_TABLE_COLUMNS];
    lp_cached_chunk cache[LP_CACHED_CHUNKS];
    LP_ARRAY(int64_t *) slabs; /* They own the cache's `values`. */
    size_t spare_columns;      /* In the last one. */
    lp_status status;
    lp_error error;
} lp_columns;

lp_columns *lp_timed_columns(lp_timed *timed, lp_stored_id table);
lp_status lp_timed_status(const lp_timed *timed, lp_error *err);

/* Tells the file's watch that a phase, which may be NULL, has passed this many flows. False if the
 * work is to stop, which then is a failure of the reader's. */
bool lp_timed_report(lp_timed *timed, const char *phase, int64_t flows);

/* The same for a loop: only some of its rounds report. */
static inline bool lp_timed_goes_on(lp_timed *timed, const char *phase, int64_t flows,
                                    int64_t round)
{
    enum { ROUNDS_A_REPORT = 1 << 14 };
    return round % ROUNDS_A_REPORT != 1 || lp_timed_report(timed, phase, flows);
}

void lp_columns_decode(lp_columns *columns, size_t chunk, size_t column);
void lp_columns_free(lp_columns *columns);

/* The address of a cell. The rest of its chunk's column follows it, until the chunk is displaced.
 */
static inline const int64_t *lp_cells_from(lp_columns *columns, uint64_t row, size_t column)
{
    size_t chunk = row / LP_TABLE_CHUNK_ROWS;
    const lp_cached_chunk *cached = &columns->cache[chunk % LP_CACHED_CHUNKS];
    if (__builtin_expect(cached->chunk != chunk || !(cached->decoded >> column & 1), 0))
        lp_columns_decode(columns, chunk, column);
    return cached->values[column] + row % LP_TABLE_CHUNK_ROWS;
}

static inline int64_t lp_cell_at(lp_columns *columns, uint64_t row, size_t column)
{
    return *lp_cells_from(columns, row, column);
}

/* A field of the flow with this id, which must not be absent. */
#define LP_FLOW(flows, id, field) lp_cell_at((flows), (uint64_t)(id)-1, LP_FLOW_FIELD(field))
#define LP_FLOW_AT(flows, id, moment) LP_FLOW(flows, id, at[LP_AT_##moment])

/* Fills a struct of mfir/schema/timed.h. */
void lp_columns_row(lp_columns *columns, uint64_t row, void *out, size_t size);
/* The first row from `row` on whose cell is within `wanted`, or `row_count`. */
uint64_t lp_columns_find(lp_columns *columns, uint64_t row, size_t column, lp_range wanted);
/* The same for a column that never falls: the first row whose cell is at least `least`. */
uint64_t lp_columns_search(lp_columns *columns, size_t column, int64_t least);

/* Widens *flows to take in the flow, in column 0, of every row whose cell is within `wanted`. */
void lp_columns_widen(lp_columns *columns, size_t column, lp_range wanted, lp_range *flows);

/* False when the flow made no request. */
bool lp_timed_request_of(lp_timed *timed, int64_t flow, lp_timed_request *out);
/* The flows that are under way in some of these cycles lie within this range of ids. */
lp_range lp_timed_flows_during(lp_timed *timed, lp_range cycles);
#endif
