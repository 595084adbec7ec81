/* engine/ending.h: how a program's run ended, as every report tells it. */
#ifndef LP_ENGINE_ENDING_H
#define LP_ENGINE_ENDING_H
#include "mfir/schema/source.h"

/* From the best to the worst. */
typedef enum { LP_ENDING_UNKNOWN, LP_FINISHED, LP_STOPPED, LP_FAILED } lp_ending_kind;

/* Zeroed for a trace, which tells nothing of it. */
typedef struct {
    lp_ending_kind kind;
    bool is_live; /* Of a program that was run, and not of its recording. */
    bool exited;  /* A program that was stopped may still have chosen a status. */
    int exit_status;
    bool ran_on; /* Its last part was not measured. */
    bool interrupted, repeatable;
    /* Of a suite, whose kind is that of its worst program: its programs, and those of that kind. */
    size_t programs, alike;
} lp_run_ending;

lp_run_ending lp_ending_of(const lp_source_facts *facts);
void lp_ending_add(lp_run_ending *suite, const lp_run_ending *program);

/* "finished", "stopped" or "failed"; NULL when it is unknown. */
const char *lp_ending_name(const lp_run_ending *ending);
/* The same for a person, or NULL when there is nothing to say. The caller frees it. */
char *lp_ending_text(const lp_run_ending *ending);
#endif
