/* Reads a program's flows and drops them, to time the guest alone. After the program's own output
 * it prints a line with the main thread's instructions, and the flows of all paths.
 *     guest_flows wrong-paths|correct-path PROGRAM [ARG...] */
#include "scenarios/set.h"
#include "sim/guest/program.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static lp_status drain(lp_source *source, lp_error *err)
{
    uint64_t flows = 0;
    const lp_batch *batch;
    lp_status status;
    while ((status = lp_source_next(source, &batch, err)) == LP_OK && batch) flows += batch->count;
    if (status == LP_OK)
        printf("\n%" PRIu64 " %" PRIu64 "\n", source->facts.threads.items[0].instructions, flows);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 3) return 2;
    lp_program program = {.argv = argv + 2};
    lp_program_options options = {.wrong_paths = strcmp(argv[1], "wrong-paths") == 0};
    lp_machine machine;
    lp_source *source = NULL;
    lp_error err;
    lp_status status = lp_machine_load("golden-cove", &machine, &err);
    if (status == LP_OK)
        status = lp_program_open(&program, &machine, &(lp_region){0}, &options, &source, &err);
    if (status == LP_OK) status = drain(source, &err);
    if (status != LP_OK) fprintf(stderr, "%s\n", err.message);
    lp_source_close(source);
    return status != LP_OK;
}
