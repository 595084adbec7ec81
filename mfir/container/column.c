#include "mfir/container/column.h"

/* A value's code is the zigzag of its difference from the expected value, except that null takes
 * 0 and the codes below the one that null would have had move up. So no value is lost. */
static inline uint64_t natural_null_code(int64_t expected)
{
    return lp_zigzag((uint64_t)LP_NULL_VALUE - (uint64_t)expected);
}

static inline uint64_t code_of(int64_t value, int64_t expected)
{
    uint64_t code = lp_zigzag((uint64_t)value - (uint64_t)expected);
    return code + (code < natural_null_code(expected));
}

static inline int64_t value_of(uint64_t code, int64_t expected)
{
    code -= code <= natural_null_code(expected);
    return (int64_t)((uint64_t)expected + lp_unzigzag(code));
}

static inline int64_t zero_if_null(int64_t value)
{
    return value == LP_NULL_VALUE ? 0 : value;
}

typedef struct {
    const int64_t *cells;
    size_t column_count, row_count;
    lp_range ranges[LP_MAX_TABLE_COLUMNS];
} tile;

typedef struct {
    uint8_t *at;
    int64_t last;
} position;

enum { LANES = 4 };
typedef int64_t lanes __attribute__((vector_size(LANES * sizeof(int64_t)), aligned(8), may_alias));

/* One less turns null from the least of all numbers into the greatest, for the minimum. */
__attribute__((always_inline)) static inline void find_ranges(tile *rows)
{
    typedef uint64_t unsigned_lanes __attribute__((vector_size(sizeof(lanes))));
    size_t stride = rows->column_count, column = 0;
    for (; stride >= LANES && column < stride; column += LANES) {
        size_t first = LP_MIN(column, stride - LANES);
        lanes most = (lanes){0} + INT64_MIN, least = (lanes){0} + (INT64_MAX - 1);
        for (size_t row = 0; row < rows->row_count; row++) {
            lanes values = *(const lanes *)&rows->cells[row * stride + first];
            lanes less = (lanes)((unsigned_lanes)values - 1);
            most ^= (most ^ values) & (values > most);
            least ^= (least ^ less) & (less < least);
        }
        for (size_t i = 0; i < LANES; i++)
            rows->ranges[first + i] = (lp_range){least[i] + 1, most[i]};
    }
    for (; column < stride; column++) {
        lp_range *range = &rows->ranges[column];
        *range = (lp_range){INT64_MAX, INT64_MIN};
        for (size_t row = 0; row < rows->row_count; row++) {
            int64_t value = rows->cells[row * stride + column];
            if (value != LP_NULL_VALUE)
                *range = (lp_range){LP_MIN(range->min, value), LP_MAX(range->max, value)};
        }
    }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void find_ranges_with_avx2(tile *rows)
{
    find_ranges(rows);
}
#endif

static void survey(tile *rows)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        find_ranges_with_avx2(rows);
        return;
    }
#endif
    find_ranges(rows);
}

/* Between such numbers, no difference comes near the one that null would have. */
static bool is_tame(lp_range range)
{
    const int64_t limit = INT64_C(1) << 61;
    return range.min > -limit && range.max < limit;
}

/* Nulls come and go with the kind of row, so no branch depends on them. */
__attribute__((always_inline)) static inline void encode_cells(position *state, const tile *rows,
                                                               size_t column, size_t base,
                                                               lp_coding coding, bool tame)
{
    const size_t stride = rows->column_count;
    uint8_t *at = state->at;
    int64_t last = state->last;
    for (const int64_t *row = rows->cells, *end = row + rows->row_count * stride; row < end;
         row += stride) {
        const int64_t value = row[column];
        const uint64_t present = -(uint64_t)(value != LP_NULL_VALUE);
        const int64_t expected = coding == LP_CODING_PLAIN   ? 0
                                 : coding == LP_CODING_DELTA ? last
                                                             : zero_if_null(row[base]);
        const uint64_t code =
            tame ? lp_zigzag((uint64_t)value - (uint64_t)expected) + 1 : code_of(value, expected);
        at = lp_put_varint(at, code & present);
        if (coding == LP_CODING_DELTA) last ^= (last ^ value) & (int64_t)present;
    }
    *state = (position){at, last};
}

static void encode_column(position *state, const tile *rows, size_t column,
                          const lp_column *described)
{
    const lp_range range = rows->ranges[column];
    const size_t base = described->base;
    const lp_range expected = described->coding == LP_CODING_RELATIVE
                                  ? rows->ranges[base]
                                  : (lp_range){state->last, state->last};
    if (range.min > range.max)
        state->at = (uint8_t *)memset(state->at, 0, rows->row_count) + rows->row_count;
    else if (!is_tame(range) || !is_tame(expected))
        encode_cells(state, rows, column, base, described->coding, false);
    else if (described->coding == LP_CODING_PLAIN)
        encode_cells(state, rows, column, base, LP_CODING_PLAIN, true);
    else if (described->coding == LP_CODING_DELTA)
        encode_cells(state, rows, column, base, LP_CODING_DELTA, true);
    else
        encode_cells(state, rows, column, base, LP_CODING_RELATIVE, true);
}

lp_columns_encoder lp_columns_encoder_for(const lp_column *columns, size_t column_count)
{
    lp_columns_encoder encoder = {.columns = columns, .column_count = column_count};
    for (size_t i = 0; i < column_count; i++) encoder.ranges[i] = (lp_range){INT64_MAX, INT64_MIN};
    return encoder;
}

void lp_columns_encode(lp_columns_encoder *encoder, const int64_t *cells, size_t row_count,
                       lp_bytes *out)
{
    tile rows;
    rows.column_count = encoder->column_count;
    for (size_t row = 0; row < row_count; row += LP_TABLE_TILE_ROWS) {
        rows.cells = cells + row * rows.column_count;
        rows.row_count = LP_MIN((size_t)LP_TABLE_TILE_ROWS, row_count - row);
        survey(&rows);
        for (size_t i = 0; i < rows.column_count; i++) {
            position state = {lp_bytes_room(&out[i], rows.row_count * LP_MAX_VARINT_BYTES),
                              encoder->last[i]};
            encode_column(&state, &rows, i, &encoder->columns[i]);
            out[i].size = (size_t)(state.at - out[i].data);
            encoder->last[i] = state.last;
            encoder->ranges[i] = (lp_range){LP_MIN(encoder->ranges[i].min, rows.ranges[i].min),
                                            LP_MAX(encoder->ranges[i].max, rows.ranges[i].max)};
        }
    }
}

typedef struct {
    int64_t expected, least;
    uint64_t furthest; /* Above the least, of the values that are not null. */
    uint64_t codes;    /* Zero while all are null. */
} decoder;

/* Nulls come and go with the kind of row, so no branch depends on them. A null's step is 0. */
static inline int64_t take_step(decoder *state, lp_coding coding, uint64_t code, uint64_t step)
{
    const uint64_t present = -(uint64_t)(code != 0), value = (uint64_t)state->expected + step;
    if (coding == LP_CODING_DELTA) state->expected = (int64_t)value;
    state->furthest = LP_MAX(state->furthest, (value - (uint64_t)state->least) & present);
    return (int64_t)(((value ^ (uint64_t)LP_NULL_VALUE) & present) ^ (uint64_t)LP_NULL_VALUE);
}

/* Most codes take one byte, and go eight at a time. Within a moderate range, null's natural code
 * is far above any of those, so a table gives their steps. */
__attribute__((always_inline)) static inline bool decode(lp_coding coding, const lp_bytes *bytes,
                                                         lp_range range, size_t row_count,
                                                         const int64_t *bases, int64_t *values)
{
    enum { RUN = 8 };
    int64_t steps[0x80] = {0};
    for (uint64_t code = 1; code < 0x80; code++) steps[code] = (int64_t)lp_unzigzag(code - 1);
    const bool moderate = range.min > INT64_MIN / 2 && range.max < INT64_MAX / 2;
    lp_byte_reader reader = lp_read_bytes(bytes);
    decoder state = {.least = range.min};
    for (size_t row = 0; row < row_count;) {
        const size_t run_end = LP_MIN(row + RUN, row_count);
        const bool whole = moderate && run_end - row == RUN && reader.end - reader.at >= RUN;
        const uint64_t word = whole ? lp_load_u64(reader.at) : UINT64_MAX;
        if (!(word & 0x8080808080808080)) {
#pragma GCC unroll 8
            for (size_t i = 0; i < RUN; i++) {
                const uint64_t code = word >> 8 * i & 0xff;
                if (coding == LP_CODING_RELATIVE) state.expected = zero_if_null(bases[row + i]);
                values[row + i] = take_step(&state, coding, code, (uint64_t)steps[code]);
            }
            state.codes |= word;
            reader.at += RUN;
            row = run_end;
        }
        for (; row < run_end; row++) {
            const uint64_t code = lp_take_varint(&reader);
            if (coding == LP_CODING_RELATIVE) state.expected = zero_if_null(bases[row]);
            const uint64_t step =
                (uint64_t)value_of(code, state.expected) - (uint64_t)state.expected;
            values[row] = take_step(&state, coding, code, code ? step : 0);
            state.codes |= code;
        }
    }
    const uint64_t span = (uint64_t)range.max - (uint64_t)range.min;
    return lp_reader_finished(&reader) &&
           (range.min <= range.max ? state.furthest <= span : !state.codes);
}

bool lp_column_decode(lp_coding coding, const lp_bytes *bytes, lp_range range, size_t row_count,
                      const int64_t *bases, int64_t *values)
{
    switch (coding) {
    case LP_CODING_DELTA: return decode(LP_CODING_DELTA, bytes, range, row_count, NULL, values);
    case LP_CODING_RELATIVE:
        return decode(LP_CODING_RELATIVE, bytes, range, row_count, bases, values);
    default: return decode(LP_CODING_PLAIN, bytes, range, row_count, NULL, values);
    }
}
