/* longpole record: a program or an input, as an MFIR file. */
#include "base/text.h"
#include "engine/call/destination.h"
#include "engine/call/model.h"
#include "engine/commands/files.h"
#include "mfir/flow_writer.h"
#include "mfir/source_files.h"
#include "scenarios/edits.h"
#include "scenarios/machine_text.h"
#include <string.h>

static const lp_option options[] = {
    {LP_OPTION("functional", FLAG, lp_record_work, functional, NULL,
               "record instructions alone, with no times: quicker and smaller")},
    {LP_OPTION("no-wrong-path", FLAG, lp_record_work, no_wrong_path, NULL,
               "with --functional: run no predictor, and record no wrong paths")},
    {LP_OPTION("values", FLAG, lp_record_work, simulation.values, NULL,
               "keep what each load read, for value predictors")},
    {LP_OPTION("no-stacks", FLAG, lp_record_work, no_stacks, NULL,
               "keep no call stacks, which are then inferred from calls and returns alone")},
    LP_STUCK_OPTION(lp_record_work),
    {0}};

static lp_status record_flows(lp_call *call, lp_output *output, lp_mfir_writer *writer,
                              lp_error *err)
{
    lp_record_work *own = call->own;
    const lp_machine *machine = own->no_wrong_path ? NULL : &call->baseline.scenario.machine;
    lp_source *source = NULL;
    call->workload.exact |= !call->program; /* A copy leaves nothing out. */
    lp_status status = lp_call_open_flows(call, machine, own->simulation.values, &source, err);
    if (status == LP_OK) lp_product_protect(output, &source->facts);
    if (status == LP_OK) status = lp_write_flows(writer, source, err);
    if (status == LP_OK) lp_code_add_warnings(source->code, &source->facts.warnings);
    if (status == LP_OK) lp_call_take_facts(call, &source->facts);
    if (status == LP_OK) own->whole_instructions = source->facts.whole_instructions;
    lp_source_close(source);
    return status;
}

static lp_status record_cycles(lp_call *call, lp_output *output, lp_mfir_writer *writer,
                               lp_error *err)
{
    lp_simulation *simulation = &((lp_record_work *)call->own)->simulation;
    simulation->scenario = &call->baseline.scenario;
    simulation->recording = writer;
    simulation->recording_file = output;
    lp_status status = lp_call_simulate(call, simulation, err);
    lp_call_take_facts(call, &simulation->facts);
    ((lp_record_work *)call->own)->whole_instructions = simulation->facts.whole_instructions;
    lp_source_facts_free(&simulation->facts);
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

/* The other settings are part of the machine's text. */
static void describe_edits(const lp_scenario *scenario, lp_mfir_writer *writer)
{
    lp_text lines = {0};
    for (size_t i = 0; i < scenario->setting_count; i++)
        if (lp_is_edit_key(scenario->settings[i].key))
            lp_text_printf(&lines, "%s=%s\n", scenario->settings[i].key,
                           scenario->settings[i].value);
    if (lines.length) lp_mfir_set_property(writer, LP_PROPERTY_EDITS, lines.bytes);
    lp_text_free(&lines);
}

static void describe(const lp_call *call, lp_mfir_writer *writer)
{
    const lp_record_work *own = call->own;
    const lp_baseline *baseline = &call->baseline;
    /* No machine shapes a plain copy of flows, but it keeps one that was chosen for it. */
    const bool has_machine =
        !own->functional || baseline->is_of_input || call->machine || call->settings.count;
    lp_mfir_set_property(writer, LP_PROPERTY_ORIGIN, call->title);
    if (has_machine || (call->program && !own->no_wrong_path)) {
        char *text = lp_machine_text(&baseline->scenario.machine, false);
        lp_mfir_set_property(writer, LP_PROPERTY_MACHINE, text);
        lp_mfir_set_property(writer, LP_PROPERTY_MACHINE_NAME, baseline->scenario.machine.name);
        free(text);
    }
    if (has_machine) describe_edits(&baseline->scenario, writer);
    if (call->input) pass_sources_on(call->input, writer);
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

static lp_status check(lp_call *call, lp_error *err)
{
    const lp_record_work *own = call->own;
    if (own->no_wrong_path && !own->functional)
        return lp_fail(err, LP_BAD_USAGE,
                       "--no-wrong-path goes with --functional; to simulate a core that fetches no "
                       "wrong path, use --set edit=no_wrong_path");
    if (call->client && call->format != LP_FORMAT_TABLE && lp_is_standard_output(call->output))
        return lp_fail(err, LP_BAD_USAGE,
                       "the recording and its report cannot both go to standard output");
    return LP_OK;
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_record_work *own = call->own;
    const lp_output_mode mode =
        LP_OUTPUT_PARTIAL | (own->simulation.values ? LP_OUTPUT_PRIVATE : 0);
    lp_output *output = NULL;
    call->workload.guest.stacks = !own->no_stacks;
    call->workload.input.stacks = own->no_stacks ? LP_STACKS_OFF : LP_STACKS_RECORDED;
    lp_status status = lp_call_load_baseline(call, err);
    lp_call_interrupt(call); /* Or an early Ctrl-C would leave an empty FILE.partial. */
    if (status == LP_OK) status = lp_product_open(call, call->output, mode, true, &output, err);
    if (status != LP_OK) return status;
    lp_mfir_writer *writer = lp_mfir_writer_new(lp_output_file(output), lp_output_name(output));
    describe(call, writer);
    status = (own->functional ? record_flows : record_cycles)(call, output, writer, err);
    if (status == LP_OK) status = lp_mfir_writer_finish(writer, err);
    if (status == LP_OK) {
        own->bytes = lp_mfir_writer_bytes(writer);
        own->instructions = lp_mfir_writer_instructions(writer);
        lp_call_heed_ending(call);
    }
    lp_error write_error;
    const bool write_failed = lp_mfir_writer_status(writer, &write_error) != LP_OK;
    lp_mfir_writer_free(writer);
    return write_failed ? keep_for_recovery(output, status, err)
                        : lp_output_finish(output, status, err);
}

static json_t *as_json(const lp_call *call)
{
    const lp_record_work *own = call->own;
    const uint64_t cycles = own->simulation.counters.cycles;
    json_t *root = json_pack("{so sI sI so}", "output", lp_json_text(call->output), "instructions",
                             (json_int_t)own->instructions, "bytes", (json_int_t)own->bytes,
                             "cycles", lp_json_count_if(cycles > 0, cycles));
    if (own->whole_instructions) lp_json_set_count(root, "sample_of", own->whole_instructions);
    return root;
}

static lp_table *as_table(const lp_call *call)
{
    static const lp_table_column columns[] = {
        {.key = "output"}, {.key = "instructions"}, {.key = "bytes"}};
    const lp_record_work *own = call->own;
    lp_table *table = LP_TABLE_OF(columns);
    lp_cell_text(table, call->output);
    lp_cell_count(table, own->instructions);
    lp_cell_count(table, own->bytes);
    lp_table_add_constant(
        table, "exit_status",
        lp_json_count_if(call->ending->exited, (uint64_t)call->ending->exit_status));
    return table;
}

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
    .takes = LP_SAMPLES | LP_TAKES_SAMPLE | LP_TAKES_MACHINE | LP_TAKES_REGION | LP_TAKES_INPUT |
             LP_TAKES_PROGRAM | LP_TAKES_FORMAT | LP_NEEDS_OUTPUT,
    .options = options,
    .size = sizeof(lp_record_work),
    .check = check,
    .run = run,
    .json = as_json,
    .table = as_table,
};
