/* engine/commands/files.h: what the commands on recordings and traces are given and what they find,
 * for those who draw it. Each struct is the `own` of its command's calls. */
#ifndef LP_ENGINE_COMMANDS_FILES_H
#define LP_ENGINE_COMMANDS_FILES_H
#include "engine/call/simulation.h"
#include "mfir/summary.h"

typedef struct {
    bool functional, no_wrong_path, no_stacks;
    lp_simulation simulation; /* It does not run for a functional recording. */

    uint64_t instructions, bytes;
    uint64_t whole_instructions; /* Of the run, if the recording is a sample; or 0. */
} lp_record_work;

/* That of info is an lp_summary. This is its JSON as rows of a key and a value. A person gets
 * neither the assumptions nor the warnings in them. */
lp_table *lp_info_table(const lp_call *call, bool for_person);
#endif
