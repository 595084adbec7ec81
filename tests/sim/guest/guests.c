#include "tests/sim/guest/guests.h"
#include "base/hash.h"
#include "base/text.h"
#include "scenarios/set.h"
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

const char *lp_test_guest(const char *file_name, const char *flags)
{
    const char *program = lp_test_path(lp_test_format("%s.out", file_name));
    if (lp_test_exists(program)) return program;
    const char *compiler = "cc -O2 -D_GNU_SOURCE -I'" LP_SOURCE_DIR "/include'";
    if (lp_ends_with(file_name, ".cc")) compiler = "c++ -O1";
    if (lp_ends_with(file_name, ".rs")) compiler = "rustc -O";
    assert_exits(lp_test_shell("%s -g -o '%s' '%s/tests/sim/guest/programs/%s' %s", compiler,
                               program, LP_SOURCE_DIR, file_name, flags),
                 0);
    return program;
}

const char *lp_test_guest_for(const char *machine, const char *file_name)
{
    const char *compiler = lp_test_format("%s-linux-gnu-gcc", machine);
    const char *program = lp_test_path(lp_test_format("%s.%s", file_name, machine));
    lp_test_need(compiler);
    if (!lp_test_exists(program))
        assert_exits(lp_test_shell(
                         "%s -O2 -w -D_GNU_SOURCE -static -o '%s' '%s/tests/sim/guest/programs/%s'",
                         compiler, program, LP_SOURCE_DIR, file_name),
                     0);
    return program;
}

void lp_assert_runs_natively(const char *region, const char *line)
{
    const char *recording = lp_test_path("native.mfir");
    lp_test_result native = lp_test_shell("RUN=; %s", line);
    lp_test_result guest =
        lp_test_shell("record() { \"$LONGPOLE\" record --functional --set branch.predictor=gshare "
                      "--set wrong_path.depth=32 -o '%s' %s -- \"$@\"; }; RUN=record; %s",
                      recording, region, line);
    assert_exits(guest, 0);
    assert_true(native.out_size > 0);
    assert_int_equal(guest.out_size, native.out_size);
    assert_memory_equal(guest.out, native.out, native.out_size);
    json_t *info = LP_LONGPOLE_JSON("info", "--format", "json", recording);
    assert_int_equal(lp_test_number(info, "exit_status"), native.status);
}

static void mix_in(lp_test_tally *tally, uint64_t word)
{
    tally->digest = lp_mix(tally->digest + word + 1);
}

static void add_flow(lp_test_tally *tally, const lp_batch *batch, lp_cursor at,
                     const lp_instruction *instruction)
{
    if (lp_is_pseudo_instruction(instruction)) return;
    if (batch->flags[at.flow] & LP_FLOW_WRONG_PATH) {
        tally->wrong_path_flows++;
        return;
    }
    if (!(instruction->flags & LP_INSTRUCTION_CONTINUATION))
        ++*(batch->warmup ? &tally->warmup : &tally->instructions);
    for (unsigned i = 0; i < instruction->uop_count; i++) {
        tally->loads += instruction->uops[i].op_class == LP_OP_LOAD;
        tally->stores += instruction->uops[i].op_class == LP_OP_STORE;
    }
    mix_in(tally, instruction->pc * 2 + (batch->flags[at.flow] & LP_FLOW_TAKEN));
    for (unsigned i = 0; i < instruction->access_count; i++) {
        mix_in(tally, batch->addresses[at.access + i]);
        if (batch->values) mix_in(tally, batch->values[at.access + i]);
    }
    if (instruction->branch) mix_in(tally, batch->targets[at.branch]);
}

static void read_flows(lp_source *source, const lp_test_job *job, lp_test_tally *tally)
{
    const lp_batch *batch;
    while ((tally->status = lp_source_next(source, &batch, &tally->error)) == LP_OK && batch) {
        lp_cursor at = {0};
        while (at.flow < batch->count) {
            const lp_instruction *instruction =
                lp_code_at(source->code, batch->instructions[at.flow]);
            add_flow(tally, batch, at, instruction);
            if (job->visit && (job->visits_pseudo || !lp_is_pseudo_instruction(instruction)))
                job->visit(job->context, instruction, batch->flags[at.flow],
                           batch->addresses + at.access,
                           batch->values ? batch->values + at.access : NULL);
            lp_cursor_step(&at, instruction);
        }
        assert_int_equal(at.access, batch->access_count);
        assert_int_equal(at.branch, batch->branch_count);
    }
    const lp_source_facts *facts = &source->facts;
    tally->exit_status = facts->exited ? facts->exit_status : -1;
    tally->ran_on = facts->ran_on;
    tally->interrupted = facts->interrupted;
    tally->repeatable = facts->repeatable;
    tally->warnings = "";
    for (size_t i = 0; i < facts->warnings.texts.count; i++)
        tally->warnings = lp_test_format("%s%s\n", tally->warnings, facts->warnings.texts.items[i]);
    tally->threads = facts->threads.count;
    for (size_t i = 0; i < facts->threads.count; i++)
        if (facts->threads.items[i].measured) tally->measured_thread = i;
}

lp_test_tally lp_test_tally_of(lp_test_job job)
{
    lp_test_tally tally = {0};
    lp_machine machine;
    assert_ok(lp_machine_load("golden-cove", &machine, &tally.error), &tally.error);

    const char *output = lp_test_path("guest-output");
    fflush(stdout);
    int ours = dup(STDOUT_FILENO), file = open(output, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(file, STDOUT_FILENO);
    lp_source *source = NULL;
    lp_program program = {.argv = job.argv,
                          .repeatable = !job.varies,
                          .variant = job.variant,
                          .stop = job.stop,
                          .announces_avx512 = job.announces_avx512,
                          .lacks_avx512 = job.lacks_avx512};
    tally.status =
        lp_program_open(&program, &machine, &job.region, &job.options, &source, &tally.error);
    dup2(ours, STDOUT_FILENO);
    close(ours);
    close(file);

    if (source) read_flows(source, &job, &tally);
    lp_source_close(source);
    tally.output = lp_test_read(output, NULL);
    return tally;
}

lp_test_tally lp_test_count(lp_test_job job)
{
    lp_test_tally tally = lp_test_tally_of(job);
    assert_ok(tally.status, &tally.error);
    return tally;
}
