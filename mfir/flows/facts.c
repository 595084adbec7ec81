#include "mfir/flows/facts.h"
#include "base/text.h"
#include "mfir/container/document.h"
#include <limits.h>

void lp_facts_write(lp_chunk_writer *chunks, const lp_source_facts *facts)
{
    msgpack_packer packer = lp_packer_into(&lp_chunk_begin(chunks, LP_CHUNK_FACTS, 1)->sections[0]);
    bool interrupted = facts->interrupted || facts->was_interrupted;
    msgpack_pack_map(&packer, 7 + facts->exited + facts->ran_on + interrupted + facts->repeatable);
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
    lp_chunk_submit(chunks);
}

static uint32_t register_count(lp_document *document, const char *key)
{
    return (uint32_t)lp_document_number(document, lp_document_field(document->root, key), 0,
                                        LP_FIRST_TEMPORARY - 1);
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
