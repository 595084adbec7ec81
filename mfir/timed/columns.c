#include "mfir/timed/columns.h"
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };
enum { SLAB_COLUMNS = HUGE_PAGE_BYTES / (LP_TABLE_CHUNK_ROWS * sizeof(int64_t)) };

static bool within(int64_t value, lp_range range)
{
    return value >= range.min && value <= range.max && lp_present(value);
}

static bool overlap(lp_range a, lp_range b)
{
    return a.min <= a.max && a.min <= b.max && b.min <= a.max;
}

static bool contains(lp_range outer, lp_range inner)
{
    return outer.min <= inner.min && inner.max <= outer.max;
}

static lp_status read_column(lp_columns *columns, size_t chunk, size_t column, int64_t *values)
{
    const lp_column *described = &columns->table->columns[column];
    const lp_table_chunk *stored = &columns->table->chunks[chunk];
    /* A base that is out of its range has been blanked, and is of no use. */
    if (described->coding != LP_CODING_RELATIVE ||
        !contains(columns->allowed[described->base], stored->ranges[described->base]))
        return lp_mfir_read_column(columns->file, columns->table, chunk, column, values,
                                   &columns->error);
    const int64_t *bases = lp_cells_from(columns, stored->first_row, described->base);
    if (columns->status != LP_OK) return columns->status;
    return lp_mfir_read_column_from(columns->file, columns->table, chunk, column, bases, values,
                                    &columns->error);
}

/* A short query of a long table would spend a quarter of its time faulting in small pages. */
static int64_t *room_for_column(lp_columns *columns)
{
    if (columns->row_count < LP_TABLE_CHUNK_ROWS) {
        LP_PUSH(columns->slabs, LP_NEW_ARRAY(int64_t, columns->row_count));
        columns->spare_columns = 1;
    } else if (!columns->spare_columns) {
        int64_t *slab = aligned_alloc(HUGE_PAGE_BYTES, HUGE_PAGE_BYTES);
        if (!slab) lp_out_of_memory(HUGE_PAGE_BYTES);
        madvise(slab, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
        LP_PUSH(columns->slabs, slab);
        columns->spare_columns = SLAB_COLUMNS;
    }
    return columns->slabs.items[columns->slabs.count - 1] +
           --columns->spare_columns * LP_TABLE_CHUNK_ROWS;
}

void lp_columns_decode(lp_columns *columns, size_t chunk, size_t column)
{
    lp_cached_chunk *cached = &columns->cache[chunk % LP_CACHED_CHUNKS];
    if (cached->chunk != chunk) cached->decoded = cached->zoned = 0;
    cached->chunk = chunk;
    cached->decoded |= UINT64_C(1) << column;
    if (!cached->values[column]) cached->values[column] = room_for_column(columns);
    int64_t *values = cached->values[column];
    const lp_table_chunk *stored = &columns->table->chunks[chunk];
    lp_range found = stored->ranges[column];
    if (columns->status == LP_OK && found.min <= found.max)
        columns->status = read_column(columns, chunk, column, values);
    if (columns->status != LP_OK || found.min > found.max) {
        for (size_t i = 0; i < stored->row_count; i++) values[i] = LP_ABSENT;
    } else if (!contains(columns->allowed[column], found)) {
        for (size_t i = 0; i < stored->row_count; i++)
            if (!within(values[i], columns->allowed[column])) values[i] = LP_ABSENT;
    }
}

void lp_columns_free(lp_columns *columns)
{
    for (size_t i = 0; i < LP_CACHED_CHUNKS; i++)
        for (size_t column = 0; column < LP_MAX_TABLE_COLUMNS; column++)
            free(columns->cache[i].zones[column]);
    for (size_t i = 0; i < columns->slabs.count; i++) free(columns->slabs.items[i]);
    free(columns->slabs.items);
}

void lp_columns_row(lp_columns *columns, uint64_t row, void *out, size_t size)
{
    int64_t *fields = out;
    for (size_t i = 0; i < size / sizeof *fields; i++) fields[i] = lp_cell_at(columns, row, i);
}

/* The range of each run of LP_ZONE_ROWS values of a chunk. */
static const lp_range *zones_of(lp_columns *columns, size_t chunk, size_t column)
{
    const int64_t *values = lp_cells_from(columns, (uint64_t)chunk * LP_TABLE_CHUNK_ROWS, column);
    lp_cached_chunk *cached = &columns->cache[chunk % LP_CACHED_CHUNKS];
    if (cached->zoned >> column & 1) return cached->zones[column];
    cached->zoned |= UINT64_C(1) << column;
    if (!cached->zones[column])
        cached->zones[column] = LP_NEW_ARRAY(lp_range, LP_TABLE_CHUNK_ROWS / LP_ZONE_ROWS);
    for (size_t i = 0; i < columns->table->chunks[chunk].row_count; i++) {
        lp_range *zone = &cached->zones[column][i / LP_ZONE_ROWS];
        if (i % LP_ZONE_ROWS == 0) *zone = (lp_range){INT64_MAX, INT64_MIN};
        if (lp_present(values[i]))
            *zone = (lp_range){LP_MIN(zone->min, values[i]), LP_MAX(zone->max, values[i])};
    }
    return cached->zones[column];
}

uint64_t lp_columns_find(lp_columns *columns, uint64_t row, size_t column, lp_range wanted)
{
    while (row < columns->row_count) {
        size_t chunk = row / LP_TABLE_CHUNK_ROWS, at = row % LP_TABLE_CHUNK_ROWS;
        const lp_table_chunk *stored = &columns->table->chunks[chunk];
        if (overlap(stored->ranges[column], wanted)) {
            const lp_range *zones = zones_of(columns, chunk, column);
            const int64_t *values = lp_cells_from(columns, stored->first_row, column);
            while (at < stored->row_count) {
                if (!overlap(zones[at / LP_ZONE_ROWS], wanted))
                    at += LP_ZONE_ROWS - at % LP_ZONE_ROWS;
                else if (within(values[at++], wanted))
                    return stored->first_row + at - 1;
            }
        }
        row = stored->first_row + stored->row_count;
    }
    return columns->row_count;
}

uint64_t lp_columns_search(lp_columns *columns, size_t column, int64_t least)
{
    size_t first = 0, last = columns->row_count ? columns->table->chunk_count : 0;
    while (first < last) {
        size_t middle = first + (last - first) / 2;
        if (columns->table->chunks[middle].ranges[column].max < least)
            first = middle + 1;
        else
            last = middle;
    }
    uint64_t low = (uint64_t)first * LP_TABLE_CHUNK_ROWS;
    uint64_t high = LP_MIN(low + LP_TABLE_CHUNK_ROWS, columns->row_count);
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (lp_cell_at(columns, middle, column) < least)
            low = middle + 1;
        else
            high = middle;
    }
    return LP_MIN(low, columns->row_count);
}

static void widen(lp_range *range, lp_range by)
{
    if (by.min <= by.max)
        *range = (lp_range){LP_MIN(range->min, by.min), LP_MAX(range->max, by.max)};
}

void lp_columns_widen(lp_columns *columns, size_t column, lp_range wanted, lp_range *flows)
{
    for (size_t chunk = 0; columns->row_count && chunk < columns->table->chunk_count; chunk++) {
        const lp_table_chunk *stored = &columns->table->chunks[chunk];
        if (!overlap(stored->ranges[column], wanted) || contains(*flows, stored->ranges[0]))
            continue;
        if (contains(wanted, stored->ranges[column]) && wanted.min < wanted.max) {
            widen(flows, stored->ranges[0]);
            continue;
        }
        const int64_t *values = lp_cells_from(columns, stored->first_row, column);
        const int64_t *owners = lp_cells_from(columns, stored->first_row, 0);
        for (size_t i = 0; i < stored->row_count; i++)
            if (within(values[i], wanted) && lp_present(owners[i]))
                widen(flows, (lp_range){owners[i], owners[i]});
    }
}
