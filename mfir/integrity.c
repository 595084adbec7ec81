#include "mfir/integrity.h"
#include "mfir/flows/facts.h"
#include <inttypes.h>

static lp_status read_sections(lp_chunk_reader *reader, lp_bytes *sections, lp_error *err)
{
    lp_status status = LP_OK;
    for (size_t i = 0; i < reader->chunk.head.section_count && status == LP_OK; i++)
        status = lp_chunk_read_section(reader, i, &sections[i], err);
    return status;
}

/* Reads the next chunk, all of it. */
static lp_status read_chunk(lp_chunk_reader *reader, lp_bytes *sections, lp_error *err)
{
    lp_status status = lp_chunk_read_next(reader, err);
    if (status == LP_OK) status = read_sections(reader, sections, err);
    if (status == LP_OK && reader->chunk.head.type == LP_CHUNK_INDEX)
        status = lp_chunk_read_end(reader, err);
    return status;
}

static void free_sections(lp_bytes *sections)
{
    for (size_t i = 0; i < LP_MAX_SECTIONS; i++) free(sections[i].data);
}

static lp_status verify_checksums(lp_mfir_file *file, uint64_t *chunk_count, lp_error *err)
{
    lp_bytes sections[LP_MAX_SECTIONS] = {0};
    lp_chunk_reader reader = {0};
    lp_status status = lp_mfir_reopen(file, &reader.stream, err);
    if (status == LP_OK) status = lp_chunk_reader_start(&reader, err);
    for (*chunk_count = 0; status == LP_OK;) {
        status = read_chunk(&reader, sections, err);
        ++*chunk_count;
        if (reader.chunk.head.type == LP_CHUNK_INDEX) break;
    }
    free_sections(sections);
    lp_chunk_reader_close(&reader);
    return status;
}

static lp_status verify_table(lp_mfir_file *file, const lp_mfir_table *table,
                              lp_work_done *progress, lp_error *err)
{
    int64_t *values = LP_NEW_ARRAY(int64_t, LP_TABLE_CHUNK_ROWS);
    lp_status status = LP_OK;
    for (size_t chunk = 0; chunk < table->chunk_count && status == LP_OK; chunk++) {
        progress->done += table->chunks[chunk].row_count;
        status = lp_watch_report(lp_mfir_watch(file), *progress, err);
        for (size_t column = 0; column < table->column_count && status == LP_OK; column++)
            status = lp_mfir_read_column(file, table, chunk, column, values, err);
    }
    free(values);
    return status;
}

lp_status lp_mfir_verify(lp_mfir_file *file, uint64_t *chunk_count, lp_error *err)
{
    lp_work_done progress = {"decoding", "rows", 0, 0};
    for (size_t i = 0; i < lp_mfir_table_count(file); i++)
        progress.total += lp_mfir_table_at(file, i)->row_count;
    lp_status status = verify_checksums(file, chunk_count, err);
    for (size_t i = 0; i < lp_mfir_table_count(file) && status == LP_OK; i++)
        status = verify_table(file, lp_mfir_table_at(file, i), &progress, err);
    return status;
}

static void write_chunk(lp_chunk_writer *chunks, const lp_chunk_head *head,
                        const lp_bytes *sections)
{
    lp_draft *draft = lp_chunk_begin(chunks, head->type, head->section_count);
    draft->head = *head;
    for (size_t i = 0; i < head->section_count; i++)
        lp_bytes_add(&draft->sections[i], sections[i].data, sections[i].size);
    lp_chunk_submit(chunks);
}

/* Ends at the index, or with the first failure. */
static lp_status copy_chunks(lp_chunk_reader *reader, lp_chunk_writer *chunks,
                             lp_source_facts *facts, lp_recovery *recovery, lp_error *err)
{
    const lp_chunk_head *head = &reader->chunk.head;
    lp_bytes sections[LP_MAX_SECTIONS] = {0};
    lp_status status;
    while ((status = read_chunk(reader, sections, err)) == LP_OK && head->type != LP_CHUNK_INDEX) {
        if (head->type == LP_CHUNK_FACTS && (status = lp_facts_read(reader, facts, err)) != LP_OK)
            break;
        if (head->type == LP_CHUNK_FLOWS && !head->subject)
            recovery->instructions += head->instructions;
        write_chunk(chunks, head, sections);
        recovery->kept_bytes = reader->chunk.end_offset;
    }
    free_sections(sections);
    return status;
}

lp_status lp_mfir_recover(const lp_input *input, lp_mfir_writer *writer, lp_recovery *out,
                          lp_error *err)
{
    lp_chunk_writer *chunks = lp_mfir_writer_chunks(writer);
    lp_chunk_reader reader = {0};
    lp_source_facts facts = {0};
    lp_recovery recovery = {0};
    lp_status status = lp_input_open_stream(input, &reader.stream, err);
    if (status == LP_OK) status = lp_chunk_reader_start(&reader, err);
    if (status != LP_OK) goto done;

    status = copy_chunks(&reader, chunks, &facts, &recovery, err);
    recovery.was_whole = status == LP_OK;
    if (status == LP_BAD_INPUT && !recovery.instructions) {
        lp_fail(err, status,
                "%s: nothing can be recovered: no measured flows come before the damage, which "
                "starts after offset %" PRIu64,
                reader.stream->name, recovery.kept_bytes);
    } else if (status == LP_BAD_INPUT) {
        lp_facts_warn(&facts,
                      "recovered from a damaged recording: what followed its first %" PRIu64
                      " instructions, if anything, is lost",
                      recovery.instructions);
        lp_facts_write(chunks, &facts, facts.huge_pages.count);
        status = LP_OK;
    }
    *out = recovery;
done:
    lp_source_facts_free(&facts);
    lp_chunk_reader_close(&reader);
    return status;
}
