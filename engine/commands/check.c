/* longpole check: whether an input is whole, and recovery of a recording that is not. */
#include "base/number.h"
#include "engine/call/destination.h"
#include "mfir/integrity.h"
#include "mfir/summary.h"
#include "mfir/timed/proofs.h"
#include "mfir/timed/reader.h"
#include <string.h>

typedef struct {
    const char *name;
    uint64_t count;
    const char *meaning;
} proof;

typedef struct {
    const char *recover;

    lp_summary summary;
    LP_ARRAY(proof) proofs;
} check_work;

static const lp_option options[] = {
    {LP_OPTION("recover", TEXT, check_work, recover, "FILE",
               "write all that comes before the first damage to FILE"),
     .writes = "mfir"},
    {0}};

/* Only the recovered file can tell what it holds. A pipe cannot be read back, and needs no mode. */
static void protect(lp_output *output)
{
    lp_mfir_file *file = NULL;
    lp_error unreadable;
    if (lp_output_is_direct(output)) return;
    if (lp_mfir_open_descriptor(fileno(lp_output_file(output)), "", &file, &unreadable) == LP_OK)
        lp_product_protect(output, lp_mfir_facts(file));
    lp_mfir_close(file);
}

static lp_status recover(const lp_call *call, const char *path, lp_error *err)
{
    lp_output *output = NULL;
    lp_recovery recovery = {0};
    lp_status status = lp_product_open(call, path, LP_OUTPUT_UNNAMED, true, &output, err);
    if (status != LP_OK) return status;
    lp_mfir_writer *writer = lp_mfir_writer_new(lp_output_file(output), lp_output_name(output));
    status = lp_mfir_recover(&call->workload.input, writer, &recovery, err);
    if (status == LP_OK) status = lp_mfir_writer_finish(writer, err);
    lp_mfir_writer_free(writer);
    if (status == LP_OK) protect(output);
    if ((status = lp_output_finish(output, status, err)) != LP_OK) return status;
    if (recovery.was_whole)
        lp_call_note(call, "%s is whole, and %s is a copy of it", call->input, path);
    else
        lp_call_note(call, "%s holds the %s instructions of the first %s bytes of %s", path,
                     lp_grouped_text(recovery.instructions).text,
                     lp_grouped_text(recovery.kept_bytes).text, call->input);
    return LP_OK;
}

static void passed(lp_call *call, const char *name, uint64_t count, const char *meaning)
{
    LP_PUSH(((check_work *)call->own)->proofs, (proof){name, count, meaning});
}

static lp_status prove_timed(lp_mfir_file *file, lp_call *call, lp_error *err)
{
    lp_timed_proofs counts;
    lp_status status = lp_timed_prove(file, &counts, err);
    if (status != LP_OK) return status;
    passed(call, "time", counts.edges, "edges, of which none goes back in time");
    passed(call, "squashes", counts.squashed, "squashed flows, of which none commits");
    if (counts.dropped_events) {
        lp_call_warn(call,
                     "%s events were dropped from this trace, so its tenancies cannot be proved",
                     lp_grouped_text(counts.dropped_events).text);
        return LP_OK;
    }
    passed(call, "releases", counts.releases, "acquires are released, or open at the end");
    passed(call, "capacity", counts.occupancy, "tenancies stay within their capacity");
    return LP_OK;
}

static lp_status prove(const lp_summary *summary, lp_call *call, lp_error *err)
{
    passed(call, "flows", summary->flow_instructions,
           "instructions can be read, and fit their code");
    if (strcmp(summary->format, "mfir") != 0) return LP_OK;
    uint64_t chunk_count = 0;
    lp_status status = lp_mfir_verify(summary->file, &chunk_count, err);
    if (status == LP_OK) passed(call, "checksums", chunk_count, "chunks are as they were written");
    if (status == LP_OK && lp_mfir_is_timed(summary->file))
        status = prove_timed(summary->file, call, err);
    return status;
}

static lp_status check(lp_call *call, lp_error *err)
{
    (void)err;
    if (((check_work *)call->own)->recover) call->format = LP_FORMAT_NONE;
    return LP_OK;
}

static lp_status run(lp_call *call, lp_error *err)
{
    check_work *own = call->own;
    lp_call_watch_input(call);
    if (own->recover) return recover(call, own->recover, err);
    lp_status status = lp_summarize(&call->workload.input, &own->summary, err);
    if (status == LP_OK) status = prove(&own->summary, call, err);
    if (status == LP_OK) lp_call_warn_all(call, &own->summary.facts.warnings);
    return status;
}

static lp_table *as_table(const lp_call *call)
{
    static const lp_table_column columns[] = {{"name", "", LP_SHOW_TEXT, 0},
                                              {"count", "", LP_SHOW_NUMBER, 0},
                                              {"meaning", "", LP_SHOW_PROSE, 0}};
    const check_work *own = call->own;
    lp_table *table = LP_TABLE_OF(columns);
    for (const proof *row = own->proofs.items; row < own->proofs.items + own->proofs.count; row++) {
        lp_cell_text(table, row->name);
        lp_cell_count(table, row->count);
        lp_cell_text(table, row->meaning);
    }
    return table;
}

static json_t *as_json(const lp_call *call)
{
    const lp_summary *summary = &((check_work *)call->own)->summary;
    return json_pack("{sb ss sI so so}", "ok", true, "format", summary->format, "instructions",
                     (json_int_t)summary->instructions, "checks", lp_rows_json(as_table(call)),
                     "warnings", lp_json_names(&call->warnings));
}

static void release(void *work)
{
    check_work *own = work;
    lp_summary_free(&own->summary);
    free(own->proofs.items);
}

const lp_command lp_check_command = {
    .name = "check",
    .topic = LP_TOPIC_FILES,
    .summary = "verify a recording or a trace, or recover a damaged one",
    .description = "Reads all of INPUT and verifies every checksum. The first damage is named with "
                   "its offset or line, and the exit status is then 1.",
    .examples = "longpole check gzip.mfir\n"
                "longpole check --recover saved.mfir gzip.mfir.partial",
    .takes = LP_TAKES_INPUT | LP_TAKES_REPORT,
    .options = options,
    .size = sizeof(check_work),
    .check = check,
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
