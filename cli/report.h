/* cli/report.h: prose and tables for a person. */
#ifndef LP_CLI_REPORT_H
#define LP_CLI_REPORT_H
#include "cli/terminal.h"

typedef struct {
    FILE *file;
    lp_terminal terminal;
    bool begun; /* Something has been written. */
} lp_report;

lp_report lp_report_on(FILE *file);
void lp_report_table(lp_report *report, lp_table *table); /* Frees the table. */

/* Prose, made safe. A heading has a blank line before it. A line is wrapped to the terminal,
 * keeping its indentation; "%s", "" gives a blank one. */
void lp_report_heading(lp_report *report, const char *format, ...) LP_PRINTF(2, 3);
void lp_report_line(lp_report *report, lp_style style, const char *format, ...) LP_PRINTF(3, 4);
/* A heading and its table, which is freed. Returns false, and writes neither, if it has no rows. */
bool lp_report_section(lp_report *report, const char *heading, lp_table *table);
/* The same with a blank line in place of the heading. */
void lp_report_block(lp_report *report, lp_table *table);

/* "gzip -c data.tar on zen4: IPC 1.40" */
void lp_report_title(lp_report *report, const char *workload, const char *machine, double ipc);
void lp_report_assumptions(lp_report *report, const lp_names *assumptions);
#endif
