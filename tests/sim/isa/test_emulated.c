/* RISC-V and AArch64 programs, against QEMU. */
#include "base/alloc.h"
#include "base/hash.h"
#include "tests/sim/guest/guests.h"
#include "tests/sim/isa/targets.h"
#include "tests/support/child.h"
#include <string.h>

static void assert_runs_as_in_qemu(const lp_test_target *target, const char *program,
                                   const char *argument)
{
    lp_test_need(lp_test_format("%.*s", (int)strcspn(target->reference, " "), target->reference));
    lp_test_result expected = lp_test_shell("%s '%s' %s", target->reference, program, argument);
    lp_test_tally found = lp_test_count(
        (lp_test_job){.argv = LP_ARGV(program, argument), .options = {.wrong_paths = true}});
    assert_true(expected.out_size > 0);
    assert_string_equal(found.output, expected.out);
    assert_int_equal(found.exit_status, expected.status);
    assert_true(found.wrong_path_flows > 0);
}

static void the_examples_give_the_output_of_qemu(void **state)
{
    static const char *const examples[][2] = {{"chase", "64"},  {"hash", "200"},
                                              {"matmul", "16"}, {"search", "4"},
                                              {"sort", "200"},  {"interpreter", "10"}};
    for (size_t i = 0; i < LP_COUNT_OF(examples); i++) {
        const char *source = lp_test_format("examples/%s.c", examples[i][0]);
        assert_runs_as_in_qemu(*state, lp_test_build(*state, source, "-O3 -static"),
                               examples[i][1]);
    }
}

static void threads_signals_forks_and_libraries_work_as_in_qemu(void **state)
{
    assert_runs_as_in_qemu(*state, lp_test_build(*state, LP_PROGRAMS "system.c", "-pthread -lm"),
                           "-");
}

static void floating_point_results_and_flags_are_those_of_qemu(void **state)
{
    const char *flags = *state == &lp_test_aarch64 ? "-O3 -march=armv8.2-a+dotprod -lm" : "-O3 -lm";
    assert_runs_as_in_qemu(*state, lp_test_build(*state, LP_PROGRAMS "floating.c", flags), "-");
}

/* Each of its 100 turns takes a few instructions, where one slice of spinning takes 250,000. */
static void a_thread_that_spins_lets_the_others_run(void **state)
{
    const char *log = lp_test_path("spins");
    lp_test_job job = {
        .argv = LP_ARGV(lp_test_build(*state, LP_PROGRAMS "spinning.c", "-static -pthread")),
        .region = {.only = "take_turns"},
        .options = {.wrong_paths = true, .guest.record_log = log}};
    lp_test_tally tally = lp_test_count(job);
    assert_int_equal(tally.exit_status, 200);
    assert_in_range(tally.instructions, 100 * 5, 100 * 30);
    job.options = (lp_program_options){.guest.replay_log = log};
    assert_int_equal(lp_test_count(job).digest, tally.digest);
}

static void checkpoints_give_the_flows_of_a_whole_run(void **state)
{
    static const lp_span spans[] = {{200000, 1000, 3000}, {400000, 0, 2000}};
    const lp_test_target *target = *state;
    const char *log = lp_test_path("log"), *folder = lp_test_folder(target->name);
    lp_test_job job = {
        .argv = LP_ARGV(lp_test_build(target, "examples/sort.c", ""), "3000"),
        .options.guest = {.values = true, .record_log = log, .spans = spans, .span_count = 2}};
    lp_test_tally whole = lp_test_count(job);
    assert_int_equal(whole.instructions, 5000);
    job.options.guest.record_log = NULL;
    job.options.guest.replay_log = log;
    job.options.guest.save_checkpoints = folder;
    lp_test_count(job);
    assert_int_equal(lp_test_count_entries(folder), 2);
    job.options.guest.save_checkpoints = NULL;
    job.options.guest.load_checkpoints = folder;
    assert_int_equal(lp_test_count(job).digest, whole.digest);
}

/* The figures are those of the programs' README, counted by QEMU. */
static void freestanding_programs_run_as_many_instructions_as_in_qemu(void **state)
{
    static const struct {
        const char *source;
        int status;
        uint64_t instructions;
    } programs[] = {{"riscv/chase.c", 169, 1123864},
                    {"riscv/hash.c", 74, 1323297},
                    {"riscv/matmul.c", 218, 1397506},
                    {"riscv/search.c", 90, 1978842},
                    {"riscv/sort.c", 26, 1826464}};
    for (size_t i = 0; i < LP_COUNT_OF(programs); i++) {
        const char *program =
            lp_test_build(*state, lp_test_shared(programs[i].source),
                          "-static -nostdlib -ffreestanding -fno-pie -no-pie -Wl,--no-relax");
        lp_test_tally tally = lp_test_count((lp_test_job){.argv = LP_ARGV(program)});
        assert_int_equal(tally.exit_status, programs[i].status);
        assert_int_equal(tally.instructions, programs[i].instructions);
    }
}

enum { FORESEEN = 48 };

typedef struct {
    char *const *argv;
    uint64_t flows[FORESEEN]; /* Digests of those that a fork has seen ahead. */
    size_t count, checked;
    uint64_t agreed, differed;
} foresight;

static uint64_t digest_flow(const lp_instruction *flow, const lp_run *run, uint32_t *access)
{
    uint64_t digest = flow->pc;
    for (unsigned i = 0; i < flow->access_count; i++, ++*access)
        digest = lp_mix(digest + run->addresses[*access]) + run->values[*access];
    return digest;
}

static void note_run(foresight *self, const lp_code *code, const lp_run *run, bool ahead)
{
    for (uint32_t i = 0, access = 0; i < run->count; i++) {
        const lp_instruction *flow = lp_code_at(code, run->instructions[i]);
        uint64_t digest = digest_flow(flow, run, &access);
        if (lp_is_pseudo_instruction(flow)) continue; /* A wrong path has no page faults. */
        if (ahead && self->count < FORESEEN) self->flows[self->count++] = digest;
        if (!ahead && self->checked < self->count)
            ++*(self->flows[self->checked++] == digest ? &self->agreed : &self->differed);
    }
}

static lp_status look_ahead(void *context, lp_error *err)
{
    foresight *self = context;
    lp_program program = {.argv = self->argv, .repeatable = true};
    lp_region region = {0};
    lp_guest_options options = {.values = true};
    lp_guest *guest = NULL;
    lp_run run;
    lp_status status = lp_guest_open(&program, &region, &options, &guest, err);
    while (status == LP_OK && (status = lp_guest_step(guest, &run, err)) == LP_OK && run.count) {
        const lp_code *code = lp_guest_code(guest);
        note_run(self, code, &run, false);
        bool at_branch = lp_code_at(code, run.instructions[run.count - 1])->branch;
        if (self->checked < self->count || !at_branch) continue;
        self->count = self->checked = 0;
        lp_guest_fork(guest, run.next_pc);
        while (self->count < FORESEEN && lp_guest_step(guest, &run, err) == LP_OK && run.count)
            note_run(self, code, &run, true);
        lp_guest_undo(guest, 0);
    }
    lp_guest_close(guest);
    return status;
}

static void a_fork_down_the_correct_path_sees_what_then_happens(void **state)
{
    foresight self = {
        .argv = LP_ARGV(lp_test_build(*state, LP_PROGRAMS "arithmetic.c", "-static -fwrapv"))};
    lp_test_in_child(look_ahead, &self, sizeof self);
    /* Start-up adds to this with the size of the environment. An empty one gives about 27,000. */
    assert_in_range(self.agreed, 20000, UINT64_MAX);
    assert_int_equal(self.differed, 0);
}

static void a_report_names_functions_and_the_simulator_agrees_with_it(void **state)
{
    const char *program = lp_test_build(*state, "examples/sort.c", "");
    json_t *report = LP_LONGPOLE_JSON("run", "-s", "none", "--verify", "--start-at", "partition",
                                      "--count", "20k", "--format", "json", "--", program, "2000");
    assert_string_equal(lp_test_string(report, "scenarios.0.verified.mode"), "execution");
    assert_near(lp_test_number(report, "scenarios.0.cycles"),
                lp_test_number(report, "scenarios.0.verified.cycles"), 0.06);
    const char *text = assert_exits(LP_LONGPOLE("run", "-s", "none", "--start-at", "partition",
                                                "--count", "5k", "--", program, "2000"),
                                    0)
                           .err;
    assert_contains(text, "partition");
    assert_contains(text, "sort.c:");
}

static void an_extension_that_cannot_be_run_is_named_with_its_callers(void **state)
{
    const lp_test_target *target = *state;
    bool is_riscv = target == &lp_test_riscv;
    const char *source =
        lp_test_format("__attribute__((noipa)) void inner(void) { __asm__(\"%s\"); }\n"
                       "int main(void) { inner(); return 1; }",
                       is_riscv ? ".insn 0x0c0072d7" : ".inst 0x0420e3e0");
    const char *program = lp_test_compile_with(target->compiler, "vector.c", source, "-static");
    lp_test_tally tally = lp_test_tally_of((lp_test_job){.argv = LP_ARGV(program)});
    assert_int_equal(tally.status, LP_UNSUPPORTED);
    assert_contains(tally.error.message, is_riscv ? "(vector)" : "(SVE)");
    assert_contains(tally.error.message, "inner");
    assert_contains(tally.error.message, "main");
    assert_contains(tally.error.message, "-march=");
}

static void a_missing_sysroot_is_explained(void **state)
{
    lp_test_result result =
        lp_test_shell("LONGPOLE_SYSROOT='%s' \"$LONGPOLE\" run -- '%s'", lp_test_folder("empty"),
                      lp_test_build(*state, "examples/sort.c", ""));
    assert_contains(assert_exits(result, 1).err, "set LONGPOLE_SYSROOT");
}

static void unicorn_and_the_gpl_3_libraries_are_in_different_executables(LP_UNUSED_STATE)
{
    const char *runner = assert_exits(LP_RUN("ldd", LP_BINARY "-unicorn"), 0).out;
    assert_contains(runner, "libunicorn");
    assert_null(strstr(runner, "libgsl"));
    assert_null(strstr(runner, "libigraph"));
    assert_null(strstr(assert_exits(LP_RUN("ldd", LP_BINARY), 0).out, "libunicorn"));
}

#define ON_BOTH(test) LP_ON(riscv, test), LP_ON(aarch64, test)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(the_examples_give_the_output_of_qemu),
        ON_BOTH(threads_signals_forks_and_libraries_work_as_in_qemu),
        ON_BOTH(floating_point_results_and_flags_are_those_of_qemu),
        ON_BOTH(a_thread_that_spins_lets_the_others_run),
        LP_ON(x86, a_thread_that_spins_lets_the_others_run),
        ON_BOTH(checkpoints_give_the_flows_of_a_whole_run),
        LP_ON(riscv, freestanding_programs_run_as_many_instructions_as_in_qemu),
        ON_BOTH(a_fork_down_the_correct_path_sees_what_then_happens),
        ON_BOTH(a_report_names_functions_and_the_simulator_agrees_with_it),
        ON_BOTH(an_extension_that_cannot_be_run_is_named_with_its_callers),
        LP_ON(riscv, a_missing_sysroot_is_explained),
        cmocka_unit_test(unicorn_and_the_gpl_3_libraries_are_in_different_executables)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
