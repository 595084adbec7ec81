#include "engine/cautions.h"
#include "base/number.h"
#include "engine/answerable.h"

/* The share of the critical path that lies in misses which filled a way never used before. */
static double cold_share(const lp_lane_result *figures)
{
    static const struct {
        lp_cache_id missed;
        lp_edge_kind kind;
    } waits[] = {{LP_L1I, LP_EDGE_ICACHE},     {LP_L1D, LP_EDGE_L2},   {LP_L2, LP_EDGE_LLC},
                 {LP_LLC, LP_EDGE_DRAM},       {LP_LLC, LP_EDGE_MSHR}, {LP_LLC, LP_EDGE_DRAM_QUEUE},
                 {LP_LLC, LP_EDGE_STORE_DRAIN}};
    double share = 0;
    for (size_t i = 0; i < LP_COUNT_OF(waits); i++)
        share += lp_share_of(figures->by_kind[waits[i].kind], figures->cycles) *
                 lp_share_of(figures->counts.caches[waits[i].missed].cold_misses,
                             figures->counts.caches[waits[i].missed].misses);
    return share;
}

static void warn_of_cold_start(lp_answers *answers, bool skipped_ahead)
{
    const uint64_t short_region = 1000000; /* Too few to train the predictors. */
    uint64_t warmup = answers->graph->warmup_instructions;
    /* A program that is measured from its start to its exit really does start cold. */
    const lp_source_facts *facts = &answers->source->facts;
    if (facts->starts_warm || (facts->warm_lines && answers->graph->part_count)) return;
    const lp_machine *machine = &answers->items->scenario->machine;
    if (machine->l1d_model == LP_MODEL_RECORDED) return; /* Those are as warm as they were. */
    bool is_whole_run =
        facts->exited && !facts->ran_on && !skipped_ahead && !answers->graph->part_count;
    /* So does a sample whose warm-ups leave next to nothing out. */
    uint64_t seen = warmup + answers->graph->modelled_instructions;
    if (answers->graph->part_count && lp_share_of(seen, answers->instructions) > 0.9) return;
    bool is_warm = warmup >= answers->instructions;
    if (is_whole_run || (is_warm && !skipped_ahead)) return;

    /* After a long warm-up, some of those misses are the program's own first touches. */
    const double notable_share = is_warm ? 0.25 : 0.05;
    double share = cold_share(&answers->items[0].figures);
    if (share >= notable_share)
        lp_names_printf(&answers->warnings,
                        "a cold start may have shaped these figures: about %.0f%% of the "
                        "cycles go to filling empty caches; use %s --warmup",
                        100 * share, warmup ? "a longer" : "a");
    else if (!warmup && answers->instructions <= short_region)
        lp_names_printf(&answers->warnings,
                        "a cold start may have shaped these figures: caches and predictors "
                        "begin empty, and the region has only %s instructions; use a --warmup",
                        lp_rounded_text(answers->instructions).text);
    else if (!warmup && !answers->graph->traced)
        lp_names_intern(&answers->warnings, "a cold start may have shaped these figures, and "
                                            "--quick cannot tell by how much; use a --warmup");
}

static void warn_of_large_caches(lp_answers *answers)
{
    const lp_source_facts *facts = &answers->source->facts;
    for (size_t i = 0; facts->whole_instructions && facts->warm_lines && i < answers->count; i++) {
        const lp_machine *machine = &answers->items[i].scenario->machine;
        if (machine->l2_size + machine->llc_size > facts->warm_lines * LP_LINE_BYTES)
            lp_names_printf(&answers->warnings,
                            "this sample can warm %s of cache, so a larger one may miss too often; "
                            "sample the program with that size",
                            lp_size_text(facts->warm_lines * LP_LINE_BYTES).text);
    }
}

void lp_add_cautions(lp_answers *answers, bool skipped_ahead)
{
    lp_names_add_all(&answers->warnings, &answers->set->warnings);
    lp_names_add_all(&answers->warnings, &answers->source->facts.warnings);
    char *idle = lp_why_unanswerable(answers->items[0].scenario, answers->source->facts.holds);
    if (idle) lp_names_printf(&answers->warnings, "in the baseline, %s", idle);
    free(idle);
    warn_of_cold_start(answers, skipped_ahead);
    warn_of_large_caches(answers);
    if (answers->interrupted)
        lp_names_printf(&answers->warnings,
                        "interrupted: the figures cover the first %s instructions",
                        lp_grouped_text(answers->instructions).text);
}
