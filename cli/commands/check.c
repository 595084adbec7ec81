/* longpole check: whether an input is whole, and recovery of a recording that is not. */
#include "base/number.h"
#include "cli/product.h"
#include "cli/report.h"
#include "cli/workload.h"
#include "mfir/integrity.h"
#include "mfir/summary.h"
#include "mfir/timed/proofs.h"
#include "mfir/timed/reader.h"
#include <string.h>

typedef struct {
    const char *recover;
} check_options;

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
    status = lp_mfir_recover(call->input, writer, &recovery, err);
    if (status == LP_OK) status = lp_mfir_writer_finish(writer, err);
    lp_mfir_writer_free(writer);
    if (status == LP_OK) protect(output);
    if ((status = lp_output_finish(output, status, err)) != LP_OK) return status;
    if (recovery.was_whole)
        lp_note("%s is whole, and %s is a copy of it", call->input, path);
    else
        lp_note("%s holds the %s instructions of the first %s bytes of %s", path,
                lp_grouped_text(recovery.instructions).text,
                lp_grouped_text(recovery.kept_bytes).text, call->input);
    return LP_OK;
}

/* Each row of the table is one thing that was proved. */
static void passed(lp_table *proofs, const char *name, uint64_t count, const char *what)
{
    lp_cell_text(proofs, name);
    lp_cell_count(proofs, count);
    lp_cell_text(proofs, what);
}

static lp_status prove_timed(lp_mfir_file *file, lp_table *proofs, lp_error *err)
{
    lp_timed_proofs counts;
    lp_status status = lp_timed_prove(file, &counts, err);
    if (status != LP_OK) return status;
    passed(proofs, "time", counts.edges, "edges, of which none goes back in time");
    passed(proofs, "squashes", counts.squashed, "squashed flows, of which none commits");
    if (counts.dropped_events) {
        lp_warn("%s events were dropped from this trace, so its tenancies cannot be proved",
                lp_grouped_text(counts.dropped_events).text);
        return LP_OK;
    }
    passed(proofs, "releases", counts.releases, "acquires are released, or open at the end");
    passed(proofs, "capacity", counts.occupancy, "tenancies stay within their capacity");
    return LP_OK;
}

static lp_status prove(const lp_summary *summary, lp_table *proofs, lp_error *err)
{
    passed(proofs, "flows", summary->flow_instructions,
           "instructions can be read, and fit their code");
    if (strcmp(summary->format, "mfir") != 0) return LP_OK;
    uint64_t chunk_count = 0;
    lp_status status = lp_mfir_verify(summary->file, &chunk_count, err);
    if (status == LP_OK)
        passed(proofs, "checksums", chunk_count, "chunks are as they were written");
    if (status == LP_OK && lp_mfir_is_timed(summary->file))
        status = prove_timed(summary->file, proofs, err);
    return status;
}

static void show(lp_report *report, const lp_call *call, const lp_summary *summary,
                 lp_table *proofs)
{
    lp_warn_all(&summary->facts.warnings);
    if (report->format == LP_FORMAT_JSON) {
        lp_report_json(report, json_pack("{sb ss sI so so}", "ok", true, "format", summary->format,
                                         "instructions", (json_int_t)summary->instructions,
                                         "checks", lp_rows_json(proofs), "warnings",
                                         lp_json_names(&summary->facts.warnings)));
        return;
    }
    lp_report_line(report, LP_GOOD, "%s: ok", call->input);
    lp_report_table(report, proofs);
}

static lp_status run(lp_call *call, lp_error *err)
{
    const check_options *options = call->options;
    if (options->recover) return recover(call, options->recover, err);

    const lp_table_column columns[] = {{"name", "", LP_SHOW_TEXT, 0},
                                       {"count", "", LP_SHOW_NUMBER, 0},
                                       {"meaning", "", LP_SHOW_PROSE, 0}};
    const lp_input input = lp_call_input(call);
    lp_table *proofs = LP_TABLE_OF(columns);
    lp_report report = {0};
    lp_summary summary = {0};
    lp_status status = lp_report_open(call, &report, err);
    if (status == LP_OK) status = lp_summarize(&input, &summary, err);
    if (status == LP_OK) status = prove(&summary, proofs, err);
    if (status == LP_OK)
        show(&report, call, &summary, proofs);
    else
        lp_table_free(proofs);
    lp_summary_free(&summary);
    return lp_report_close(&report, status, err);
}

static const lp_option options[] = {
    {LP_OPTION("recover", TEXT, check_options, recover, "FILE",
               "write all that comes before the first damage to FILE"),
     .writes = "mfir"},
    {0}};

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
    .options_size = sizeof(check_options),
    .run = run};
