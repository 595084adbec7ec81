#include "mfir/import/text/stage_names.h"
#include "base/ini.h"
#include "mfir/timed/stored.h"
#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MOST_ALIASES = 32, LONGEST_NAME = 32, RANKS_PER_ALIAS = 100 };

/* The likeliest first. Where a log has both, X is when execution starts and Is comes before, and
 * Cm is a commit stage that follows the write-back. */
static const char *const aliases[LP_AT_COUNT][MOST_ALIASES] = {
    [LP_AT_PREDICT] = {"predict", "np", "bp", "bpu"},
    [LP_AT_FETCH] = {"fetch", "f", "if", "fe", "ifu", "ifetch", "fet", "ft", "fch", "ftch"},
    [LP_AT_DECODE] = {"decode", "dc", "dec", "id", "de", "d", "idu", "dcd", "decd"},
    [LP_AT_RENAME] = {"rename", "rn", "ren", "rnm", "rat"},
    [LP_AT_DISPATCH] = {"dispatch", "ds", "dp", "dis", "disp", "dsp", "di", "alloc", "allocate",
                        "iq", "rs"},
    [LP_AT_ISSUE] = {"x",   "ex",  "exe",   "exec", "execute", "execution", "e",
                     "exu", "ix",  "issue", "is",   "iss",     "isu",       "i",
                     "alu", "agu", "lsu",   "mul",  "div",     "fpu",       "bru"},
    [LP_AT_COMPLETE] = {"complete", "rw", "wb", "w", "writeback", "wbu", "wrb", "wbk", "wfc", "cp",
                        "cpl", "comp", "completion", "cdb", "finish", "done", "cm", "c"},
    [LP_AT_COMMIT] = {"retire", "commit", "cmt", "com", "ret", "rt"},
};

/* "WB_stage", "Write Back" and "EX2" are wb, writeback and the second part of ex. */
static unsigned take_stem(const char *name, char *stem)
{
    size_t length = 0;
    for (; *name && length < LONGEST_NAME - 1; name++)
        if (isalnum((unsigned char)*name)) stem[length++] = (char)tolower((unsigned char)*name);
    stem[length] = '\0';
    if (length > strlen("stage") && strcmp(stem + length - strlen("stage"), "stage") == 0)
        stem[length -= strlen("stage")] = '\0';
    if (length < 2 || !isdigit((unsigned char)stem[length - 1])) return 0;
    const unsigned part = 1U + (unsigned)(stem[length - 1] - '0');
    stem[length - 1] = '\0';
    return part;
}

/* The moment of an item "NAME=MOMENT", which is cut down to its name; -1 if it is not one. */
static int cut_moment(char *item)
{
    char *equals = strrchr(item, '=');
    if (!equals || equals == item) return -1;
    *equals = '\0';
    if (strcasecmp(equals + 1, "none") == 0) return LP_AT_COUNT;
    for (int moment = 0; moment < LP_AT_COUNT; moment++)
        if (aliases[moment][0] && strcasecmp(equals + 1, lp_moment_words[moment]) == 0)
            return moment;
    return -1;
}

lp_stage_meaning lp_meaning_of_stage(const char *name, const char *stated)
{
    lp_ini_list items = lp_ini_split(stated ? stated : "", ",");
    int found = -1;
    for (size_t i = 0; i < items.count; i++) {
        const int moment = cut_moment(items.items[i]);
        if (strcasecmp(items.items[i], name) == 0) found = moment;
    }
    lp_ini_list_free(&items);
    if (found >= 0) return (lp_stage_meaning){found, LP_RANK_STATED};

    char stem[LONGEST_NAME];
    const int part = (int)take_stem(name, stem);
    for (int moment = 0; moment < LP_AT_COUNT; moment++)
        for (int i = 0; aliases[moment][i]; i++)
            if (strcmp(stem, aliases[moment][i]) == 0)
                return (lp_stage_meaning){moment, i * RANKS_PER_ALIAS + part};
    /* Konata takes any stage with an X in its name for execution. */
    return (lp_stage_meaning){strchr(name, 'X') ? LP_AT_ISSUE : LP_AT_COUNT,
                              MOST_ALIASES * RANKS_PER_ALIAS};
}

lp_status lp_check_stated_stages(const char *stated, lp_error *err)
{
    lp_ini_list items = lp_ini_split(stated, ",");
    bool is_valid = items.count;
    for (size_t i = 0; i < items.count; i++) is_valid &= cut_moment(items.items[i]) >= 0;
    lp_ini_list_free(&items);
    if (is_valid) return LP_OK;
    return lp_fail(err, LP_BAD_USAGE,
                   "--from: write the stages as NAME=MOMENT with commas between, not as `%.80s`; a "
                   "moment is predict, fetch, "
                   "decode, rename, dispatch, issue, complete, commit or none",
                   stated);
}
