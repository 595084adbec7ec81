#include "tests/cli/view/tmux.h"
#include "base/alloc.h"
#include "base/clock.h"
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60, POLL_MICROSECONDS = 20000 };

static bool serving;

const char *lp_tmux(const char *const *words)
{
    LP_ARRAY(const char *) line = {0};
    for (const char *const *word = LP_WORDS("tmux", "-u", "-f", "/dev/null", "-S"); *word; word++)
        LP_PUSH(line, *word);
    LP_PUSH(line, lp_test_path("tmux"));
    do LP_PUSH(line, *words);
    while (*words++);
    lp_test_command command = {lp_test_keep(line.items), .environment = LP_WORDS("LC_ALL=C.UTF-8")};
    return assert_exits(lp_test_run(command), 0).out;
}

void lp_tmux_start(const char *line)
{
    lp_test_need("tmux");
    /* The pane ends by itself, so that a killed test leaves no server for long. A hang-up during
     * LeakSanitizer's search makes that spin for ever, so leaks are left to the other tests. */
    const char *script = lp_test_format(
        "export ASAN_OPTIONS=\"$ASAN_OPTIONS:detect_leaks=0\"\n"
        "unset NO_COLOR; export TERM=screen-256color LONGPOLE='%s'; modes=$(stty -g)\n%s\n"
        "echo \"exit $?\"; [ \"$modes\" = \"$(stty -g)\" ] && echo modes restored; exec sleep 100",
        LP_BINARY, line);
    const char *folder = lp_test_path(".");
    if (serving)
        LP_TMUX("new-window", "-c", folder, "sh", "-c", script, ";", "kill-window", "-a");
    else
        LP_TMUX("new-session", "-d", "-x", "80", "-y", "24", "-c", folder, "sh", "-c", script);
    serving = true;
}

int lp_tmux_stop(LP_UNUSED_STATE)
{
    if (serving) LP_TMUX("kill-server");
    serving = false;
    return 0;
}

void lp_tmux_type(const char *bytes)
{
    const char **words = lp_test_keep(LP_NEW_ARRAY(const char *, strlen(bytes) + 3));
    words[0] = "send-keys";
    words[1] = "-H";
    for (size_t i = 0; bytes[i]; i++) words[i + 2] = lp_test_format("%x", (unsigned char)bytes[i]);
    if (*bytes) lp_tmux(words);
}

static const char *await(const char *text, bool whole)
{
    for (double deadline = lp_wall_seconds() + PATIENCE_SECONDS;; usleep(POLL_MICROSECONDS)) {
        const char *screen = LP_TMUX("capture-pane", "-p");
        if (whole ? strcmp(screen, text) == 0 : strstr(screen, text) != NULL) return screen;
        if (lp_wall_seconds() < deadline) continue;
        fprintf(stderr, "Awaited:\n%s\nThe screen:\n%s", text, screen);
        fail();
    }
}

const char *lp_tmux_await(const char *part)
{
    return await(part, false);
}

void lp_tmux_await_screen(const char *whole)
{
    await(whole, true);
}
