/* What each key does. */
#include "cli/view/state.h"
#include <ctype.h>

enum { MOST_REPEATS = 9999 };

static const struct {
    const char *keys, *help; /* A heading has no keys. */
} key_help[] = {{NULL, "Moving (a number first repeats a key)"},
                {"h l", "previous and next event; Enter for the nearest"},
                {"j k", "down and up; Ctrl-d and Ctrl-u by half a page"},
                {"H L", "pan by half a screen; the arrows by an eighth"},
                {"+ - =", "zoom in, zoom out, fit the whole trace"},
                {"gg G zz", "go to the start, go to the end, centre"},
                {"ma 'a", "set mark a, go to it"},
                {"mouse", "click, double-click, drag; the wheel zooms, or scrolls on labels"},
                {NULL, "Looking"},
                {"t", "resource view or transaction view"},
                {"* a d", "highlight the transaction, with its ancestors, its descendants"},
                {"/ n N", "search; next and previous match"},
                {"c", "clear highlights and matches; Esc cancels a long search"},
                {"p i x", "pin the row; hide the details; hide wrong-path transactions"},
                {"Tab", "the other trace"},
                {NULL, "Asking why"},
                {"w b", "step to what the event waited for, and back"},
                {"] [", "worst instance of the next and the previous symptom"},
                {NULL, "Commands (Tab completes, Up recalls)"}};

static void show_help(lp_viewer *view)
{
    lp_sheet_open(view, lp_strdup("Help"));
    for (size_t i = 0; i < LP_COUNT_OF(key_help); i++)
        lp_sheet_add(view, lp_strdup(key_help[i].keys), lp_strdup(key_help[i].help), 0);
    lp_list_commands(view);
}

static void obey_in_sheet(lp_viewer *view, int key)
{
    int page = view->height / 2;
    switch (key) {
    case 'j':
    case LP_KEY_DOWN: view->sheet.top++; break;
    case 'k':
    case LP_KEY_UP: view->sheet.top--; break;
    case ' ':
    case LP_CTRL('d'):
    case LP_KEY_PAGE_DOWN: view->sheet.top += page; break;
    case LP_CTRL('u'):
    case LP_KEY_PAGE_UP: view->sheet.top -= page; break;
    case 'g': view->sheet.top = 0; break;
    case 'G': view->sheet.top = (int)view->sheet.lines.count; break;
    default: lp_sheet_close(view);
    }
    if (key == ':') lp_prompt_open(&view->prompt, ':');
}

static void obey_in_prompt(lp_viewer *view, int key)
{
    bool searches = view->prompt.sign == '/';
    lp_error err;
    if (!lp_prompt_press(&view->prompt, key, lp_complete_command, view)) return;
    if (!searches)
        lp_obey_command(view, view->prompt.line);
    else if (lp_begin_search(view, (lp_search_terms){.pattern = view->prompt.line}, &err) != LP_OK)
        lp_view_refuse(view, "%s", err.message);
}

static void finish_sequence(lp_viewer *view, int prefix, int key)
{
    lp_pane *pane = view->focus;
    bool names_mark = key < LP_MARK_NAMES && isalnum(key);
    if (prefix == 'g' && key == 'g') {
        lp_go_to_cycle(view, pane->trace->cycles.min);
    } else if (prefix == 'z' && key == 'z') {
        lp_set_left(view, pane,
                    pane->caret.cycle - lp_cycles_across(view, lp_plot_width(view) / 2));
    } else if (prefix == 'm' && names_mark) {
        pane->marks[key] = pane->caret;
        pane->marked[key] = true;
    } else if (prefix == '\'' && names_mark) {
        if (pane->marked[key])
            lp_go_to_caret(view, pane->marks[key]);
        else
            lp_view_refuse(view, "there is no mark %c; m%c sets it", key, key);
    }
}

static void pan_by_part(lp_viewer *view, int times, int parts)
{
    lp_pan(view, times * LP_MAX(lp_cycles_across(view, lp_plot_width(view) / parts), 1));
}

static bool obey_motion(lp_viewer *view, int key, int times)
{
    lp_pane *pane = view->focus;
    int half_page = LP_MAX(lp_flow_lines(view, pane) / 2, 1);
    switch (key) {
    case 'h': lp_move_events(view, -times); break;
    case 'l': lp_move_events(view, times); break;
    case LP_KEY_ENTER: lp_find(view, LP_FIND_NEAREST, 1); break;
    case 'j':
    case LP_KEY_DOWN: lp_move_lines(view, times); break;
    case 'k':
    case LP_KEY_UP: lp_move_lines(view, -times); break;
    case LP_CTRL('d'): lp_move_lines(view, half_page); break;
    case LP_CTRL('u'): lp_move_lines(view, -half_page); break;
    case LP_CTRL('f'):
    case LP_KEY_PAGE_DOWN: lp_move_lines(view, 2 * half_page); break;
    case LP_CTRL('b'):
    case LP_KEY_PAGE_UP: lp_move_lines(view, -2 * half_page); break;
    case 'H': pan_by_part(view, -times, 2); break;
    case 'L': pan_by_part(view, times, 2); break;
    case LP_KEY_LEFT: pan_by_part(view, -times, 8); break;
    case LP_KEY_RIGHT: pan_by_part(view, times, 8); break;
    case '+': lp_zoom_about(view, -times, pane->caret.cycle); break;
    case '-': lp_zoom_about(view, times, pane->caret.cycle); break;
    case '=': lp_zoom_to(view, pane->trace->cycles); break;
    case '0':
    case LP_KEY_HOME: lp_go_to_cycle(view, pane->trace->cycles.min); break;
    case 'G':
    case '$':
    case LP_KEY_END: lp_go_to_cycle(view, pane->trace->cycles.max); break;
    case 'n': lp_find(view, LP_FIND_MATCH, times); break;
    case 'N': lp_find(view, LP_FIND_MATCH, -times); break;
    default: return false;
    }
    return true;
}

static void clear_panes(lp_viewer *view)
{
    for (int i = 0; i < view->pane_count; i++) {
        lp_clear_highlights(&view->panes[i]);
        lp_end_search(&view->panes[i]);
    }
}

static void obey_action(lp_viewer *view, int key, int times)
{
    lp_pane *pane = view->focus;
    switch (key) {
    case 'g':
    case 'z':
    case 'm':
    case '\'': view->prefix = key; break;
    case '`': view->prefix = '\''; break;
    case ':':
    case '/': lp_prompt_open(&view->prompt, (char)key); break;
    case 't': lp_show_transactions(view, !view->transactions); break;
    case '*': lp_highlight(view, LP_KIN_SELF); break;
    case 'a': lp_highlight(view, LP_KIN_ANCESTORS); break;
    case 'd': lp_highlight(view, LP_KIN_DESCENDANTS); break;
    case 'c': clear_panes(view); break;
    case 'p': pane->trace->rows.items[pane->caret.row].pinned ^= true; break;
    case 'i': view->hides_details ^= true; break;
    case 'x': view->hides_wrong_path ^= true; break;
    case '\t': view->focus = &view->panes[(pane - view->panes + 1) % view->pane_count]; break;
    case 'w':
        while (times--) lp_step_to_cause(view);
        break;
    case 'b':
        while (times--) lp_step_back(view);
        break;
    case ']': lp_go_to_worst(view, (view->symptom + 1) % LP_SEEN_COUNT); break;
    case '[': lp_go_to_worst(view, (view->symptom > 0 ? view->symptom : LP_SEEN_COUNT) - 1); break;
    case '?': show_help(view); break;
    case 'q': view->life = LP_VIEW_QUIT; break;
    case LP_KEY_ESCAPE: break;
    default:
        if (key > ' ' && key < LP_KEY_BACKSPACE)
            lp_view_refuse(view, "%c does nothing; ? lists the keys", key);
    }
    if (key == 'p' || key == 'i' || key == 'x') lp_go_to_caret(view, pane->caret);
}

void lp_obey_key(lp_viewer *view, int key)
{
    int prefix = view->prefix, count = view->count;
    view->prefix = view->count = 0;
    if (view->prompt.sign)
        obey_in_prompt(view, key);
    else if (key == LP_CTRL('c'))
        view->life = LP_VIEW_INTERRUPTED;
    else if (view->sheet.title)
        obey_in_sheet(view, key);
    else if (prefix)
        finish_sequence(view, prefix, key);
    else if (key >= (count ? '0' : '1') && key <= '9')
        view->count = LP_MIN(count * 10 + key - '0', MOST_REPEATS);
    else if (!obey_motion(view, key, LP_MAX(count, 1)))
        obey_action(view, key, LP_MAX(count, 1));
}
