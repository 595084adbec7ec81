#include "sim/guest/stacks.h"
#include "base/symbols/symbols.h"
#include <elfutils/libdwfl.h>

enum { ANY_PID = 1 }; /* The unwinder only hands it back. */

typedef struct {
    const lp_memory *memory;
    uint64_t pc, registers[LP_MAX_DWARF_REGISTERS];
    unsigned register_count;
    uint64_t *pcs;
    size_t count, capacity;
} unwinding;

static void read_registers(lp_linux *kernel, uint32_t thread, unwinding *self)
{
    lp_engine *engine = kernel->engine;
    engine->save(engine, lp_current_thread(kernel)->registers);
    engine->restore(engine, kernel->threads.items[thread].registers);
    self->register_count = engine->dwarf_registers(engine, self->registers);
    self->pc = engine->get(engine, LP_ABI_PC);
    engine->restore(engine, lp_current_thread(kernel)->registers);
}

static pid_t only_thread(Dwfl *dwfl, void *context, void **thread_context)
{
    (void)dwfl;
    bool is_first = !*thread_context;
    *thread_context = context;
    return is_first ? ANY_PID : 0;
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    (void)dwfl;
    return lp_memory_read(((const unwinding *)context)->memory, address, word, sizeof *word);
}

static bool give_registers(Dwfl_Thread *thread, void *context)
{
    const unwinding *self = context;
    dwfl_thread_state_register_pc(thread, self->pc);
    return dwfl_thread_state_registers(thread, 0, self->register_count, self->registers);
}

static int note_frame(Dwfl_Frame *frame, void *context)
{
    unwinding *self = context;
    Dwarf_Addr pc;
    if (self->count == self->capacity || !dwfl_frame_pc(frame, &pc, NULL)) return DWARF_CB_ABORT;
    self->pcs[self->count++] = pc - 1;
    return DWARF_CB_OK;
}

static int no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                         const char *path, const char *link, GElf_Word crc, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)path, (void)link, (void)crc,
        (void)found;
    return -1;
}

static void report_files(const lp_memory *memory, Dwfl *dwfl)
{
    for (size_t i = 0; i < memory->areas.count; i++) {
        const lp_area *area = &memory->areas.items[i];
        lp_elf *elf = lp_area_is_fixed_code(area) ? lp_elf_open(area->path) : NULL;
        uint64_t address;
        if (elf && lp_elf_address_of_offset(elf, area->offset, &address))
            dwfl_report_elf(dwfl, area->path, area->path, -1, area->start - address, true);
        lp_elf_close(elf);
    }
    dwfl_report_end(dwfl, NULL, NULL);
}

size_t lp_thread_stack(lp_linux *kernel, uint32_t thread, uint64_t *pcs, size_t capacity)
{
    static const Dwfl_Callbacks files = {.find_debuginfo = no_debug_file};
    static const Dwfl_Thread_Callbacks threads = {.next_thread = only_thread,
                                                  .memory_read = read_word,
                                                  .set_initial_registers = give_registers};
    unwinding self = {.memory = &kernel->memory, .pcs = pcs, .capacity = capacity};
    read_registers(kernel, thread, &self);
    Dwfl *dwfl = dwfl_begin(&files);
    if (!dwfl) lp_out_of_memory(0);
    report_files(&kernel->memory, dwfl);
    if (dwfl_attach_state(dwfl, NULL, ANY_PID, &threads, &self))
        dwfl_getthread_frames(dwfl, ANY_PID, note_frame, &self);
    dwfl_end(dwfl);
    if (!self.count) pcs[self.count++] = self.pc - 1;
    return self.count;
}
