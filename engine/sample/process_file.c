#include "engine/sample/process_file.h"
#include "base/hash.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static int open_file(const char *folder, uint32_t number)
{
    char *path = lp_segments_path(folder, number);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    return fd;
}

void lp_process_file_list(const char *folder, uint32_t number, lp_process_file *out)
{
    *out = (lp_process_file){.number = number};
    const lp_segment_file file = {.fd = open_file(folder, number)};
    if (file.fd < 0) return;
    for (lp_listed_segment at = {0}; lp_segment_at(&file, at.offset, &at.segment);
         at.offset = lp_segment_end(at.offset, &at.segment)) {
        if (at.segment.kind > LP_SEGMENT_TALLY) {
            LP_PUSH(out->others, at);
            continue;
        }
        while (out->threads.count <= at.segment.thread)
            LP_PUSH(out->threads, (lp_thread_segments){0});
        LP_PUSH(out->threads.items[at.segment.thread].segments, at);
    }
    close(file.fd);
}

void lp_process_file_release(lp_process_file *process)
{
    for (size_t i = 0; i < process->threads.count; i++)
        free(process->threads.items[i].segments.items);
    free(process->threads.items);
    free(process->others.items);
}

lp_status lp_process_file_read(lp_process_file *process, const lp_listed_segment *listed,
                               const void **bytes, lp_error *err)
{
    return lp_segment_read(&process->file, listed->offset, &listed->segment, bytes, err);
}

static int32_t merge_module(lp_merged_code *merged, const void *bytes, size_t size)
{
    const lp_segment_module *module = bytes;
    uint64_t *known = lp_map_at(&merged->mappings, XXH3_64bits(bytes, size));
    if (!*known)
        *known = 1 + lp_modules_map(merged->modules, (const char *)(module + 1), module->address,
                                    module->length, module->file_offset);
    return (int32_t)*known - 1;
}

typedef LP_ARRAY(int32_t) mapping_list;

static void take_code(lp_process_file *process, const mapping_list *modules, const char *at,
                      size_t size)
{
    for (const char *end = at + size; at < end;) {
        uint32_t module;
        memcpy(&module, at, sizeof module);
        LP_PUSH(process->mappings, module < modules->count ? modules->items[module] : -1);
        at = lp_unpack_instruction(at + sizeof module, process->code);
    }
    LP_RESERVE(process->merged_ids, process->mappings.count);
}

/* The first process's keep their numbers, which a replay of it gives them too. */
static void merge_stack(lp_merged_code *merged, lp_process_file *process, lp_stack stack)
{
    const uint32_t outer = process->stacks.items[stack.outer];
    if (stack.call != LP_LOST_CALLS) stack.call = lp_merged_id(merged, process, stack.call);
    uint64_t *known = lp_map_at(&merged->stacks, (uint64_t)outer << 32 | stack.call);
    if (!process->number || (!*known && lp_code_stack_count(merged->code) < LP_MAX_STACKS))
        *known = lp_code_add_stack(merged->code, outer, stack.call);
    LP_PUSH(process->stacks, (uint32_t)*known);
}

lp_status lp_process_file_open(lp_process_file *process, const char *folder, lp_merged_code *merged,
                               lp_error *err)
{
    enum { SPARE_INSTRUCTIONS = 1 << 22 }; /* For pseudo-instructions. */
    process->file.fd = open_file(folder, process->number);
    if (!merged->modules) return LP_OK;
    process->code = lp_code_new();
    LP_PUSH(process->stacks, LP_UNKNOWN_CALLERS);
    LP_PUSH(process->stacks, LP_NO_CALLERS);
    mapping_list modules = {0};
    const uint32_t room = LP_MAX_STATIC_INSTRUCTIONS - SPARE_INSTRUCTIONS,
                   used = merged->code->count;
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < process->others.count; i++) {
        const lp_segment *segment = &process->others.items[i].segment;
        const void *bytes;
        if ((status = lp_process_file_read(process, &process->others.items[i], &bytes, err)) !=
            LP_OK)
            break;
        if (segment->kind == LP_SEGMENT_MODULE)
            LP_PUSH(modules, merge_module(merged, bytes, segment->size));
        if (segment->kind == LP_SEGMENT_CODE) take_code(process, &modules, bytes, segment->size);
        if (segment->kind == LP_SEGMENT_PERF_MAP) lp_modules_use_perf_map(merged->modules, bytes);
        for (size_t s = 0;
             segment->kind == LP_SEGMENT_STACKS && s < segment->size / sizeof(lp_stack); s++)
            merge_stack(merged, process, ((const lp_stack *)bytes)[s]);
        if (used + process->code->count > room)
            status = lp_fail(err, LP_UNSUPPORTED,
                             "the run has too many distinct instructions; choose one thread with "
                             "--thread, or shorten it with --count");
    }
    free(modules.items);
    return status;
}

void lp_process_file_close(lp_process_file *process)
{
    if (process->file.fd >= 0) close(process->file.fd);
    lp_segment_file_release(&process->file);
    lp_code_free(process->code);
    free(process->mappings.items);
    free(process->merged_ids.items);
    free(process->stacks.items);
}

uint32_t lp_merged_id(lp_merged_code *merged, lp_process_file *process, uint32_t id)
{
    if (!process->code) return id;
    uint32_t *number = &process->merged_ids.items[id];
    if (*number) return *number - 1;
    const lp_instruction *instruction = lp_code_at(process->code, id);
    const int32_t mapping = process->mappings.items[id];
    uint64_t shape = (uint64_t)(uint32_t)mapping << 32 |
                     (uint64_t)instruction->uops->op_class << 24 |
                     (uint64_t)instruction->length << 16 | (uint64_t)instruction->flags << 8 |
                     instruction->branch;
    uint64_t *known =
        lp_map_at(&merged->ids, XXH3_64bits_withSeed(instruction->bytes, instruction->length,
                                                     lp_mix(instruction->pc) + shape));
    if (!*known) {
        *known = lp_code_add(merged->code, instruction) + 1;
        lp_modules_pin(merged->modules, lp_code_at(merged->code, (uint32_t)*known - 1), mapping);
    }
    return (*number = (uint32_t)*known) - 1;
}
