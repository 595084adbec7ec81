/* The coding of a table's columns loses no value, however near to null. */
#include "mfir/container/column.h"
#include "tests/support/test.h"

enum { ROWS = 1000, FIRST_ROWS = 333, MOST_COLUMNS = 7, CALM_ROWS = 200 };

/* Stretches of small numbers and of nulls come between stretches with the extremes. */
static int64_t draw(uint64_t *seed, size_t row, size_t column)
{
    static const int64_t extremes[] = {
        INT64_MIN + 1,          INT64_MIN + 2,         INT64_MAX, INT64_MAX - 1, INT64_C(1) << 61,
        (INT64_C(1) << 61) - 1, 1 - (INT64_C(1) << 61)};
    size_t stretch = (row / CALM_ROWS + column) % 3;
    uint64_t random = lp_test_random(seed);
    if (stretch == 0 || random % 4 == 0) return LP_NULL_VALUE;
    if (stretch == 1 && random % 4 == 1) return extremes[random / 4 % LP_COUNT_OF(extremes)];
    return (int64_t)(random / 4 % 300) - 100;
}

static void assert_round_trip(size_t count, uint64_t seed)
{
    lp_column columns[MOST_COLUMNS] = {0};
    static int64_t cells[ROWS * MOST_COLUMNS], decoded[MOST_COLUMNS][ROWS];
    for (size_t i = 0; i < count; i++)
        columns[i] = (lp_column){.coding = i % LP_CODING_COUNT, .base = (uint32_t)i / 2};
    for (size_t i = 0; i < ROWS * count; i++) cells[i] = draw(&seed, i / count, i % count);
    lp_bytes bytes[MOST_COLUMNS] = {0};
    lp_columns_encoder encoder = lp_columns_encoder_for(columns, count);
    lp_columns_encode(&encoder, cells, FIRST_ROWS, bytes);
    lp_columns_encode(&encoder, cells + FIRST_ROWS * count, ROWS - FIRST_ROWS, bytes);
    const lp_range *ranges = encoder.ranges;
    for (size_t i = 0; i < count; i++) {
        assert_true(lp_column_decode(columns[i].coding, &bytes[i], ranges[i], ROWS,
                                     decoded[columns[i].base], decoded[i]));
        lp_range range = {INT64_MAX, INT64_MIN};
        for (size_t row = 0; row < ROWS; row++) {
            int64_t value = cells[row * count + i];
            assert_int_equal(decoded[i][row], value);
            if (value != LP_NULL_VALUE)
                range = (lp_range){LP_MIN(range.min, value), LP_MAX(range.max, value)};
        }
        assert_memory_equal(&ranges[i], &range, sizeof range);
        free(bytes[i].data);
    }
}

static void every_value_and_range_comes_back_in_every_coding(LP_UNUSED_STATE)
{
    for (size_t count = 1; count <= MOST_COLUMNS; count++) assert_round_trip(count, count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_value_and_range_comes_back_in_every_coding)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
