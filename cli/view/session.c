#define NCURSES_NOMACROS
#include "cli/view/session.h"
#include "base/clock.h"
#include "cli/terminal.h"
#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

/* Presses, drags and the wheel, in the SGR encoding, which has no limit on the column. */
#define MOUSE_ON "\033[?1002h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1002l"
#define MOUSE_REPORT "\033[<"
/* What endwin() would send, for a crash. */
#define LAST_WORDS MOUSE_OFF "\033[0m\033[?25h\033[?1049l"

#define ANSWER_SECONDS 0.004 /* Of work before a key's effect is shown. */
#define FRAME_SECONDS 0.1    /* Between frames of work in progress. */
#define DOUBLE_CLICK_SECONDS 0.4

enum { MOUSE_KEY = KEY_MAX + 1000, ESCAPE_MILLISECONDS = 25, REPORT_MILLISECONDS = 200 };

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static const int crashes[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE};

/* A signal handler can reach nothing but statics. */
static volatile sig_atomic_t ending;
static struct termios usual_modes;
static struct sigaction usual_crash_actions[LP_COUNT_OF(crashes)];

typedef struct {
    lp_viewer *view;
    FILE *keyboard;
    lp_canvas canvas;
    sigset_t usual_mask;
    double click_time;
    int click_x, click_y;
} session;

static void on_ending(int number)
{
    ending = number;
}

static void on_crash(int number)
{
    tcsetattr(STDOUT_FILENO, TCSANOW, &usual_modes);
    (void)!write(STDOUT_FILENO, LAST_WORDS, sizeof LAST_WORDS - 1);
    for (size_t i = 0; i < LP_COUNT_OF(crashes); i++)
        sigaction(crashes[i], &usual_crash_actions[i], NULL);
    raise(number);
}

/* They are blocked but for the wait, so that none can slip in just before it. */
static void catch_signals(session *self)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGWINCH);
    for (size_t i = 0; i < LP_COUNT_OF(endings); i++) {
        sigaction(endings[i], &(struct sigaction){.sa_handler = on_ending}, NULL);
        sigaddset(&blocked, endings[i]);
    }
    tcgetattr(STDOUT_FILENO, &usual_modes);
    for (size_t i = 0; i < LP_COUNT_OF(crashes); i++)
        sigaction(crashes[i], &(struct sigaction){.sa_handler = on_crash}, &usual_crash_actions[i]);
    sigprocmask(SIG_BLOCK, &blocked, &self->usual_mask);
}

static void release_signals(const session *self)
{
    for (size_t i = 0; i < LP_COUNT_OF(crashes); i++)
        sigaction(crashes[i], &usual_crash_actions[i], NULL);
    sigprocmask(SIG_SETMASK, &self->usual_mask, NULL);
}

static void send_now(const char *sequence)
{
    fputs(sequence, stdout);
    fflush(stdout);
}

static int colour_of(lp_hue hue)
{
    static const short rich[LP_HUE_COUNT] = {-1,  16,  237, 244, 255, 203,
                                             215, 227, 114, 73,  75,  141};
    static const short plain[LP_HUE_COUNT] = {
        -1,           COLOR_BLACK,  COLOR_BLACK, COLOR_WHITE, COLOR_WHITE, COLOR_RED,
        COLOR_YELLOW, COLOR_YELLOW, COLOR_GREEN, COLOR_CYAN,  COLOR_BLUE,  COLOR_MAGENTA};
    return COLORS >= 256 ? rich[hue] : plain[hue];
}

static void set_ink(lp_ink ink)
{
    bool dim = ink.face & LP_FACE_DIM || (ink.fore == LP_HUE_GREY && COLORS < 256);
    attr_t attributes = (ink.face & LP_FACE_BOLD ? A_BOLD : 0) | (dim ? A_DIM : 0) |
                        (ink.face & LP_FACE_REVERSE ? A_REVERSE : 0) |
                        (ink.face & LP_FACE_UNDERLINE ? A_UNDERLINE : 0);
    int pair = ink.fore || ink.back ? alloc_pair(colour_of(ink.fore), colour_of(ink.back)) : 0;
    attr_set(attributes, (short)LP_MAX(pair, 0), NULL);
}

static void paint(session *self)
{
    lp_view_draw(self->view, &self->canvas);
    lp_ink ink = {0};
    set_ink(ink);
    for (int y = 0; y < self->canvas.height; y++)
        for (int x = 0; x < self->canvas.width; x++) {
            const lp_canvas_cell *cell = lp_canvas_at(&self->canvas, y, x);
            if (memcmp(&cell->ink, &ink, sizeof ink) != 0) set_ink(ink = cell->ink);
            if (cell->code) mvaddnwstr(y, x, &cell->code, 1);
        }
    refresh();
}

/* The rest of a report is "BUTTON;COLUMN;LINE", and M for a press or m for a release. */
static void read_mouse(session *self)
{
    enum { BUTTONS = 3, MOVED = 32, WHEEL = 64, MOST = 99999 };
    int numbers[3] = {0}, field = 0, byte;
    timeout(REPORT_MILLISECONDS);
    while ((byte = getch()) == ';' || (byte >= '0' && byte <= '9'))
        if (byte == ';')
            field = LP_MIN(field + 1, 2);
        else
            numbers[field] = LP_MIN(numbers[field] * 10 + byte - '0', MOST);
    timeout(0);
    int button = numbers[0] & BUTTONS, x = numbers[1] - 1, y = numbers[2] - 1;
    if ((byte != 'M' && byte != 'm') || button > !!(numbers[0] & WHEEL)) return;
    lp_mouse_action action = numbers[0] & WHEEL   ? button ? LP_MOUSE_WHEEL_DOWN : LP_MOUSE_WHEEL_UP
                             : byte == 'm'        ? LP_MOUSE_RELEASE
                             : numbers[0] & MOVED ? LP_MOUSE_DRAG
                                                  : LP_MOUSE_PRESS;
    if (action == LP_MOUSE_PRESS) {
        double now = lp_wall_seconds();
        if (now - self->click_time < DOUBLE_CLICK_SECONDS && x == self->click_x &&
            y == self->click_y)
            action = LP_MOUSE_DOUBLE_CLICK;
        self->click_time = now;
        self->click_x = x;
        self->click_y = y;
    }
    lp_view_point(self->view, action, y, x);
}

static void suspend(void)
{
    send_now(MOUSE_OFF);
    raise(SIGTSTP); /* ncurses restores the terminal, and takes it back afterwards. */
    send_now(MOUSE_ON);
}

static void obey(session *self, int code)
{
    static const int keys[][2] = {{KEY_LEFT, LP_KEY_LEFT},
                                  {KEY_RIGHT, LP_KEY_RIGHT},
                                  {KEY_UP, LP_KEY_UP},
                                  {KEY_DOWN, LP_KEY_DOWN},
                                  {KEY_HOME, LP_KEY_HOME},
                                  {KEY_END, LP_KEY_END},
                                  {KEY_PPAGE, LP_KEY_PAGE_UP},
                                  {KEY_NPAGE, LP_KEY_PAGE_DOWN},
                                  {KEY_DC, LP_KEY_DELETE},
                                  {KEY_BACKSPACE, LP_KEY_BACKSPACE},
                                  {LP_CTRL('h'), LP_KEY_BACKSPACE},
                                  {KEY_ENTER, LP_KEY_ENTER},
                                  {'\n', LP_KEY_ENTER}};
    int key = code < KEY_MIN - 1 ? code : 0;
    for (size_t i = 0; i < LP_COUNT_OF(keys); i++)
        if (keys[i][0] == code) key = keys[i][1];
    if (code == KEY_RESIZE)
        lp_view_resize(self->view, COLS, LINES);
    else if (code == MOUSE_KEY)
        read_mouse(self);
    else if (code == LP_CTRL('z'))
        suspend();
    else if (code == LP_CTRL('l'))
        clearok(curscr, true);
    else if (key)
        lp_view_press(self->view, key);
}

/* True for a key or a signal. */
static bool await_input(const session *self, bool blocks)
{
    struct pollfd keyboard = {.fd = fileno(self->keyboard), .events = POLLIN};
    int ready = ppoll(&keyboard, 1, blocks ? NULL : &(struct timespec){0}, &self->usual_mask);
    if (keyboard.revents & (POLLHUP | POLLERR | POLLNVAL)) ending = SIGHUP;
    return ready != 0;
}

static bool is_open(const session *self)
{
    return !ending && lp_view_life_of(self->view) == LP_VIEW_OPEN;
}

static lp_status serve(session *self, lp_error *err)
{
    lp_status status = LP_OK;
    for (bool answers = true; is_open(self) && status == LP_OK;) {
        double deadline = lp_wall_seconds() + (answers ? ANSWER_SECONDS : FRAME_SECONDS);
        for (int code; is_open(self) && (code = getch()) != ERR;) obey(self, code);
        bool busy = true, interrupted = false;
        while (is_open(self) && !interrupted && lp_wall_seconds() < deadline &&
               (busy = lp_view_work(self->view)))
            interrupted = !answers && await_input(self, false);
        if (!is_open(self)) break;
        if (!interrupted) paint(self);
        status = lp_view_status(self->view, err);
        answers = interrupted || await_input(self, !busy && status == LP_OK);
    }
    return status;
}

static void take_terminal(session *self)
{
    lp_terminal terminal = lp_terminal_of(stdout);
    self->canvas.unicode = terminal.unicode;
    self->canvas.colour =
        terminal.colour && has_colors() && start_color() == OK && use_default_colors() == OK;
    raw();
    noecho();
    nonl();
    timeout(0);
    typeahead(-1);
    curs_set(0);
    set_escdelay(ESCAPE_MILLISECONDS);
    keypad(stdscr, true);
    define_key(NULL, KEY_MOUSE);
    define_key(MOUSE_REPORT, MOUSE_KEY);
    send_now(MOUSE_ON);
    lp_view_resize(self->view, COLS, LINES);
}

lp_status lp_session_check(lp_error *err)
{
    if (isatty(STDOUT_FILENO)) return LP_OK;
    return lp_fail(err, LP_BAD_INPUT,
                   "view needs a terminal; for a file or a pipe, use `longpole export` or "
                   "`longpole sql`");
}

lp_status lp_session_run(lp_viewer *view, const char *keys, int *signal_number, lp_error *err)
{
    /* Standard input may have carried the trace. */
    session self = {view, .keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "r")};
    if (!self.keyboard) return lp_fail_errno(err, "cannot read keys from /dev/tty");
    catch_signals(&self);
    const char *type = getenv("TERM");
    SCREEN *screen = newterm(NULL, stdout, self.keyboard);
    lp_status status = LP_OK;
    if (screen && tigetstr("cup")) {
        take_terminal(&self);
        lp_view_type(view, keys);
        status = serve(&self, err);
        send_now(MOUSE_OFF);
    } else {
        status = lp_fail(err, LP_BAD_INPUT, "cannot draw on a terminal with TERM=%s; try xterm",
                         type ? type : "");
    }
    if (screen) {
        endwin();
        delscreen(screen);
    }
    release_signals(&self);
    if (self.keyboard != stdin) fclose(self.keyboard);
    lp_canvas_free(&self.canvas);
    *signal_number = lp_view_life_of(view) == LP_VIEW_INTERRUPTED ? SIGINT : ending;
    return status;
}
