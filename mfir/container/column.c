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

bool lp_column_decode(lp_coding coding, const lp_bytes *bytes, lp_range range, size_t row_count,
                      int64_t *values)
{
    lp_byte_reader reader = lp_read_bytes(bytes);
    bool outside = false;
    int64_t expected = 0;
    for (size_t row = 0; row < row_count; row++) {
        uint64_t code = lp_take_varint(&reader);
        if (code == 0) {
            values[row] = LP_NULL_VALUE;
            continue;
        }
        if (coding == LP_CODING_RELATIVE) expected = zero_if_null(values[row]);
        const int64_t value = values[row] = value_of(code, expected);
        if (coding == LP_CODING_DELTA) expected = value;
        outside |= (value < range.min) | (value > range.max);
    }
    return !outside && lp_reader_finished(&reader);
}
