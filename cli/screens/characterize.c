#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/data/characterization.h"

static void describe_locality(lp_report *report, const lp_characterization *characterization)
{
    enum { LINES_PER_KIB = 1024 / LP_LINE_BYTES };
    const lp_reuse_histogram *reuse = &characterization->reuse;
    lp_report_line(
        report, LP_PLAIN,
        "It touches %s KiB of data and %s KiB of code. 90%% of reuses fit in %s, and "
        "99%% in %s.",
        lp_grouped_text((reuse->first_touches + LINES_PER_KIB - 1) / LINES_PER_KIB).text,
        lp_grouped_text((characterization->mix.code_line_count + LINES_PER_KIB - 1) / LINES_PER_KIB)
            .text,
        lp_size_text(lp_working_set_lines(reuse, 0.9) * LP_LINE_BYTES).text,
        lp_size_text(lp_working_set_lines(reuse, 0.99) * LP_LINE_BYTES).text);
    if (reuse->sampling > 1)
        lp_report_line(report, LP_DIM, "Estimated from one line in %s.",
                       lp_grouped_text(reuse->sampling).text);
}

static void describe_overlap(lp_report *report, const lp_characterization *characterization,
                             const lp_machine *machine)
{
    if (isnan(characterization->l1d_mlp)) return;
    lp_report_heading(report, "Memory-level parallelism");
    lp_report_line(report, LP_PLAIN, "While any load misses L1D, %.1f do.",
                   characterization->l1d_mlp);
    if (isnan(characterization->llc_mlp)) return;
    lp_report_line(report, LP_PLAIN,
                   "While any goes to DRAM, %.1f do. Hiding one would take a window of %.0f; the "
                   "ROB has %u.",
                   characterization->llc_mlp, characterization->window_to_hide_dram,
                   machine->core_rob);
}

static void describe_timeline(lp_report *report, const lp_timeline *timeline)
{
    char letters[LP_MAX_INTERVALS + 1] = "";
    for (size_t i = 0; i < timeline->count; i++)
        letters[i] = lp_phase_letter(timeline->intervals[i].phase);
    lp_report_line(report, LP_PLAIN, "In order, %s instructions to a letter: %s",
                   lp_rounded_text(lp_timeline_interval_flows(timeline)).text, letters);
}

void lp_show_characterize(lp_report *report, const lp_call *call)
{
    const lp_characterized *about = call->own;
    const lp_characterization *characterization = about->characterization;
    const lp_machine *machine = &call->baseline.scenario.machine;
    lp_report_line(report, LP_BOLD, "%s instructions in %s cycles on %s: IPC %.2f",
                   lp_grouped_text(characterization->instructions).text,
                   lp_grouped_text(characterization->cycles).text, machine->name,
                   (double)characterization->instructions / (double)characterization->cycles);
    lp_report_assumptions(report, &about->source->facts.assumptions);
    lp_report_section(report, "Instruction mix", lp_mix_table(about));
    lp_report_section(report, "Misses", lp_miss_table(about));
    if (lp_report_section(report, "Data reuse distances", lp_reuse_table(about)))
        describe_locality(report, characterization);
    lp_report_section(report, "Instruction-level parallelism, with unit latencies",
                      lp_ilp_table(about));
    describe_overlap(report, characterization, machine);
    if (lp_report_section(report, "Phases", lp_phase_table(about)))
        describe_timeline(report, &characterization->timeline);
    lp_report_section(report, "Roofline", lp_roofline_table(about));
    lp_report_section(report, "Formulas beside the graph", lp_cross_check_table(about));
}
