/* Turns executed instructions into the flows of a run. */
#include "sim/isa/emulated/private.h"
#include "sim/isa/fields.h"
#include <sys/mman.h>

enum {
    DECODED_BYTES = 8, /* An instruction, and the next one that it may fuse with. */
    MAX_INSTRUCTION_ACCESSES = 4
};
_Static_assert(LP_RUN_MAX_ACCESSES >= LP_RUN_MAX_FLOWS * MAX_INSTRUCTION_ACCESSES,
               "a run has room");

void lp_emulated_decode(const lp_emulated_engine *engine, uint64_t pc, uint32_t word,
                        lp_decoded *decoded)
{
    uint8_t bytes[DECODED_BYTES];
    uint64_t size = lp_memory_extent(engine->base.host.memory, pc, DECODED_BYTES, PROT_EXEC);
    lp_memory_read(engine->base.host.memory, pc, bytes, size);
    if (word) memcpy(bytes, &word, engine->abi->cpu->outline(pc, word).length);
    engine->abi->decode(pc, bytes, size, decoded);
}

lp_known_instruction *lp_emulated_learn(lp_emulated_engine *engine, uint64_t pc, uint32_t word)
{
    lp_known_instruction *recent = lp_emulated_recent(engine, pc);
    if (recent->pc == pc && recent->word == word) return recent;
    uint64_t *entry = lp_map_at(&engine->ids, pc);
    if (*entry >> 32 != word) { /* No instruction is zero. */
        lp_decoded decoded;
        lp_emulated_decode(engine, pc, word, &decoded);
        *entry = (uint64_t)word << 32 | lp_code_add(engine->base.host.code, &decoded.instruction);
    }
    *recent = (lp_known_instruction){.pc = pc,
                                     .word = word,
                                     .id = (uint32_t)*entry,
                                     .outline = engine->abi->cpu->outline(pc, word)};
    return recent;
}

/* The loads of an instruction cover its range in order, and so do its stores. */
static void give_accesses(lp_emulated_engine *engine, const lp_instruction *flow, uint64_t address,
                          const uint8_t *contents, lp_run *run)
{
    uint64_t loaded = 0, stored = 0;
    for (const lp_uop *uop = flow->uops; uop < flow->uops + flow->uop_count; uop++) {
        if (!lp_uop_accesses_memory(uop)) continue;
        uint64_t *offset = uop->op_class == LP_OP_LOAD ? &loaded : &stored, value = 0;
        if (engine->base.host.values && offset == &loaded && !(uop->flags & LP_UOP_PREFETCH))
            memcpy(&value, contents + loaded, LP_MIN(uop->access_bytes, sizeof value));
        engine->values[run->access_count] = value;
        engine->addresses[run->access_count++] = address + *offset;
        *offset += uop->access_bytes;
    }
}

bool lp_emulated_give(lp_emulated_engine *engine, const lp_known_instruction *known,
                      uint64_t address, const uint8_t *contents, lp_run *run)
{
    const lp_outline *outline = &known->outline;
    engine->instructions[run->count++] = known->id;
    if (outline->access.bytes)
        give_accesses(engine, lp_code_at(engine->base.host.code, known->id), address, contents,
                      run);
    run->next_pc = lp_emulated_pc(engine);
    if (!outline->branch) return run->count < LP_RUN_MAX_FLOWS;
    run->taken =
        outline->branch != LP_BRANCH_CONDITIONAL || run->next_pc != known->pc + outline->length;
    return false;
}
