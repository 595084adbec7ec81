#include "sim/isa/x86/engine/cache.h"
#include <string.h>
#include <sys/mman.h>

enum { CODE_BYTES = 256 << 20, LARGEST_BLOCK_BYTES = 64 << 10, MAX_BLOCKS = 1 << 20 };

static size_t context_bytes(void)
{
    return lp_page_up(sizeof(lp_x86_context));
}

static size_t mapping_bytes(void)
{
    return context_bytes() + CODE_BYTES + MAX_BLOCKS * sizeof(lp_x86_block);
}

static void emit_exits(lp_x86_cache *cache)
{
    lp_x86_emitter *out = &cache->out;
    cache->indirect_miss = out->at;
    lp_x86_emit_load(out, LP_RDX, LP_X86_AT(second_spill));
    lp_x86_emit_load(out, LP_RCX, LP_X86_AT(spill));
    cache->leave = out->at;
    lp_x86_emit_store(out, LP_X86_AT(registers.general[LP_RAX]), LP_RAX);
    cache->leave_with_rax_saved = out->at;
    lp_x86_emit_field_address(out, LP_RAX, 0);
    lp_x86_emit_jump_through(out, LP_X86_AT(leave));
    cache->first_block = out->at;
}

lp_status lp_x86_cache_open(lp_x86_cache *cache, const lp_engine_host *host, lp_error *err)
{
    uint8_t *mapping = mmap(NULL, mapping_bytes(), PROT_READ | PROT_WRITE | PROT_EXEC,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) return lp_fail_errno(err, "cannot map memory for translated code");
    madvise(mapping, mapping_bytes(), MADV_HUGEPAGE); /* Without, it is only slower. */
    lp_x86_context *context = (lp_x86_context *)mapping;
    context->leave = lp_x86_leave;
    context->probe = lp_x86_probe;
    context->code_start = mapping + context_bytes();
    context->code_end = context->code_start + CODE_BYTES;
    cache->host = *host;
    cache->context = context;
    cache->owned = (lp_x86_block *)context->code_end;
    cache->out = (lp_x86_emitter){mapping + context_bytes(), context};
    cache->vector_needs = __builtin_cpu_supports("avx") ? LP_X86_NEEDS_YMM : LP_X86_NEEDS_XMM;
    emit_exits(cache);
    lp_x86_cache_flush(cache);
    return LP_OK;
}

static void forget_indirect_links(lp_x86_cache *cache)
{
    for (size_t i = 0; i < LP_X86_INDIRECT_ENTRIES; i++)
        cache->context->indirect[i] = cache->indirect_miss;
}

void lp_x86_cache_link_mode(lp_x86_cache *cache, unsigned mode)
{
    if (mode != cache->linked_mode) forget_indirect_links(cache);
    cache->linked_mode = mode;
}

void lp_x86_cache_flush(lp_x86_cache *cache)
{
    for (size_t i = 0; i < cache->owned_count; i++) {
        free(cache->owned[i].special);
        free(cache->owned[i].original);
    }
    cache->owned_count = cache->marks.count = 0;
    cache->last_stepped[0] = cache->last_stepped[1] = NULL;
    lp_map_free(&cache->blocks);
    memset(cache->recent, 0, sizeof cache->recent);
    forget_indirect_links(cache);
    cache->context->link = 0;
    cache->out.at = cache->first_block;
    cache->flushes++;
}

void lp_x86_cache_close(lp_x86_cache *cache)
{
    if (!cache->context) return;
    lp_x86_cache_flush(cache);
    munmap(cache->context, mapping_bytes());
    free(cache->marks.items);
    lp_map_free(&cache->entry_numbers);
    free(cache->entries.items);
    free(cache->accesses.items);
}

static bool is_current(const lp_x86_cache *cache, const lp_x86_block *block)
{
    if (!block->original) return true;
    uint64_t size = block->end_pc - block->pc;
    return lp_memory_extent(cache->host.memory, block->pc, size, PROT_EXEC) == size &&
           memcmp(block->original, lp_guest_pointer(block->pc), size) == 0;
}

/* Other blocks still jump to code that has changed. */
static void forward(const lp_x86_cache *cache, const lp_x86_block *stale, const lp_x86_block *block)
{
    if (!stale->chained || !block->chained || lp_map_find(cache->host.stops, block->pc)) return;
    lp_x86_emit_jump(&(lp_x86_emitter){(uint8_t *)stale->direct_entry, cache->context},
                     block->direct_entry);
}

lp_x86_block *lp_x86_cache_search(lp_x86_cache *cache, uint64_t pc, unsigned mode)
{
    if (pc >= LP_VAST_END) return NULL;
    uint64_t key = pc * LP_X86_MODE_COUNT + mode;
    const uint64_t *number = lp_map_find(&cache->blocks, key);
    lp_x86_block *block = number ? &cache->owned[*number] : NULL;
    if (!block || !is_current(cache, block)) {
        if (cache->context->code_end - cache->out.at < LARGEST_BLOCK_BYTES ||
            cache->owned_count == MAX_BLOCKS)
            lp_x86_cache_flush(cache);
        const lp_x86_block *stale = cache->owned_count ? block : NULL;
        block = &cache->owned[cache->owned_count];
        *block = (lp_x86_block){
            .pc = pc, .mode = (uint8_t)mode, .first_mark = (uint32_t)cache->marks.count};
        if (!lp_x86_translate(cache, block)) return NULL;
        *lp_map_at(&cache->blocks, key) = cache->owned_count++;
        if (stale) forward(cache, stale, block);
    }
    block->checked_version = cache->host.memory->exec_version;
    if (!block->original) cache->recent[lp_x86_recent_slot(pc, mode)] = block;
    return block;
}

const lp_x86_mark *lp_x86_cache_mark(const lp_x86_cache *cache, const lp_x86_block *entered,
                                     const uint8_t *code)
{
    size_t offset = (size_t)(code - cache->context->code_start);
    size_t low = 0, high = cache->marks.count;
    if (!entered->chained) {
        low = entered->first_mark;
        if (entered + 1 < cache->owned + cache->owned_count) high = entered[1].first_mark;
    }
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (cache->marks.items[middle].code_offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return &cache->marks.items[low];
}

lp_x86_entry lp_x86_cache_entry(lp_x86_cache *cache, const lp_x86_instruction *instruction)
{
    lp_code *code = cache->host.code;
    const uint8_t *bytes = lp_guest_pointer(instruction->pc);
    const uint64_t *number = lp_map_find(&cache->entry_numbers, instruction->pc);
    if (number) {
        const lp_instruction *known = lp_code_at(code, cache->entries.items[*number].id);
        if (known->length == instruction->zydis.length &&
            memcmp(known->bytes, bytes, known->length) == 0)
            return cache->entries.items[*number];
    }

    lp_x86_decoded decoded;
    lp_x86_decode(&instruction->zydis, instruction->operands, instruction->pc, bytes,
                  instruction->available, &decoded);
    lp_x86_entry entry = {.id = lp_code_add(code, &decoded.head.instruction),
                          .piece_bytes = decoded.piece_bytes,
                          .first_access = (uint32_t)cache->accesses.count};
    if (entry.piece_bytes) entry.piece_id = lp_code_add(code, &decoded.piece.instruction);
    const lp_decoded *accessor = entry.piece_bytes ? &decoded.piece : &decoded.head;
    for (unsigned i = 0; i < accessor->instruction.access_count; i++)
        LP_PUSH(cache->accesses, decoded.accesses[i]);
    *lp_map_at(&cache->entry_numbers, instruction->pc) = cache->entries.count;
    LP_PUSH(cache->entries, entry);
    return entry;
}
