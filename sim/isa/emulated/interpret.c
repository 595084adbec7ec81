/* Each mispredicted branch would cost two turns of the runner's, and the predictor turns a wrong
 * path at nearly every branch. So steps interpret the commonest instructions here, and the runner
 * does the rest. */
#include "sim/isa/emulated/private.h"
#include "sim/isa/fields.h"
#include <sys/mman.h>

/* `recent` is the area that last passed, which the next access is likely to share. */
static bool allows(const lp_memory *memory, lp_address_range *recent, uint64_t address,
                   uint64_t size, int protection)
{
    if (lp_range_holds(*recent, address, size)) return true;
    const lp_area *area = lp_memory_area(memory, address);
    if (!area || area->shared || !(area->protection & protection)) return false;
    *recent = (lp_address_range){area->start, area->end};
    return lp_range_holds(*recent, address, size);
}

/* NULL for one that the runner must judge. */
static lp_known_instruction *fetch(lp_emulated_engine *engine)
{
    const lp_cpu *cpu = engine->abi->cpu;
    uint64_t pc = engine->state.pc;
    uint32_t word;
    if (pc & (cpu->code_alignment - 1U) ||
        !allows(engine->base.host.memory, &engine->executable, pc, sizeof word, PROT_EXEC))
        return NULL;
    memcpy(&word, lp_guest_pointer(pc), sizeof word);
    lp_known_instruction *known = lp_emulated_recent(engine, pc);
    if (known->pc != pc ||
        known->word != lp_word_at((const uint8_t *)&word, known->outline.length)) {
        lp_outline outline = cpu->outline(pc, word);
        if (outline.treatment != LP_CPU_BY_EMULATOR) return NULL;
        known = lp_emulated_learn(engine, pc, lp_word_at((const uint8_t *)&word, outline.length));
    }
    return known->outline.treatment == LP_CPU_BY_EMULATOR ? known : NULL;
}

/* The interpreter knows nothing of reserved encodings or of alignment, which only the correct path
 * must get right. So there it takes an encoding only once Unicorn has executed it. */
static bool cannot_trap(lp_emulated_engine *engine, lp_known_instruction *known, uint64_t address)
{
    const lp_cpu_access *access = &known->outline.access;
    if (!known->is_valid) known->is_valid = lp_map_find(&engine->valid_words, known->word);
    return known->is_valid && !(access->aligned && address % access->bytes);
}

/* False, with no effect, for an instruction that the runner must execute. */
static bool interpret_one(lp_emulated_engine *engine, lp_run *run, bool *goes_on)
{
    lp_known_instruction *known = fetch(engine);
    if (!known) return false;
    const lp_cpu_access *access = &known->outline.access;
    uint64_t address = access->bytes ? lp_cpu_address_in(access, &engine->state) : 0;
    uint8_t *memory = lp_guest_pointer(address);
    if (!engine->forks.count && !cannot_trap(engine, known, address)) return false;
    if (access->bytes && !access->hint &&
        !allows(engine->base.host.memory, &engine->accessible[access->writes], address,
                access->bytes, access->writes ? PROT_WRITE : PROT_READ))
        return false;
    if (access->writes && engine->forks.count)
        lp_emulated_keep(engine, address, memory, access->bytes);
    if (!engine->abi->cpu->interpret(&engine->state, &known->outline, memory)) return false;
    *goes_on = lp_emulated_give(engine, known, address, memory, run);
    return true;
}

bool lp_emulated_interpret(lp_emulated_engine *engine, uint64_t limit, lp_run *run)
{
    const lp_engine_host *host = &engine->base.host;
    const bool has_stops = host->stops->count && !engine->forks.count;
    lp_emulated_settle(engine);
    if (engine->areas_version != host->memory->version) {
        engine->areas_version = host->memory->version;
        engine->executable = engine->accessible[0] = engine->accessible[1] = (lp_address_range){0};
    }
    for (bool goes_on = true; goes_on && run->count < limit;) {
        if (!interpret_one(engine, run, &goes_on)) return false;
        if (has_stops && lp_map_find(host->stops, engine->state.pc)) break;
    }
    return true;
}
