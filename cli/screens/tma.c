/* A top-down analysis, for a person. */
#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/explain.h"
#include <inttypes.h>

static void introduce(lp_report *report, const char *name, const lp_tma *tma)
{
    lp_report_heading(report, "%s: IPC %.2f", name,
                      lp_share_of(tma->slots.instructions, tma->cycles));
    lp_report_line(report, LP_PLAIN, "%s instructions; %s slots in %s cycles, %" PRIu64 " wide",
                   lp_rounded_text(tma->slots.instructions).text,
                   lp_rounded_text(tma->slots.total).text, lp_rounded_text(tma->cycles).text,
                   tma->width);
    lp_report_assumptions(report, &tma->assumptions);
}

static double percent_of_slots(const lp_tma *tma, uint64_t slots)
{
    return 100 * lp_share_of(slots, tma->slots.total);
}

static void show_reattribution(lp_report *report, const lp_tma *tma)
{
    const lp_squash_proximity *proximity = &tma->proximity;
    lp_report_block(report, lp_tma_matrix_table(tma));
    lp_report_block(report, lp_tma_moves_table(tma));
    lp_report_line(report, LP_PLAIN, "%s", "");
    lp_report_line(report, LP_PLAIN, "Bad speculation is %.1f%% as counted, and %.1f%% by cause.",
                   percent_of_slots(tma, tma->slots.counted[LP_TMA_BAD_SPECULATION]),
                   percent_of_slots(tma, tma->slots.reattributed[LP_TMA_BAD_SPECULATION]));
    lp_report_line(
        report, LP_PLAIN,
        "Wrong paths and refills held another %.1f%% of the slots; Microflow's estimate, "
        "by squash proximity, is %.1f%%.",
        percent_of_slots(tma, tma->wrong_path_held), percent_of_slots(tma, proximity->slots));
    lp_report_line(report, LP_DIM,
                   "%.0f%% of core-bound slots are within %" PRIu64
                   " cycles of a squash; chance gives %.0f%%.",
                   100 * proximity->share, proximity->window_cycles, 100 * proximity->chance);
}

static void show_tree(lp_report *report, const lp_tma *tma, const lp_bottlenecks *found,
                      unsigned levels)
{
    lp_report_block(report, lp_tma_tree_table(&tma->slots, found, levels, true));
    if (levels == LP_TMA_LEVELS && found->is_known && found->share[LP_TMA_L1] >= 0.05)
        lp_report_line(report, LP_PLAIN,
                       "What is reattributed to L1 is 4K aliasing, split accesses or failed "
                       "forwarding; `longpole why` says which.");
    if (tma->wrong_path_held) show_reattribution(report, tma);
    lp_table *symptoms = lp_tma_symptoms_table(tma, 1);
    if (!lp_table_rows(symptoms)) {
        lp_table_free(symptoms);
        return;
    }
    lp_report_block(report, symptoms);
    lp_report_line(report, LP_DIM, "`longpole why --flow N` explains a worst instance.");
}

void lp_show_tma(lp_report *report, const lp_call *call)
{
    const lp_tma_work *own = call->own;
    introduce(report, call->input, own->tma);
    lp_show_bottlenecks(report, &own->bottlenecks);
    if (own->has_places || own->by == LP_TMA_BY_TIME || own->symptoms)
        lp_report_block(report, call->command->table(call));
    else
        show_tree(report, own->tma, &own->bottlenecks, (unsigned)own->levels);
    if (own->by == LP_TMA_BY_TIME || (own->has_places && own->rank == LP_RANK_BY_SLOTS))
        lp_report_line(report, LP_DIM, "The categories are those after reattribution.");
    if (own->rows < own->places.count)
        lp_report_line(report, LP_DIM, "%zu more; --top N lists them",
                       own->places.count - own->rows);
}
