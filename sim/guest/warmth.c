#include "sim/guest/state.h"
#include <string.h>

/* The trail of a pass stays in the host's second cache. */
enum { PASS_INSTRUCTIONS = 1 << 14 };
/* A predictor of 64 KiB has learned most of a compiler's branches after this many. */
enum { KEPT_BLOCKS = 1 << 20 };
enum { MAX_STORED_WORDS = 1 << 27 };

void lp_warmth_free(lp_warmth *warmth)
{
    for (size_t i = 0; i < warmth->threads.count; i++)
        lp_touches_free(warmth->threads.items[i].touches);
    free(warmth->threads.items);
    free(warmth->blocks.items);
    free(warmth->older_blocks.items);
    free(warmth->trail.words);
    free(warmth->fresh);
    free(warmth->faults.items);
    *warmth = (lp_warmth){0};
}

/* A program may start thousands of threads, one after another. */
static void forget_exited_threads(lp_guest *guest)
{
    lp_warmth *warmth = &guest->warmth;
    for (size_t i = 0; i < LP_MIN(warmth->threads.count, guest->kernel.threads.count); i++) {
        if (!guest->kernel.threads.items[i].exited) continue;
        lp_touches_free(warmth->threads.items[i].touches);
        warmth->threads.items[i].touches = NULL;
    }
}

lp_touches *lp_guest_touches(lp_guest *guest, uint32_t thread)
{
    lp_warmth *warmth = &guest->warmth;
    if (guest->roi.gate.roams) thread = 0; /* They take turns on one core. */
    LP_RESERVE(warmth->threads, (size_t)thread + 1);
    warmth->threads.count = LP_MAX(warmth->threads.count, (size_t)thread + 1);
    lp_thread_warmth *own = &warmth->threads.items[thread];
    if (!own->touches) {
        forget_exited_threads(guest);
        own->touches = lp_touches_new(guest->warm_lines);
    }
    if (own->losses != guest->kernel.pages.losses) lp_touches_doubt(own->touches);
    own->losses = guest->kernel.pages.losses;
    return own->touches;
}

/* Which of a block's instructions it was is not known. */
static uint64_t block_before(const uint64_t *word)
{
    while (lp_trail_kind(*word) < LP_TRAIL_CODE) word--;
    return *word & LP_TRAIL_ADDRESS_MASK;
}

/* Only the stack at the trail's end can be unwound. The calls and returns in the trail lead back
 * from there to that of each fault. */
static void charge_faults(lp_guest *guest, lp_work_handler *handler, void *context)
{
    lp_warmth *warmth = &guest->warmth;
    lp_guest_callers *callers = handler && warmth->faults.count ? guest->callers : NULL;
    lp_engine *engine = guest->kernel.engine;
    const uint64_t *words = warmth->trail.words;
    size_t block = warmth->trail.count; /* The frames are as they were when it began. */
    if (callers) lp_callers_unwind(callers);
    while (warmth->faults.count) {
        const lp_trail_fault fault = warmth->faults.items[--warmth->faults.count];
        for (size_t i = block; callers && block > fault.word && i-- > 0;) {
            uint64_t word = words[i];
            if (!lp_trail_is_block(word)) continue;
            const uint64_t next =
                block < warmth->trail.count ? words[block] : engine->get(engine, LP_ABI_PC);
            lp_trail_branch branch;
            if (lp_trail_follow(&word, next, &branch)) lp_callers_undo(callers, branch);
            block = i;
        }
        if (callers) guest->stack = lp_callers_stack(callers);
        guest->faults.pc = block_before(&words[fault.word]);
        guest->faults.faults++;
        guest->faults.bytes += fault.bytes;
        lp_charge_work(guest, &guest->faults, handler, context);
    }
}

static void charge_call(lp_guest *guest, lp_work_handler *handler, void *context)
{
    lp_kernel_work *work = &guest->kernel.work;
    if (handler && guest->callers && (work->calls || work->faults)) {
        lp_callers_unwind(guest->callers);
        guest->stack = lp_callers_stack(guest->callers);
    }
    lp_charge_work(guest, work, handler, context);
}

/* A write to a line that has just been read is not fresh, and yet may have to copy its page.
 * Returns how many are fresh with those. */
static size_t add_doubtful_writes(lp_warmth *warmth, const lp_pages *pages, size_t count)
{
    const size_t end = warmth->trail.count;
    size_t first = end; /* The new list grows downwards, and never overtakes the old. */
    for (size_t i = end; i-- > 0;) {
        const uint64_t word = warmth->trail.words[i];
        const bool is_fresh = count && warmth->fresh[count - 1] == i;
        count -= is_fresh;
        if (is_fresh || (!lp_page_is_recent(pages, word & LP_TRAIL_ADDRESS_MASK) &&
                         lp_trail_kind(word) == LP_TRAIL_WRITE))
            warmth->fresh[--first] = (uint32_t)i;
    }
    memmove(warmth->fresh, warmth->fresh + first, (end - first) * sizeof *warmth->fresh);
    return end - first;
}

static void take_trail(lp_guest *guest, lp_work_handler *handler, void *context)
{
    lp_linux *kernel = &guest->kernel;
    lp_warmth *warmth = &guest->warmth;
    size_t count = lp_touches_add_trail(lp_guest_touches(guest, kernel->task.current),
                                        warmth->trail, warmth->fresh);
    if (kernel->pages.copied_on_write.count)
        count = add_doubtful_writes(warmth, &kernel->pages, count);
    for (size_t i = 0; i < count; i++) {
        const uint64_t *word = &warmth->trail.words[warmth->fresh[i]];
        uint64_t address = *word & LP_TRAIL_ADDRESS_MASK;
        unsigned kind = lp_trail_kind(*word);
        if (lp_page_is_recent(&kernel->pages, address) || kind == LP_TRAIL_HINT) continue;
        lp_kernel_work work = {0};
        lp_linux_touch(kernel, address, kind == LP_TRAIL_WRITE, &work);
        if (work.faults) LP_PUSH(warmth->faults, (lp_trail_fault){warmth->fresh[i], work.bytes});
    }
    charge_faults(guest, handler, context);
}

lp_status lp_guest_pass(lp_guest *guest, uint64_t limit, lp_work_handler *handler, void *context,
                        uint64_t *flows, lp_error *err)
{
    lp_linux *kernel = &guest->kernel;
    lp_engine *engine = kernel->engine;
    lp_warmth *warmth = &guest->warmth;
    if (!warmth->fresh) {
        warmth->trail.words =
            LP_NEW_ARRAY(uint64_t, (size_t)PASS_INSTRUCTIONS * LP_TRAIL_INSTRUCTION_WORDS);
        warmth->fresh =
            LP_NEW_ARRAY(uint32_t, (size_t)PASS_INSTRUCTIONS * LP_TRAIL_INSTRUCTION_WORDS);
    }
    warmth->trail.count = 0;
    charge_call(guest, handler, context);
    limit = LP_MIN(LP_MIN(limit, guest->mode.limit), PASS_INSTRUCTIONS);
    *flows = 0;
    if (!limit && !guest->unfinished) return LP_OK;
    const bool is_gated = guest->mode.kind >= LP_ROI_GAP && lp_gate_can_close(&guest->roi.gate);
    uint64_t stack_limit = LP_VAST_END;
    lp_stop stop = {0};
    lp_status status = LP_OK;
    bool can_trace = engine->trace && !guest->unfinished &&
                     (!is_gated || lp_gate_needs_no_runs(&guest->roi.gate, kernel, &stack_limit));
    if (can_trace) status = engine->trace(engine, limit, stack_limit, &warmth->trail, &stop, err);
    *flows = stop.instructions;
    lp_run run = {0};
    if (status == LP_OK && !stop.instructions && stop.kind == LP_STOP_PAUSE) {
        status = engine->step(engine, limit, &run, &stop, err);
        lp_trail_add_run(&warmth->trail, guest->code, &run);
        *flows = run.count;
    }
    take_trail(guest, handler, context);
    status = lp_guest_account(guest, status, &stop, err);
    if (is_gated) lp_guest_watch_gate(guest, &run);
    charge_call(guest, handler, context);
    return status;
}

void lp_warmth_keep_branches(lp_warmth *warmth)
{
    const lp_trail trail = warmth->trail;
    if (warmth->blocks.count > KEPT_BLOCKS) {
        lp_block_words spare = warmth->older_blocks;
        warmth->older_blocks = warmth->blocks;
        warmth->blocks = spare;
        warmth->blocks.count = 0;
    }
    LP_RESERVE(warmth->blocks, warmth->blocks.count + trail.count + 1);
    uint64_t *kept = warmth->blocks.items + warmth->blocks.count;
    for (size_t i = 0; i < trail.count; i++) {
        uint64_t word = *kept = trail.words[i];
        kept += lp_trail_is_block(word);
    }
    warmth->blocks.count = (size_t)(kept - warmth->blocks.items);
}

/* Leaves the latest in `blocks` alone. */
static void join_blocks(lp_warmth *warmth)
{
    lp_block_words *blocks = &warmth->blocks, *older = &warmth->older_blocks;
    size_t added = LP_MIN(older->count, KEPT_BLOCKS - LP_MIN(blocks->count, KEPT_BLOCKS));
    if (added) {
        LP_RESERVE(*blocks, blocks->count + added);
        memmove(blocks->items + added, blocks->items, blocks->count * sizeof(uint64_t));
        memcpy(blocks->items, older->items + older->count - added, added * sizeof(uint64_t));
    }
    blocks->count += added;
    older->count = 0;
}

void lp_queue_warmth(lp_guest *guest)
{
    lp_engine *engine = guest->kernel.engine;
    lp_warmth *warmth = &guest->warmth;
    const uint64_t pc = engine->get(engine, LP_ABI_PC);
    lp_queue_begin(guest, pc, true);
    lp_touch_list *list = lp_touches_list(lp_guest_touches(guest, guest->kernel.task.current));
    for (size_t i = 0; i < list->count; i++)
        lp_add_touch_flow(&guest->pseudo, &guest->queue, list->items[i]);
    join_blocks(warmth);
    size_t count = warmth->blocks.count;
    uint64_t last = 0;
    lp_trail_branch branch;
    for (size_t i = 0; i <= count; i++)
        if (lp_trail_follow(&last, i < count ? warmth->blocks.items[i] : pc, &branch))
            lp_add_branch_flow(&guest->pseudo, &guest->queue, branch);
    list->count = warmth->blocks.count = warmth->unseen_flows = 0;
    warmth->given_flows += guest->queue.count;
}

/* What lies between two calls mostly displaces their lines. Of its branches, only the last few
 * matter, as the predictor's history. */
void lp_queue_warmth_again(lp_guest *guest)
{
    enum { LEAST_FLOWS = 1000, HISTORY_BLOCKS = 1024 };
    enum { ALLOWED_FLOWS = 1 << 25, FLOWS_PER_INSTRUCTION = 8 };
    lp_warmth *warmth = &guest->warmth;
    if (warmth->unseen_flows < LEAST_FLOWS || guest->is_passing ||
        warmth->given_flows > ALLOWED_FLOWS + FLOWS_PER_INSTRUCTION * guest->roi.measured)
        return;
    lp_block_words *blocks = &warmth->blocks;
    size_t kept = LP_MIN(blocks->count, HISTORY_BLOCKS);
    memmove(blocks->items, blocks->items + blocks->count - kept, kept * sizeof *blocks->items);
    blocks->count = kept;
    warmth->older_blocks.count = 0;
    lp_queue_warmth(guest);
}

static void transfer_map(lp_snapshot *snapshot, lp_map *map)
{
    LP_ARRAY(uint64_t) pairs = {0};
    for (size_t i = 0; i < map->capacity; i++) {
        if (!map->entries[i].used) continue;
        LP_PUSH(pairs, map->entries[i].key);
        LP_PUSH(pairs, map->entries[i].value);
    }
    LP_SNAPSHOT_ARRAY(snapshot, pairs, MAX_STORED_WORDS);
    for (size_t i = 0; i + 1 < pairs.count && snapshot->input; i += 2)
        *lp_map_at(map, pairs.items[i]) = pairs.items[i + 1];
    free(pairs.items);
}

static void transfer_pages(lp_snapshot *snapshot, lp_pages *pages)
{
    if (snapshot->input) lp_pages_forget_all(pages);
    transfer_map(snapshot, &pages->present);
    LP_SNAPSHOT_ARRAY(snapshot, pages->huge, MAX_STORED_WORDS);
    LP_SNAPSHOT_VALUE(snapshot, pages->stale_huge);
}

void lp_warmth_transfer(lp_guest *guest, lp_snapshot *snapshot)
{
    lp_linux *kernel = &guest->kernel;
    if (snapshot->status != LP_OK) return;
    lp_touch_list *list = lp_touches_list(lp_guest_touches(guest, kernel->task.current));
    join_blocks(&guest->warmth);
    if (lp_snapshot_has_ended(snapshot)) { /* It is of an earlier release. */
        list->count = guest->warmth.blocks.count = 0;
        guest->ran_unwatched = true;
        return;
    }
    transfer_pages(snapshot, &kernel->pages);
    LP_SNAPSHOT_VALUE(snapshot, kernel->work.bytes);
    kernel->work = (lp_kernel_work){.bytes = kernel->work.bytes % LP_KERNEL_COPY_BYTES};
    LP_SNAPSHOT_ARRAY(snapshot, *list, MAX_STORED_WORDS);
    LP_SNAPSHOT_ARRAY(snapshot, guest->warmth.blocks, MAX_STORED_WORDS);
    for (size_t i = 0; i < guest->warmth.blocks.count; i++)
        lp_snapshot_require(snapshot, lp_trail_block_of(guest->warmth.blocks.items[i]).branch <
                                          LP_BRANCH_KIND_COUNT);
    if (!lp_snapshot_has_ended(snapshot)) transfer_map(snapshot, &kernel->pages.copied_on_write);
}
