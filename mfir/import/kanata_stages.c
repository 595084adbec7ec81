#include "mfir/import/kanata_stages.h"
#include "mfir/import/text/lines.h"
#include "mfir/import/text/stage_names.h"

#include <limits.h>
#include <xxhash.h>

static void claim(lp_kanata_stages *stages, lp_kanata_stage *claimant, int moment, int rank)
{
    for (size_t i = 0; i < stages->all.count; i++) {
        lp_kanata_stage *holder = &stages->all.items[i];
        if (holder->moment != moment || holder == claimant) continue;
        if (holder->rank <= rank) return;
        holder->moment = LP_AT_COUNT;
    }
    claimant->moment = moment;
    claimant->rank = rank;
}

static int64_t lane_number(lp_kanata_stages *stages, char *lane)
{
    enum { FIRST_NAMED_LANE = 100 };
    uint64_t number;
    char *at = lane;
    if (lp_take_decimal(&at, &number) && !*at) return (int64_t)number;
    const uint32_t named = lp_names_number(&stages->lanes, lane);
    return named || stages->all.count ? FIRST_NAMED_LANE + named : 0;
}

static void add_stage(lp_kanata_stages *stages, char *lane, const char *name)
{
    const int64_t number = lane_number(stages, lane);
    LP_PUSH(stages->all, (lp_kanata_stage){lp_strdup(name), number, LP_AT_COUNT, 0, LP_AT_COUNT,
                                           false, LP_ABSENT, LP_ABSENT});
    lp_kanata_stage *added = &stages->all.items[stages->all.count - 1];
    lp_stage_meaning meaning = lp_meaning_of_stage(name, stages->stated);
    if (meaning.moment == LP_AT_COUNT || (added->lane && meaning.rank != LP_RANK_STATED)) return;
    /* R is the commit. A stage of that name starts when the instruction is done, at the latest. */
    if (meaning.moment == LP_AT_COMMIT && meaning.rank != LP_RANK_STATED)
        meaning = (lp_stage_meaning){LP_AT_COMPLETE, INT_MAX};
    added->like = meaning.moment;
    claim(stages, added, meaning.moment, meaning.rank);
}

int lp_kanata_stage_take(lp_kanata_stages *stages, char *text)
{
    char *tab = text;
    while (*tab && *tab != '\t') tab++;
    char *end = *tab ? tab + 1 : tab;
    while (*end && *end != '\t') end++;
    while (end > tab && end[-1] == ' ') end--;
    if (end <= tab + 1) return LP_NO_STAGE;
    const uint64_t key = XXH3_64bits(text, (size_t)(end - text));
    const uint64_t *known = lp_map_find(&stages->numbers, key);
    if (known) return (int)*known;
    if (stages->all.count == LP_MAX_KANATA_STAGES) return LP_NO_STAGE;
    *tab = *end = '\0';
    *lp_map_at(&stages->numbers, key) = stages->all.count;
    add_stage(stages, text, tab + 1 + strspn(tab + 1, " "));
    return (int)stages->all.count - 1;
}

void lp_kanata_stage_label(lp_kanata_stages *stages, int number, char *label)
{
    lp_kanata_stage *stage = &stages->all.items[number];
    int moment = -1;
    if (lp_take_text(&label, "moment=")) {
        const char *word = label;
        if (!(label = strchr(label, ' '))) return;
        *label++ = '\0';
        moment = lp_word_number(lp_moment_words, word);
    }
    if (!lp_take_text(&label, "event=") || lp_present(stage->event)) return;
    lp_end_text(label, strchr(label, '\0'));
    free(stage->name);
    stage->name = lp_strdup(label);
    stage->only_marks = moment < 0;
    stage->moment = stage->like = LP_AT_COUNT;
    if (moment >= 0) claim(stages, stage, moment, LP_RANK_STATED);
}

int64_t lp_kanata_stage_event(lp_kanata_stage *stage, bool is_end, lp_pipeline *pipeline)
{
    int64_t *event = is_end ? &stage->end_event : &stage->event;
    if (lp_present(*event)) return *event;
    char *name = lp_format("%s%s", stage->name, is_end ? LP_KANATA_END : "");
    const bool has_lane = stage->lane && !stage->only_marks;
    *event = lp_timed_declare_event(pipeline->timed, name, has_lane ? "lane" : NULL);
    free(name);
    if (is_end || stage->moment == LP_AT_COUNT) return *event;
    lp_pipeline_name_moment(pipeline, stage->moment, stage->name);
    stage->rank = LP_RANK_STATED;
    return *event;
}

void lp_kanata_stages_free(lp_kanata_stages *stages)
{
    for (size_t i = 0; i < stages->all.count; i++) free(stages->all.items[i].name);
    free(stages->all.items);
    lp_map_free(&stages->numbers);
    lp_names_free(&stages->lanes);
}
