/* longpole compile: a raw trace that Microtracer wrote, to MFIR. */
#include "base/number.h"
#include "base/symbols/symbols.h"
#include "engine/call/destination.h"
#include "mfir/compiler/compiler.h"
#include "mfir/compiler/raw_trace.h"
#include "sim/isa/locator.h"
#include <string.h>

typedef struct {
    lp_words binaries;
} compile_options;

/* `word` is FILE or FILE@BIAS. */
static lp_status map_binary(lp_modules *modules, const char *word, lp_error *err)
{
    char *path = lp_strdup(word), *at = strrchr(path, '@');
    uint64_t bias = 0, address, length, offset;
    if (at && lp_parse_count(at + 1, &bias)) *at = '\0';
    lp_elf *elf = lp_elf_open(path);
    lp_status status =
        elf ? LP_OK : lp_fail(err, LP_BAD_INPUT, "%s is not an ELF file that can be read", path);
    for (size_t i = 0; elf && lp_elf_code_segment(elf, i, &address, &length, &offset); i++)
        lp_modules_map(modules, path, address + bias, length, offset);
    lp_elf_close(elf);
    free(path);
    return status;
}

static lp_status open_locator(const lp_words *binaries, lp_modules *modules, lp_locator *locator,
                              lp_error *err)
{
    lp_status status = LP_OK;
    for (size_t i = 0; i < binaries->count && status == LP_OK; i++)
        status = map_binary(modules, binaries->items[i], err);
    if (status == LP_OK && binaries->count) *locator = lp_modules_locator(modules);
    return status;
}

static void warn_of_losses(lp_call *call, const char *name, const lp_raw_summary *summary,
                           lp_modules *modules)
{
    lp_names warnings = {0};
    lp_modules_add_warnings(modules, &warnings);
    lp_call_warn_all(call, &warnings);
    lp_names_free(&warnings);
    if (summary->cut_short)
        lp_call_warn(
            call, "%s has no end, as when a simulator is killed; its first %s bytes were compiled",
            name, lp_grouped_text(summary->bytes).text);
    if (summary->dropped_events)
        lp_call_warn(call, "%s lacks %s events, which the lossy queue dropped", name,
                     lp_grouped_text(summary->dropped_events).text);
}

static lp_status compile(lp_call *call, lp_output *output, lp_error *err)
{
    const compile_options *own = call->own;
    lp_compiler_options options = {0};
    lp_stream *stream = NULL;
    lp_modules *modules = lp_modules_new();
    lp_call_watch_input(call);
    lp_status status = lp_input_open_stream(&call->workload.input, &stream, err);
    if (status == LP_OK) status = open_locator(&own->binaries, modules, &options.locator, err);
    if (status == LP_OK) {
        lp_mfir_writer *writer = lp_mfir_writer_new(lp_output_file(output), lp_output_name(output));
        lp_mfir_set_property(writer, LP_PROPERTY_ORIGIN, stream->name);
        lp_compiler *compiler = lp_compiler_new(writer, &options);
        mtrace_sink sink = lp_compiler_sink(compiler);
        lp_raw_summary summary;
        status = lp_raw_trace_read(stream, &sink, &summary, err);
        lp_compiler_free(compiler);
        if (status == LP_OK) status = lp_mfir_writer_finish(writer, err);
        if (status == LP_OK) warn_of_losses(call, stream->name, &summary, modules);
        lp_mfir_writer_free(writer);
    }
    lp_stream_close(stream);
    lp_modules_free(modules);
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    if (call->from)
        return lp_fail(err, LP_BAD_USAGE,
                       "compile reads only Microtracer's traces; `longpole record` takes --from");
    lp_output *output = NULL;
    lp_status status = lp_product_open(call, call->output, LP_OUTPUT_UNNAMED, true, &output, err);
    if (status == LP_OK) status = compile(call, output, err);
    return lp_output_finish(output, status, err);
}

static const lp_option options[] = {
    {LP_OPTION("binary", LIST, compile_options, binaries, "FILE[@BIAS]",
               "take functions, lines and loops from this ELF file, loaded BIAS higher than it "
               "says")},
    {0}};

const lp_command lp_compile_command = {
    .name = "compile",
    .topic = LP_TOPIC_FILES,
    .summary = "turn another simulator's Microtracer trace into MFIR",
    .description = "Checks each event against the domain that the trace carries, and builds flows, "
                   "tenancies and causal edges in one pass. INPUT may be a pipe from a running "
                   "simulator, or the .partial file of one that was killed.",
    .examples = "longpole compile -o run.mfir run.mtrace\n"
                "longpole compile --binary ./mcf -o mcf.mfir m5out/mcf.mtrace",
    .takes = LP_TAKES_INPUT | LP_NEEDS_OUTPUT,
    .options = options,
    .size = sizeof(compile_options),
    .run = run};
