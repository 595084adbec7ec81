#include "cli/help.h"
#include "cli/terminal.h"
#include "engine/call/options.h"
#include <string.h>

enum { WIDEST_PAGE = 100, SUMMARY_COLUMN = 16, MEANING_COLUMN = 32 };

typedef struct {
    lp_terminal terminal;
    size_t width;
    lp_text text;
} help_page;

static help_page begin_page(FILE *file)
{
    lp_terminal terminal = lp_terminal_of(file);
    size_t width = terminal.columns ? LP_MIN(terminal.columns, WIDEST_PAGE) : WIDEST_PAGE;
    return (help_page){.terminal = terminal, .width = width};
}

static void end_page(help_page *page, FILE *file)
{
    fputs(lp_text_string(&page->text), file);
    lp_text_free(&page->text);
}

static void add_heading(help_page *page, const char *heading)
{
    lp_text_add(&page->text, "\n");
    lp_paint(&page->text, &page->terminal, LP_BOLD, heading);
    lp_text_add(&page->text, "\n");
}

static void add_entry(help_page *page, const char *term, size_t column, const char *meaning)
{
    size_t used = 2 + strlen(term);
    lp_text_add(&page->text, "  ");
    lp_paint(&page->text, &page->terminal, LP_ACCENT, term);
    if (used + 2 > column) {
        lp_text_add(&page->text, "\n");
        used = 0;
    }
    lp_text_repeat(&page->text, " ", column - used);
    lp_wrap(&page->text, meaning, column, page->width);
    lp_text_add(&page->text, "\n");
}

void lp_help_overview(FILE *file)
{
    static const char *const headings[LP_TOPIC_COUNT] = {[LP_TOPIC_ASK] = "Ask what if",
                                                         [LP_TOPIC_EXPLAIN] = "Explain a run",
                                                         [LP_TOPIC_FILES] = "Recordings and traces",
                                                         [LP_TOPIC_STUDIES] = "Whole studies",
                                                         [LP_TOPIC_TOOLS] = "Tools"};
    help_page page = begin_page(file);
    lp_text_add(&page.text, "Longpole answers what-if questions about CPU performance.\n\n"
                            "Usage: longpole COMMAND [OPTION...] [INPUT | -- PROGRAM [ARG...]]\n");
    for (lp_topic topic = 0; topic < LP_TOPIC_COUNT; topic++) {
        bool first = true;
        for (const lp_command *const *command = lp_commands; *command; command++) {
            if ((*command)->topic != topic) continue;
            if (first) add_heading(&page, headings[topic]);
            first = false;
            add_entry(&page, (*command)->name, SUMMARY_COLUMN, (*command)->summary);
        }
    }
    lp_text_add(&page.text, "\nTo begin:    longpole run -- gzip -c FILE >/dev/null\n"
                            "For details: longpole help COMMAND\n");
    end_page(&page, file);
}

void lp_help_add_usage(lp_text *text, const lp_command *command)
{
    lp_text_printf(text, "longpole %s [OPTION...]", command->name);
    lp_option_list options = lp_command_options(command);
    for (size_t i = 0; i < options.count; i++) {
        const lp_option *option = options.items[i].option;
        if (option->required && option->letter)
            lp_text_printf(text, " -%c %s", option->letter, option->value);
        else if (option->required)
            lp_text_printf(text, " --%s %s", option->name, option->value);
    }
    free(options.items);

    bool input = command->takes & LP_TAKES_INPUT, program = command->takes & LP_TAKES_PROGRAM;
    const char *workload = !program ? "INPUT"
                           : input  ? "INPUT | -- PROGRAM [ARG...]"
                                    : "-- PROGRAM [ARG...]";
    if (command->operands && !input) lp_text_printf(text, " %s", command->operands);
    if (command->takes & LP_MAY_LACK_WORKLOAD)
        lp_text_printf(text, " [%s]", workload);
    else if (input && program)
        lp_text_printf(text, " (%s)", workload);
    else if (input || program)
        lp_text_printf(text, " %s", workload);
    if (command->operands && input) lp_text_printf(text, " %s", command->operands);
}

void lp_help_add_spelling(lp_text *text, const lp_option *option)
{
    if (option->letter) lp_text_printf(text, "-%c, ", option->letter);
    lp_text_printf(text, "--%s", option->name);
    if (option->implied)
        lp_text_printf(text, "[=%s]", option->value);
    else if (option->value)
        lp_text_printf(text, " %s", option->value);
}

void lp_help_add_meaning(lp_text *text, const lp_option *option)
{
    lp_text_add(text, option->help);
    if (option->fallback) lp_text_printf(text, " (default: %s)", option->fallback);
    if (option->type == LP_OPTION_LIST) lp_text_add(text, " (repeatable)");
}

static void add_options(help_page *page, const lp_command *command)
{
    lp_option_list options = lp_command_options(command);
    for (size_t i = 0; i < options.count; i++) {
        const lp_listed_option *listed = &options.items[i];
        if (i == 0 || listed->heading != listed[-1].heading) add_heading(page, listed->heading);
        lp_text spelling = {0}, meaning = {0};
        if (!listed->option->letter) lp_text_add(&spelling, "    ");
        lp_help_add_spelling(&spelling, listed->option);
        lp_help_add_meaning(&meaning, listed->option);
        add_entry(page, lp_text_string(&spelling), MEANING_COLUMN, lp_text_string(&meaning));
        lp_text_free(&spelling);
        lp_text_free(&meaning);
    }
    free(options.items);
}

void lp_help_explain(const lp_command *command, FILE *file)
{
    help_page page = begin_page(file);
    lp_text_printf(&page.text, "longpole %s: %s\n\nUsage: ", command->name, command->summary);
    lp_help_add_usage(&page.text, command);
    lp_text_add(&page.text, "\n");
    if (command->description) {
        lp_text_add(&page.text, "\n");
        lp_wrap(&page.text, command->description, 0, page.width);
        if (!lp_ends_with(command->description, "\n")) lp_text_add(&page.text, "\n");
    }
    add_options(&page, command);
    if (command->examples) add_heading(&page, "Examples");
    for (const char *line = command->examples; line && *line;) {
        size_t length = strcspn(line, "\n");
        lp_text_printf(&page.text, "  %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    end_page(&page, file);
}
