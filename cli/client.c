/* What the command line adds to a call. */
#include "cli/command_line.h"
#include "cli/html/page.h"
#include "cli/interrupt.h"
#include "cli/screens/screens.h"

static const lp_screen screens[] = {
#define COMMAND(name, ...) {.command = &lp_##name##_command, __VA_ARGS__},
#include "cli/commands.def"
#undef COMMAND
};

static const lp_screen *screen_of(const lp_call *call)
{
    const lp_screen *screen = screens;
    while (screen->command != call->command) screen++;
    return screen;
}

static void draw(const lp_call *call)
{
    char *ending = call->ending ? lp_ending_text(call->ending) : NULL;
    if (call->format == LP_FORMAT_PAGE) {
        json_t *data = lp_call_json(call);
        if (call->ending) json_object_set_new(data, "ending_text", lp_json_text(ending));
        lp_page_write(call->file, screen_of(call)->page, call->title, data);
    } else {
        lp_report report = lp_report_on(call->file);
        screen_of(call)->show(&report, call);
        if (ending && report.begun)
            lp_report_line(&report, call->ending->kind == LP_FAILED ? LP_CAUTION : LP_DIM, "%s",
                           ending);
    }
    free(ending);
}

static void draw_table(const lp_call *call, const lp_table *table)
{
    const lp_terminal terminal = lp_terminal_of(call->file);
    lp_table_print(table, &terminal, call->file);
}

static lp_status finish(lp_call *call, lp_error *err)
{
    return screen_of(call)->finish ? screen_of(call)->finish(call, err) : LP_OK;
}

static void tell(void *context, lp_message_kind kind, const char *text)
{
    (void)context;
    if (kind == LP_WARNING)
        lp_warn("%s", text);
    else
        lp_note("%s", text);
}

void lp_attach_terminal(lp_call *call, lp_progress_line *line)
{
    static const lp_client client = {draw, draw_table, finish, lp_catch_interrupt,
                                     lp_tell_of_running_on};
    call->client = &client;
    call->cancel = lp_caught_signals();
    lp_call_observe(call, lp_draw_progress, tell, line);
}
