#include "sim/isa/emulated/runner/emulator.h"
#include "sim/guest/memory.h"
#include <string.h>

static void add_register(lp_emulator *emulator, int number, void *place)
{
    emulator->numbers[emulator->count] = number;
    emulator->places[emulator->count++] = place;
}

static void list_registers(lp_emulator *emulator, const lp_unicorn_target *target)
{
    lp_cpu_state *state = &emulator->state;
    for (unsigned i = 0; i < LP_CPU_REGISTERS; i++)
        add_register(emulator, target->general(i), &state->general[i]);
    for (int i = 0; i < LP_CPU_REGISTERS; i++)
        add_register(emulator, target->first_vector + i, state->vectors[i]);
    for (unsigned i = 0; i < LP_CPU_STATUS_REGISTERS && target->status[i]; i++)
        add_register(emulator, target->status[i], &state->status[i]);
}

static bool note_lost(uc_engine *unicorn, uc_mem_type type, uint64_t address, int size,
                      int64_t value, void *context)
{
    (void)unicorn, (void)type, (void)size, (void)value;
    ((lp_emulator *)context)->lost_pc = address;
    return false;
}

/* Each mapping makes the next one slower, so there are only two. */
static uc_err map_range(uc_engine *unicorn, uint64_t start, uint64_t end)
{
    return uc_mem_map_ptr(unicorn, start, end - start, UC_PROT_ALL, lp_guest_pointer(start));
}

bool lp_emulator_open(lp_emulator *emulator, const lp_unicorn_target *target, uc_cb_hookcode_t hook,
                      void *context)
{
    *emulator = (lp_emulator){0};
    list_registers(emulator, target);
    if (uc_open(target->architecture, target->mode, &emulator->unicorn) != UC_ERR_OK) return false;
    uc_engine *unicorn = emulator->unicorn;
    uc_hook added;
    return !uc_ctl_set_cpu_model(unicorn, target->model) && !uc_ctl_exits_enable(unicorn) &&
           !uc_reg_write(unicorn, target->enabling_register, &target->enabling_value) &&
           !uc_reg_write_batch(unicorn, emulator->numbers, emulator->places, emulator->count) &&
           !map_range(unicorn, LP_LOW_START, LP_LOW_END) &&
           !map_range(unicorn, LP_FILES_START, LP_HIGH_END) &&
           !uc_hook_add(unicorn, &added, UC_HOOK_CODE, hook, context, 1, 0) &&
           !uc_hook_add(unicorn, &added, UC_HOOK_MEM_FETCH_UNMAPPED, note_lost, emulator, 1, 0);
}

void lp_emulator_close(lp_emulator *emulator)
{
    if (emulator->unicorn) uc_close(emulator->unicorn);
    emulator->unicorn = NULL;
}

static void write_changed_registers(lp_emulator *emulator, const lp_cpu_state *state)
{
    for (int i = 0; i < emulator->count; i++) {
        const uint64_t *held = emulator->places[i];
        const uint64_t *wanted = state->general + (held - emulator->state.general);
        bool vector = i / LP_CPU_REGISTERS == 1;
        if (held[0] != wanted[0] || (vector && held[1] != wanted[1]))
            uc_reg_write(emulator->unicorn, emulator->numbers[i], wanted);
    }
    emulator->state = *state;
}

lp_emulator_end lp_emulator_run(lp_emulator *emulator, lp_cpu_state *state)
{
    write_changed_registers(emulator, state);
    uc_err error = uc_emu_start(emulator->unicorn, state->pc, 0, 0, 0);
    uc_reg_read_batch(emulator->unicorn, emulator->numbers, emulator->places, emulator->count);
    *state = emulator->state;
    if (error == UC_ERR_FETCH_UNMAPPED) return LP_EMULATOR_LOST;
    return error == UC_ERR_OK ? LP_EMULATOR_STOPPED : LP_EMULATOR_FAILED;
}

void lp_emulator_forget(lp_emulator *emulator, uint64_t pc)
{
    uc_ctl_remove_cache(emulator->unicorn, pc, pc + sizeof(uint32_t));
}
