/* longpole-fuzz --target=NAME [libFuzzer's options]: scripts/fuzz runs one for each target.
 * With --explain, it says what became of each input. Without a target, it lists them. */
#include "tests/fuzz/targets.h"
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const lp_fuzz_target *chosen;
static bool explains;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    const char option[] = "--target=";
    for (int i = 1; i < *argc; i++) {
        const char *word = (*argv)[i];
        explains |= strcmp(word, "--explain") == 0;
        if (strncmp(word, option, strlen(option)) != 0) continue;
        for (const lp_fuzz_target *target = lp_fuzz_targets; target->name; target++)
            if (strcmp(word + strlen(option), target->name) == 0) chosen = target;
    }
    if (chosen) return 0;
    for (const lp_fuzz_target *target = lp_fuzz_targets; target->name; target++) puts(target->name);
    exit(*argc > 1 ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* The first command parses. The others take ten times as long, so only some inputs get them. */
static size_t command_limit(const uint8_t *data, size_t size)
{
    enum { ONE_IN = 8 };
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++) sum += data[i];
    return explains || sum % ONE_IN == 0 ? LP_FUZZ_MAX_COMMANDS : 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lp_error err;
    lp_status status = lp_fuzz_run(chosen, (lp_fuzz_bytes){(const char *)data, size},
                                   command_limit(data, size), &err);
    if (explains) fprintf(stderr, "%s: %s\n", chosen->name, status == LP_OK ? "ok" : err.message);
    return 0;
}
