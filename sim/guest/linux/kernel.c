/* Setting up and taking down the kernel. */
#include "sim/guest/backing.h"
#include "sim/guest/linux/calls.h"
#include "sim/guest/linux/loader.h"
#include <elf.h>
#include <unistd.h>

void lp_linux_open(lp_linux *kernel)
{
    kernel->files = LP_NEW_ARRAY(lp_file, LP_MAX_FILES);
    kernel->executable_fd = kernel->vfork_fd = -1;
    kernel->host.memory = &kernel->memory;
    kernel->host.clock = &kernel->task.clock;
    kernel->host.cpu = &kernel->task.cpu;
    kernel->host.log = &kernel->log;
    kernel->host.random = lp_instruction_random;
    kernel->host.kernel = kernel;
    LP_PUSH(kernel->threads, (lp_thread){0});
    lp_host_signals_watch(kernel);
}

const lp_isa *lp_isa_of(uint16_t elf_machine)
{
    const lp_isa *const *isa = lp_engines;
    while (*isa && (*isa)->elf_machine != elf_machine) isa++;
    return *isa;
}

lp_status lp_linux_start_engine(lp_linux *kernel, uint16_t elf_machine, lp_error *err)
{
    kernel->isa = lp_isa_of(elf_machine);
    if (!kernel->isa && elf_machine == EM_X86_64)
        return lp_fail(err, LP_UNSUPPORTED,
                       "an x86-64 program needs an x86-64 host; record it on one, or rebuild it "
                       "for AArch64 or RV64GC");
    if (!kernel->isa)
        return lp_fail(err, LP_UNSUPPORTED,
                       "it is built for an instruction set (ELF machine %u) that Longpole cannot "
                       "run here; rebuild it for x86-64, AArch64 or RV64GC",
                       elf_machine);
    if (kernel->isa->needs_backing) {
        int backing = lp_backing_new();
        if (backing < 0) return lp_fail_errno(err, "cannot make a file for its memory");
        lp_memory_adopt_backing(&kernel->memory, backing);
    }
    return kernel->isa->new_engine(kernel->isa->abi, &kernel->host, &kernel->engine, err);
}

lp_status lp_linux_load(lp_linux *kernel, const lp_program *program, lp_error *err)
{
    if (!program->argv || !program->argv[0])
        return lp_fail(err, LP_BAD_USAGE, "no program was named");
    kernel->stops = program->stop;
    kernel->host.lacks_avx512 = program->lacks_avx512;
#ifdef __x86_64__
    kernel->host.announces_avx512 = program->announces_avx512 &&
                                    !lp_log_is_replaying(&kernel->log) &&
                                    __builtin_cpu_supports("avx512bw");
#endif
    if (lp_log_is_replaying(&kernel->log))
        lp_log_summary(kernel);
    else if (program->logs_reads || program->read_list)
        lp_reads_begin(&kernel->reads, program->environment ? program->environment : environ);
    lp_identity_choose(kernel, program);
    lp_limits_inherit(kernel);
    lp_host_signals_inherit(kernel);
    if (!lp_log_is_replaying(&kernel->log)) {
        lp_relatives_found(kernel);
        lp_files_inherit(kernel, program);
    }
    return lp_load_program(kernel, program, err);
}

void lp_linux_close(lp_linux *kernel)
{
    if (kernel->engine) kernel->engine->release(kernel->engine);
    lp_files_close(kernel, false);
    if (kernel->executable_fd >= 0) close(kernel->executable_fd);
    if (kernel->signal_fd >= 0) close(kernel->signal_fd);
    lp_memory_release(&kernel->memory);
    lp_log_close(&kernel->log);
    free(kernel->threads.items);
    free(kernel->modules.items);
    free(kernel->rules.items);
    free(kernel->costs.items);
    lp_pages_free(&kernel->pages);
    free(kernel->queued_signals.items);
    lp_names_free(&kernel->warnings);
    lp_stand_ins_free(&kernel->stand_ins);
    free(kernel->bus_errors.items);
    lp_named_functions_free(&kernel->functions);
    lp_reads_free(&kernel->reads);
    free(kernel->files);
    lp_names_free(&kernel->proc_paths);
    free(kernel->mapped_files.items);
    free(kernel->relatives.items);
    free(kernel->effects.items);
    free(kernel->changed);
    free(kernel->awaited.items);
    free(kernel->outputs.items);
}
