#include "base/alloc.h"
#include "base/file.h"
#include "engine/calibrate/stopwatch.h"
#include "sim/core/execution.h"
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = LP_PROBE_PAGE_BYTES, CODE_ADDRESS = 0x400000, MEMORY_ADDRESS = 0x1000000 };
enum { SCRATCH_ADDRESS = MEMORY_ADDRESS - LP_PROBE_SCRATCH_BYTES };
/* Beyond so many lines, memory is meant to miss, and only its page table is warmed. */
enum {
    MOST_WARM_LINES = 1 << 20,
    PAGE_TABLE_LOADS = 1 << 15,
    WARM_LAPS = 2,
    WARM_INSTRUCTIONS = 1000
};

typedef struct {
    Elf64_Ehdr header;
    Elf64_Phdr segments[2];
} program_start;

static program_start describe_program(size_t code_bytes, size_t file_bytes, size_t data_bytes)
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
         {PT_LOAD, PF_R | PF_W, PAGE + code_bytes, SCRATCH_ADDRESS, SCRATCH_ADDRESS, file_bytes,
          data_bytes, PAGE}}};
}

/* The first line passes the arguments, with no end of iterations, and runs into the trial's code.
 */
static void write_entry(uint8_t *code, uint64_t state)
{
    enum { WIDE = 0x48, TO_RDX = 0xba, TO_RSI = 0xbe, TO_RDI = 0xbf, NOP = 0x90 };
    const uint8_t moves[] = {TO_RDI, TO_RSI, TO_RDX};
    const uint64_t values[] = {UINT64_MAX, state, SCRATCH_ADDRESS};
    memset(code, NOP, LP_PROBE_LINE_BYTES);
    for (size_t i = 0; i < sizeof moves; i++) {
        *code++ = WIDE;
        *code++ = moves[i];
        code = mempcpy(code, &values[i], sizeof values[i]);
    }
}

static lp_status write_program(const lp_probe_trial *trial, const char *path, lp_error *err)
{
    size_t code_bytes = (lp_trial_write_code(trial, NULL) / PAGE + 2) * PAGE;
    size_t data_bytes = LP_PROBE_SCRATCH_BYTES + lp_trial_memory_bytes(trial);
    size_t file_bytes = trial->memory.is_circle ? data_bytes : LP_PROBE_SCRATCH_BYTES;
    size_t size = PAGE + code_bytes + file_bytes;
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRWXU);
    /* With its blocks reserved, a full disk cannot turn into a fault in the mapping. */
    uint8_t *image = fd >= 0 && posix_fallocate(fd, 0, (off_t)size) == 0
                         ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                         : MAP_FAILED;
    if (fd >= 0) close(fd);
    if (image == MAP_FAILED) return lp_fail(err, LP_SYSTEM, "cannot write a probe to %s", path);
    uint8_t *scratch = image + PAGE + code_bytes;
    *(program_start *)image = describe_program(code_bytes, file_bytes, data_bytes);
    write_entry(image + PAGE, lp_trial_fill(trial, scratch + LP_PROBE_SCRATCH_BYTES, MEMORY_ADDRESS,
                                            (uint64_t *)scratch));
    lp_trial_write_code(trial, image + PAGE + LP_PROBE_LINE_BYTES);
    munmap(image, size);
    return LP_OK;
}

static lp_status simulate(char *path, const lp_probe_trial *trial, const lp_scenario *scenario,
                          double *out, lp_error *err)
{
    double each = lp_trial_instructions(trial);
    uint64_t lines =
        trial->memory.lines <= MOST_WARM_LINES ? trial->memory.lines : PAGE_TABLE_LOADS;
    uint64_t lap = lines / trial->parts->operations + 1;
    lp_region region = {.warmup = (uint64_t)(each * (double)(WARM_LAPS * lap)) + WARM_INSTRUCTIONS,
                        .count = (uint64_t)(each * (double)trial->iterations)};
    lp_execution execution = {
        .program = &(lp_program){.argv = (char *[]){path, NULL}, .stop = true}, .region = &region};
    lp_scenario paged = *scenario;
    paged.machine.tlb_page = trial->memory.small_pages ? PAGE : LP_HUGE_PAGE_BYTES;
    /* On the host, the memory has been touched before. */
    paged.machine.latency[LP_OP_KERNEL_FAULT] = paged.machine.latency[LP_OP_KERNEL_COPY] = 0;
    lp_sim_counters counters;
    lp_source_facts facts = {0};
    lp_status status =
        lp_simulate_program(&execution, &paged, &(lp_sim_options){0}, &counters, &facts, err);
    if (status == LP_OK && facts.interrupted) status = lp_fail(err, LP_INTERRUPTED, "interrupted");
    lp_source_facts_free(&facts);
    if (status == LP_OK)
        *out = (double)counters.cycles / (double)(trial->iterations * trial->parts->operations);
    return status;
}

lp_status lp_time_in_simulator(const lp_scenario *scenario, const lp_probe_trial *trial,
                               double *out, lp_error *err)
{
    char *folder;
    lp_status status = lp_temporary_folder(&folder, err);
    if (status != LP_OK) return status;
    char *path = lp_format("%s/probe", folder);
    if ((status = write_program(trial, path, err)) == LP_OK)
        status = simulate(path, trial, scenario, out, err);
    lp_remove_tree(folder);
    free(path);
    free(folder);
    return status;
}
