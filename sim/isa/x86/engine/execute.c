/* Runs blocks: at full speed, a step at a time, or on a wrong path that is later undone. */
#include "sim/isa/x86/engine/emulate.h"
#include "sim/isa/x86/engine/engine.h"
#include "sim/isa/x86/engine/extended_state.h"
#include <string.h>
#include <sys/mman.h>

/* No instruction that a wrong path runs writes to more than one operand. */
enum { OLD_WORDS_PER_BLOCK = LP_X86_BLOCK_INSTRUCTIONS * (LP_X86_MAX_PROBE_BYTES / 8 + 1) };

static void follow_memory(lp_x86_engine *engine)
{
    const lp_memory *memory = engine->cache.host.memory;
    if (engine->code_version == memory->code_version) return;
    engine->code_version = memory->code_version;
    lp_x86_cache_flush(&engine->cache);
}

static void fault_on_memory(const lp_memory *memory, uint64_t address, lp_stop *stop)
{
    stop->kind = LP_STOP_FAULT;
    stop->signal = SIGSEGV;
    stop->code = lp_memory_area(memory, address) ? SEGV_ACCERR : SEGV_MAPERR;
    stop->address = address;
}

static void fault_on_fetch(const lp_x86_engine *engine, lp_stop *stop)
{
    const lp_memory *memory = engine->cache.host.memory;
    uint64_t pc = engine->cache.context->registers.pc;
    fault_on_memory(
        memory, pc + lp_memory_extent(memory, pc, ZYDIS_MAX_INSTRUCTION_LENGTH, PROT_EXEC), stop);
}

/* False after a fault or a refused probe. */
static inline bool enter(lp_x86_context *context, const lp_x86_block *block)
{
    context->entry = block->code;
    context->needs = block->needs ? block->needs | context->zmm_needs : 0;
    context->stopped_at = NULL;
    lp_x86_enter(context);
    return !context->stopped_at;
}

/* Puts the registers back as they were before the instruction that faulted. */
static lp_status recover(lp_x86_engine *engine, const lp_x86_mark *mark, lp_stop *stop,
                         lp_error *err)
{
    lp_x86_context *context = engine->cache.context;
    lp_x86_registers *registers = &context->registers;
    if (mark->spilled != LP_X86_NO_REGISTER) registers->general[mark->spilled] = context->spill;
    registers->pc = mark->block->pc + mark->pc_offset;
    stop->kind = LP_STOP_FAULT;
    stop->signal = context->signal;
    stop->code = context->signal_code;
    stop->address = context->signal == SIGFPE ? registers->pc : context->signal_address;
    lp_x86_instruction instruction;
    if (context->signal == SIGILL &&
        lp_x86_fetch(engine->cache.host.memory, registers->pc, &instruction))
        return lp_x86_refuse(&instruction, err);
    return LP_OK;
}

static void trap(lp_x86_registers *registers, const lp_x86_instruction *instruction, lp_stop *stop)
{
    bool breakpoint = instruction->zydis.mnemonic == ZYDIS_MNEMONIC_INT3;
    stop->kind = LP_STOP_FAULT;
    stop->signal = breakpoint ? SIGTRAP : SIGILL;
    stop->code = breakpoint ? SI_KERNEL : ILL_ILLOPN;
    stop->address = registers->pc;
    if (breakpoint) registers->pc = lp_x86_next_pc(instruction);
}

static const ZydisDecodedOperand *memory_operand(const lp_x86_instruction *instruction)
{
    const ZydisDecodedOperand *operand = instruction->operands;
    while (operand->type != ZYDIS_OPERAND_TYPE_MEMORY) operand++;
    return operand;
}

static lp_status execute_in_c(lp_x86_engine *engine, const lp_x86_instruction *instruction,
                              lp_stop *stop, lp_error *err)
{
    const lp_engine_host *host = &engine->cache.host;
    lp_x86_registers *registers = &engine->cache.context->registers;
    switch (instruction->treatment) {
    case LP_X86_SYSTEM_CALL:
        stop->kind = LP_STOP_SYSTEM_CALL;
        registers->general[LP_RCX] = lp_x86_next_pc(instruction);
        registers->general[LP_R11] = registers->flags;
        break;
    case LP_X86_EMULATED:
        if (lp_x86_emulate(registers, instruction, host, *host->clock + stop->instructions)) {
            if (instruction->zydis.meta.category == ZYDIS_CATEGORY_XSAVE)
                lp_x86_note_avx512_state(engine->cache.context);
            break;
        }
        fault_on_memory(host->memory,
                        lp_x86_address(registers, instruction, memory_operand(instruction), 0),
                        stop);
        return LP_OK;
    case LP_X86_SPIN: stop->kind = LP_STOP_SPIN; break;
    case LP_X86_TRAP: trap(registers, instruction, stop); return LP_OK;
    default: return lp_x86_refuse(instruction, err);
    }
    registers->pc = lp_x86_next_pc(instruction);
    stop->instructions++;
    return LP_OK;
}

/* Lets the jump that left the cache, and any indirect one, reach this block directly. */
static void chain_to(lp_x86_cache *cache, const lp_x86_block *block)
{
    lp_x86_context *context = cache->context;
    if (!block->chained || lp_map_find(cache->host.stops, block->pc)) return;
    if (context->link)
        lp_x86_patch_jump((uint8_t *)context->code_start + context->link, block->direct_entry);
    else
        context->indirect[block->pc % LP_X86_INDIRECT_ENTRIES] = block->indirect_entry;
}

static lp_status run_blocks(lp_x86_engine *engine, const lp_x86_block *block, uint64_t limit,
                            lp_stop *stop, lp_error *err)
{
    lp_x86_context *context = engine->cache.context;
    int64_t start = -(int64_t)limit - 1;
    context->counter = start + (block->chained ? 0 : block->count);
    context->refund = 0;
    bool finished = enter(context, block);
    stop->instructions += (uint64_t)(context->counter - start) - context->refund;
    if (finished) return LP_OK;
    const lp_x86_mark *mark = lp_x86_cache_mark(&engine->cache, block, context->stopped_at);
    stop->instructions -= mark->block->count - mark->index;
    if (mark->block->trail_words) context->trail -= mark->block->trail_words; /* Some are unset. */
    return recover(engine, mark, stop, err);
}

/* A trace leaves a string to a step, and rather ends early than take a block apart. */
static bool ends_trace(lp_x86_context *context, const lp_x86_block *block, uint64_t limit,
                       const lp_stop *stop)
{
    if (!block->special)
        return block->count > limit - stop->instructions && limit >= LP_X86_BLOCK_INSTRUCTIONS;
    if (block->special->treatment == LP_X86_STRING) return true;
    *context->trail++ = lp_trail_block_word((lp_trail_block){block->pc, .bytes = 1});
    return false;
}

static lp_status run_freely(lp_x86_engine *engine, unsigned mode, uint64_t limit,
                            uint64_t stack_limit, lp_stop *stop, lp_error *err)
{
    lp_x86_cache *cache = &engine->cache;
    lp_x86_context *context = cache->context;
    follow_memory(engine);
    lp_x86_cache_link_mode(cache, mode);
    *stop = (lp_stop){0};
    context->link = 0;
    context->stack_bound = ~(int64_t)stack_limit;
    context->exec_version = cache->host.memory->exec_version;
    lp_status status = LP_OK;
    while (status == LP_OK && stop->kind == LP_STOP_PAUSE && stop->instructions < limit) {
        uint64_t pc = context->registers.pc, left = limit - stop->instructions;
        if (stop->instructions && (lp_map_find(cache->host.stops, pc) ||
                                   context->registers.general[LP_RSP] > stack_limit))
            break;
        const lp_x86_block *block = lp_x86_cache_block(cache, pc, mode);
        if (!block) {
            fault_on_fetch(engine, stop);
            break;
        }
        chain_to(cache, block);
        context->link = 0;
        if (mode == LP_X86_TRACE && ends_trace(context, block, limit, stop)) break;
        if (block->count > left) block = lp_x86_cache_block(cache, pc, mode | LP_X86_SINGLE);
        status = block->code ? run_blocks(engine, block, left, stop, err)
                             : execute_in_c(engine, block->special, stop, err);
    }
    return status;
}

lp_status lp_x86_run(lp_engine *interface, uint64_t limit, lp_stop *stop, lp_error *err)
{
    return run_freely(lp_x86_engine_of(interface), LP_X86_FAST, limit, UINT64_MAX, stop, err);
}

lp_status lp_x86_trace(lp_engine *interface, uint64_t limit, uint64_t stack_limit, lp_trail *trail,
                       lp_stop *stop, lp_error *err)
{
    lp_x86_engine *engine = lp_x86_engine_of(interface);
    engine->cache.context->trail = trail->words + trail->count;
    lp_status status = run_freely(engine, LP_X86_TRACE, limit, stack_limit, stop, err);
    trail->count = (size_t)(engine->cache.context->trail - trail->words);
    return status;
}

static bool is_gathered(const lp_x86_registers *registers, const lp_x86_instruction *gather,
                        int element)
{
    if (gather->zydis.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        return registers->avx512.masks[gather->zydis.raw.evex.aaa] >> element & 1;
    const uint8_t *mask = registers->vectors[ZydisRegisterGetId(gather->operands[2].reg.value)];
    int element_bytes = gather->operands[1].size / 8;
    return mask[(element + 1) * element_bytes - 1] & 0x80;
}

static bool is_masked_off(const lp_x86_registers *registers, const lp_x86_instruction *instruction,
                          lp_x86_access access)
{
    if (access.element != LP_X86_NOT_A_GATHER)
        return !is_gathered(registers, instruction, access.element);
    const unsigned mask = lp_x86_mask_of(instruction);
    return mask && !(registers->avx512.masks[mask] &
                     lp_x86_masked_elements(&instruction->operands[access.operand]));
}

/* What translated code would note for the accesses of a flow that is about to run. */
static void note_addresses(const lp_x86_cache *cache, const lp_x86_block *block, unsigned count,
                           uint64_t *addresses)
{
    const lp_x86_registers *registers = &cache->context->registers;
    const lp_x86_instruction *instruction = block->special;
    for (unsigned i = 0; i < count; i++) {
        lp_x86_access access = cache->accesses.items[block->special_entry.first_access + i];
        addresses[i] = lp_x86_address(registers, instruction,
                                      &instruction->operands[access.operand], access.element) +
                       (uint64_t)access.displacement;
        if (is_masked_off(registers, instruction, access)) addresses[i] = 0;
    }
}

static void note_values(const lp_x86_cache *cache, const lp_instruction *flow, size_t access)
{
    lp_x86_context *context = cache->context;
    if (!cache->host.values) return;
    for (const lp_uop *uop = flow->uops; uop < flow->uops + flow->uop_count; uop++) {
        if (!lp_uop_accesses_memory(uop)) continue;
        context->values[access] = 0;
        if (uop->op_class == LP_OP_LOAD)
            lp_memory_read(cache->host.memory, context->addresses[access], &context->values[access],
                           LP_MIN(uop->access_bytes, sizeof(uint64_t)));
        access++;
    }
}

static void give_pieces(lp_x86_engine *engine, lp_run *run, lp_stop *stop)
{
    lp_x86_pieces *pieces = &engine->pieces;
    const lp_instruction *piece = lp_code_at(engine->cache.host.code, pieces->id);
    run->instructions = engine->piece_ids;
    for (; pieces->left && run->count < LP_RUN_MAX_FLOWS; pieces->left--) {
        engine->piece_ids[run->count++] = pieces->id;
        for (unsigned i = 0; i < piece->access_count; i++) {
            engine->cache.context->addresses[run->access_count++] = pieces->addresses[i];
            pieces->addresses[i] += pieces->stride;
        }
        note_values(&engine->cache, piece, run->access_count - piece->access_count);
    }
    stop->unfinished = pieces->left;
    run->next_pc = pieces->left ? piece->pc : engine->cache.context->registers.pc;
}

/* The flows of a block up to the instruction that faulted. */
static void give_start_of_block(const lp_x86_cache *cache, const lp_x86_mark *mark, lp_run *run)
{
    run->count = mark->index;
    run->access_count = 0;
    for (unsigned i = 0; i < run->count; i++)
        run->access_count += lp_code_at(cache->host.code, run->instructions[i])->access_count;
    run->next_pc = mark->block->pc + mark->pc_offset;
}

static inline lp_status step_block(lp_x86_engine *engine, const lp_x86_block *block, lp_run *run,
                                   lp_stop *stop, lp_error *err)
{
    lp_x86_context *context = engine->cache.context;
    /* Whoever takes the run looks at its branch first. */
    __builtin_prefetch(&lp_code_at(engine->cache.host.code, block->ids[block->count - 1])->branch);
    if (enter(context, block)) {
        stop->instructions = run->count = block->count;
        run->access_count = block->access_count;
        run->next_pc = context->registers.pc;
        run->taken = block->always_taken | (run->next_pc != block->end_pc);
        return LP_OK;
    }
    const lp_x86_mark *mark = lp_x86_cache_mark(&engine->cache, block, context->stopped_at);
    give_start_of_block(&engine->cache, mark, run);
    stop->instructions = run->count;
    engine->stuck = engine->forks.count;
    return engine->stuck ? LP_OK : recover(engine, mark, stop, err);
}

static lp_status step_vector_block(lp_x86_engine *engine, lp_x86_block *block, lp_run *run,
                                   lp_stop *stop, lp_error *err)
{
    lp_x86_registers *registers = &engine->cache.context->registers;
    lp_x86_watch_vectors(&engine->vector_watch, &block->vector_use, registers);
    lp_status status = step_block(engine, block, run, stop, err);
    lp_x86_flag_vector_flows(&engine->vector_watch, &block->vector_use, registers,
                             engine->cache.host.code, run);
    return status;
}

static lp_status step_string(lp_x86_engine *engine, const lp_x86_block *block, lp_run *run,
                             lp_stop *stop, lp_error *err)
{
    const lp_x86_registers *registers = &engine->cache.context->registers;
    lp_x86_pieces *pieces = &engine->pieces;
    uint64_t piece_bytes = block->special_entry.piece_bytes;
    pieces->id = block->special_entry.piece_id;
    unsigned access_count = lp_code_at(engine->cache.host.code, pieces->id)->access_count;
    assert(access_count <= LP_X86_MAX_PIECE_ACCESSES);
    note_addresses(&engine->cache, block, access_count, pieces->addresses);
    pieces->stride = registers->flags & LP_X86_DIRECTION ? -piece_bytes : piece_bytes;

    uint64_t count_before = registers->general[LP_RCX];
    lp_status status = step_block(engine, block, run, stop, err);
    if (!run->count) return status;
    uint64_t elements = count_before - registers->general[LP_RCX];
    if (block->special->zydis.address_width == 32) elements = (uint32_t)elements;
    uint64_t bytes = elements * (block->special->zydis.operand_width / 8);
    pieces->left = (bytes + piece_bytes - 1) / piece_bytes;
    stop->unfinished = pieces->left;
    if (pieces->left) run->next_pc = block->pc;
    return status;
}

static lp_status step_special(lp_x86_engine *engine, const lp_x86_block *block, lp_run *run,
                              lp_stop *stop, lp_error *err)
{
    lp_x86_cache *cache = &engine->cache;
    if (!block->code && engine->forks.count) {
        engine->stuck = true;
        return LP_OK;
    }
    if (block->special->treatment >= LP_X86_TRAP)
        return execute_in_c(engine, block->special, stop, err);
    if (block->special_entry.piece_bytes) return step_string(engine, block, run, stop, err);

    const lp_instruction *flow = lp_code_at(cache->host.code, block->special_entry.id);
    note_addresses(cache, block, flow->access_count, cache->context->addresses);
    note_values(cache, flow, 0);
    lp_status status = block->code ? step_block(engine, block, run, stop, err)
                                   : execute_in_c(engine, block->special, stop, err);
    run->count = (uint32_t)stop->instructions;
    run->access_count = run->count * flow->access_count;
    run->next_pc = cache->context->registers.pc;
    return status;
}

static lp_x86_block *wrong_path_block(lp_x86_engine *engine)
{
    lp_x86_context *context = engine->cache.context;
    if (engine->stuck) return NULL;
    engine->undo.count = (size_t)(context->undo - engine->undo.items);
    LP_RESERVE(engine->undo, engine->undo.count + OLD_WORDS_PER_BLOCK);
    context->undo = engine->undo.items + engine->undo.count;
    return lp_x86_cache_follower(&engine->cache, context->registers.pc, LP_X86_WRONG_PATH);
}

static lp_x86_block *correct_path_block(lp_x86_engine *engine, uint64_t limit)
{
    uint64_t pc = engine->cache.context->registers.pc;
    lp_x86_block *block = lp_x86_cache_follower(&engine->cache, pc, LP_X86_STEP);
    if (!block || (block->count <= limit && !(block->needs && block->vector_use.is_suspect)))
        return block;
    return lp_x86_cache_block(&engine->cache, pc, LP_X86_STEP | LP_X86_SINGLE);
}

lp_status lp_x86_step(lp_engine *interface, uint64_t limit, lp_run *run, lp_stop *stop,
                      lp_error *err)
{
    lp_x86_engine *engine = lp_x86_engine_of(interface);
    const lp_x86_context *context = engine->cache.context;
    *stop = (lp_stop){0};
    *run = (lp_run){.addresses = context->addresses,
                    .values = engine->cache.host.values ? context->values : NULL};
    if (engine->pieces.left) {
        give_pieces(engine, run, stop);
        return LP_OK;
    }
    follow_memory(engine);
    lp_x86_block *block =
        engine->forks.count ? wrong_path_block(engine) : correct_path_block(engine, limit);
    if (!block) {
        engine->stuck = engine->forks.count;
        if (!engine->stuck) fault_on_fetch(engine, stop);
        return LP_OK;
    }
    run->instructions = block->ids;
    if (block->needs && !engine->forks.count && lp_x86_uses_vectors(&block->vector_use))
        return step_vector_block(engine, block, run, stop, err);
    return block->special ? step_special(engine, block, run, stop, err)
                          : step_block(engine, block, run, stop, err);
}

static void publish_ranges(lp_x86_engine *engine, lp_address_ranges *ranges, int protection)
{
    lp_memory_speculative_ranges(engine->cache.host.memory, protection, ranges);
    if (!ranges->count) LP_PUSH(*ranges, (lp_address_range){0});
    engine->cache.context->ranges[protection == PROT_WRITE].items = ranges->items;
    engine->cache.context->ranges[protection == PROT_WRITE].count = ranges->count;
}

void lp_x86_fork_path(lp_engine *interface)
{
    lp_x86_engine *engine = lp_x86_engine_of(interface);
    lp_x86_context *context = engine->cache.context;
    if (engine->memory_version != engine->cache.host.memory->version) {
        engine->memory_version = engine->cache.host.memory->version;
        publish_ranges(engine, &engine->readable, PROT_READ);
        publish_ranges(engine, &engine->writable, PROT_WRITE);
    }
    if (engine->forks.count == engine->forks.capacity) {
        /* The registers need more alignment than a growing array has. */
        size_t capacity = 2 * engine->forks.capacity + 1;
        lp_x86_fork *forks = lp_alloc_aligned(capacity, sizeof *forks);
        for (size_t i = 0; i < engine->forks.count; i++) forks[i] = engine->forks.items[i];
        free(engine->forks.items);
        engine->forks.items = forks;
        engine->forks.capacity = capacity;
    }
    lp_x86_fork *saved = &engine->forks.items[engine->forks.count++];
    memcpy(&saved->registers, &context->registers, offsetof(lp_x86_registers, avx512));
    saved->has_avx512 = context->zmm_needs;
    if (saved->has_avx512) saved->registers.avx512 = context->registers.avx512;
    saved->undo_count = (size_t)(context->undo - engine->undo.items);
    saved->stuck = engine->stuck;
}

void lp_x86_undo_paths(lp_engine *interface, uint32_t depth)
{
    lp_x86_engine *engine = lp_x86_engine_of(interface);
    lp_x86_context *context = engine->cache.context;
    if (depth >= engine->forks.count) return;
    const lp_x86_fork *saved = &engine->forks.items[depth];
    const lp_x86_old_word *oldest = engine->undo.items + saved->undo_count;
    lp_x86_old_word *word = context->undo;
    while (word > oldest) {
        word--;
        *(uint64_t *)lp_guest_pointer(word->address) = word->value;
    }
    context->undo = word;
    memcpy(&context->registers, &saved->registers, offsetof(lp_x86_registers, avx512));
    if (context->zmm_needs)
        context->registers.avx512 =
            saved->has_avx512 ? saved->registers.avx512 : (lp_x86_avx512){0};
    engine->stuck = saved->stuck;
    engine->forks.count = depth;
}
