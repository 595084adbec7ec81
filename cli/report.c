#include "cli/report.h"
#include <string.h>

lp_report lp_report_on(FILE *file)
{
    return (lp_report){.file = file, .terminal = lp_terminal_of(file)};
}

void lp_report_table(lp_report *report, lp_table *table)
{
    lp_table_print(table, &report->terminal, report->file);
    lp_table_free(table);
    report->begun = true;
}

static LP_PRINTF(3, 0) void print_prose(lp_report *report, lp_style style, const char *format,
                                        va_list arguments)
{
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
    if (report->begun) fputc('\n', report->file);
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
    if (!lp_table_rows(table)) {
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
