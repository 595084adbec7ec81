#include "tests/fuzz/readers.h"
#include "base/file.h"
#include "base/function_name.h"
#include "base/number.h"
#include "engine/campaign/file.h"
#include "engine/sample/sample.h"
#include "mfir/schema/domain.h"
#include "mfir/timed/scan.h"
#include "scenarios/machine_text.h"
#include "scenarios/ports.h"
#include "scenarios/where.h"
#include "tests/fuzz/layouts.h"
#include "tracer/host/components.h"
#include <assert.h>
#include <math.h>
#include <string.h>

static char *input_text(lp_error *err)
{
    char *text;
    if (lp_read_file(LP_FUZZ_INPUT, LP_INI_MAX_BYTES, &text, NULL, err) != LP_OK) abort();
    return text;
}

static const lp_scenario *baseline(void)
{
    static lp_scenario plain;
    lp_error err;
    if (!plain.name && lp_machine_load(NULL, &plain.machine, &err) != LP_OK) abort();
    plain.name = LP_BASELINE;
    return &plain;
}

lp_status lp_fuzz_numbers(lp_error *err)
{
    char *text = input_text(err);
    double real;
    uint64_t whole, again;
    uint32_t ports;
    bool on;
    if (lp_parse_real(text, &real)) assert(isfinite(real) && real >= 0);
    if (lp_parse_share(text, &real)) assert(isfinite(real) && real >= 0);
    if (lp_parse_nanoseconds(text, &real)) assert(isfinite(real) && real >= 0);
    if (lp_parse_count(text, &whole)) lp_rounded_text(whole);
    if (lp_parse_size(text, &whole))
        assert(lp_parse_size(lp_size_text(whole).text, &again) && again == whole);
    if (lp_ports_parse(text, &ports)) assert(ports && ports < 1U << LP_MAX_PORTS);
    lp_parse_switch(text, &on);
    free(text);
    return LP_OK;
}

lp_status lp_fuzz_where(lp_error *err)
{
    char *text = input_text(err);
    lp_where *where = NULL;
    lp_status status = lp_where_parse(&(lp_assignment){.key = "where", .value = text}, &where, err);
    lp_where_free(lp_where_copy(where));
    lp_where_free(where);
    /* As a pattern, and as a name that a recording gives. */
    lp_function_matches(text, "void ns::sort<int>(int*) [clone .cold]");
    lp_function_matches("sort", text);
    free(text);
    return status;
}

/* What `longpole config` writes must load again. */
lp_status lp_fuzz_machine(lp_error *err)
{
    lp_machine machine;
    lp_names unmapped = {0};
    lp_status status = lp_machine_convert(LP_FUZZ_INPUT, true, &unmapped, &machine, err);
    lp_names_free(&unmapped);
    if (status != LP_OK) return status;
    char *text = lp_machine_text(&machine, false);
    status = lp_machine_parse("again", text, true, &machine, err);
    assert(status == LP_OK);
    free(text);
    return status;
}

lp_status lp_fuzz_scenarios(lp_error *err)
{
    lp_scenario_set *set = NULL;
    lp_status status = lp_scenario_set_load(LP_FUZZ_INPUT, baseline(), &set, err);
    lp_scenario_set_free(set);
    return status;
}

static void price_last_point(const lp_study_plan *plan, const lp_sweep *sweep, lp_error *err)
{
    lp_point last = {0};
    for (size_t i = 0; i < sweep->axes.count; i++)
        last.at[i] = (uint16_t)(sweep->axes.items[i].values.count - 1);
    lp_scenario scenario;
    if (lp_sweep_scenario(sweep, plan->baseline, &last, &scenario, err) != LP_OK) return;
    for (lp_cost_kind kind = 0; kind < LP_COST_KIND_COUNT; kind++)
        lp_cost_of(&plan->costs[kind], plan->baseline, &scenario);
    lp_scenario_release(&scenario);
}

lp_status lp_fuzz_study(lp_error *err)
{
    lp_study_plan plan = {.baseline = baseline()};
    lp_status status = lp_study_plan_load(&plan, LP_FUZZ_INPUT, err);
    for (size_t i = 0; status == LP_OK && i < plan.sweeps.count; i++)
        price_last_point(&plan, &plan.sweeps.items[i], err);
    lp_study_plan_release(&plan);
    return status;
}

lp_status lp_fuzz_campaign(lp_error *err)
{
    lp_campaign_file file = {0};
    lp_scenario_set *set = NULL;
    lp_status status = lp_campaign_file_load(LP_FUZZ_INPUT, &file, err);
    if (status == LP_OK) status = lp_campaign_scenarios(&file, baseline(), &set, err);
    lp_scenario_set_free(set);
    lp_campaign_file_release(&file);
    return status;
}

lp_status lp_fuzz_domain(lp_error *err)
{
    char *text = input_text(err);
    lp_domain *domain = NULL;
    lp_status status = lp_domain_parse(LP_FUZZ_INPUT, text, NULL, 0, &domain, err);
    lp_domain_free(domain);
    free(text);
    return status;
}

lp_status lp_fuzz_components(lp_error *err)
{
    lp_components components = {0};
    lp_status status = lp_components_load(LP_FUZZ_INPUT, &components, err);
    if (status == LP_OK) lp_component_of(&components, "gem5::o3::Fetch::tick()");
    lp_components_free(&components);
    return status;
}

static lp_status scan_table(lp_tables *tables, lp_table_id table, lp_error *err)
{
    lp_scan *scan = NULL;
    lp_status status = lp_scan_open(tables, table, NULL, &scan, err);
    for (const lp_cell *row = &(lp_cell){0}; status == LP_OK && row;)
        status = lp_scan_next(scan, &row, err);
    lp_scan_close(scan);
    return status;
}

lp_status lp_fuzz_tables(lp_error *err)
{
    lp_mfir_file *file = NULL;
    lp_tables *tables = NULL;
    lp_status status = lp_mfir_open(LP_FUZZ_INPUT, &file, err);
    if (status == LP_OK) status = lp_tables_open(file, &tables, err);
    for (lp_table_id table = 0; status == LP_OK && table < LP_TABLE_COUNT; table++)
        if (lp_tables_has(tables, table)) status = scan_table(tables, table, err);
    lp_tables_close(tables);
    lp_mfir_close(file);
    return status;
}

lp_status lp_fuzz_sample(lp_error *err)
{
    lp_sample sample = {0};
    lp_status status = lp_sample_load(".", &sample, err);
    if (status == LP_OK) free(lp_sample_spans(&sample, sample.warmup));
    lp_sample_release(&sample);
    return status;
}

lp_status lp_fuzz_vectors(lp_error *err)
{
    lp_block_vectors vectors = {0};
    lp_status status = lp_vectors_read(LP_FUZZ_INPUT, 0, &vectors, err);
    lp_vectors_free(&vectors);
    return status;
}
