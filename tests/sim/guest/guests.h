/* tests/sim/guest/guests.h: building the programs of programs/, and running them as guests. */
#ifndef LP_TESTS_SIM_GUEST_GUESTS_H
#define LP_TESTS_SIM_GUEST_GUESTS_H
#include "sim/guest/program.h"
#include "tests/support/process.h"

#define LP_ARGV(...) ((char *const *)LP_WORDS(__VA_ARGS__))

/* Builds programs/FILE once, with the compiler that its name calls for. */
const char *lp_test_guest(const char *file_name, const char *flags);

/* The same for "aarch64" or "riscv64", linked statically. Skips the test without that compiler. */
const char *lp_test_guest_for(const char *machine, const char *file_name);

/* Runs a line of sh natively, then with `$RUN` standing for Longpole recording with wrong paths and
 * the given region. Output and exit status must be the same. */
void lp_assert_runs_natively(const char *region, const char *line);

typedef struct {
    lp_status status;
    lp_error error;
    uint64_t instructions, warmup, loads, stores, wrong_path_flows;
    uint64_t digest; /* Of every PC, flag, address, value and target of the correct path. */
    const char *output;
    const char *warnings; /* A line each. */
    bool ran_on, interrupted, repeatable;
    int exit_status; /* -1 if it was stopped. */
    size_t threads, measured_thread;
} lp_test_tally;

typedef void lp_test_visitor(void *context, const lp_instruction *instruction, uint8_t flags,
                             const uint64_t *addresses, const uint64_t *values);

typedef struct {
    char *const *argv;
    bool varies; /* It is not repeatable. */
    uint32_t variant;
    bool stop;
    bool announces_avx512, lacks_avx512;
    lp_region region;
    lp_program_options options;
    lp_test_visitor *visit; /* Sees each flow. May be NULL. */
    bool visits_pseudo;     /* Also those that stand for the kernel and for warm state. */
    void *context;
} lp_test_job;

/* Reads a program as a source, on the default machine, to its end or its error. */
lp_test_tally lp_test_tally_of(lp_test_job job);
/* The same, for a run that must succeed. */
lp_test_tally lp_test_count(lp_test_job job);
#endif
