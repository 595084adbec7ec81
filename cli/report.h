/* cli/report.h: where a command's answer goes, by --format and -o.
 * Open the report before long work, so that a bad -o fails at once. Then:
 *     if (report.format == LP_FORMAT_JSON) lp_report_json(&report, ...);
 *     else lp_report_heading(...), lp_report_table(...);
 *     return lp_report_close(&report, status, err);
 * A CSV report holds exactly one table.
 *
 * A command that may run a program sets `ending`, and every format then tells it: a table in its
 * last line, JSON and a page in fields, and CSV in two more columns. */
#ifndef LP_CLI_REPORT_H
#define LP_CLI_REPORT_H
#include "base/output.h"
#include "cli/command.h"
#include "cli/table.h"

typedef struct {
    lp_report_format format;
    FILE *file;
    lp_terminal terminal;
    lp_output *output;
    bool is_page;
    bool begun;                  /* Something has been written. */
    const lp_run_ending *ending; /* It is read when the report is written, and when it is closed. */
} lp_report;

lp_status lp_report_open(const lp_call *call, lp_report *report, lp_error *err);
/* The report as it is without -o, for a command whose -o names something else. It goes to standard
 * output, but a table leaves that to the call's program, and goes to standard error. */
lp_status lp_report_open_stream(const lp_call *call, lp_report_format format, lp_report *report,
                                lp_error *err);
/* Keeps the file only if `status` is LP_OK, and returns the first failure. Accepts a zeroed
 * report. */
lp_status lp_report_close(lp_report *report, lp_status status, lp_error *err);

/* Writes the table in the report's format, and frees it. */
void lp_report_table(lp_report *report, lp_table *table);
/* Writes the value, and drops a reference to it. */
void lp_report_json(lp_report *report, json_t *value);
/* The same for the data of a page; see cli/html/page.h. */
void lp_report_page(lp_report *report, const char *name, const char *title, json_t *data);

/* Prose for a person, made safe, which CSV and JSON leave out. A heading has a blank line before
 * it. A line is wrapped to the terminal, keeping its indentation; "%s", "" gives a blank one. */
void lp_report_heading(lp_report *report, const char *format, ...) LP_PRINTF(2, 3);
void lp_report_line(lp_report *report, lp_style style, const char *format, ...) LP_PRINTF(3, 4);
/* A heading and its table, which is freed. Returns false, and writes neither, if it has no rows. */
bool lp_report_section(lp_report *report, const char *heading, lp_table *table);
/* The same with a blank line in place of the heading. CSV and JSON get even an empty table. */
void lp_report_block(lp_report *report, lp_table *table);

/* "gzip -c data.tar on zen4: IPC 1.40" */
void lp_report_title(lp_report *report, const char *workload, const char *machine, double ipc);
void lp_report_assumptions(lp_report *report, const lp_names *assumptions);
#endif
