#include "sim/sample/collector.h"
#include "base/file.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a killed process can lose. */
enum { TALLY_FLOWS = 1 << 24 };
/* Until a thread's touches show otherwise, it is taken to run as much code as a compiler. */
enum { FIRST_CODE_LINES = 20000 };

typedef struct {
    lp_segment_module place;
    char *path;
    uint32_t first_id;
} module;

struct lp_collector {
    const char *folder;
    lp_ledger *ledger;
    uint32_t process;
    lp_segment_file file;
    LP_ARRAY(lp_strand *) strands;

    const lp_code *code;
    bool writes_code;
    LP_ARRAY(module) modules;
    size_t written_modules, written_stacks;
    LP_ARRAY(uint32_t) numbers; /* By id: one more than its number in the file, or 0. */
    uint32_t numbered;
    lp_text unwritten_code;
};

lp_status lp_ledger_open(const char *folder, const lp_ledger *initial, lp_ledger **out,
                         lp_error *err)
{
    char *path = lp_path_in(folder, LP_LEDGER_NAME);
    int fd = open(path, O_RDWR | O_CLOEXEC | (initial ? O_CREAT : 0), S_IRUSR | S_IWUSR);
    void *mapping = MAP_FAILED;
    if (fd >= 0 && (!initial || write(fd, initial, sizeof *initial) == sizeof *initial))
        mapping = mmap(NULL, sizeof **out, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    lp_status status = mapping == MAP_FAILED ? lp_fail_errno(err, "cannot write %s", path) : LP_OK;
    if (status == LP_OK) *out = mapping;
    if (fd >= 0) close(fd);
    free(path);
    return status;
}

void lp_ledger_close(lp_ledger *ledger)
{
    if (ledger) munmap(ledger, sizeof *ledger);
}

char *lp_segments_path(const char *folder, uint32_t process)
{
    return lp_format("%s/%u.segments", folder, process);
}

static lp_status create_file(lp_collector *collector, lp_error *err)
{
    char *path = lp_segments_path(collector->folder, collector->process);
    collector->file.fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    lp_status status = collector->file.fd < 0 ? lp_fail_errno(err, "cannot write %s", path) : LP_OK;
    free(path);
    /* So that the file names its process, however little that gets done. */
    return status == LP_OK ? lp_collector_write(collector, LP_SEGMENT_CODE, NULL, 0, err) : status;
}

lp_status lp_collector_open(const char *folder, uint32_t process, lp_ledger *ledger,
                            const lp_code *code, bool writes_code, lp_collector **out,
                            lp_error *err)
{
    *out = LP_NEW(lp_collector);
    **out = (lp_collector){folder, ledger, process, .code = code, .writes_code = writes_code};
    return create_file(*out, err);
}

static void free_strands(lp_collector *collector)
{
    for (size_t i = 0; i < collector->strands.count; i++) {
        lp_strand *strand = collector->strands.items[i];
        lp_batch_free(&strand->batch);
        lp_map_free(&strand->kernel_work);
        free(strand);
    }
    collector->strands.count = 0;
}

lp_status lp_collector_fork(lp_collector *collector, lp_error *err)
{
    free_strands(collector);
    if (collector->numbers.items)
        memset(collector->numbers.items, 0, collector->numbers.capacity * sizeof(uint32_t));
    collector->written_modules = collector->written_stacks = collector->numbered = 0;
    collector->process = collector->ledger->processes++;
    return create_file(collector, err);
}

void lp_collector_free(lp_collector *collector)
{
    if (!collector) return;
    free_strands(collector);
    free(collector->strands.items);
    if (collector->file.fd >= 0) close(collector->file.fd);
    lp_segment_file_release(&collector->file);
    for (size_t i = 0; i < collector->modules.count; i++) free(collector->modules.items[i].path);
    free(collector->modules.items);
    free(collector->numbers.items);
    lp_text_free(&collector->unwritten_code);
    free(collector);
}

lp_strand *lp_collector_strand(lp_collector *collector, uint32_t thread)
{
    while (collector->strands.count <= thread) {
        lp_strand *strand = LP_NEW(lp_strand);
        strand->thread = (uint32_t)collector->strands.count;
        if (strand->thread || collector->process) collector->ledger->has_company = true;
        strand->code_lines = FIRST_CODE_LINES;
        LP_PUSH(collector->strands, strand);
    }
    return collector->strands.items[thread];
}

lp_status lp_collector_write(lp_collector *collector, lp_segment_kind kind, const void *bytes,
                             size_t size, lp_error *err)
{
    return lp_segment_write(&collector->file, (lp_segment){kind, .pid = getpid()},
                            &(struct iovec){(void *)bytes, size}, 1, err);
}

void lp_collector_add_module(lp_collector *collector, lp_segment_module place, const char *path)
{
    LP_PUSH(collector->modules, (module){place, lp_strdup(path), collector->code->count});
}

/* After an exec, several have held one address. */
static int32_t module_of(const lp_collector *collector, uint32_t id)
{
    uint64_t pc = lp_code_at(collector->code, id)->pc;
    int32_t found = -1;
    for (size_t i = collector->modules.count; i-- > 0;) {
        const module *each = &collector->modules.items[i];
        if (pc - each->place.address >= each->place.length) continue;
        found = (int32_t)i;
        if (each->first_id <= id) break;
    }
    return found;
}

static inline uint32_t number_of(lp_collector *collector, uint32_t id)
{
    if (!collector->writes_code) return id;
    uint32_t *number = &collector->numbers.items[id];
    if (*number) return *number - 1;
    int32_t owner = module_of(collector, id);
    lp_text_add_bytes(&collector->unwritten_code, &owner, sizeof owner);
    lp_pack_instruction(lp_code_at(collector->code, id), &collector->unwritten_code);
    return (*number = ++collector->numbered) - 1;
}

static lp_status write_code(lp_collector *collector, lp_error *err)
{
    lp_status status = LP_OK;
    while (status == LP_OK && collector->written_modules < collector->modules.count) {
        module *each = &collector->modules.items[collector->written_modules++];
        const struct iovec pieces[] = {{&each->place, sizeof each->place},
                                       {each->path, strlen(each->path) + 1}};
        status = lp_segment_write(&collector->file, (lp_segment){.kind = LP_SEGMENT_MODULE}, pieces,
                                  LP_COUNT_OF(pieces), err);
    }
    LP_ARRAY(lp_stack) stacks = {0};
    while (collector->writes_code && collector->written_stacks < collector->code->stacks.count) {
        lp_stack stack = collector->code->stacks.items[collector->written_stacks++];
        if (stack.call != LP_LOST_CALLS) stack.call = number_of(collector, stack.call);
        LP_PUSH(stacks, stack);
    }
    lp_text *code = &collector->unwritten_code;
    if (status == LP_OK && code->length)
        status = lp_collector_write(collector, LP_SEGMENT_CODE, code->bytes, code->length, err);
    if (status == LP_OK && stacks.count)
        status = lp_collector_write(collector, LP_SEGMENT_STACKS, stacks.items,
                                    stacks.count * sizeof(lp_stack), err);
    lp_text_clear(code);
    free(stacks.items);
    return status;
}

static lp_segment segment_of(const lp_strand *strand, lp_segment_kind kind, size_t lines)
{
    lp_segment segment = {.kind = kind,
                          .thread = strand->thread,
                          .lines = (uint32_t)lines,
                          .slot = strand->slot,
                          .flows = strand->flows,
                          .instructions = strand->instructions};
    memcpy(segment.name, strand->name, sizeof segment.name);
    return segment;
}

lp_status lp_collector_flush(lp_collector *collector, lp_strand *strand, lp_error *err)
{
    lp_batch *batch = &strand->batch;
    if (!batch->count) return LP_OK;
    LP_RESERVE(collector->numbers, (size_t)collector->code->count);
    for (size_t i = 0; i < batch->count; i++)
        batch->instructions[i] = number_of(collector, batch->instructions[i]);
    lp_status status = write_code(collector, err);
    if (status == LP_OK)
        status = lp_segment_write_batch(&collector->file,
                                        segment_of(strand, LP_SEGMENT_FLOWS, batch->access_count),
                                        batch, err);
    lp_batch_clear(batch);
    return status;
}

static bool has_given_up(const lp_collector *collector)
{
    return !collector->process && collector->ledger->has_given_up;
}

static lp_status write_tally(lp_collector *collector, lp_strand *strand, lp_error *err)
{
    if (has_given_up(collector)) return LP_OK;
    LP_ARRAY(lp_kernel_tally) tallies = {0};
    LP_RESERVE(collector->numbers, (size_t)collector->code->count);
    for (size_t i = 0; i < strand->kernel_work.capacity; i++) {
        const lp_map_entry *entry = &strand->kernel_work.entries[i];
        if (entry->used)
            LP_PUSH(tallies, (lp_kernel_tally){number_of(collector, (uint32_t)entry->key),
                                               (uint32_t)(entry->key >> 32), entry->value});
    }
    lp_map_free(&strand->kernel_work);
    strand->tallied_flows = strand->flows;
    const struct iovec bytes = {tallies.items, tallies.count * sizeof *tallies.items};
    lp_status status = write_code(collector, err);
    if (status == LP_OK)
        status = lp_segment_write(&collector->file, segment_of(strand, LP_SEGMENT_TALLY, 0), &bytes,
                                  1, err);
    free(tallies.items);
    return status;
}

/* Returns the threshold. */
static uint64_t report(lp_collector *collector, lp_strand *strand)
{
    lp_ledger *ledger = collector->ledger;
    uint64_t threshold = lp_ledger_add(ledger, strand->flows - strand->reported_flows,
                                       strand->instructions - strand->reported_instructions);
    strand->reported_flows = strand->flows;
    strand->reported_instructions = strand->instructions;
    if (ledger->may_give_up && !ledger->has_company && ledger->flows > ledger->plan.whole_flows)
        ledger->has_given_up = true;
    return has_given_up(collector) ? 0 : threshold;
}

lp_status lp_collector_settle(lp_collector *collector, lp_strand *strand, lp_error *err)
{
    lp_status status = lp_collector_flush(collector, strand, err);
    if (status == LP_OK) status = write_tally(collector, strand, err);
    const unsigned columns = strand->batch.columns;
    lp_batch_free(&strand->batch);
    strand->batch.columns = columns;
    lp_ledger_add(collector->ledger, strand->flows - strand->reported_flows,
                  strand->instructions - strand->reported_instructions);
    strand->reported_flows = strand->flows;
    strand->reported_instructions = strand->instructions;
    return status;
}

lp_status lp_collector_next_leg(lp_collector *collector, lp_strand *strand, lp_error *err)
{
    lp_status status = lp_collector_flush(collector, strand, err);
    if (status == LP_OK && strand->flows - strand->tallied_flows >= TALLY_FLOWS)
        status = write_tally(collector, strand, err);
    const uint64_t threshold = report(collector, strand);
    const uint64_t length = collector->ledger->plan.slot_flows, slot = strand->flows / length;
    const uint64_t training =
        threshold < LP_EVERY_SLOT
            ? lp_training_flows(collector->ledger, strand->code_lines) / length
            : 0;
    const uint64_t window = lp_next_window(lp_thread_seed(collector->process, strand->thread), slot,
                                           slot + training + LP_TRACT_SLOTS, threshold);
    strand->slot = slot;
    if (window <= slot + 1) {
        strand->leg = window == slot ? LP_LEG_WINDOW : LP_LEG_LEAD_IN;
        strand->end = (slot + 1) * length;
    } else if (window - 1 <= slot + training) {
        strand->leg = LP_LEG_TRAIN;
        strand->end = LP_MIN(window - 1, slot + LP_TRACT_SLOTS) * length;
    } else {
        strand->leg = LP_LEG_PASS;
        strand->end = (window - 1 - training) * length;
    }
    return status;
}

lp_status lp_collector_add_touches(lp_collector *collector, lp_strand *strand, lp_touch_list *list,
                                   lp_error *err)
{
    enum { MEMORY = 16 }; /* Windows. */
    if (!list->count) return LP_OK;
    uint64_t code_lines = 0, usual = collector->ledger->window_touches;
    for (size_t i = 0; i < list->count; i++) code_lines += !!(list->items[i] & LP_TOUCH_CODE);
    strand->code_lines = LP_MAX(code_lines, strand->code_lines - strand->code_lines / MEMORY);
    collector->ledger->window_touches = usual - usual / MEMORY + list->count / MEMORY;
    const struct iovec bytes = {list->items, list->count * sizeof *list->items};
    const lp_segment segment = segment_of(strand, LP_SEGMENT_TOUCHES, list->count);
    list->count = 0;
    return lp_segment_write(&collector->file, segment, &bytes, 1, err);
}
