/* The file's writer, with its dictionaries and tables. */
#include "mfir/container/chunk_writer.h"
#include "mfir/container/column.h"
#include "mfir/container/document.h"
#include "mfir/table_writer.h"
#include <assert.h>

typedef struct {
    lp_names texts;
    size_t written;
} dictionary;

typedef struct {
    lp_table_writer open;
    lp_mfir_writer *writer;
    uint32_t number;
    lp_column columns[LP_MAX_TABLE_COLUMNS]; /* Only their codings are kept. */
    int64_t *full_cells;                     /* The thread's, until `ticket` is written. */
    uint64_t ticket;
} table_state;

struct lp_mfir_writer {
    lp_chunk_writer *chunks;
    lp_names dictionary_names;
    LP_ARRAY(dictionary) dictionaries;
    LP_ARRAY(table_state *) tables;
};

lp_mfir_writer *lp_mfir_writer_new(FILE *stream, const char *name)
{
    lp_mfir_writer *writer = LP_NEW(lp_mfir_writer);
    writer->chunks = lp_chunk_writer_new(stream, name);
    return writer;
}

static msgpack_packer begin_document(lp_mfir_writer *writer, lp_chunk_type type, size_t fields)
{
    msgpack_packer packer = lp_packer_into(&lp_chunk_begin(writer->chunks, type, 1)->sections[0]);
    msgpack_pack_map(&packer, fields);
    return packer;
}

void lp_mfir_set_property(lp_mfir_writer *writer, const char *key, const char *text)
{
    msgpack_packer packer = begin_document(writer, LP_CHUNK_PROPERTIES, 1);
    lp_pack_text_field(&packer, key, text ? text : "");
    lp_chunk_submit(writer->chunks);
}

int64_t lp_mfir_intern(lp_mfir_writer *writer, const char *dictionary_name, const char *text)
{
    uint32_t number = lp_names_number(&writer->dictionary_names, dictionary_name);
    if (number == writer->dictionaries.count) LP_PUSH(writer->dictionaries, (dictionary){0});
    return lp_names_number(&writer->dictionaries.items[number].texts, text);
}

lp_chunk_writer *lp_mfir_writer_chunks(lp_mfir_writer *writer)
{
    for (size_t i = 0; i < writer->dictionaries.count; i++) {
        dictionary *words = &writer->dictionaries.items[i];
        if (words->written == words->texts.texts.count) continue;
        msgpack_packer packer = begin_document(writer, LP_CHUNK_DICTIONARY, 2);
        lp_pack_text_field(&packer, "name", writer->dictionary_names.texts.items[i]);
        lp_pack_names_field(&packer, "texts", &words->texts, words->written);
        lp_chunk_submit(writer->chunks);
        words->written = words->texts.texts.count;
    }
    return writer->chunks;
}

static void declare_table(lp_mfir_writer *writer, const char *name, const lp_column *columns,
                          size_t column_count)
{
    msgpack_packer packer = begin_document(writer, LP_CHUNK_TABLE, 2);
    lp_pack_text_field(&packer, "name", name);
    lp_pack_text(&packer, "columns");
    msgpack_pack_array(&packer, column_count);
    for (size_t i = 0; i < column_count; i++) {
        assert(columns[i].coding != LP_CODING_RELATIVE || columns[i].base < i);
        msgpack_pack_map(&packer, 4);
        lp_pack_text_field(&packer, "name", columns[i].name);
        lp_pack_number_field(&packer, "coding", columns[i].coding);
        lp_pack_number_field(&packer, "base", columns[i].base);
        lp_pack_text_field(&packer, "dictionary", columns[i].dictionary);
    }
    lp_chunk_submit(writer->chunks);
}

lp_table_writer *lp_table_writer_new(lp_mfir_writer *writer, const char *name,
                                     const lp_column *columns, size_t column_count)
{
    assert(column_count >= 1 && column_count <= LP_MAX_TABLE_COLUMNS);
    assert(writer->tables.count < LP_MAX_TABLES);
    table_state *table = LP_NEW(table_state);
    table->open.column_count = column_count;
    table->open.cells = LP_NEW_ARRAY(int64_t, column_count * LP_TABLE_CHUNK_ROWS);
    table->full_cells = LP_NEW_ARRAY(int64_t, column_count * LP_TABLE_CHUNK_ROWS);
    table->writer = writer;
    table->number = (uint32_t)writer->tables.count;
    for (size_t i = 0; i < column_count; i++)
        table->columns[i] = (lp_column){.coding = columns[i].coding, .base = columns[i].base};
    LP_PUSH(writer->tables, table);
    declare_table(writer, name, columns, column_count);
    return &table->open;
}

/* The first section holds every column's range, and each further one a column. */
static void encode_rows(lp_draft *draft)
{
    const table_state *table = draft->context;
    const size_t column_count = draft->head.section_count - 1;
    lp_range ranges[LP_MAX_TABLE_COLUMNS];
    lp_columns_encode(table->columns, column_count, table->full_cells, draft->head.count,
                      draft->sections + 1, ranges);
    lp_bytes_add(&draft->sections[0], ranges, column_count * sizeof *ranges);
}

void lp_table_flush(lp_table_writer *table)
{
    table_state *self = (table_state *)table;
    if (!table->held_rows) return;
    lp_chunk_writer *chunks = lp_mfir_writer_chunks(self->writer);
    lp_chunk_wait(chunks, self->ticket);
    int64_t *emptied = self->full_cells;
    self->full_cells = table->cells;
    table->cells = emptied;

    lp_draft *draft = lp_chunk_begin(chunks, LP_CHUNK_ROWS, table->column_count + 1);
    draft->head.subject = self->number;
    draft->head.count = (uint32_t)table->held_rows;
    draft->encode = encode_rows;
    draft->context = self;
    self->ticket = lp_chunk_submit(chunks);
    table->flushed_rows += table->held_rows;
    table->held_rows = 0;
}

lp_status lp_mfir_writer_status(lp_mfir_writer *writer, lp_error *err)
{
    return lp_chunk_writer_status(writer->chunks, err);
}

lp_status lp_mfir_writer_finish(lp_mfir_writer *writer, lp_error *err)
{
    for (size_t i = 0; i < writer->tables.count; i++)
        lp_table_flush(&writer->tables.items[i]->open);
    return lp_chunk_writer_finish(lp_mfir_writer_chunks(writer), err);
}

uint64_t lp_mfir_writer_bytes(const lp_mfir_writer *writer)
{
    return lp_chunk_writer_bytes(writer->chunks);
}

uint64_t lp_mfir_writer_instructions(const lp_mfir_writer *writer)
{
    return lp_chunk_writer_instructions(writer->chunks);
}

void lp_mfir_writer_free(lp_mfir_writer *writer)
{
    if (!writer) return;
    lp_chunk_writer_free(writer->chunks); /* First, since its thread reads the tables. */
    for (size_t i = 0; i < writer->tables.count; i++) {
        free(writer->tables.items[i]->open.cells);
        free(writer->tables.items[i]->full_cells);
        free(writer->tables.items[i]);
    }
    for (size_t i = 0; i < writer->dictionaries.count; i++)
        lp_names_free(&writer->dictionaries.items[i].texts);
    lp_names_free(&writer->dictionary_names);
    free(writer->dictionaries.items);
    free(writer->tables.items);
    free(writer);
}
