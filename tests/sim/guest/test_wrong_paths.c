/* Wrong paths really run, and leave nothing behind. */
#include "base/hash.h"
#include "tests/sim/guest/guests.h"
#include "tests/support/child.h"
#include <string.h>

typedef struct {
    lp_map stored; /* The addresses of wrong-path stores. */
    uint64_t path_length, longest_path;
    bool after_misprediction;
} survey;

static void survey_flow(void *context, const lp_instruction *instruction, uint8_t flags,
                        const uint64_t *addresses, const uint64_t *values)
{
    (void)values;
    survey *self = context;
    if (!(flags & LP_FLOW_WRONG_PATH)) {
        self->after_misprediction = flags & LP_FLOW_MISPREDICTED;
        self->path_length = 0;
        return;
    }
    assert_true(self->after_misprediction);
    self->path_length++;
    self->longest_path = LP_MAX(self->longest_path, self->path_length);
    for (unsigned i = 0; i < instruction->uop_count; i++) {
        if (instruction->uops[i].op_class == LP_OP_STORE) lp_map_at(&self->stored, *addresses);
        addresses += lp_uop_accesses_memory(&instruction->uops[i]);
    }
}

static void stores_through_wild_pointers_are_harmless(LP_UNUSED_STATE)
{
    enum { LEAST_DEPTH = 128, MOST_DEPTH = 1024 };
    const char *program = lp_test_guest("wild.c", ""), *file = lp_test_path("shared");
    const char *native = LP_RUN(program, file).out;
    assert_contains(native, "damage 0\n");
    survey seen = {0};
    lp_test_tally tally = lp_test_count((lp_test_job){.argv = LP_ARGV(program, file),
                                                      .region = {.start_at = "store_if"},
                                                      .options = {.wrong_paths = true},
                                                      .visit = survey_flow,
                                                      .context = &seen});
    assert_string_equal(tally.output, native);
    char *rest;
    uint64_t victim = strtoull(lp_test_read(file, NULL), &rest, 16);
    assert_non_null(lp_map_find(&seen.stored, victim));
    assert_null(lp_map_find(&seen.stored, strtoull(rest, NULL, 16)));
    assert_in_range(seen.longest_path, LEAST_DEPTH, MOST_DEPTH);
    lp_map_free(&seen.stored);
}

static void wrong_paths_change_no_flow_of_the_correct_path(LP_UNUSED_STATE)
{
    lp_test_job job = {.argv = LP_ARGV("sort", "-r", LP_SOURCE_DIR "/LICENSE"),
                       .options = {.guest = {.values = true}}};
    lp_test_tally plain = lp_test_count(job);
    job.options.wrong_paths = true;
    lp_test_tally speculating = lp_test_count(job);
    assert_int_equal(plain.wrong_path_flows, 0);
    assert_true(speculating.wrong_path_flows > speculating.instructions / 10);
    assert_int_equal(speculating.digest, plain.digest);
}

typedef struct {
    char *const *argv;
    uint64_t random; /* 0 for no wrong path. */
    lp_guest *guest;
    uint64_t digest, runs_compared;
    bool repeated; /* Every wrong path went the same way after an undo. */
} wanderer;

static uint64_t digest_of(const lp_code *code, const lp_run *run)
{
    uint64_t digest = run->count ? run->next_pc : 0;
    for (uint32_t i = 0; i < run->count; i++)
        digest = lp_mix(digest + lp_code_at(code, run->instructions[i])->pc);
    for (uint32_t i = 0; run->count && i < run->access_count; i++)
        digest = lp_mix(digest + run->addresses[i]) + run->values[i];
    return digest;
}

/* The way that a conditional branch did not go, or 0. */
static uint64_t other_way(const lp_code *code, const lp_run *run)
{
    if (!run->count) return 0;
    const lp_instruction *last = lp_code_at(code, run->instructions[run->count - 1]);
    if (last->branch != LP_BRANCH_CONDITIONAL) return 0;
    return run->taken ? last->pc + last->length : last->direct_target;
}

/* Follows a wrong path, with forks of its own down to `nesting`, and digests what it met. */
static uint64_t wander(wanderer *self, uint64_t pc, uint32_t depth, uint32_t nesting)
{
    enum { RUNS = 4 };
    const lp_code *code = lp_guest_code(self->guest);
    uint64_t digest = 0;
    lp_guest_fork(self->guest, pc);
    for (int i = 0; i < RUNS; i++) {
        lp_run run;
        lp_error err;
        self->repeated &= lp_guest_step(self->guest, &run, &err) == LP_OK;
        digest = lp_mix(digest + digest_of(code, &run));
        self->runs_compared += run.count > 0;
        uint64_t other = other_way(code, &run);
        if (other && depth < nesting) wander(self, other, depth + 1, nesting);
    }
    lp_guest_undo(self->guest, depth);
    return digest;
}

static lp_status run_wanderer(void *context, lp_error *err)
{
    wanderer *self = context;
    lp_program program = {.argv = self->argv, .repeatable = true};
    lp_region region = {0};
    lp_guest_options options = {.values = true};
    lp_status status = lp_guest_open(&program, &region, &options, &self->guest, err);
    lp_run run;
    while (status == LP_OK && (status = lp_guest_step(self->guest, &run, err)) == LP_OK &&
           run.count) {
        const lp_code *code = lp_guest_code(self->guest);
        self->digest = lp_mix(self->digest + digest_of(code, &run));
        uint64_t other = other_way(code, &run);
        if (!other || !self->random || lp_test_random(&self->random) % 8) continue;
        uint64_t alone = wander(self, other, 0, 0);
        self->repeated &= wander(self, other, 0, 3) == alone;
    }
    lp_guest_close(self->guest);
    return status;
}

static wanderer wandered(uint64_t seed)
{
    wanderer self = {.argv = LP_ARGV("sort", "-o", "/dev/null", LP_SOURCE_DIR "/LICENSE"),
                     .random = seed,
                     .repeated = true};
    lp_test_in_child(run_wanderer, &self, sizeof self);
    return self;
}

static void undoing_a_nested_fork_restores_the_path_around_it(LP_UNUSED_STATE)
{
    wanderer straight = wandered(0), forking = wandered(1);
    assert_true(forking.runs_compared > 50000);
    assert_true(forking.repeated);
    assert_int_equal(forking.digest, straight.digest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_through_wild_pointers_are_harmless),
        cmocka_unit_test(wrong_paths_change_no_flow_of_the_correct_path),
        cmocka_unit_test(undoing_a_nested_fork_restores_the_path_around_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
