/* engine/commands/ask.h: what the commands that ask "what if" are given and what they find, for
 * those who draw it. Each struct is the `own` of its command's calls. */
#ifndef LP_ENGINE_COMMANDS_ASK_H
#define LP_ENGINE_COMMANDS_ASK_H
#include "engine/call/simulation.h"
#include "engine/data/answers.h"
#include "engine/interactions.h"
#include "engine/next_paths.h"
#include "engine/ranking.h"
#include "engine/slack.h"
#include "engine/value_curve.h"

/* That of whatif too. */
typedef struct {
    bool all, recorded;
    const char *record_log, *replay_log, *read_list;

    lp_answers *answers;
} lp_run_work;

/* The values of lp_grouping come after the first. */
enum { LP_PATH_BY_KIND, LP_PATH_BY_CALLER = LP_BY_LOOP + 2, LP_PATH_BY_STACK };

typedef struct {
    unsigned by;
    uint64_t path_count, rows;
    bool wants_slack;
    const char *folded;

    lp_answers *answers;
    lp_next_paths paths;
    lp_slack slack;
} lp_path_work;

/* For any breakdown but those by caller and by stack. */
lp_table *lp_path_table(const lp_path_work *found, const lp_answer *answer, size_t *unlisted);
lp_table *lp_next_paths_table(const lp_next_paths *paths);
lp_table *lp_slack_table(const lp_path_work *found);

typedef struct {
    uint64_t top;

    lp_answers *first;
    lp_ranking ranking;
} lp_rank_work;

typedef struct {
    lp_scenario_set *combined;
    lp_answers *answers;
    lp_interactions found;
} lp_interact_work;

/* That of values is an lp_value_curve. */

typedef struct {
    const char *scenario;
    lp_simulation simulation;
} lp_sim_work;

typedef struct {
    const char *key, *label; /* A person is not shown one without a label. */
    uint64_t count;
} lp_sim_counter;

typedef LP_ARRAY(lp_sim_counter) lp_sim_counter_list;
enum { LP_TOP_DOWN_CATEGORIES = 4 };

lp_sim_counter_list lp_list_counters(const lp_sim_counters *all); /* The caller frees the items. */
void lp_list_top_down(const lp_sim_counters *all, lp_sim_counter rows[LP_TOP_DOWN_CATEGORIES]);
#endif
