/* engine/export/targets.h: the formats that `longpole export` writes. To add one, give it a row
 * here and define its function in this folder. */
#ifndef LP_ENGINE_EXPORT_TARGETS_H
#define LP_ENGINE_EXPORT_TARGETS_H
#include "engine/call/call.h"
#include "mfir/file.h"

/* The options of every target; `call->own` points to them. */
typedef struct {
    const char *to;
    const char *table;
} lp_export_options;

/* Each writes call->output from call->input.
 *    name, what it is for */
#define LP_EXPORT_TARGETS(X) \
    X(kanata, "the pipeline of the region, for Konata") \
    X(perfetto, "the same, with requests and IPC, for ui.perfetto.dev; a microsecond is a cycle") \
    X(csv, "the tables of `longpole sql`, a file each in the folder OUT; or one, as OUT.csv") \
    X(parquet, "the same, through DuckDB's library") \
    X(sqlite, "those tables as one database") \
    X(champsim, "the correct path of the region, as a ChampSim trace") \
    X(graphml, "the dependence graph of the region, with times, slack and the critical path") \
    X(dot, "the same, for Graphviz") \
    X(folded, "the critical path of the region by call stack, for flame graph tools") \
    X(mfir, "a foreign trace as a recording, with the times that it holds")

#define LP_AS_EXPORT_FUNCTION(name, ...) lp_status lp_export_##name(lp_call *, lp_error *);
LP_EXPORT_TARGETS(LP_AS_EXPORT_FUNCTION)

/* The call's input as a file, for a format that takes no region. Its warnings are shown. */
lp_status lp_export_open_whole(lp_call *call, lp_mfir_file **out, lp_error *err);
#endif
