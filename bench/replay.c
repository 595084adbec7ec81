/* replay TRACE SCENARIOS: the CPU time that the cost models alone take, as JSON. */
#include "costs/replay.h"
#include "graph/tile.h"
#include "mfir/input.h"
#include "scenarios/set.h"
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static lp_status measure(lp_source *source, const lp_scenario_set *set, lp_error *err)
{
    lp_replay *replay;
    lp_model *models =
        lp_models_compile(set->scenarios.items, set->scenarios.count, &source->facts);
    lp_status status = lp_replay_new(models, set->scenarios.count, source, &replay, err);
    free(models);
    if (status != LP_OK) return status;
    lp_replay_result *result = lp_replay_result_new(replay);
    lp_tiler tiler = {.source = source};
    lp_tile tile = {0};
    double seconds = 0;
    while (!tile.last && (status = lp_tiler_next(&tiler, false, &tile, err)) == LP_OK) {
        seconds -= cpu_seconds();
        lp_replay_run(replay, &tile.flows, result);
        seconds += cpu_seconds();
    }
    uint64_t misses = 0;
    for (size_t lane = 0; lane < set->scenarios.count; lane++)
        for (lp_cache_id cache = 0; cache < LP_CACHE_COUNT; cache++)
            misses += lp_replay_counts(replay, lane).caches[cache].misses;
    printf("{\"instructions\": %" PRIu64 ", \"lanes\": %zu, \"misses\": %" PRIu64
           ", \"seconds\": %f}\n",
           tiler.instructions, set->scenarios.count, misses, seconds);
    lp_tile_free(&tile);
    free(tiler.executions.items);
    lp_replay_result_free(result);
    lp_replay_free(replay);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) return fputs("usage: replay TRACE SCENARIOS\n", stderr), 2;
    lp_scenario baseline = {.name = LP_BASELINE};
    lp_scenario_set *set = NULL;
    lp_source *source = NULL;
    lp_error err;
    lp_status status = lp_machine_load("golden-cove", &baseline.machine, &err);
    if (status == LP_OK) status = lp_scenario_set_load(argv[2], &baseline, &set, &err);
    if (status == LP_OK)
        status = lp_input_open_flows(&(lp_input){.path = argv[1]}, NULL, &source, &err);
    if (status == LP_OK) status = measure(source, set, &err);
    if (status != LP_OK) fprintf(stderr, "replay: %s\n", err.message);
    lp_source_close(source);
    lp_scenario_set_free(set);
    return status != LP_OK;
}
