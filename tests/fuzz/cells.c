/* The layout whose input is edits to the cells of a timed recording. Nearly every change to the
 * bytes of a column is refused when it is decoded; these get through to the analyses. */
#include "mfir/container/chunk_writer.h"
#include "mfir/container/column.h"
#include "mfir/file.h"
#include "tests/fuzz/layouts.h"

/* guest.mfir is `longpole record --count 45` of guest.s. */
static const char *const recordings[] = {LP_SOURCE_DIR "/tests/fuzz/guest.mfir",
                                         LP_SOURCE_DIR "/tests/tracer/samples/story-1.mfir"};

typedef enum { SET, ADD, MAKE_NULL, SET_POWER, SET_EXTREME, COPY_ROW, CHANGE_COUNT } change;

/* Each is taken modulo what there is. */
typedef struct {
    uint8_t table, column, row, more_rows, change;
    int8_t operand;
} edit;

static void must(lp_status status)
{
    if (status != LP_OK) abort();
}

static int64_t changed(edit step, int64_t value, int64_t in_other_row)
{
    const uint64_t operand = (uint64_t)(int64_t)step.operand, power = UINT64_C(1) << (operand & 63);
    switch (step.change % CHANGE_COUNT) {
    case SET: return step.operand;
    case ADD: return (int64_t)((uint64_t)value + operand);
    case MAKE_NULL: return LP_NULL_VALUE;
    case SET_POWER: return (int64_t)(step.operand < 0 ? -power : power);
    case SET_EXTREME: return (int64_t)(INT64_MAX + operand);
    default: return in_other_row;
    }
}

static void apply(edit step, int64_t *cells, size_t rows, size_t columns)
{
    int64_t *column = cells + step.column % columns;
    const int64_t in_other_row = column[(uint8_t)step.operand % rows * columns];
    const size_t first = step.row % rows, last = LP_MIN(first + step.more_rows, rows - 1);
    for (size_t row = first; row <= last; row++)
        column[row * columns] = changed(step, column[row * columns], in_other_row);
}

/* These recordings have one chunk for each table. */
static void edit_rows(lp_mfir_file *file, lp_fuzz_bytes edits, lp_draft *draft)
{
    const lp_mfir_table *table = lp_mfir_table_at(file, draft->head.subject);
    const size_t rows = draft->head.count, columns = table->column_count;
    int64_t *cells = LP_NEW_ARRAY(int64_t, rows * columns), *values = LP_NEW_ARRAY(int64_t, rows);
    lp_error err;
    for (size_t column = 0; column < columns; column++) {
        must(lp_mfir_read_column(file, table, 0, column, values, &err));
        for (size_t row = 0; row < rows; row++) cells[row * columns + column] = values[row];
    }
    for (size_t i = 0; i < edits.size / sizeof(edit); i++) {
        const edit step = ((const edit *)edits.at)[i];
        if (step.table % lp_mfir_table_count(file) == draft->head.subject)
            apply(step, cells, rows, columns);
    }
    lp_columns_encoder encoder = lp_columns_encoder_for(table->columns, columns);
    lp_columns_encode(&encoder, cells, rows, draft->sections + 1);
    lp_bytes_add(&draft->sections[0], encoder.ranges, columns * sizeof(lp_range));
    free(values);
    free(cells);
}

static void copy_chunks(lp_mfir_file *file, lp_fuzz_bytes edits, lp_chunk_writer *writer)
{
    lp_error err;
    lp_chunk_reader reader = {0};
    const lp_chunk_head *head = &reader.chunk.head;
    must(lp_mfir_reopen(file, &reader.stream, &err));
    must(lp_chunk_reader_start(&reader, &err));
    while (lp_chunk_read_next(&reader, &err) == LP_OK && head->type != LP_CHUNK_INDEX) {
        lp_draft *draft = lp_chunk_begin(writer, head->type, head->section_count);
        draft->head = *head;
        if (head->type == LP_CHUNK_ROWS) edit_rows(file, edits, draft);
        for (size_t i = 0; head->type != LP_CHUNK_ROWS && i < head->section_count; i++)
            must(lp_chunk_read_section(&reader, i, &draft->sections[i], &err));
        lp_chunk_submit(writer);
    }
    must(lp_chunk_writer_finish(writer, &err));
    lp_chunk_reader_close(&reader);
}

void lp_lay_out_cells(lp_fuzz_bytes input)
{
    lp_error err;
    lp_mfir_file *file;
    must(lp_mfir_open(recordings[input.size % LP_COUNT_OF(recordings)], &file, &err));
    FILE *edited = lp_fuzz_create(LP_FUZZ_INPUT);
    lp_chunk_writer *writer = lp_chunk_writer_new(edited, LP_FUZZ_INPUT);
    copy_chunks(file, input, writer);
    lp_chunk_writer_free(writer);
    fclose(edited);
    lp_mfir_close(file);
}
