/* Prints a recording's domain, and the rows of each table, through longpole/mfir.h. */
#include <longpole/mfir.h>
#include <stdio.h>

static lp_status count_row(void *context, const lp_datum *row, lp_error *err)
{
    (void)row, (void)err;
    ++*(int *)context;
    return LP_OK;
}

int main(int count, char **words)
{
    lp_error err;
    lp_recording *recording = NULL;
    lp_status status = lp_recording_open(words[count - 1], &recording, &err);
    if (status == LP_OK) printf("%s", lp_recording_property(recording, "timed.domain"));
    const char *table;
    for (size_t i = 0; status == LP_OK && (table = lp_recording_table_at(recording, i)); i++) {
        int rows = 0;
        const char *columns[] = {lp_recording_column_at(table, 0), NULL};
        lp_analysis_scan scan = {.table = table, .columns = columns};
        status = lp_recording_scan(recording, &scan, count_row, &rows, &err);
        printf(" %s=%d", table, rows);
    }
    lp_recording_close(recording);
    if (status != LP_OK) fputs(err.message, stderr);
    return status != LP_OK;
}
