#include "engine/data/characterization.h"
#include "base/number.h"
#include "engine/data/answers.h"

/* `needs` is the lp_holds without which a count of 0 would be a false answer. */
static double per_thousand(const lp_characterization *characterization, uint64_t events,
                           uint64_t instructions, unsigned needs)
{
    return characterization->holds & needs ? lp_per_thousand(events, instructions) : NAN;
}

static double ipc_of(const lp_interval_totals *stretch)
{
    return (double)stretch->instructions / (double)stretch->cycles;
}

lp_table *lp_mix_table(const lp_characterized *about)
{
    static const lp_table_column columns[] = {{"class", "class", LP_SHOW_TEXT, 0},
                                              {"micro_ops", "micro-ops", LP_SHOW_NUMBER, 0},
                                              {"share", "share", LP_SHOW_PERCENT, 1},
                                              {NULL, "", LP_SHOW_BAR, 0}};
    const lp_instruction_mix *mix = &about->characterization->mix;
    lp_table *table = LP_TABLE_OF(columns);
    for (lp_op_class op_class = 0; op_class < LP_OP_CLASS_COUNT; op_class++) {
        if (!mix->by_class[op_class]) continue;
        double share = lp_share_of(mix->by_class[op_class], mix->micro_ops);
        lp_cell_text(table, lp_op_class_name(op_class));
        lp_cell_count(table, mix->by_class[op_class]);
        lp_cell_real(table, share);
        lp_cell_real(table, share);
    }
    return table;
}

typedef struct {
    const char *name;
    uint64_t accesses, misses;
    unsigned needs;
} miss_row;
enum { MISS_ROWS = 7 };

static void list_misses(const lp_characterization *characterization, miss_row rows[MISS_ROWS])
{
    const lp_cost_counts *counts = &characterization->counts;
    *rows++ = (miss_row){"branch", counts->branches, counts->mispredictions, LP_HOLDS_BRANCHES};
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT; id++)
        *rows++ =
            (miss_row){lp_cache_names[id], counts->caches[id].accesses, counts->caches[id].misses,
                       id == LP_L1I ? LP_HOLDS_PCS : LP_HOLDS_ADDRESSES};
    *rows++ =
        (miss_row){"itlb", counts->caches[LP_L1I].accesses, counts->itlb_misses, LP_HOLDS_PCS};
    *rows = (miss_row){"dtlb", counts->caches[LP_L1D].accesses, counts->dtlb_misses,
                       LP_HOLDS_ADDRESSES};
}

lp_table *lp_miss_table(const lp_characterized *about)
{
    static const lp_table_column columns[] = {{"structure", "structure", LP_SHOW_TEXT, 0},
                                              {"accesses", "accesses", LP_SHOW_NUMBER, 0},
                                              {"misses", "misses", LP_SHOW_NUMBER, 0},
                                              {"miss_rate", "rate", LP_SHOW_PERCENT, 2},
                                              {"mpki", "MPKI", LP_SHOW_NUMBER, 2}};
    miss_row rows[MISS_ROWS];
    list_misses(about->characterization, rows);
    lp_table *table = LP_TABLE_OF(columns);
    for (const miss_row *row = rows; row < rows + MISS_ROWS; row++) {
        if (!(about->characterization->holds & row->needs)) continue;
        lp_cell_text(table, row->name);
        lp_cell_count(table, row->accesses);
        lp_cell_count(table, row->misses);
        lp_cell_real(table, (double)row->misses / (double)row->accesses);
        lp_cell_real(table, lp_per_thousand(row->misses, about->characterization->instructions));
    }
    return table;
}

lp_table *lp_reuse_table(const lp_characterized *about)
{
    static const lp_table_column columns[] = {{"bytes", NULL, LP_SHOW_NUMBER, 0},
                                              {NULL, "within", LP_SHOW_TEXT, 0},
                                              {"reuses", "reuses", LP_SHOW_NUMBER, 0},
                                              {"miss_rate", "would miss", LP_SHOW_PERCENT, 2},
                                              {NULL, "", LP_SHOW_BAR, 0}};
    const lp_reuse_histogram *reuse = &about->characterization->reuse;
    lp_table *table = LP_TABLE_OF(columns);
    uint64_t misses = reuse->accesses;
    for (size_t bucket = 0; bucket < reuse->bucket_count; bucket++) {
        uint64_t bytes = (uint64_t)LP_LINE_BYTES << bucket;
        misses -= reuse->reuses[bucket];
        lp_cell_count(table, bytes);
        lp_cell_text(table, lp_size_text(bytes).text);
        lp_cell_count(table, reuse->reuses[bucket]);
        lp_cell_real(table, lp_share_of(misses, reuse->accesses));
        lp_cell_real(table, lp_share_of(misses, reuse->accesses));
    }
    return table;
}

lp_table *lp_ilp_table(const lp_characterized *about)
{
    static const lp_table_column columns[] = {{"window", "window", LP_SHOW_NUMBER, 0},
                                              {"ilp", "ILP", LP_SHOW_NUMBER, 1}};
    lp_table *table = LP_TABLE_OF(columns);
    for (unsigned window = 0; window < LP_DATAFLOW_WINDOWS; window++) {
        if (isnan(about->characterization->ilp[window])) continue;
        lp_cell_count(table, lp_dataflow_window(window));
        lp_cell_real(table, about->characterization->ilp[window]);
    }
    return table;
}

static void add_stretch_columns(lp_table *table)
{
    lp_table_add_column(table, (lp_table_column){"instructions", NULL, LP_SHOW_NUMBER, 0});
    lp_table_add_column(table, (lp_table_column){"cycles", NULL, LP_SHOW_NUMBER, 0});
    lp_table_add_column(table, (lp_table_column){"ipc", "IPC", LP_SHOW_NUMBER, 2});
    lp_table_add_column(table, (lp_table_column){"branch_mpki", "branch MPKI", LP_SHOW_NUMBER, 2});
    lp_table_add_column(table, (lp_table_column){"l1d_mpki", "L1D MPKI", LP_SHOW_NUMBER, 2});
    lp_table_add_column(table, (lp_table_column){"llc_mpki", "LLC MPKI", LP_SHOW_NUMBER, 2});
}

static void add_stretch(lp_table *table, const lp_characterization *characterization,
                        const lp_interval_totals *stretch)
{
    uint64_t count = stretch->instructions;
    lp_cell_count(table, count);
    lp_cell_count(table, stretch->cycles);
    lp_cell_real(table, ipc_of(stretch));
    lp_cell_real(table,
                 per_thousand(characterization, stretch->mispredictions, count, LP_HOLDS_BRANCHES));
    lp_cell_real(table,
                 per_thousand(characterization, stretch->l1d_misses, count, LP_HOLDS_ADDRESSES));
    lp_cell_real(table,
                 per_thousand(characterization, stretch->llc_misses, count, LP_HOLDS_ADDRESSES));
}

char lp_phase_letter(size_t phase)
{
    static const char letters[LP_MAX_INTERVALS + 1] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+*";
    return letters[phase];
}

lp_table *lp_phase_table(const lp_characterized *about)
{
    static const lp_table_column columns[] = {{"phase", "phase", LP_SHOW_TEXT, 0},
                                              {"share", "share", LP_SHOW_PERCENT, 1}};
    const lp_characterization *characterization = about->characterization;
    lp_table *table = LP_TABLE_OF(columns);
    add_stretch_columns(table);
    lp_table_add_column(table,
                        (lp_table_column){"function", "typical function", LP_SHOW_FUNCTION, 0});
    lp_table_add_column(table, (lp_table_column){"pc", "at", LP_SHOW_HEX, 0});
    for (size_t i = 0; i < characterization->phase_count; i++) {
        const lp_phase *phase = &characterization->phases[i];
        const lp_code *code = about->source->code;
        lp_cell_printf(table, "%c", lp_phase_letter(i));
        lp_cell_real(table,
                     lp_share_of(phase->totals.instructions, characterization->instructions));
        add_stretch(table, characterization, &phase->totals);
        lp_cell_text(table, lp_place_function(lp_code_place(code, phase->typical_instruction)));
        lp_cell_count(table, lp_code_at(code, phase->typical_instruction)->pc);
    }
    return table;
}

static lp_table *interval_table(const lp_characterized *about)
{
    const lp_timeline *timeline = &about->characterization->timeline;
    lp_table *table = lp_table_new(&(lp_table_column){"phase", "phase", LP_SHOW_TEXT, 0}, 1);
    add_stretch_columns(table);
    for (size_t i = 0; i < timeline->count; i++) {
        lp_cell_printf(table, "%c", lp_phase_letter(timeline->intervals[i].phase));
        add_stretch(table, about->characterization, &timeline->intervals[i].totals);
    }
    return table;
}

static void add_roofline(lp_table *table, const char *work, const lp_roofline *roofline)
{
    lp_cell_text(table, work);
    lp_cell_real(table, roofline->intensity);
    lp_cell_real(table, roofline->ridge);
    lp_cell_real(table, roofline->peak);
    lp_cell_real(table, roofline->bandwidth);
    lp_cell_real(table, roofline->ceiling);
    lp_cell_real(table, roofline->achieved);
    lp_cell_text(table, roofline->intensity < roofline->ridge ? "bandwidth" : "compute");
}

lp_table *lp_roofline_table(const lp_characterized *about)
{
    static const lp_table_column columns[] = {{"work", "work", LP_SHOW_TEXT, 0},
                                              {"intensity", "a DRAM byte", LP_SHOW_NUMBER, 3},
                                              {"ridge", "ridge", LP_SHOW_NUMBER, 3},
                                              {"peak", "peak G/s", LP_SHOW_NUMBER, 1},
                                              {"bandwidth", NULL, LP_SHOW_NUMBER, 1},
                                              {"ceiling", "ceiling", LP_SHOW_NUMBER, 2},
                                              {"achieved", "achieved", LP_SHOW_NUMBER, 2},
                                              {"roof", "roof", LP_SHOW_TEXT, 0}};
    const lp_characterization *characterization = about->characterization;
    lp_table *table = LP_TABLE_OF(columns);
    if (!(characterization->holds & LP_HOLDS_ADDRESSES)) return table;
    if (characterization->mix.flops) add_roofline(table, "flops", &characterization->flop_roofline);
    add_roofline(table, "instructions", &characterization->instruction_roofline);
    return table;
}

lp_table *lp_cross_check_table(const lp_characterized *about)
{
    static const lp_table_column columns[] = {{"name", NULL, LP_SHOW_TEXT, 0},
                                              {NULL, "quantity", LP_SHOW_TEXT, 0},
                                              {"method", "by", LP_SHOW_TEXT, 0},
                                              {"formula", "formula", LP_SHOW_NUMBER, 3},
                                              {"graph", "graph", LP_SHOW_NUMBER, 3}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < LP_CROSS_CHECK_COUNT; i++) {
        const lp_cross_check *check = &about->characterization->checks[i];
        if (isnan(check->formula)) continue;
        lp_cell_text(table, check->name);
        lp_cell_text(table, check->quantity);
        lp_cell_text(table, check->method);
        lp_cell_real(table, check->formula);
        lp_cell_real(table, check->graph);
    }
    return table;
}

/* The figures that are not rows of a table. */
static json_t *single_figures(const lp_characterization *characterization)
{
    const lp_reuse_histogram *reuse = &characterization->reuse;
    bool has_data = characterization->holds & LP_HOLDS_ADDRESSES;
    json_t *figures = json_pack(
        "{so so so so so so so so so so so so so so}", "instructions",
        lp_json_count(characterization->instructions), "cycles",
        lp_json_count(characterization->cycles), "ipc",
        lp_json_real((double)characterization->instructions / (double)characterization->cycles),
        "micro_ops", lp_json_count(characterization->mix.micro_ops), "taken_branches",
        lp_json_count_if(characterization->holds & LP_HOLDS_BRANCHES,
                         characterization->taken_branches),
        "flops",
        lp_json_count_if(characterization->holds & LP_HOLDS_CLASSES, characterization->mix.flops),
        "dram_bytes", lp_json_count_if(has_data, characterization->dram_bytes), "code_bytes",
        lp_json_count_if(characterization->holds & LP_HOLDS_PCS,
                         characterization->mix.code_line_count * LP_LINE_BYTES),
        "data_bytes", lp_json_count_if(has_data, reuse->first_touches * LP_LINE_BYTES),
        "working_set_90_bytes",
        lp_json_count_if(has_data, lp_working_set_lines(reuse, 0.9) * LP_LINE_BYTES),
        "working_set_99_bytes",
        lp_json_count_if(has_data, lp_working_set_lines(reuse, 0.99) * LP_LINE_BYTES), "l1d_mlp",
        lp_json_real(characterization->l1d_mlp), "llc_mlp", lp_json_real(characterization->llc_mlp),
        "window_to_hide_dram", lp_json_real(characterization->window_to_hide_dram));
    miss_row rows[MISS_ROWS];
    list_misses(characterization, rows);
    for (const miss_row *row = rows; row < rows + MISS_ROWS; row++) {
        char *key = lp_format("%s_mpki", row->name);
        double mpki =
            per_thousand(characterization, row->misses, characterization->instructions, row->needs);
        json_object_set_new(figures, key, lp_json_real(mpki));
        free(key);
    }
    return figures;
}

lp_table *lp_figures_table(const lp_characterization *characterization)
{
    static const lp_table_column columns[] = {{"figure", "", LP_SHOW_TEXT, 0},
                                              {"value", "", LP_SHOW_NUMBER, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    json_t *figures = single_figures(characterization), *value;
    const char *key;
    json_object_foreach(figures, key, value)
    {
        lp_cell_text(table, key);
        lp_cell_real(table, json_is_number(value) ? json_number_value(value) : NAN);
    }
    json_decref(figures);
    return table;
}

json_t *lp_characterization_json(const lp_characterized *about)
{
    static const struct {
        const char *key;
        lp_table *(*build)(const lp_characterized *about);
    } parts[] = {{"mix", lp_mix_table},           {"misses", lp_miss_table},
                 {"reuse", lp_reuse_table},       {"ilp", lp_ilp_table},
                 {"phases", lp_phase_table},      {"intervals", interval_table},
                 {"roofline", lp_roofline_table}, {"cross_checks", lp_cross_check_table}};
    json_t *root = single_figures(about->characterization);
    const lp_source_facts *facts = &about->source->facts;
    for (size_t i = 0; i < LP_COUNT_OF(parts); i++)
        json_object_set_new(root, parts[i].key, lp_rows_json(parts[i].build(about)));
    json_object_set_new(root, "assumptions", lp_json_names(&facts->assumptions));
    return root;
}
