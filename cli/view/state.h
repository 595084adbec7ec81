/* cli/view/state.h: what the viewer's parts share. */
#ifndef LP_CLI_VIEW_STATE_H
#define LP_CLI_VIEW_STATE_H
#include "base/names.h"
#include "cli/view/density.h"
#include "cli/view/pairing.h"
#include "cli/view/prompt.h"
#include "cli/view/view.h"
#include "engine/why/chain_walk.h"

/* Below level 0, a cycle is 2^-level columns wide. */
enum { LP_NEAREST_LEVEL = -3, LP_MARK_NAMES = 128 };

typedef struct {
    int64_t cycle;
    int row;      /* Where it is in the resource view, */
    int64_t flow; /* and in the transaction view; 0 in a trace without flows. */
    bool has_event;
    lp_view_event event;
} lp_caret;

/* The count of a search's matches, which goes on in the background. */
typedef struct {
    bool running, complete;
    lp_range slice;
    uint64_t matches;
    lp_range extent;
} lp_census;

typedef struct {
    lp_view_trace *trace;
    lp_density *density;
    lp_caret caret;
    int64_t left; /* The first cycle in view. */
    int top_row;
    int64_t top_flow;
    int wanted_row, settled_row; /* Of the last move between flows. */

    lp_search *search;
    lp_density *found;
    lp_census census;
    lp_map lit_flows;
    lp_view_events lit_events;
    lp_caret marks[LP_MARK_NAMES];
    bool marked[LP_MARK_NAMES];
    LP_ARRAY(lp_caret) trail; /* Where each step to a cause came from. */
} lp_pane;

/* Work that the user waits for. */
typedef struct lp_view_job lp_view_job;
struct lp_view_job {
    const char *verb;
    double share;
    bool (*step)(lp_viewer *view, lp_view_job *job); /* False when it is over. */
    void (*release)(lp_view_job *job);               /* Frees what it points to. May be NULL. */
};

/* A page of text over the traces: the help, the marks or a summary. */
typedef struct {
    char *term, *text; /* A line without a term is a heading. */
    double share;      /* Drawn as a bar, if it is above 0. */
} lp_sheet_line;

typedef struct {
    char *title; /* NULL while there is no sheet. */
    LP_ARRAY(lp_sheet_line) lines;
    int top;
} lp_sheet;

/* What a line of the screen shows, for the mouse. */
typedef struct {
    lp_pane *pane;
    int row, depth; /* The row is -1 on a line that is not one. */
    int64_t flow;
} lp_view_target;

struct lp_viewer {
    lp_pane panes[2];
    int pane_count;
    lp_pane *focus;
    lp_pairing pairing;
    bool in_step, follower_lags;

    int width, height, level;
    bool transactions, hides_wrong_path, hides_details;
    lp_view_life life;

    int prefix, count; /* Of a key sequence that has begun. */
    int symptom;       /* The last that `]` or `[` went to. */
    lp_prompt prompt;
    lp_sheet sheet;
    char *message;
    bool message_is_error;
    lp_view_job *job;
    LP_ARRAY(int) waiting_keys;

    LP_ARRAY(lp_view_target) targets;
    bool dragging;
    int drag_x, drag_y;
    struct {
        const char *path;
        char *text;
        bool is_withheld;
        const char *const *folders; /* See lp_view_allow_sources(). */
        size_t folder_count;
    } source; /* The file that the details last quoted. */
};

/* view.c */
void lp_view_say(lp_viewer *view, const char *format, ...) LP_PRINTF(2, 3);
void lp_view_refuse(lp_viewer *view, const char *format, ...) LP_PRINTF(2, 3);
void lp_view_start(lp_viewer *view, lp_view_job *job); /* Owns it. */
void lp_sheet_open(lp_viewer *view, char *title);      /* These two own their strings. */
void lp_sheet_add(lp_viewer *view, char *term, char *text, double share);
void lp_sheet_close(lp_viewer *view);

/* geometry.c */
int lp_label_width(const lp_viewer *view); /* The plot starts at this column. */
int lp_plot_width(const lp_viewer *view);
int lp_detail_height(const lp_viewer *view);
int lp_pane_height(const lp_viewer *view);
int lp_flow_lines(const lp_viewer *view, const lp_pane *pane); /* In the transaction view. */
int64_t lp_cycles_across(const lp_viewer *view, int64_t columns);
lp_range lp_visible_cycles(const lp_viewer *view, const lp_pane *pane);
/* The first screen column of a cycle. One that is out of view gives a column just outside. */
int lp_column_of(const lp_viewer *view, const lp_pane *pane, int64_t cycle);
lp_range lp_cycles_at(const lp_viewer *view, const lp_pane *pane, int x);
void lp_set_left(const lp_viewer *view, lp_pane *pane, int64_t cycle);

/* motion.c: each moves the pane in focus. */
void lp_go_to_event(lp_viewer *view, const lp_view_event *event);
void lp_go_to_caret(lp_viewer *view, lp_caret caret);
void lp_go_to_cycle(lp_viewer *view, int64_t cycle);
void lp_go_to_flow(lp_viewer *view, int64_t flow);
void lp_go_to_row(lp_viewer *view, int row);
void lp_select_within(lp_viewer *view, lp_range cycles, int depth);
void lp_move_lines(lp_viewer *view, int lines);
void lp_move_events(lp_viewer *view, int events);
void lp_pan(lp_viewer *view, int64_t cycles);
void lp_zoom_about(lp_viewer *view, int levels, int64_t cycle);
void lp_zoom_to(lp_viewer *view, lp_range cycles);
void lp_show_transactions(lp_viewer *view, bool transactions);
int64_t lp_flow_beside(const lp_viewer *view, const lp_pane *pane, int64_t flow, int direction);
void lp_follow_focus(lp_viewer *view);

/* finding.c */
typedef enum { LP_FIND_IN_ROW, LP_FIND_NEAREST, LP_FIND_MATCH } lp_find_goal;
void lp_find(lp_viewer *view, lp_find_goal goal, int events); /* Backwards if negative. */
lp_status lp_begin_search(lp_viewer *view, lp_search_terms terms, lp_error *err);
void lp_end_search(lp_pane *pane);
void lp_census_advance(lp_pane *pane);
double lp_share_before(const lp_view_trace *trace, int64_t cycle);
void lp_zoom_to_matches(lp_viewer *view);

/* relations.c */
typedef enum { LP_KIN_SELF, LP_KIN_ANCESTORS, LP_KIN_DESCENDANTS } lp_kin;
void lp_highlight(lp_viewer *view, lp_kin kin);
void lp_clear_highlights(lp_pane *pane);
void lp_step_to_cause(lp_viewer *view);
void lp_step_back(lp_viewer *view);
void lp_go_to_worst(lp_viewer *view, lp_seen symptom);
void lp_go_to_worst_pushout(lp_viewer *view);

/* summary.c: `rows` and `fields` are globs, or NULL for the caret's row and for abbreviations. */
lp_status lp_view_summarize(lp_viewer *view, lp_range cycles, const char *rows, const char *fields,
                            lp_error *err);

/* commands.c and keys.c */
void lp_obey_command(lp_viewer *view, const char *line);
void lp_complete_command(void *view, const char *before, lp_names *candidates);
void lp_list_commands(lp_viewer *view);
void lp_obey_key(lp_viewer *view, int key);
#endif
