#include "base/embedded.h"
#include "mfir/compiler/state.h"
#include "mfir/schema/record.h"
#include "mfir/timed/stored.h"

enum { FIRST_WINDOW_SIZE = 256 };

extern const lp_embedded lp_domain_files[];

const char *lp_shipped_domain(const char *name)
{
    char file[64];
    snprintf(file, sizeof file, "%s.ini", name);
    return lp_embedded_text(lp_domain_files, file);
}

lp_compiler *lp_compiler_new(lp_mfir_writer *writer, const lp_compiler_options *options)
{
    lp_compiler *compiler = LP_NEW(lp_compiler);
    pthread_mutex_init(&compiler->lock, NULL);
    compiler->file = writer;
    compiler->options = *options;
    compiler->window_size = FIRST_WINDOW_SIZE;
    compiler->window = LP_NEW_ARRAY(lp_open_flow, FIRST_WINDOW_SIZE);
    compiler->oldest = compiler->next = 1;
    compiler->first_cycle = compiler->end_cycle = compiler->dispatch_cycle = LP_ABSENT;
    compiler->stall = (lp_timed_stall){LP_ABSENT, LP_ABSENT};
    compiler->earlier_stall = compiler->redirector = LP_ABSENT;
    if (options->source) {
        compiler->code = options->source->code;
        compiler->flows = lp_flow_writer_new(writer, compiler->code, &options->source->facts);
    }
    return compiler;
}

void lp_compiler_free(lp_compiler *compiler)
{
    if (!compiler) return;
    lp_locator unused = compiler->options.locator;
    if (!compiler->builder && unused.release) unused.release(unused.context);
    lp_timed_writer_free(compiler->timed);
    lp_flow_writer_free(compiler->flows);
    lp_flows_builder_free(compiler->builder);
    lp_resources_free(compiler->resources);
    lp_free_event_plans(compiler);
    lp_domain_free(compiler->domain);
    pthread_mutex_destroy(&compiler->lock);
    for (int64_t id = compiler->oldest; id < compiler->next; id++)
        free(lp_open_flow_at(compiler, id)->rare);
    free(compiler->warmup);
    lp_text_free(&compiler->machine);
    free(compiler->window);
    free(compiler);
}

static lp_status begin(void *context, const mtrace_header *header, lp_error *err)
{
    lp_compiler *compiler = context;
    lp_status status = lp_domain_parse("the trace's domain", header->domain_text, header->settings,
                                       header->setting_count, &compiler->domain, err);
    if (status != LP_OK) return status;
    const lp_domain *domain = compiler->domain;
    if (domain->width > LP_MAX_WIDTH)
        return lp_fail(err, LP_BAD_INPUT, "the width is out of range; use 1 to %d", LP_MAX_WIDTH);
    if (!compiler->options.source) compiler->builder = lp_flows_builder_new(compiler);
    compiler->timed = lp_timed_writer_new(compiler->file, compiler->code, domain->name);
    lp_mfir_set_property(compiler->file, "timed.domain_text", header->domain_text);
    if (lp_present(domain->width)) lp_timed_set_width(compiler->timed, domain->width);
    for (size_t i = 0; i < domain->resources.count; i++)
        lp_timed_declare_resource(compiler->timed, &domain->resources.items[i].declared);
    compiler->resources = lp_resources_new(domain);
    lp_plan_events(compiler);
    return LP_OK;
}

static lp_status add_to_machine(lp_compiler *compiler, const char *text, bool is_last,
                                lp_error *err)
{
    if (compiler->machine.length > LP_INI_MAX_BYTES)
        return lp_fail(err, LP_BAD_INPUT, "the machine's text is too long");
    lp_text_add(&compiler->machine, text);
    if (!is_last) return LP_OK;
    lp_mfir_set_property(compiler->file, LP_PROPERTY_MACHINE, compiler->machine.bytes);
    lp_mfir_set_property(compiler->file, LP_PROPERTY_MACHINE_NAME, compiler->domain->name);
    lp_text_free(&compiler->machine);
    return LP_OK;
}

static lp_status compile_text(lp_compiler *compiler, const uint64_t *record, lp_error *err)
{
    const char *text = (const char *)(record + LP_RECORD_PARAMETERS);
    if (!memchr(text, '\0', lp_record_parameters(record) * sizeof *record))
        return lp_fail(err, LP_BAD_INPUT, "a text has no end");
    if (lp_record_event(record) == LP_RECORD_MACHINE)
        return add_to_machine(compiler, text, !record[LP_RECORD_CYCLE], err);
    if (compiler->builder)
        lp_flows_builder_describe(compiler->builder, record[LP_RECORD_CYCLE], text);
    return LP_OK;
}

static lp_status compile_block(lp_compiler *compiler, const uint64_t *words, size_t count,
                               lp_error *err)
{
    for (size_t at = 0, size; at < count; at += size) {
        if ((at += lp_compile_moments(compiler, words + at, count - at)) == count) break;
        const uint64_t *record = words + at;
        size = LP_RECORD_PARAMETERS + lp_record_parameters(record);
        if (size > count - at) return lp_fail(err, LP_BAD_INPUT, "a record runs past its block");
        lp_status status = lp_record_event(record) >= LP_RECORD_MACHINE
                               ? compile_text(compiler, record, err)
                               : lp_compile_event(compiler, record, err);
        if (status != LP_OK) return status;
    }
    return lp_mfir_writer_status(compiler->file, err);
}

static lp_status records(void *context, const uint64_t *words, size_t count, lp_error *err)
{
    lp_compiler *compiler = context;
    pthread_mutex_lock(&compiler->lock);
    lp_status status = compile_block(compiler, words, count, err);
    pthread_mutex_unlock(&compiler->lock);
    return status;
}

static lp_status end(void *context, uint64_t dropped_events, lp_error *err)
{
    lp_compiler *compiler = context;
    lp_status status = lp_write_ended_flows(compiler, compiler->next, err);
    if (status == LP_OK && compiler->builder)
        status = lp_flows_builder_finish(compiler->builder, err);
    if (status != LP_OK) return status;
    lp_write_open_tenancies(compiler);
    lp_timed_set_span(compiler->timed, compiler->first_cycle, compiler->end_cycle);
    lp_timed_set_dropped(compiler->timed, dropped_events);
    lp_timed_writer_finish(compiler->timed);
    if (compiler->flows && lp_present(compiler->first_cycle))
        lp_flow_writer_set_cycles(compiler->flows,
                                  (uint64_t)(compiler->end_cycle - compiler->first_cycle));
    if (compiler->flows) lp_flow_writer_finish(compiler->flows);
    return lp_mfir_writer_status(compiler->file, err);
}

mtrace_sink lp_compiler_sink(lp_compiler *compiler)
{
    return (mtrace_sink){begin, records, end, compiler};
}

lp_status lp_compiler_add_flows(lp_compiler *compiler, const lp_batch *batch, lp_error *err)
{
    pthread_mutex_lock(&compiler->lock);
    lp_status status = lp_flow_writer_add(compiler->flows, batch, err);
    pthread_mutex_unlock(&compiler->lock);
    return status;
}
