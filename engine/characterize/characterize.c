#include "engine/characterize/characterize.h"
#include "engine/answers.h"
#include "engine/characterize/survey.h"
#include "engine/sample/predictions.h"
#include "model/model.h"

enum { AS_IS, IDEAL_BRANCH, IDEAL_MEMORY, LANE_COUNT };

/* From its dispatch, a refetched branch takes a cycle to issue and one to resolve. */
enum { ISSUE_AND_RESOLVE_CYCLES = 2 };

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

static double load_amat(const lp_machine *machine, const uint64_t loads_at[LP_LEVEL_COUNT])
{
    double cycles_below = 0;
    uint64_t missed = 0;
    for (lp_level level = LP_LEVEL_DRAM; level > LP_LEVEL_L1; level--) {
        uint64_t reached = missed + loads_at[level];
        uint32_t own = lp_load_to_use(machine, level) - lp_load_to_use(machine, level - 1);
        cycles_below = lp_amat(own, reached ? ratio(missed, reached) : 0, cycles_below);
        missed = reached;
    }
    return lp_amat(machine->l1d_latency, ratio(missed, missed + loads_at[LP_LEVEL_L1]),
                   cycles_below);
}

/* NaN for a lane without figures. */
static double cpi_of(const lp_answers *answers, size_t lane)
{
    const lp_answer *answer = &answers->items[lane];
    return answer->unanswerable ? NAN : ratio(answer->figures.cycles, answers->graph->instructions);
}

static double cpi_saved(const lp_answers *answers, size_t lane)
{
    return cpi_of(answers, AS_IS) - cpi_of(answers, lane);
}

static void check_memory(lp_characterization *characterization, const lp_machine *machine,
                         const lp_survey *survey, const lp_answers *answers)
{
    const lp_timing_totals *timing = lp_timing_totals_of(survey->timing);
    lp_cross_check *checks = characterization->checks;
    double amat = load_amat(machine, survey->loads_at);
    checks[LP_CHECK_LOAD_LATENCY].formula = amat;
    checks[LP_CHECK_LOAD_LATENCY].graph = ratio(timing->load_cycles, timing->loads);
    checks[LP_CHECK_MEMORY_CPI].formula =
        ratio(timing->loads, characterization->instructions) * (amat - machine->l1d_latency);
    checks[LP_CHECK_MEMORY_CPI].graph = cpi_saved(answers, IDEAL_MEMORY);

    double in_flight = 0;
    for (lp_level level = LP_LEVEL_L2; level < LP_LEVEL_COUNT; level++)
        in_flight += lp_occupancy(ratio(survey->loads_at[level], characterization->cycles),
                                  lp_load_to_use(machine, level));
    checks[LP_CHECK_MISSES_IN_FLIGHT].formula = in_flight;
    checks[LP_CHECK_MISSES_IN_FLIGHT].graph =
        ratio(timing->missed_load_cycles, characterization->cycles);

    characterization->l1d_mlp =
        ratio(timing->l1d_misses.miss_cycles, timing->l1d_misses.busy_cycles);
    characterization->llc_mlp =
        ratio(timing->llc_misses.miss_cycles, timing->llc_misses.busy_cycles);
    characterization->window_to_hide_dram =
        lp_occupancy(1 / cpi_of(answers, IDEAL_MEMORY), lp_load_to_use(machine, LP_LEVEL_DRAM));
}

static void check_branches(lp_characterization *characterization, const lp_machine *machine,
                           const lp_answers *answers)
{
    const lp_cost_counts *counts = &characterization->counts;
    uint32_t penalty = machine->branch_penalty + machine->core_decode_depth + machine->l1i_latency +
                       ISSUE_AND_RESOLVE_CYCLES;
    characterization->checks[LP_CHECK_BRANCH_CPI].formula =
        lp_branch_cpi(ratio(counts->branches, characterization->instructions),
                      ratio(counts->mispredictions, counts->branches), penalty);
    characterization->checks[LP_CHECK_BRANCH_CPI].graph = cpi_saved(answers, IDEAL_BRANCH);
}

/* With every floating-point port busy on the widest vectors that the program uses. */
static double peak_flops_per_cycle(const lp_machine *machine, unsigned elements)
{
    const uint32_t *ports = machine->ports;
    uint32_t any = ports[LP_OP_FP_FMA] | ports[LP_OP_FP_ADD] | ports[LP_OP_FP_MUL];
    return (double)(__builtin_popcount(any) + __builtin_popcount(ports[LP_OP_FP_FMA])) *
           LP_MAX(elements, 1);
}

static void draw_rooflines(lp_characterization *characterization, const lp_machine *machine)
{
    double gigahertz = machine->core_frequency, bytes = (double)characterization->dram_bytes;
    double nanoseconds = (double)characterization->cycles / gigahertz;
    uint32_t width = LP_MIN(LP_MIN(machine->core_fetch_width, machine->core_dispatch_width),
                            machine->core_commit_width);
    characterization->flop_roofline = lp_roofline_of(
        peak_flops_per_cycle(machine, characterization->mix.most_elements) * gigahertz,
        machine->dram_bandwidth, (double)characterization->mix.flops, bytes, nanoseconds);
    characterization->instruction_roofline =
        lp_roofline_of(width * gigahertz, machine->dram_bandwidth,
                       (double)characterization->instructions, bytes, nanoseconds);
}

#define AS_BLANK_CHECK(enumerator, name, quantity, method) {#name, quantity, method, NAN, NAN},

static lp_characterization *summarize(lp_survey *survey, const lp_machine *machine,
                                      const lp_answers *answers)
{
    const lp_graph_result *graph = answers->graph;
    lp_characterization *characterization = LP_NEW(lp_characterization);
    *characterization = (lp_characterization){
        .holds = survey->inner->facts.holds,
        .instructions = graph->instructions,
        .cycles = graph->lanes[AS_IS].cycles,
        .interrupted = answers->interrupted,
        .mix = lp_instruction_mix_of(survey->inner->code, graph->executions, graph->static_count),
        .taken_branches = survey->taken_branches,
        .counts = graph->lanes[AS_IS].counts,
        .reuse = lp_reuse_histogram_of(survey->reuse),
        .l1d_mlp = NAN,
        .llc_mlp = NAN,
        .window_to_hide_dram = NAN,
        .checks = {LP_CROSS_CHECKS(AS_BLANK_CHECK)},
        .dram_bytes = survey->dram_lines * LP_LINE_BYTES,
        .timeline = survey->timeline};
    for (unsigned window = 0; window < LP_DATAFLOW_WINDOWS; window++)
        characterization->ilp[window] =
            characterization->holds & LP_HOLDS_REGISTERS
                ? ratio(graph->instructions, lp_dataflow_cycles(survey->dataflow, window))
                : NAN;
    if (characterization->holds & LP_HOLDS_ADDRESSES)
        check_memory(characterization, machine, survey, answers);
    if (characterization->holds & LP_HOLDS_BRANCHES)
        check_branches(characterization, machine, answers);
    draw_rooflines(characterization, machine);
    lp_timeline_absorb(&characterization->timeline, &lp_timing_totals_of(survey->timing)->timeline);
    characterization->phase_count =
        lp_timeline_find_phases(&characterization->timeline, characterization->phases);
    return characterization;
}

static lp_status add_lane(lp_scenario_set *set, const char *edit, lp_error *err)
{
    const lp_assignment assignment = {.key = "edit", .value = edit, .origin = "characterize"};
    return lp_scenario_set_add(set, edit, &assignment, 1, err);
}

lp_status lp_characterize(lp_source *source, lp_workload *workload, lp_extent extent,
                          const lp_scenario *scenario, const lp_graph_options *options,
                          lp_characterization **out, lp_error *err)
{
    if (scenario->where)
        return lp_fail(err, LP_BAD_USAGE,
                       "a workload is characterized as a whole, so `where` cannot be set; "
                       "choose a part of it with --skip, --start-at and --count");
    lp_scenario_set *set = lp_scenario_set_new(scenario);
    lp_survey *survey = NULL;
    lp_answers *answers = NULL;
    lp_status status = add_lane(set, "ideal_branch", err);
    if (status == LP_OK) status = add_lane(set, "ideal_memory", err);
    const lp_scenario fitted = lp_with_predictions(scenario, &source->facts);
    if (status == LP_OK) status = lp_survey_new(source, &fitted, &survey, err);
    /* The survey counts what the windows hold, and so the graph must too. */
    lp_graph_part *parts = lp_parts_of(&source->facts);
    for (size_t i = 0; i < source->facts.windows.count; i++) parts[i].weight = 1;
    if (status == LP_OK) {
        const lp_graph_sink sink = lp_timing_sink(survey->timing);
        lp_graph_options with_sink = *options;
        with_sink.sink = &sink;
        with_sink.sink_lane = AS_IS;
        with_sink.quick = true;
        with_sink.parts = parts;
        status =
            lp_answer_opened(&survey->source, workload, extent, set, &with_sink, &answers, err);
    }
    for (size_t i = 0; status == LP_OK && i < LANE_COUNT; i++)
        if (answers->items[i].failure != LP_OK)
            status = lp_fail(err, answers->items[i].failure, "%s", answers->items[i].unanswerable);
    if (status == LP_OK) *out = summarize(survey, &scenario->machine, answers);
    lp_answers_free(answers);
    lp_survey_free(survey);
    lp_scenario_set_free(set);
    free(parts);
    return status;
}
