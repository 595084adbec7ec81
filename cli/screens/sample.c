#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/studies.h"

static lp_table *phase_table(const lp_sampler_result *sampling)
{
    static const lp_table_column columns[] = {{NULL, "phase", LP_SHOW_PLAIN, 0},
                                              {NULL, "weight", LP_SHOW_PERCENT, 1},
                                              {NULL, "", LP_SHOW_BAR, 0},
                                              {NULL, "regions", LP_SHOW_NUMBER, 0},
                                              {NULL, "first at", LP_SHOW_NUMBER, 0},
                                              {NULL, "mostly in", LP_SHOW_FUNCTION, 0}};
    const lp_sample_regions *regions = &sampling->sample.regions;
    lp_table *table = LP_TABLE_OF(columns);
    for (uint32_t phase = 0; phase < sampling->phase_count; phase++) {
        size_t count = 0, first = 0;
        double share = 0;
        for (size_t i = regions->count; i-- > 0;)
            if (regions->items[i].phase == phase)
                count++, first = i, share += regions->items[i].share;
        if (!count) continue;
        lp_cell_count(table, phase);
        lp_cell_real(table, share);
        lp_cell_real(table, share);
        lp_cell_count(table, count);
        lp_cell_count(table, regions->items[first].interval * sampling->sample.interval);
        lp_cell_text(table, sampling->functions[first]);
    }
    return table;
}

void lp_show_sample(lp_report *report, const lp_call *call)
{
    const lp_sampler_result *sampling = &((lp_sample_work *)call->own)->found;
    const lp_sample *sample = &sampling->sample;
    size_t count = sample->regions.count;
    lp_report_heading(report, "%zu region%s of %s instructions: %.1f%% of the run's %s", count,
                      count == 1 ? "" : "s", lp_rounded_text(sample->interval).text,
                      100 * lp_share_of(count * sample->interval, sample->instructions),
                      lp_rounded_text(sample->instructions).text);
    lp_report_line(report, LP_PLAIN, "Warm-up: up to %s before each. Checkpoints: %zu.",
                   lp_rounded_text(sample->warmup).text, sampling->checkpoint_count);
    if (lp_count_cut_warmups(sample))
        lp_report_line(report, LP_PLAIN,
                       "The start of the run cuts the warm-up of %zu of the regions short.",
                       lp_count_cut_warmups(sample));
    lp_report_section(report, "Phases", phase_table(sampling));

    lp_text folder = {0};
    lp_text_add_shell(&folder, call->output);
    lp_report_heading(report, "Next");
    lp_report_line(report, LP_PLAIN, "longpole %s --sample %s %s%s",
                   call->program ? "run" : "whatif", folder.bytes, call->program ? "-- " : "",
                   call->title ? call->title : "INPUT");
    lp_text_free(&folder);
}
