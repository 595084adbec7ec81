#include "mfir/flows/facts.h"
#include "base/text.h"
#include "mfir/container/document.h"
#include <limits.h>

enum { THREAD_FIELDS = 5, WINDOW_FIELDS = 5 };

enum { COUNTED_FIELDS = 1 + LP_KERNEL_CLASSES }; /* A thread may have them after the others. */

static void pack_huge_pages(msgpack_packer *packer, const lp_address_ranges *ranges, size_t first)
{
    lp_pack_text(packer, "huge_pages");
    msgpack_pack_array(packer, 2 * (ranges->count - first));
    for (size_t i = first; i < ranges->count; i++) {
        msgpack_pack_uint64(packer, ranges->items[i].begin);
        msgpack_pack_uint64(packer, ranges->items[i].end);
    }
}

static void pack_sample(msgpack_packer *packer, const lp_source_facts *facts)
{
    lp_pack_text(packer, "sample");
    msgpack_pack_map(packer, 5);
    lp_pack_number_field(packer, "whole_instructions", (int64_t)facts->whole_instructions);
    lp_pack_number_field(packer, "warm_lines", (int64_t)facts->warm_lines);
    lp_pack_number_field(packer, "predictor", (int64_t)facts->predictor);
    lp_pack_text(packer, "threads");
    msgpack_pack_array(packer, facts->threads.count);
    for (size_t i = 0; i < facts->threads.count; i++) {
        const lp_thread_facts *thread = &facts->threads.items[i];
        msgpack_pack_array(packer, THREAD_FIELDS + COUNTED_FIELDS);
        lp_pack_text(packer, thread->name);
        const uint64_t numbers[] = {thread->process,         thread->number,
                                    thread->instructions,    thread->measured,
                                    thread->flows,           thread->kernel_flows[0],
                                    thread->kernel_flows[1], thread->kernel_flows[2]};
        for (size_t n = 0; n < LP_COUNT_OF(numbers); n++) msgpack_pack_uint64(packer, numbers[n]);
    }
    lp_pack_text(packer, "windows");
    msgpack_pack_array(packer, facts->windows.count);
    for (size_t i = 0; i < facts->windows.count; i++) {
        const lp_window *window = &facts->windows.items[i];
        msgpack_pack_array(packer, WINDOW_FIELDS);
        msgpack_pack_double(packer, window->weight);
        const uint64_t numbers[] = {window->instructions, window->flows, window->thread,
                                    window->cluster};
        for (size_t n = 0; n < LP_COUNT_OF(numbers); n++) msgpack_pack_uint64(packer, numbers[n]);
    }
}

void lp_facts_write(lp_chunk_writer *chunks, const lp_source_facts *facts, size_t known_ranges)
{
    msgpack_packer packer = lp_packer_into(&lp_chunk_begin(chunks, LP_CHUNK_FACTS, 1)->sections[0]);
    bool interrupted = facts->interrupted || facts->was_interrupted;
    msgpack_pack_map(&packer, 7 + facts->exited + facts->ran_on + interrupted + facts->repeatable +
                                  facts->starts_warm + !!facts->recorded_cycles +
                                  !!facts->windows.count +
                                  (facts->huge_pages.count > known_ranges));
    lp_pack_text_field(&packer, "format", facts->format);
    lp_pack_text_field(&packer, "isa", facts->isa);
    lp_pack_number_field(&packer, "holds", facts->holds);
    lp_pack_number_field(&packer, "int_registers", facts->int_registers);
    lp_pack_number_field(&packer, "fp_registers", facts->fp_registers);
    lp_pack_names_field(&packer, "assumptions", &facts->assumptions, 0);
    lp_pack_names_field(&packer, "warnings", &facts->warnings, 0);
    if (facts->exited) lp_pack_number_field(&packer, "exit_status", facts->exit_status);
    if (facts->ran_on) lp_pack_number_field(&packer, "ran_on", 1);
    if (interrupted) lp_pack_number_field(&packer, "interrupted", 1);
    if (facts->repeatable) lp_pack_number_field(&packer, "repeatable", 1);
    if (facts->starts_warm) lp_pack_number_field(&packer, "starts_warm", 1);
    if (facts->recorded_cycles)
        lp_pack_number_field(&packer, "recorded_cycles", (int64_t)facts->recorded_cycles);
    if (facts->huge_pages.count > known_ranges)
        pack_huge_pages(&packer, &facts->huge_pages, known_ranges);
    if (facts->windows.count) pack_sample(&packer, facts);
    lp_chunk_submit(chunks);
}

static uint32_t register_count(lp_document *document, const char *key)
{
    return (uint32_t)lp_document_number(document, lp_document_field(document->root, key), 0,
                                        LP_FIRST_TEMPORARY - 1);
}

static void add_huge_pages(lp_document *document, const msgpack_object *value,
                           lp_address_ranges *ranges)
{
    msgpack_object_array list = lp_document_list(document, value);
    for (uint32_t i = 0; i + 1 < list.size; i += 2) {
        int64_t begin = lp_document_number(document, &list.ptr[i], 0, INT64_MAX);
        int64_t end = lp_document_number(document, &list.ptr[i + 1], begin, INT64_MAX);
        LP_PUSH(*ranges, (lp_address_range){(uint64_t)begin, (uint64_t)end});
    }
}

/* NULL, with the document marked as malformed, unless it is a list of that many. */
static const msgpack_object *fields_of(lp_document *document, const msgpack_object *value,
                                       uint32_t count)
{
    msgpack_object_array list = lp_document_list(document, value);
    document->malformed |= list.size < count;
    return document->malformed ? NULL : list.ptr;
}

static uint64_t count_in(lp_document *document, const msgpack_object *value, int64_t most)
{
    return (uint64_t)lp_document_number(document, value, 0, most);
}

static void take_sample(lp_document *document, const msgpack_object *sample, lp_source_facts *facts)
{
    const int64_t most = INT64_C(1) << 48;
    const double heaviest = 1e9;
    facts->whole_instructions =
        count_in(document, lp_document_field(sample, "whole_instructions"), INT64_MAX);
    facts->warm_lines = count_in(document, lp_document_field(sample, "warm_lines"), most);
    facts->predictor = count_in(document, lp_document_field(sample, "predictor"), INT64_MAX);
    facts->threads.count = facts->windows.count = 0;
    const msgpack_object *row;
    msgpack_object_array list = lp_document_list(document, lp_document_field(sample, "threads"));
    for (uint32_t i = 0; i < list.size && (row = fields_of(document, &list.ptr[i], THREAD_FIELDS));
         i++) {
        lp_thread_facts thread = {.process = (uint32_t)count_in(document, &row[1], UINT32_MAX),
                                  .number = (uint32_t)count_in(document, &row[2], UINT32_MAX),
                                  .instructions = count_in(document, &row[3], INT64_MAX),
                                  .measured = count_in(document, &row[4], 1)};
        for (uint32_t n = 0; n < COUNTED_FIELDS && THREAD_FIELDS + n < list.ptr[i].via.array.size;
             n++)
            *(n ? &thread.kernel_flows[n - 1] : &thread.flows) =
                count_in(document, &row[THREAD_FIELDS + n], most);
        snprintf(thread.name, sizeof thread.name, "%s", lp_document_text(document, row));
        LP_PUSH(facts->threads, thread);
    }
    list = lp_document_list(document, lp_document_field(sample, "windows"));
    for (uint32_t i = 0; i < list.size && (row = fields_of(document, &list.ptr[i], WINDOW_FIELDS));
         i++) {
        document->malformed |=
            row->type != MSGPACK_OBJECT_FLOAT64 || !(row->via.f64 >= 0 && row->via.f64 <= heaviest);
        LP_PUSH(facts->windows,
                (lp_window){(uint64_t)lp_document_number(document, &row[1], 1, most),
                            count_in(document, &row[2], most), row->via.f64,
                            (uint32_t)count_in(document, &row[3], UINT32_MAX),
                            (uint32_t)count_in(document, &row[4], UINT32_MAX)});
    }
}

static void visit_facts(lp_document *document, void *context)
{
    lp_source_facts *facts = context;
    const msgpack_object *root = document->root;
    const msgpack_object *exit_status = lp_document_field(root, "exit_status");
    snprintf(facts->format, sizeof facts->format, "%s",
             lp_document_text(document, lp_document_field(root, "format")));
    snprintf(facts->isa, sizeof facts->isa, "%s",
             lp_document_text(document, lp_document_field(root, "isa")));
    facts->holds =
        (unsigned)lp_document_number(document, lp_document_field(root, "holds"), 0, UINT_MAX);
    facts->int_registers = register_count(document, "int_registers");
    facts->fp_registers = register_count(document, "fp_registers");
    lp_document_add_names(document, lp_document_field(root, "assumptions"), &facts->assumptions);
    lp_document_add_names(document, lp_document_field(root, "warnings"), &facts->warnings);
    facts->ran_on = lp_document_field(root, "ran_on");
    facts->was_interrupted = lp_document_field(root, "interrupted");
    facts->repeatable = lp_document_field(root, "repeatable");
    facts->starts_warm = lp_document_field(root, "starts_warm");
    const msgpack_object *cycles = lp_document_field(root, "recorded_cycles");
    facts->recorded_cycles = cycles ? count_in(document, cycles, INT64_MAX) : 0;
    const msgpack_object *huge_pages = lp_document_field(root, "huge_pages");
    if (huge_pages) add_huge_pages(document, huge_pages, &facts->huge_pages);
    const msgpack_object *sample = lp_document_field(root, "sample");
    if (sample) take_sample(document, sample, facts);
    facts->exited = exit_status;
    if (exit_status)
        facts->exit_status = (int)lp_document_number(document, exit_status, INT_MIN, INT_MAX);
}

lp_status lp_facts_read(lp_chunk_reader *reader, lp_source_facts *facts, lp_error *err)
{
    return lp_read_document(reader, visit_facts, facts, err);
}

void lp_facts_update(lp_source_facts *to, const lp_source_facts *from)
{
    const lp_source_facts own = *to;
    *to = *from;
    to->assumptions = own.assumptions;
    to->warnings = own.warnings;
    to->threads = own.threads;
    to->huge_pages = own.huge_pages;
    to->windows = own.windows;
    while (to->windows.count < from->windows.count)
        LP_PUSH(to->windows, from->windows.items[to->windows.count]);
    if (!from->windows.count) to->whole_instructions = own.whole_instructions;
    to->starts_warm |= own.starts_warm;
    while (to->huge_pages.count < from->huge_pages.count)
        LP_PUSH(to->huge_pages, from->huge_pages.items[to->huge_pages.count]);
    lp_names_add_all(&to->assumptions, &from->assumptions);
    lp_names_add_all(&to->warnings, &from->warnings);
    to->threads.count = 0;
    for (size_t i = 0; i < from->threads.count; i++) LP_PUSH(to->threads, from->threads.items[i]);
}

LP_PRINTF(2, 0) static void add_sentence(lp_names *names, const char *format, va_list arguments)
{
    lp_text text = {0};
    lp_text_vprintf(&text, format, arguments);
    lp_names_number(names, lp_text_string(&text));
    lp_text_free(&text);
}

void lp_facts_assume(lp_source_facts *facts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_sentence(&facts->assumptions, format, arguments);
    va_end(arguments);
}

void lp_facts_warn(lp_source_facts *facts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_sentence(&facts->warnings, format, arguments);
    va_end(arguments);
}
