/* What a replay must know before it starts, though the recording knows it only at its end. */
#include "base/hash.h"
#include "sim/guest/linux/kernel.h"

uint64_t lp_linux_digest(const lp_linux *kernel)
{
    lp_engine *engine = kernel->engine;
    uint64_t registers[LP_MAX_DWARF_REGISTERS];
    uint64_t digest = lp_mix(kernel->task.clock) + engine->get(engine, LP_ABI_PC);
    for (unsigned i = engine->dwarf_registers(engine, registers); i-- > 0;)
        if (!(kernel->isa->unsteady_registers >> i & 1)) digest = lp_mix(digest) + registers[i];
    return digest;
}

static void log_copied_files(lp_log *log, lp_map *copied)
{
    uint64_t count = copied->count;
    LP_LOG_VALUE(log, count);
    for (size_t i = 0, slot = 0; i < count && !log->diverged; i++) {
        uint64_t number = 0;
        if (log->output) {
            while (!copied->entries[slot].used) slot++;
            number = copied->entries[slot++].key;
        }
        LP_LOG_VALUE(log, number);
        if (log->input) lp_map_at(copied, number);
    }
}

static void log_bus_errors(lp_linux *kernel)
{
    uint64_t count = kernel->bus_errors.count;
    LP_LOG_VALUE(&kernel->log, count);
    for (size_t i = 0; i < count && !kernel->log.diverged; i++) {
        if (i == kernel->bus_errors.count) LP_PUSH(kernel->bus_errors, (lp_bus_error){0});
        LP_LOG_VALUE(&kernel->log, kernel->bus_errors.items[i]);
    }
}

void lp_log_summary(lp_linux *kernel)
{
    lp_log *log = &kernel->log;
    if (!lp_log_is_on(log) || log->is_version_2) return;
    uint64_t position = lp_log_begin_summary(log);
    LP_LOG_VALUE(log, kernel->ending);
    log_copied_files(log, &kernel->stand_ins.copied);
    log_bus_errors(kernel);
    lp_log_read_files(log, &kernel->reads);
    if (lp_log_summary_goes_on(log)) lp_log_named_functions(log, &kernel->functions);
    if (lp_log_summary_goes_on(log)) lp_log_read_setting(log, &kernel->reads);
    uint8_t announces_avx512 = kernel->host.announces_avx512;
    if (lp_log_summary_goes_on(log)) LP_LOG_VALUE(log, announces_avx512);
    kernel->host.announces_avx512 = announces_avx512;
    lp_log_end_summary(log, position);
}

lp_status lp_reads_load(const char *log_path, lp_reads *reads, lp_error *err)
{
    lp_linux *kernel = LP_NEW(lp_linux);
    lp_status status = lp_log_replay(&kernel->log, log_path, err);
    if (status == LP_OK) lp_log_summary(kernel);
    if (status == LP_OK) status = lp_log_check(&kernel->log, err);
    *reads = kernel->reads;
    lp_log_close(&kernel->log);
    lp_map_free(&kernel->stand_ins.copied);
    free(kernel->bus_errors.items);
    lp_named_functions_free(&kernel->functions);
    free(kernel);
    return status;
}
