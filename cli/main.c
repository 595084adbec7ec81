/* The longpole executable: finds the command, runs it, and turns its result into an exit status. */
#include "base/file.h"
#include "base/output.h"
#include "cli/command_line.h"
#include "cli/help.h"
#include "cli/interrupt.h"
#include "cli/terminal.h"
#include <fcntl.h>
#include <jansson.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

_Noreturn void lp_out_of_memory(size_t bytes)
{
    fprintf(stderr,
            "longpole: out of memory (asked for %zu more bytes); try fewer scenarios, fewer "
            "threads or a shorter region\n",
            bytes);
    lp_remove_temporary_folders();
    _exit(EXIT_FAILURE);
}

/* With this, no Jansson constructor returns NULL for want of memory. */
static void *allocate_json(size_t bytes)
{
    return lp_resize(NULL, bytes, 1);
}

/* If one of them were closed, the next file opened would take its number and its output. */
static void occupy_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) _exit(EXIT_FAILURE);
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

static void prepare_process(void)
{
    occupy_standard_streams();
    setlocale(LC_CTYPE, ""); /* Numbers stay in the C locale. */
    json_set_alloc_funcs(allocate_json, free);
    /* A file-size limit becomes a failed write. Unlike SIG_IGN, a handler is not inherited by the
     * programs that we start. SIGPIPE still kills, so `longpole ... | head` ends quietly. */
    signal(SIGXFSZ, do_nothing);
    lp_tidy_on_signals();
}

typedef struct {
    lp_call *call; /* NULL until the command is known. */
    bool has_dashes;
    lp_progress_line progress;
    int exit_status;
} command_line;

static lp_status dispatch(char **words, command_line *line, lp_error *err)
{
    const char *name = words[0];
    if (strcmp(name, "--version") == 0 || strcmp(name, "-V") == 0 || strcmp(name, "version") == 0) {
        puts("longpole " LP_VERSION);
        return LP_OK;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) name = "help";

    const lp_command *command;
    lp_status status;
    if ((status = lp_command_find(name, &command, err)) != LP_OK) return status;
    line->call = lp_call_of(command);
    lp_attach_terminal(line->call, &line->progress);
    if ((status = lp_parse_words(line->call, words + 1, &line->has_dashes, err)) != LP_OK)
        return status;
    if (line->call->wants_help) {
        lp_help_explain(command, stdout);
        return LP_OK;
    }
    const lp_result *result;
    if ((status = lp_call_run(line->call, &result, err)) == LP_OK)
        line->exit_status = result->exit_status;
    return status;
}

/* After a failure: what to type instead, if a program seems to stand where a file should. */
static void advise_on_program(const lp_call *call, bool has_dashes)
{
    if (!call || !call->input || strcmp(call->input, "-") == 0) return;
    bool is_bare_word = !strpbrk(call->input, "./") && access(call->input, F_OK) != 0;
    if (call->command->takes & LP_TAKES_PROGRAM) {
        if (is_bare_word) lp_note("to run a program, put -- before it");
    } else if (has_dashes && (is_bare_word || access(call->input, X_OK) == 0)) {
        lp_note("%s reads a recording, and runs no program; make one with `longpole record -o "
                "run.mfir -- %s`",
                call->command->name, call->input);
    }
}

int main(int argc, char **argv)
{
    prepare_process();
    if (argc < 2) {
        lp_help_overview(stderr);
        return EXIT_USAGE;
    }
    command_line line = {0};
    lp_error err = {""};
    lp_status status = dispatch(argv + 1, &line, &err);
    /* Writing nothing flushes standard output, and reports any earlier write that failed. */
    if (status == LP_OK) status = lp_write_file("-", "", 0, &err);

    const lp_call *call = line.call;
    if (status != LP_OK) {
        lp_complain("%s", err.message);
        advise_on_program(call, line.has_dashes);
        if (call && call->failure)
            lp_write_private_file(call->failure, err.message, strlen(err.message), &(lp_error){""});
        line.exit_status = status == LP_BAD_USAGE ? EXIT_USAGE : EXIT_FAILURE;
    }
    if (status == LP_BAD_USAGE) {
        bool known = call && call->command != &lp_help_command;
        fprintf(stderr, "See 'longpole help%s%s'.\n", known ? " " : "",
                known ? call->command->name : "");
    }
    lp_call_free(line.call);
    return line.exit_status;
}
