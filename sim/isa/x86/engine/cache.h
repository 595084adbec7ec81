/* sim/isa/x86/engine/cache.h: the code cache: blocks of guest instructions, rewritten to run on the
 * host's CPU. A block ends with a branch. Between blocks the guest's registers are exact. */
#ifndef LP_SIM_ISA_X86_ENGINE_CACHE_H
#define LP_SIM_ISA_X86_ENGINE_CACHE_H
#include "sim/isa/x86/decode.h"
#include "sim/isa/x86/engine/emit.h"
#include "sim/isa/x86/engine/vector_state.h"

/* A PC has one translation for each of these that it meets. */
typedef enum {
    LP_X86_FAST,       /* Counts instructions, and jumps straight to the next block. */
    LP_X86_STEP,       /* Notes addresses and values, and leaves the cache at its end. */
    LP_X86_WRONG_PATH, /* The same, and probes each access. */
    LP_X86_TRACE,      /* As fast, and leaves a trail. */
    LP_X86_SINGLE = 4, /* Added to any but a wrong path: one instruction only. */
    LP_X86_MODE_COUNT = 8
} lp_x86_mode;

enum { LP_X86_BLOCK_INSTRUCTIONS = LP_X86_WATCHED_FLOWS, LP_X86_RECENT_BLOCKS = 1 << 15 };

/* An instruction in the code table. */
typedef struct {
    uint32_t id, piece_id, piece_bytes; /* As in lp_x86_decoded. */
    uint32_t first_access;              /* In the cache's `accesses`. */
} lp_x86_entry;

/* The first line holds all that a step reads of a block, but for its ids. */
typedef struct lp_x86_block lp_x86_block;
struct lp_x86_block {
    _Alignas(64) uint64_t pc;
    uint64_t end_pc;
    const uint8_t *code; /* Expects the context in rax. NULL if only C deals with it. */
    /* The instruction of a block that holds one that is neither plain nor a branch, or NULL. */
    lp_x86_instruction *special;
    lp_x86_block *followers[2]; /* Where a step last went on to: at `end_pc`, and elsewhere. */
    uint32_t first_mark;
    uint16_t count, access_count;
    uint8_t mode, needs;
    bool chained, always_taken;
    uint32_t ids[LP_X86_BLOCK_INSTRUCTIONS];
    uint8_t *original;        /* The guest's bytes, where they can change unseen, or NULL. */
    uint64_t checked_version; /* The memory's exec_version when those were last executable. */
    uint32_t trail_words;
    const uint8_t *direct_entry, *indirect_entry; /* For other chained blocks. */
    lp_x86_entry special_entry;
    lp_x86_vector_use vector_use;
};

/* From this host instruction on, a fault belongs to that guest instruction. */
typedef struct {
    const lp_x86_block *block;
    uint32_t code_offset;
    uint16_t pc_offset;
    uint8_t index;
    uint8_t spilled; /* The register whose real value is in the spill, or LP_X86_NO_REGISTER. */
} lp_x86_mark;

typedef struct {
    lp_engine_host host;
    lp_x86_context *context;
    lp_x86_emitter out;
    unsigned vector_needs; /* What a block needs on this host to use vector registers. */
    uint64_t flushes;
    unsigned linked_mode; /* Of the blocks that indirect branches go to. */

    /* Ways out of the cache. */
    const uint8_t *leave, *leave_with_rax_saved, *indirect_miss;
    uint8_t *first_block;

    lp_map blocks; /* By PC and mode. */
    lp_x86_block *recent[LP_X86_RECENT_BLOCKS];
    lp_x86_block *last_stepped[2]; /* On the correct path and on a wrong one; or NULL. */
    lp_x86_block *owned;           /* An array in the cache's mapping. */
    size_t owned_count;
    LP_ARRAY(lp_x86_mark) marks;

    lp_map entry_numbers; /* By PC. These three outlive a flush, so that ids stay the same. */
    LP_ARRAY(lp_x86_entry) entries;
    LP_ARRAY(lp_x86_access) accesses;
} lp_x86_cache;

lp_status lp_x86_cache_open(lp_x86_cache *cache, const lp_engine_host *host, lp_error *err);
void lp_x86_cache_close(lp_x86_cache *cache);
void lp_x86_cache_flush(lp_x86_cache *cache); /* Frees every block. */
void lp_x86_cache_link_mode(lp_x86_cache *cache, unsigned mode);

/* Finds or makes a block, which may flush the rest. NULL when there is no code at `pc`. */
lp_x86_block *lp_x86_cache_search(lp_x86_cache *cache, uint64_t pc, unsigned mode);
/* `entered` is the block that was entered. Only a chained one can have led to another. */
const lp_x86_mark *lp_x86_cache_mark(const lp_x86_cache *cache, const lp_x86_block *entered,
                                     const uint8_t *code);
/* Adds the instruction to the code table, unless it is there. */
lp_x86_entry lp_x86_cache_entry(lp_x86_cache *cache, const lp_x86_instruction *instruction);

/* translate.c: fills in a block that has its PC and mode. False when there is no code there. */
bool lp_x86_translate(lp_x86_cache *cache, lp_x86_block *block);

static inline size_t lp_x86_recent_slot(uint64_t pc, unsigned mode)
{
    return (pc + (size_t)mode * (LP_X86_RECENT_BLOCKS / 3)) % LP_X86_RECENT_BLOCKS;
}

static inline lp_x86_block *lp_x86_cache_block(lp_x86_cache *cache, uint64_t pc, unsigned mode)
{
    lp_x86_block *block = cache->recent[lp_x86_recent_slot(pc, mode)];
    if (block && block->pc == pc && block->mode == mode) return block;
    return lp_x86_cache_search(cache, pc, mode);
}

/* The same for a step. It saves a look-up that would miss the host's caches in a large program. */
static inline lp_x86_block *lp_x86_cache_follower(lp_x86_cache *cache, uint64_t pc, unsigned mode)
{
    lp_x86_block **last = &cache->last_stepped[mode == LP_X86_WRONG_PATH];
    size_t way = *last && pc != (*last)->end_pc;
    lp_x86_block *block = *last ? (*last)->followers[way] : NULL;
    if (!block || block->pc != pc) {
        block = lp_x86_cache_block(cache, pc, mode);
        if (*last && block && !block->original) (*last)->followers[way] = block;
    }
    if (block) {
        __builtin_prefetch(block->followers[0]);
        __builtin_prefetch(block->followers[1]);
    }
    return *last = block;
}
#endif
