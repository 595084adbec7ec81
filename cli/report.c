#include "cli/report.h"
#include "cli/destination.h"
#include "cli/html/page.h"
#include <string.h>

/* Enough for any measurement, and few enough that 0.1 stays 0.1. */
enum { JSON_DIGITS = 15 };

static lp_status open_at(const lp_call *call, const char *path, lp_report_format format,
                         lp_report *report, lp_error *err)
{
    *report = (lp_report){.format = format};
    lp_status status = lp_call_open_output(call, path, LP_OUTPUT_UNNAMED, &report->output, err);
    if (status != LP_OK) return status;
    report->file = lp_output_file(report->output);
    report->terminal = lp_terminal_of(report->file);
    return LP_OK;
}

lp_status lp_report_open(const lp_call *call, lp_report *report, lp_error *err)
{
    return call->output ? open_at(call, call->output, call->format, report, err)
                        : lp_report_open_stream(call, call->format, report, err);
}

lp_status lp_report_open_stream(const lp_call *call, lp_report_format format, lp_report *report,
                                lp_error *err)
{
    bool beside_program = call->program && format == LP_FORMAT_TABLE;
    return open_at(call, beside_program ? "/dev/stderr" : NULL, format, report, err);
}

lp_status lp_report_close(lp_report *report, lp_status status, lp_error *err)
{
    const lp_run_ending *ending = report->ending;
    char *text = status == LP_OK && ending && report->file && !report->is_page
                     ? lp_ending_text(ending)
                     : NULL;
    if (text) lp_report_line(report, ending->kind == LP_FAILED ? LP_CAUTION : LP_DIM, "%s", text);
    free(text);
    lp_output *output = report->output;
    *report = (lp_report){0};
    return output ? lp_output_finish(output, status, err) : status;
}

void lp_report_json(lp_report *report, json_t *value)
{
    if (report->ending && json_is_object(value)) lp_json_set_ending(value, report->ending);
    json_dumpf(value, report->file,
               JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_REAL_PRECISION(JSON_DIGITS));
    fputc('\n', report->file);
    json_decref(value);
    report->begun = true;
}

void lp_report_page(lp_report *report, const char *name, const char *title, json_t *data)
{
    if (report->ending) {
        char *text = lp_ending_text(report->ending);
        lp_json_set_ending(data, report->ending);
        json_object_set_new(data, "ending_text", lp_json_text(text));
        free(text);
    }
    lp_page_write(report->file, name, title, data);
    report->is_page = true;
}

void lp_report_table(lp_report *report, lp_table *table)
{
    const lp_run_ending *ending = report->ending;
    if (ending && ending->is_live && report->format != LP_FORMAT_TABLE) {
        lp_table_add_constant(table, "ending", lp_json_text(lp_ending_name(ending)));
        lp_table_add_constant(table, "exit_status",
                              lp_json_count_if(ending->exited, (uint64_t)ending->exit_status));
    }
    switch (report->format) {
    case LP_FORMAT_TABLE: lp_table_print(table, &report->terminal, report->file); break;
    case LP_FORMAT_JSON: lp_report_json(report, lp_table_json(table)); break;
    case LP_FORMAT_CSV: lp_table_print_csv(table, true, report->file); break;
    }
    lp_table_free(table);
    report->begun = true;
}

static LP_PRINTF(3, 0) void print_prose(lp_report *report, lp_style style, const char *format,
                                        va_list arguments)
{
    if (report->format != LP_FORMAT_TABLE) return;
    lp_text raw = {0}, safe = {0}, wrapped = {0}, painted = {0};
    lp_text_vprintf(&raw, format, arguments);
    lp_text_add_terminal(&safe, lp_text_string(&raw));
    size_t indent = strspn(lp_text_string(&safe), " ");
    size_t width = report->terminal.columns ? report->terminal.columns : SIZE_MAX;
    lp_text_repeat(&wrapped, " ", indent);
    lp_wrap(&wrapped, lp_text_string(&safe) + indent, indent, width);
    for (char *rest = wrapped.bytes; rest;) {
        lp_paint(&painted, &report->terminal, style, strsep(&rest, "\n"));
        if (rest) lp_text_add(&painted, "\n");
    }
    fprintf(report->file, "%s\n", lp_text_string(&painted));
    report->begun = true;
    lp_text_free(&raw);
    lp_text_free(&safe);
    lp_text_free(&wrapped);
    lp_text_free(&painted);
}

void lp_report_heading(lp_report *report, const char *format, ...)
{
    if (report->begun && report->format == LP_FORMAT_TABLE) fputc('\n', report->file);
    va_list arguments;
    va_start(arguments, format);
    print_prose(report, LP_BOLD, format, arguments);
    va_end(arguments);
}

void lp_report_line(lp_report *report, lp_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_prose(report, style, format, arguments);
    va_end(arguments);
}

bool lp_report_section(lp_report *report, const char *heading, lp_table *table)
{
    if (!lp_table_rows(table)) {
        lp_table_free(table);
        return false;
    }
    lp_report_heading(report, "%s", heading);
    lp_report_table(report, table);
    return true;
}

void lp_report_block(lp_report *report, lp_table *table)
{
    if (report->format == LP_FORMAT_TABLE && !lp_table_rows(table)) {
        lp_table_free(table);
        return;
    }
    lp_report_line(report, LP_PLAIN, "%s", "");
    lp_report_table(report, table);
}

void lp_report_title(lp_report *report, const char *workload, const char *machine, double ipc)
{
    enum { WORKLOAD_COLUMNS = 48 };
    size_t shown = lp_display_prefix(workload, WORKLOAD_COLUMNS);
    lp_report_heading(report, "%.*s%s on %s: IPC %.2f", (int)shown, workload,
                      workload[shown] ? "..." : "", machine, ipc);
}

void lp_report_assumptions(lp_report *report, const lp_names *assumptions)
{
    for (size_t i = 0; i < assumptions->texts.count; i++)
        lp_report_line(report, LP_DIM, "Assumed: %s", assumptions->texts.items[i]);
}
