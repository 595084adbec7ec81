#include "mfir/file.h"
#include "mfir/container/column.h"
#include "mfir/container/document.h"
#include "mfir/flows/code_chunk.h"
#include "mfir/flows/facts.h"
#include "mfir/flows/source.h"
#include <assert.h>

typedef struct {
    lp_mfir_table table;
    size_t chunk_capacity;
} table_entry;

struct lp_mfir_file {
    lp_chunk_reader reader;
    const lp_input_watch *watch;
    lp_bytes section;
    lp_names strings; /* Owns the names of tables and columns, and the values of properties. */
    lp_names property_keys, dictionary_names;
    LP_ARRAY(const char *) properties;
    LP_ARRAY(lp_names) dictionaries;
    LP_ARRAY(table_entry) tables;
    bool has_flows;
    lp_source_facts facts;
    LP_ARRAY(uint64_t) code_offsets;
    lp_code *code;
};

static void visit_properties(lp_document *document, void *context)
{
    lp_mfir_file *file = context;
    const msgpack_object_map *map = &document->root->via.map;
    for (uint32_t i = 0; i < map->size; i++) {
        uint32_t number =
            lp_names_number(&file->property_keys, lp_document_text(document, &map->ptr[i].key));
        if (number == file->properties.count) LP_PUSH(file->properties, NULL);
        file->properties.items[number] =
            lp_names_intern(&file->strings, lp_document_text(document, &map->ptr[i].val));
    }
}

static const char *name_field(lp_mfir_file *file, lp_document *document, const msgpack_object *map,
                              const char *key)
{
    return lp_names_intern(&file->strings, lp_document_text(document, lp_document_field(map, key)));
}

static void visit_dictionary(lp_document *document, void *context)
{
    lp_mfir_file *file = context;
    uint32_t number = lp_names_number(&file->dictionary_names,
                                      name_field(file, document, document->root, "name"));
    if (number == file->dictionaries.count) LP_PUSH(file->dictionaries, (lp_names){0});
    lp_document_add_names(document, lp_document_field(document->root, "texts"),
                          &file->dictionaries.items[number]);
}

static lp_column read_column(lp_mfir_file *file, lp_document *document, const msgpack_object *map,
                             int64_t index)
{
    lp_column column = {.name = name_field(file, document, map, "name")};
    column.coding = (lp_coding)lp_document_number(document, lp_document_field(map, "coding"), 0,
                                                  LP_CODING_COUNT - 1);
    if (column.coding == LP_CODING_RELATIVE)
        column.base =
            (uint32_t)lp_document_number(document, lp_document_field(map, "base"), 0, index - 1);
    if (lp_document_field(map, "dictionary"))
        column.dictionary = name_field(file, document, map, "dictionary");
    return column;
}

static void visit_table(lp_document *document, void *context)
{
    lp_mfir_file *file = context;
    msgpack_object_array list =
        lp_document_list(document, lp_document_field(document->root, "columns"));
    document->malformed |=
        !list.size || list.size > LP_MAX_TABLE_COLUMNS || file->tables.count == LP_MAX_TABLES;
    if (document->malformed) return;
    lp_mfir_table table = {.name = name_field(file, document, document->root, "name"),
                           .columns = LP_NEW_ARRAY(lp_column, list.size),
                           .column_count = list.size};
    for (uint32_t i = 0; i < list.size; i++)
        table.columns[i] = read_column(file, document, &list.ptr[i], i);
    LP_PUSH(file->tables, (table_entry){.table = table});
}

static bool fits_dictionaries(const lp_mfir_file *file, const lp_mfir_table *table,
                              const lp_range *ranges)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const char *dictionary = table->columns[i].dictionary;
        if (dictionary && ranges[i].min <= ranges[i].max &&
            (ranges[i].min < 0 || !lp_mfir_text(file, dictionary, ranges[i].max)))
            return false;
    }
    return true;
}

static lp_status add_rows(lp_mfir_file *file, lp_error *err)
{
    const lp_chunk *chunk = &file->reader.chunk;
    const uint32_t row_count = chunk->head.count;
    if (chunk->head.subject >= file->tables.count || !row_count || row_count > LP_TABLE_CHUNK_ROWS)
        return lp_chunk_damaged(&file->reader, "its rows belong to no table", err);
    lp_status status = lp_chunk_read_section(&file->reader, 0, &file->section, err);
    if (status != LP_OK) return status;
    table_entry *entry = &file->tables.items[chunk->head.subject];
    lp_mfir_table *table = &entry->table;
    if (file->section.size != table->column_count * sizeof(lp_range) ||
        !fits_dictionaries(file, table, (const lp_range *)file->section.data))
        return lp_chunk_damaged(&file->reader, "its rows do not fit their table", err);

    if (table->chunk_count == entry->chunk_capacity)
        table->chunks = lp_grow(table->chunks, &entry->chunk_capacity, table->chunk_count + 1,
                                sizeof *table->chunks);
    table->chunks[table->chunk_count++] =
        (lp_table_chunk){chunk->offset, table->row_count, row_count,
                         lp_duplicate(file->section.data, file->section.size)};
    table->row_count += row_count;
    table->stored_bytes += chunk->end_offset - chunk->offset;
    return LP_OK;
}

static lp_status take_in(lp_mfir_file *file, uint64_t type, uint64_t offset, lp_error *err)
{
    lp_chunk_reader *reader = &file->reader;
    if (type == LP_CHUNK_CODE) LP_PUSH(file->code_offsets, offset);
    if (type >= LP_CHUNK_CODE) return LP_OK;
    lp_status status = lp_chunk_read_at(reader, offset, err);
    if (status != LP_OK) return status;
    switch (reader->chunk.head.type) {
    case LP_CHUNK_PROPERTIES: return lp_read_document(reader, visit_properties, file, err);
    case LP_CHUNK_DICTIONARY: return lp_read_document(reader, visit_dictionary, file, err);
    case LP_CHUNK_TABLE: return lp_read_document(reader, visit_table, file, err);
    case LP_CHUNK_ROWS: return add_rows(file, err);
    case LP_CHUNK_FACTS: file->has_flows = true; return lp_facts_read(reader, &file->facts, err);
    default: return lp_chunk_damaged(reader, "the index lists another chunk here", err);
    }
}

/* Without a trailer, walking the chunks finds where the damage starts. */
static lp_status find_index(lp_chunk_reader *reader, lp_error *err)
{
    lp_stream *stream = reader->stream;
    lp_trailer trailer = {0};
    lp_status status = lp_stream_move_to(stream, lp_stream_size(stream) - sizeof trailer, err);
    if (status == LP_OK) status = lp_stream_fill(stream, sizeof trailer, err);
    if (status != LP_OK) return status;
    memcpy(&trailer, stream->at, LP_MIN(sizeof trailer, lp_stream_available(stream)));
    if (memcmp(trailer.magic, LP_MFIR_END_MAGIC, sizeof trailer.magic) != 0 ||
        lp_chunk_read_at(reader, trailer.index_offset, err) != LP_OK ||
        reader->chunk.head.type != LP_CHUNK_INDEX) {
        status = lp_chunk_read_at(reader, sizeof(lp_preamble), err);
        while (status == LP_OK && reader->chunk.head.type != LP_CHUNK_INDEX)
            status = lp_chunk_read_next(reader, err);
    }
    return status == LP_OK ? lp_chunk_read_end(reader, err) : status;
}

/* The index is the type and size of every chunk before it. */
static lp_status read_index(lp_mfir_file *file, lp_error *err)
{
    lp_bytes index = {0};
    lp_status status = find_index(&file->reader, err);
    if (status == LP_OK) status = lp_chunk_read_section(&file->reader, 0, &index, err);
    const uint64_t index_offset = file->reader.chunk.offset;
    uint64_t offset = sizeof(lp_preamble);
    lp_byte_reader entries = lp_read_bytes(&index);
    while (status == LP_OK && entries.at != entries.end && offset < index_offset) {
        status = take_in(file, lp_take_varint(&entries), offset, err);
        offset += lp_take_at_most(&entries, index_offset - offset);
    }
    if (status == LP_OK && (!lp_reader_finished(&entries) || offset != index_offset)) {
        file->reader.chunk.offset = index_offset;
        status = lp_chunk_damaged(&file->reader, "the index does not fit the file", err);
    }
    free(index.data);
    return status;
}

lp_status lp_mfir_open_stream(lp_stream *stream, lp_mfir_file **out, lp_error *err)
{
    lp_mfir_file *file = LP_NEW(lp_mfir_file);
    file->reader.stream = stream;
    file->watch = stream->watch;
    stream->watch = NULL;
    lp_status status = lp_chunk_reader_start(&file->reader, err);
    if (status == LP_OK && !lp_stream_can_seek(stream))
        status = lp_fail(err, LP_BAD_INPUT, "%s: cannot seek in a pipe or a compressed file",
                         stream->name);
    if (status == LP_OK) status = read_index(file, err);
    if (status == LP_OK)
        *out = file;
    else
        lp_mfir_close(file);
    return status;
}

lp_status lp_mfir_open(const char *path, lp_mfir_file **out, lp_error *err)
{
    lp_stream *stream = NULL;
    lp_status status = lp_stream_open(path, &stream, err);
    return status == LP_OK ? lp_mfir_open_stream(stream, out, err) : status;
}

lp_status lp_mfir_open_descriptor(int descriptor, const char *name, lp_mfir_file **out,
                                  lp_error *err)
{
    lp_stream *stream = NULL;
    lp_status status = lp_stream_from_descriptor(descriptor, name, &stream, err);
    return status == LP_OK ? lp_mfir_open_stream(stream, out, err) : status;
}

void lp_mfir_close(lp_mfir_file *file)
{
    if (!file) return;
    for (size_t i = 0; i < file->tables.count; i++) {
        lp_mfir_table *table = &file->tables.items[i].table;
        for (size_t j = 0; j < table->chunk_count; j++) free(table->chunks[j].ranges);
        free(table->chunks);
        free(table->columns);
    }
    for (size_t i = 0; i < file->dictionaries.count; i++)
        lp_names_free(&file->dictionaries.items[i]);
    lp_names_free(&file->strings);
    lp_names_free(&file->property_keys);
    lp_names_free(&file->dictionary_names);
    lp_source_facts_free(&file->facts);
    lp_code_free(file->code);
    lp_chunk_reader_close(&file->reader);
    free(file->section.data);
    free(file->properties.items);
    free(file->dictionaries.items);
    free(file->tables.items);
    free(file->code_offsets.items);
    free(file);
}

const lp_input_watch *lp_mfir_watch(const lp_mfir_file *file)
{
    return file->watch;
}

void lp_mfir_set_watch(lp_mfir_file *file, const lp_input_watch *watch)
{
    file->watch = watch;
}

const char *lp_mfir_name(const lp_mfir_file *file)
{
    return file->reader.stream->name;
}

const char *lp_mfir_property(const lp_mfir_file *file, const char *key)
{
    int64_t number = lp_names_find(&file->property_keys, key);
    return number < 0 ? NULL : file->properties.items[number];
}

static const lp_names *find_dictionary(const lp_mfir_file *file, const char *name)
{
    static const lp_names empty;
    int64_t number = lp_names_find(&file->dictionary_names, name);
    return number < 0 ? &empty : &file->dictionaries.items[number];
}

size_t lp_mfir_dictionary_size(const lp_mfir_file *file, const char *dictionary)
{
    return find_dictionary(file, dictionary)->texts.count;
}

const char *lp_mfir_text(const lp_mfir_file *file, const char *dictionary, int64_t number)
{
    const lp_names *names = find_dictionary(file, dictionary);
    return (uint64_t)number < names->texts.count ? names->texts.items[number] : NULL;
}

int64_t lp_mfir_number(const lp_mfir_file *file, const char *dictionary, const char *text)
{
    return lp_names_find(find_dictionary(file, dictionary), text);
}

size_t lp_mfir_table_count(const lp_mfir_file *file)
{
    return file->tables.count;
}

const lp_mfir_table *lp_mfir_table_at(const lp_mfir_file *file, size_t index)
{
    return &file->tables.items[index].table;
}

const lp_mfir_table *lp_mfir_find_table(const lp_mfir_file *file, const char *name)
{
    for (size_t i = 0; i < file->tables.count; i++)
        if (strcmp(lp_mfir_table_at(file, i)->name, name) == 0) return lp_mfir_table_at(file, i);
    return NULL;
}

lp_status lp_mfir_read_column_from(lp_mfir_file *file, const lp_mfir_table *table, size_t chunk,
                                   size_t column, const int64_t *bases, int64_t *values,
                                   lp_error *err)
{
    assert(chunk < table->chunk_count && column < table->column_count);
    const lp_table_chunk *rows = &table->chunks[chunk];
    lp_status status = lp_chunk_read_at(&file->reader, rows->offset, err);
    if (status == LP_OK)
        status = lp_chunk_read_section(&file->reader, column + 1, &file->section, err);
    if (status == LP_OK && !lp_column_decode(table->columns[column].coding, &file->section,
                                             rows->ranges[column], rows->row_count, bases, values))
        return lp_chunk_damaged(&file->reader, "a column does not fit its description", err);
    return status;
}

lp_status lp_mfir_read_column(lp_mfir_file *file, const lp_mfir_table *table, size_t chunk,
                              size_t column, int64_t *values, lp_error *err)
{
    const lp_column *described = &table->columns[column];
    lp_status status = described->coding == LP_CODING_RELATIVE
                           ? lp_mfir_read_column(file, table, chunk, described->base, values, err)
                           : LP_OK;
    if (status != LP_OK) return status;
    return lp_mfir_read_column_from(file, table, chunk, column, values, values, err);
}

const lp_source_facts *lp_mfir_facts(const lp_mfir_file *file)
{
    return file->has_flows ? &file->facts : NULL;
}

lp_status lp_mfir_code(lp_mfir_file *file, const lp_code **out, lp_error *err)
{
    if (!file->code) {
        lp_code *code = lp_code_new();
        for (size_t i = 0; i < file->code_offsets.count; i++) {
            lp_status status = lp_chunk_read_at(&file->reader, file->code_offsets.items[i], err);
            if (status == LP_OK) status = lp_code_read(&file->reader, code, err);
            if (status == LP_OK) continue;
            lp_code_free(code);
            return status;
        }
        file->code = code;
    }
    *out = file->code;
    return LP_OK;
}

lp_status lp_mfir_reopen(const lp_mfir_file *file, lp_stream **out, lp_error *err)
{
    lp_status status = lp_stream_reopen(file->reader.stream, out, err);
    if (status == LP_OK) (*out)->watch = file->watch;
    return status;
}

lp_status lp_mfir_open_flows(lp_mfir_file *file, lp_source **out, lp_error *err)
{
    lp_stream *stream = NULL;
    lp_status status = lp_mfir_reopen(file, &stream, err);
    return status == LP_OK ? lp_mfir_source_open(stream, false, out, err) : status;
}
