/* tests/fuzz/readers.h: parsers that no command reaches without running a program, or cheaply.
 * Each reads the files of layouts.h, uses what it has read, and frees it. */
#ifndef LP_TESTS_FUZZ_READERS_H
#define LP_TESTS_FUZZ_READERS_H
#include "base/error.h"

lp_status lp_fuzz_numbers(lp_error *err);
lp_status lp_fuzz_where(lp_error *err);
lp_status lp_fuzz_machine(lp_error *err);
lp_status lp_fuzz_scenarios(lp_error *err);
lp_status lp_fuzz_study(lp_error *err);
lp_status lp_fuzz_campaign(lp_error *err);
lp_status lp_fuzz_domain(lp_error *err);
lp_status lp_fuzz_components(lp_error *err);
lp_status lp_fuzz_tables(lp_error *err);
lp_status lp_fuzz_sample(lp_error *err);
lp_status lp_fuzz_vectors(lp_error *err);
/* Loads the program that the log holds, and then the checkpoint. No instruction of it runs. */
lp_status lp_fuzz_checkpoint(lp_error *err);
#endif
