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

lp_range lp_column_encode(const lp_column *columns, size_t column_count, size_t column,
                          const int64_t *cells, size_t row_count, lp_bytes *out)
{
    const lp_coding coding = columns[column].coding;
    const size_t base = columns[column].base;
    uint8_t *at = lp_bytes_room(out, row_count * LP_MAX_VARINT_BYTES);
    lp_range range = {INT64_MAX, INT64_MIN};
    int64_t expected = 0;
    for (size_t row = 0; row < row_count; row++, cells += column_count) {
        const int64_t value = cells[column];
        if (value == LP_NULL_VALUE) {
            *at++ = 0;
            continue;
        }
        if (coding == LP_CODING_RELATIVE) expected = zero_if_null(cells[base]);
        at = lp_put_varint(at, code_of(value, expected));
        if (coding == LP_CODING_DELTA) expected = value;
        range.min = LP_MIN(range.min, value);
        range.max = LP_MAX(range.max, value);
    }
    out->size = (size_t)(at - out->data);
    return range;
}

/* Most codes take one byte, and nulls come and go with the kind of row, so no branch depends on
 * those. Within a moderate range, null's natural code is far above any of one byte. */
__attribute__((always_inline)) static inline bool decode(lp_coding coding, const lp_bytes *bytes,
                                                         lp_range range, size_t row_count,
                                                         const int64_t *bases, int64_t *values)
{
    const bool moderate = range.min > INT64_MIN / 2 && range.max < INT64_MAX / 2;
    const uint8_t *at = bytes->data, *end = lp_read_bytes(bytes).end;
    const uint8_t *quick_end = moderate ? end : at;
    const uint64_t span = (uint64_t)range.max - (uint64_t)range.min;
    uint64_t outside = 0, any = 0;
    int64_t expected = 0;
    for (size_t row = 0; row < row_count; row++) {
        if (coding == LP_CODING_RELATIVE) expected = zero_if_null(bases[row]);
        uint64_t code, step;
        if (__builtin_expect(at < quick_end && *at < 0x80, 1)) {
            code = *at++;
            step = lp_unzigzag(code - 1);
        } else {
            lp_byte_reader reader = {at, end, false};
            code = lp_take_varint(&reader);
            if (reader.failed) return false;
            at = reader.at;
            step = (uint64_t)value_of(code, expected) - (uint64_t)expected;
        }
        const uint64_t present = -(uint64_t)(code != 0);
        const uint64_t value = (uint64_t)expected + (step & present);
        if (coding == LP_CODING_DELTA) expected = (int64_t)value;
        values[row] = (int64_t)((value & present) | ((uint64_t)LP_NULL_VALUE & ~present));
        outside = LP_MAX(outside, (value - (uint64_t)range.min) & present);
        any |= code;
    }
    return at == end && (range.min <= range.max ? outside <= span : !any);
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
