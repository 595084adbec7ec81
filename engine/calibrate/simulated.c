#include "base/alloc.h"
#include "base/file.h"
#include "engine/calibrate/stopwatch.h"
#include "sim/core/execution.h"
#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { PAGE = 4096, CODE_ADDRESS = 0x400000, DATA_ADDRESS = CODE_ADDRESS + LP_PROBE_DATA_OFFSET };
enum { CIRCLE_ADDRESS = DATA_ADDRESS + PAGE, WARM_LAPS = 2, WARM_ITERATIONS = 4 };

typedef struct {
    Elf64_Ehdr header;
    Elf64_Phdr segments[2];
} program_start;

static program_start describe_program(size_t code_bytes, size_t data_bytes)
{
    return (program_start){
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
         .e_type = ET_EXEC,
         .e_machine = EM_X86_64,
         .e_version = EV_CURRENT,
         .e_entry = CODE_ADDRESS,
         .e_phoff = offsetof(program_start, segments),
         .e_ehsize = sizeof(Elf64_Ehdr),
         .e_phentsize = sizeof(Elf64_Phdr),
         .e_phnum = 2},
        {{PT_LOAD, PF_R | PF_X, PAGE, CODE_ADDRESS, CODE_ADDRESS, code_bytes, code_bytes, PAGE},
         {PT_LOAD, PF_R, PAGE + code_bytes, DATA_ADDRESS, DATA_ADDRESS, data_bytes, data_bytes,
          PAGE}}};
}

static lp_status write_program(const lp_probes *probes, const lp_probe_trial *trial,
                               const char *path, lp_error *err)
{
    size_t used = (size_t)(probes->end - probes->begin), code_bytes = (used / PAGE + 1) * PAGE;
    size_t data_bytes = PAGE + trial->circle_bytes, size = PAGE + code_bytes + data_bytes;
    uint8_t *image = lp_alloc(size, 1);
    *(program_start *)image = describe_program(code_bytes, data_bytes);
    memcpy(image + PAGE, probes->begin, used);
    uint64_t *data = (uint64_t *)(image + PAGE + code_bytes);
    data[0] = (uintptr_t)trial->probe.code - (uintptr_t)probes->begin;
    data[1] = trial->circle_bytes ? CIRCLE_ADDRESS : trial->state;
    if (trial->circle_bytes)
        lp_probe_link_lines(data + PAGE / sizeof *data, trial->circle_bytes, CIRCLE_ADDRESS);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(image, 1, size, file) == size;
    if (file) written &= fclose(file) == 0;
    free(image);
    return written && chmod(path, S_IRWXU) == 0 ? LP_OK
                                                : lp_fail_errno(err, "cannot write %s", path);
}

static lp_status simulate(char *path, const lp_probe_trial *trial, const lp_scenario *scenario,
                          lp_probe_time *out, lp_error *err)
{
    enum { LOOP_INSTRUCTIONS = 2 };
    /* A toss that is not 0 runs its nop half of the time. */
    uint64_t each = LP_PROBE_OPERATIONS * trial->probe.instructions + LOOP_INSTRUCTIONS +
                    (trial->state ? LP_PROBE_OPERATIONS / 2 : 0);
    uint64_t lap = trial->circle_bytes / LP_PROBE_LINE_BYTES / LP_PROBE_OPERATIONS + 1;
    lp_region region = {.warmup = (WARM_LAPS * lap + WARM_ITERATIONS) * each,
                        .count = trial->iterations * each};
    lp_execution execution = {
        .program = &(lp_program){.argv = (char *[]){path, NULL}, .stop = true}, .region = &region};
    lp_scenario with_huge_pages = *scenario;
    with_huge_pages.machine.tlb_page = LP_HUGE_PAGE_BYTES;
    lp_sim_counters counters;
    lp_source_facts facts = {0};
    lp_status status = lp_simulate_program(&execution, &with_huge_pages, &(lp_sim_options){0},
                                           &counters, &facts, err);
    if (status == LP_OK && facts.interrupted) status = lp_fail(err, LP_INTERRUPTED, "interrupted");
    lp_source_facts_free(&facts);
    if (status != LP_OK) return status;
    out->cycles = (double)counters.cycles / (double)(trial->iterations * LP_PROBE_OPERATIONS);
    out->nanoseconds = out->cycles / scenario->machine.core_frequency;
    return LP_OK;
}

lp_status lp_time_in_simulator(const lp_probes *probes, const lp_probe_trial *trial,
                               const lp_scenario *scenario, lp_probe_time *out, lp_error *err)
{
    char *folder;
    lp_status status = lp_temporary_folder(&folder, err);
    if (status != LP_OK) return status;
    char *path = lp_format("%s/probe", folder);
    if ((status = write_program(probes, trial, path, err)) == LP_OK)
        status = simulate(path, trial, scenario, out, err);
    lp_remove_tree(folder);
    free(path);
    free(folder);
    return status;
}
