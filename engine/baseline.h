/* engine/baseline.h: the machine that a question is about. */
#ifndef LP_ENGINE_BASELINE_H
#define LP_ENGINE_BASELINE_H
#include "mfir/input.h"
#include "scenarios/set.h"

typedef struct {
    const char
        *machine; /* A shipped one, "host", a machine file or a recording; NULL if none is named. */
    bool allow_plugins; /* Files, and so recordings, may name them. */
    lp_assignments settings;
    /* For `-c host`, if this computer has yet to be timed. May be NULL. */
    bool (*progress)(void *context, uint64_t timings);
    void *progress_context;
} lp_machine_choice;

/* Empty when zeroed. */
typedef struct {
    lp_scenario scenario;
    bool is_of_recording; /* It comes from a recording, */
    bool is_of_input;     /* which is the input. */
    lp_names warnings, notes;
    lp_names unmapped; /* Of another simulator's file, as lp_machine_convert() gives them. */
} lp_baseline;

/* The machine that is named; or else the one that `input` was recorded on, with its edits; or else
 * the default. The settings are then applied. `input` may be NULL, and so may its path. Release
 * *out even after a failure. */
lp_status lp_baseline_load(const lp_machine_choice *choice, const lp_input *input, lp_baseline *out,
                           lp_error *err);
void lp_baseline_release(lp_baseline *baseline);

/* Warns of the major parts that a scenario's `base` could not map, unless `seen` has that base. */
void lp_warn_of_bases(const lp_scenario_set *set, lp_names *seen, lp_names *warnings);
#endif
