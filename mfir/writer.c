/* The file's writer, with its dictionaries and tables. */
#include "mfir/container/chunk_writer.h"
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
    lp_columns_encoder encoder;
    uint32_t chunk_rows;
    /* Two sets take turns: that of the open chunk, and the thread's until `ticket` is written. The
     * first section holds every column's range, and each further one a column. */
    lp_bytes sections[2][LP_MAX_SECTIONS];
    bool turn;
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
    table->open.cells = LP_NEW_ARRAY(int64_t, column_count * LP_TABLE_TILE_ROWS);
    table->writer = writer;
    table->number = (uint32_t)writer->tables.count;
    for (size_t i = 0; i < column_count; i++)
        table->columns[i] = (lp_column){.coding = columns[i].coding, .base = columns[i].base};
    table->encoder = lp_columns_encoder_for(table->columns, column_count);
    LP_PUSH(writer->tables, table);
    declare_table(writer, name, columns, column_count);
    return &table->open;
}

bool lp_mfir_writer_has_tables(const lp_mfir_writer *writer)
{
    return writer->tables.count > 0;
}

static void end_chunk(table_state *table)
{
    if (!table->chunk_rows) return;
    const size_t column_count = table->open.column_count;
    lp_chunk_writer *chunks = lp_mfir_writer_chunks(table->writer);
    lp_bytes *full = table->sections[table->turn];
    lp_bytes_add(&full[0], table->encoder.ranges, column_count * sizeof(lp_range));
    lp_chunk_wait(chunks, table->ticket);
    lp_draft *draft = lp_chunk_begin(chunks, LP_CHUNK_ROWS, column_count + 1);
    draft->head.subject = table->number;
    draft->head.count = table->chunk_rows;
    draft->borrowed = full;
    table->ticket = lp_chunk_submit(chunks);

    table->turn = !table->turn;
    for (size_t i = 0; i <= column_count; i++) table->sections[table->turn][i].size = 0;
    table->encoder = lp_columns_encoder_for(table->columns, column_count);
    table->chunk_rows = 0;
}

void lp_table_encode_tile(lp_table_writer *table)
{
    _Static_assert(LP_TABLE_CHUNK_ROWS % LP_TABLE_TILE_ROWS == 0, "a chunk is whole tiles");
    table_state *self = (table_state *)table;
    lp_columns_encode(&self->encoder, table->cells, table->held_rows,
                      self->sections[self->turn] + 1);
    self->chunk_rows += (uint32_t)table->held_rows;
    table->encoded_rows += table->held_rows;
    table->held_rows = 0;
    if (self->chunk_rows == LP_TABLE_CHUNK_ROWS) end_chunk(self);
}

void lp_mfir_writer_flush(lp_mfir_writer *writer)
{
    /* Chunks are written in order, so an empty one is there to be waited for. */
    begin_document(writer, LP_CHUNK_PROPERTIES, 0);
    lp_chunk_wait(writer->chunks, lp_chunk_submit(writer->chunks));
}

lp_status lp_mfir_writer_status(lp_mfir_writer *writer, lp_error *err)
{
    return lp_chunk_writer_status(writer->chunks, err);
}

lp_status lp_mfir_writer_finish(lp_mfir_writer *writer, lp_error *err)
{
    for (size_t i = 0; i < writer->tables.count; i++) {
        lp_table_encode_tile(&writer->tables.items[i]->open);
        end_chunk(writer->tables.items[i]);
    }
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

static void free_table(table_state *table)
{
    for (size_t i = 0; i < LP_MAX_SECTIONS; i++) {
        free(table->sections[0][i].data);
        free(table->sections[1][i].data);
    }
    free(table->open.cells);
    free(table);
}

void lp_mfir_writer_free(lp_mfir_writer *writer)
{
    if (!writer) return;
    lp_chunk_writer_free(writer->chunks); /* First, since its thread reads the tables. */
    for (size_t i = 0; i < writer->tables.count; i++) free_table(writer->tables.items[i]);
    for (size_t i = 0; i < writer->dictionaries.count; i++)
        lp_names_free(&writer->dictionaries.items[i].texts);
    lp_names_free(&writer->dictionary_names);
    free(writer->dictionaries.items);
    free(writer->tables.items);
    free(writer);
}
