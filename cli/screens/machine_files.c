/* The machine files that config and calibrate write. */
#include "cli/screens/screens.h"
#include "engine/commands/studies.h"
#include "engine/commands/tools.h"
#include "scenarios/machine_text.h"
#include "scenarios/shipped.h"
#include <string.h>

static void write_unmapped(lp_report *report, const lp_names *unmapped)
{
    enum { COMMENT_COLUMNS = 96 };
    if (!unmapped->texts.count) return;
    lp_text lines = {0}, safe = {0};
    for (size_t i = 0; i < unmapped->texts.count; i++) {
        lp_text_clear(&safe);
        lp_text_add_terminal(&safe, unmapped->texts.items[i]);
        lp_text_add(&lines, "- ");
        lp_wrap(&lines, safe.bytes, 2, COMMENT_COLUMNS);
        lp_text_add(&lines, "\n");
    }
    fputs("\n; Not mapped, with what can matter most first:\n", report->file);
    for (char *rest = lines.bytes, *line; (line = strsep(&rest, "\n")) && *line;)
        fprintf(report->file, "; %s\n", line);
    lp_text_free(&safe);
    lp_text_free(&lines);
}

void lp_show_config(lp_report *report, const lp_call *call)
{
    const lp_config_work *own = call->own;
    if (own->list || own->kinds || own->keys) {
        lp_report_table(report, call->command->table(call));
        return;
    }
    char *text = lp_machine_text(&call->baseline.scenario.machine, true);
    fputs(text, report->file);
    free(text);
    write_unmapped(report, &call->baseline.unmapped);
}

lp_status lp_finish_config(lp_call *call, lp_error *err)
{
    (void)err;
    if (call->output && call->baseline.unmapped.texts.count)
        lp_note("what could not be mapped is listed at the end of %s", call->output);
    return LP_OK;
}

void lp_show_calibrate(lp_report *report, const lp_call *call)
{
    const char *name = call->machine ? call->machine : LP_DEFAULT_MACHINE;
    char *path = lp_shipped_text(LP_SHIPPED_MACHINES, name) ? NULL : realpath(name, NULL);
    char *text = lp_calibration_text(&((lp_calibrate_work *)call->own)->found, path ? path : name);
    fputs(text, report->file);
    free(text);
    free(path);
}
