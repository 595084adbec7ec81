#include "mfir/import/o3pipeview_line.h"

static inline bool take_colon(char **at)
{
    lp_take_blanks(at);
    const bool found = lp_take_char(at, ':');
    lp_take_blanks(at);
    return found;
}

/* gem5's FmtFlag puts "O3PipeView: " before the mark, and some of its other messages lack a line
 * end. */
bool lp_o3_line_read(char *line, lp_o3_line *out)
{
    char *at = line;
    out->is_keyed = lp_take_decimal(&at, &out->key) && lp_take_char(&at, ';');
    if (!lp_take_text(&at, LP_O3_MARK)) {
        if (!(at = strstr(at, LP_O3_MARK))) return false;
        at += strlen(LP_O3_MARK);
    }
    if (lp_take_blanks(&at)) lp_take_text(&at, LP_O3_MARK);
    out->stage = at;
    while (*at && *at != ':' && !lp_is_blank(*at)) at++;
    char *end = at;
    if (!take_colon(&at)) return false;
    *end = '\0';
    out->fields = at;
    return true;
}

bool lp_o3_read_fetch(char *at, lp_o3_fetch *out)
{
    const bool valid = lp_take_decimal(&at, &out->tick) && take_colon(&at) &&
                       lp_take_hex(&at, &out->pc) && take_colon(&at) &&
                       lp_take_decimal(&at, &out->micro_pc) && take_colon(&at) &&
                       lp_take_decimal(&at, &out->sequence) && take_colon(&at);
    out->text = at;
    return valid;
}

/* Forks add fields of their own at the end. */
bool lp_o3_read_ticks(char *at, uint64_t *tick, uint64_t *store_tick)
{
    *store_tick = 0;
    if (!lp_take_decimal(&at, tick)) return false;
    if (!*at || !take_colon(&at)) return !*at;
    if (!lp_take_text(&at, "store") || !take_colon(&at) || !*at) return true;
    return lp_take_decimal(&at, store_tick) && (take_colon(&at) || !*at);
}
