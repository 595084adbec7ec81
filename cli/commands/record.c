/* longpole record: a program or an input, as an MFIR file. */
#include "base/number.h"
#include "cli/destination.h"
#include "cli/interrupt.h"
#include "cli/product.h"
#include "cli/simulation.h"
#include "cli/workload.h"
#include "engine/sources.h"
#include "engine/workload.h"
#include "mfir/flow_writer.h"
#include "scenarios/machine_text.h"
#include <string.h>

typedef struct {
    bool functional, no_wrong_path, values;
    uint64_t stuck_cycles;
} record_options;

/* What a recording came to. */
typedef struct {
    uint64_t instructions, bytes;
    uint64_t cycles; /* 0 for a functional recording. */
    lp_run_ending ending;
} outcome;

static void note_facts(const lp_source_facts *facts, outcome *result)
{
    lp_warn_all(&facts->warnings);
    result->ending = lp_ending_of(facts);
}

static lp_status record_flows(const lp_call *call, const lp_machine *machine, lp_output *output,
                              lp_mfir_writer *writer, outcome *result, lp_error *err)
{
    const record_options *own = call->options;
    const lp_program_options options = {.wrong_paths = !own->no_wrong_path,
                                        .guest.values = own->values};
    lp_source *source = NULL;
    lp_status status = lp_call_open(call, machine, &options, &source, err);
    if (status == LP_OK) lp_product_protect(output, &source->facts);
    if (status == LP_OK) status = lp_write_flows(writer, source, err);
    if (status == LP_OK && call->program) lp_note_sources(writer, source->code);
    if (status == LP_OK) note_facts(&source->facts, result);
    lp_source_close(source);
    return status;
}

static lp_status record_cycles(const lp_call *call, const lp_scenario *scenario, lp_output *output,
                               lp_mfir_writer *writer, outcome *result, lp_error *err)
{
    const record_options *own = call->options;
    lp_simulation simulation = {.scenario = scenario,
                                .stuck_cycles = own->stuck_cycles,
                                .recording = writer,
                                .recording_file = output,
                                .values = own->values};
    lp_status status = lp_call_simulate(call, &simulation, err);
    if (status == LP_OK && call->program && !lp_output_is_direct(output))
        lp_note_written_sources(writer, fileno(lp_output_file(output)));
    result->cycles = simulation.counters.cycles;
    result->ending = lp_ending_of(&simulation.facts);
    lp_simulation_release(&simulation);
    return status;
}

/* A pipe can be read only once, and a foreign trace has none. */
static void pass_sources_on(const char *input, lp_mfir_writer *writer)
{
    struct stat facts;
    lp_mfir_file *file = NULL;
    lp_error foreign;
    if (strcmp(input, "-") != 0 && stat(input, &facts) == 0 && S_ISREG(facts.st_mode) &&
        lp_mfir_open(input, &file, &foreign) == LP_OK)
        lp_copy_source_notes(writer, file);
    lp_mfir_close(file);
}

static void describe(const lp_call *call, const lp_machine *machine, lp_mfir_writer *writer)
{
    const record_options *own = call->options;
    const lp_workload workload = {.program = lp_call_program(call), .input = lp_call_input(call)};
    char *origin = lp_workload_name(&workload);
    lp_mfir_set_property(writer, LP_PROPERTY_ORIGIN, origin);
    free(origin);
    if (call->input) pass_sources_on(call->input, writer);
    /* No machine shapes a plain copy of flows. */
    if (own->functional && (!call->program || own->no_wrong_path)) return;
    char *text = lp_machine_text(machine, false);
    lp_mfir_set_property(writer, LP_PROPERTY_MACHINE, text);
    lp_mfir_set_property(writer, LP_PROPERTY_MACHINE_NAME, machine->name);
    free(text);
}

/* The other settings are part of the machine's text. */
static void describe_edits(const lp_scenario *scenario, lp_mfir_writer *writer)
{
    lp_text lines = {0};
    for (size_t i = 0; i < scenario->setting_count; i++) {
        const char *key = scenario->settings[i].key;
        if (strcmp(key, "edit") == 0 || strcmp(key, "where") == 0 || strcmp(key, "remove") == 0 ||
            lp_starts_with(key, "scale."))
            lp_text_printf(&lines, "%s=%s\n", key, scenario->settings[i].value);
    }
    if (lines.length) lp_mfir_set_property(writer, LP_PROPERTY_EDITS, lines.bytes);
    lp_text_free(&lines);
}

/* Ends the output of a recording that could not be written to its end. */
static lp_status keep_for_recovery(lp_output *output, lp_status status, lp_error *err)
{
    const lp_error cause = *err;
    const char *partial = lp_output_partial_path(output);
    if (partial)
        lp_fail(err, status, "%s; `longpole check --recover NEW.mfir %s` saves what was finished",
                cause.message, partial);
    lp_output_keep(output);
    return status;
}

static lp_status record(const lp_call *call, const lp_scenario *baseline, outcome *result,
                        lp_error *err)
{
    const record_options *own = call->options;
    lp_output *output = NULL;
    lp_catch_interrupt(); /* Or an early Ctrl-C would leave an empty FILE.partial. */
    const lp_output_mode mode = LP_OUTPUT_PARTIAL | (own->values ? LP_OUTPUT_PRIVATE : 0);
    lp_status status = lp_product_open(call, call->output, mode, true, &output, err);
    if (status != LP_OK) return status;
    lp_mfir_writer *writer = lp_mfir_writer_new(lp_output_file(output), lp_output_name(output));
    describe(call, &baseline->machine, writer);
    if (!own->functional) describe_edits(baseline, writer);
    status = own->functional ? record_flows(call, &baseline->machine, output, writer, result, err)
                             : record_cycles(call, baseline, output, writer, result, err);
    if (status == LP_OK) status = lp_mfir_writer_finish(writer, err);
    if (status == LP_OK) {
        result->bytes = lp_mfir_writer_bytes(writer);
        result->instructions = lp_mfir_writer_instructions(writer);
    }
    lp_error write_error;
    const bool write_failed = lp_mfir_writer_status(writer, &write_error) != LP_OK;
    lp_mfir_writer_free(writer);
    return write_failed ? keep_for_recovery(output, status, err)
                        : lp_output_finish(output, status, err);
}

static void show(lp_report *report, const lp_call *call, const outcome *result)
{
    if (report->format == LP_FORMAT_JSON) {
        lp_report_json(report, json_pack("{so sI sI so}", "output", lp_json_text(call->output),
                                         "instructions", (json_int_t)result->instructions, "bytes",
                                         (json_int_t)result->bytes, "cycles",
                                         lp_json_count_if(result->cycles > 0, result->cycles)));
        return;
    }
    const lp_table_column columns[] = {{"output", NULL, LP_SHOW_TEXT, 0},
                                       {"instructions", NULL, LP_SHOW_NUMBER, 0},
                                       {"bytes", NULL, LP_SHOW_NUMBER, 0},
                                       {"exit_status", NULL, LP_SHOW_PLAIN, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    lp_cell_text(table, call->output);
    lp_cell_count(table, result->instructions);
    lp_cell_count(table, result->bytes);
    if (result->ending.exited)
        lp_cell_integer(table, result->ending.exit_status);
    else
        lp_cell_null(table);
    lp_report_table(report, table);
}

/* Standard output belongs to the program or to the recording, so a person is told on the other. */
static void tell(const lp_call *call, const outcome *result)
{
    lp_note("%s holds %s instruction%s in %s bytes", call->output,
            lp_grouped_text(result->instructions).text, result->instructions == 1 ? "" : "s",
            lp_grouped_text(result->bytes).text);
    char *ending = lp_ending_text(&result->ending);
    if (ending) lp_note("%s", ending);
    free(ending);
}

static lp_status run(lp_call *call, lp_error *err)
{
    const record_options *own = call->options;
    if (own->no_wrong_path && !own->functional)
        return lp_fail(err, LP_BAD_USAGE,
                       "--no-wrong-path goes with --functional; to simulate a core that fetches no "
                       "wrong path, use --set edit=no_wrong_path");
    if (call->format != LP_FORMAT_TABLE && lp_is_standard_output(call->output))
        return lp_fail(err, LP_BAD_USAGE,
                       "the recording and its report cannot both go to standard output");
    lp_scenario baseline;
    outcome result = {0};
    lp_status status = lp_call_baseline(call, &baseline, err);
    if (status != LP_OK) return status;
    status = lp_call_will_model(call, &baseline, 1, err);
    if (status == LP_OK) status = record(call, &baseline, &result, err);
    lp_scenario_release(&baseline);
    if (status != LP_OK) return status;
    if (call->format == LP_FORMAT_TABLE) {
        tell(call, &result);
        return LP_OK;
    }
    lp_report report = {0};
    status = lp_report_open_stream(call, call->format, &report, err);
    report.ending = &result.ending;
    if (status == LP_OK) show(&report, call, &result);
    return lp_report_close(&report, status, err);
}

static const lp_option options[] = {
    {LP_OPTION("functional", FLAG, record_options, functional, NULL,
               "record instructions alone, with no times: quicker and smaller")},
    {LP_OPTION("no-wrong-path", FLAG, record_options, no_wrong_path, NULL,
               "with --functional: run no predictor, and record no wrong paths")},
    {LP_OPTION("values", FLAG, record_options, values, NULL,
               "keep what each load read, for value predictors")},
    LP_STUCK_OPTION(record_options),
    {0}};

const lp_command lp_record_command = {
    .name = "record",
    .topic = LP_TOPIC_FILES,
    .summary = "record a program or a trace as an MFIR file",
    .description =
        "A recording holds each instruction that ran, the wrong paths that the machine's predictor "
        "took, and what the simulator did in each cycle. With --functional it has no cycles: it "
        "then serves whatif, path and sim, but not view, tma or why.\n"
        "The file grows as FILE.partial and takes its name when it is whole. Ctrl-C ends the "
        "recording early and keeps it. After a crash or a full disk, `longpole check --recover` "
        "saves the finished part.",
    .examples = "longpole record --functional -o gzip.mfir -- gzip -c data.tar\n"
                "longpole record --skip 1G --count 2M -o part.mfir -- ./solver\n"
                "longpole record -c skylake -o timed.mfir trace.champsim.xz",
    .takes = LP_TAKES_MACHINE | LP_TAKES_REGION | LP_TAKES_INPUT | LP_TAKES_PROGRAM |
             LP_TAKES_FORMAT | LP_NEEDS_OUTPUT,
    .options = options,
    .options_size = sizeof(record_options),
    .run = run};
