#include "sim/isa/locator.h"
#include "base/file.h"
#include "base/names.h"
#include "base/symbols/perf_map.h"
#include "sim/isa/function_loops.h"
#include "sim/isa/named_code.h"
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *path;
    bool opened;
    lp_elf *elf;
    lp_map loops_of; /* From a function's address to an index in `loops`. */
    LP_ARRAY(lp_function_loops) loops;
} module;

typedef struct {
    uint64_t address, length, file_offset;
    uint32_t module;
    bool gone;
} mapping;

struct lp_modules {
    pthread_mutex_t lock; /* Guards the rest. */
    unsigned references;
    lp_names paths; /* Numbered as `files` is. */
    LP_ARRAY(module) files;
    LP_ARRAY(mapping) mappings; /* Oldest first. */
    lp_perf_map *generated;     /* Or NULL. */
    lp_map pins;                /* By an instruction's address in its table: its mapping, or -1. */
    LP_ARRAY(lp_frame) frames;  /* These two hold the last place given. */
    LP_ARRAY(uint64_t) headers;
};

lp_modules *lp_modules_new(void)
{
    lp_modules *modules = LP_NEW(lp_modules);
    pthread_mutex_init(&modules->lock, NULL);
    modules->references = 1;
    return modules;
}

static void close_module(module *file)
{
    for (size_t i = 0; i < file->loops.count; i++) lp_function_loops_free(&file->loops.items[i]);
    free(file->loops.items);
    lp_map_free(&file->loops_of);
    lp_elf_close(file->elf);
}

void lp_modules_free(lp_modules *modules)
{
    if (!modules) return;
    pthread_mutex_lock(&modules->lock);
    bool last = --modules->references == 0;
    pthread_mutex_unlock(&modules->lock);
    if (!last) return;
    for (size_t i = 0; i < modules->files.count; i++) close_module(&modules->files.items[i]);
    lp_names_free(&modules->paths);
    lp_perf_map_free(modules->generated);
    free(modules->files.items);
    free(modules->mappings.items);
    lp_map_free(&modules->pins);
    free(modules->frames.items);
    free(modules->headers.items);
    pthread_mutex_destroy(&modules->lock);
    free(modules);
}

/* Instructions that ran in the range keep their places. */
static void retire_mappings(lp_modules *modules, uint64_t address, uint64_t length)
{
    for (size_t i = 0; i < modules->mappings.count; i++) {
        mapping *each = &modules->mappings.items[i];
        if (each->address >= address && each->address + each->length - address <= length)
            each->gone = true;
    }
}

uint32_t lp_modules_map(lp_modules *modules, const char *path, uint64_t address, uint64_t length,
                        uint64_t file_offset)
{
    pthread_mutex_lock(&modules->lock);
    retire_mappings(modules, address, length);
    uint32_t number = lp_names_number(&modules->paths, path);
    if (number == modules->files.count)
        LP_PUSH(modules->files, (module){.path = modules->paths.texts.items[number]});
    LP_PUSH(modules->mappings, (mapping){address, length, file_offset, number, false});
    uint32_t added = (uint32_t)modules->mappings.count - 1;
    pthread_mutex_unlock(&modules->lock);
    return added;
}

void lp_modules_pin(lp_modules *modules, const lp_instruction *instruction, int64_t mapped)
{
    pthread_mutex_lock(&modules->lock);
    *lp_map_at(&modules->pins, (uintptr_t)instruction) = (uint64_t)mapped;
    pthread_mutex_unlock(&modules->lock);
}

void lp_modules_pin_like(lp_modules *modules, const lp_instruction *instruction,
                         const lp_instruction *pinned)
{
    pthread_mutex_lock(&modules->lock);
    uint64_t mapped = *lp_map_at(&modules->pins, (uintptr_t)pinned);
    pthread_mutex_unlock(&modules->lock);
    lp_modules_pin(modules, instruction, (int64_t)mapped);
}

void lp_modules_use_perf_map(lp_modules *modules, const char *path)
{
    pthread_mutex_lock(&modules->lock);
    if (!modules->generated) modules->generated = lp_perf_map_new(path);
    pthread_mutex_unlock(&modules->lock);
}

/* The mapping's file, or NULL. *bias leads from the file's addresses to the guest's. */
static lp_elf *open_mapping(lp_modules *modules, const mapping *mapped, uint64_t *bias)
{
    module *file = &modules->files.items[mapped->module];
    if (!file->opened) file->elf = lp_elf_open(file->path);
    file->opened = true;
    uint64_t address;
    if (!file->elf || !lp_elf_address_of_offset(file->elf, mapped->file_offset, &address))
        return NULL;
    *bias = mapped->address - address;
    return file->elf;
}

static bool holds_bytes(lp_modules *modules, const mapping *mapped,
                        const lp_instruction *instruction)
{
    uint64_t bias;
    size_t size;
    lp_elf *elf = open_mapping(modules, mapped, &bias);
    const uint8_t *bytes = elf ? lp_elf_bytes(elf, instruction->pc - bias, &size) : NULL;
    return bytes && size >= instruction->length &&
           memcmp(bytes, instruction->bytes, instruction->length) == 0;
}

/* After an exec, two files may have held one address. The instruction's bytes tell which. */
static const mapping *mapping_of(lp_modules *modules, const lp_instruction *instruction)
{
    const uint64_t *pin = lp_map_find(&modules->pins, (uintptr_t)instruction);
    if (pin) return *pin < modules->mappings.count ? &modules->mappings.items[*pin] : NULL;
    const mapping *newest = NULL;
    for (size_t i = modules->mappings.count; i-- > 0;) {
        const mapping *each = &modules->mappings.items[i];
        if (instruction->pc - each->address >= each->length) continue;
        if (holds_bytes(modules, each, instruction)) return each;
        if (!newest && !each->gone) newest = each;
    }
    return newest;
}

static void find_headers(lp_modules *modules, module *file, const lp_elf_function *function,
                         uint64_t address, uint64_t bias)
{
    if (!lp_map_find(&file->loops_of, function->begin)) {
        *lp_map_at(&file->loops_of, function->begin) = file->loops.count;
        LP_PUSH(file->loops, lp_function_loops_find(file->elf, function));
    }
    const lp_function_loops *loops =
        &file->loops.items[*lp_map_at(&file->loops_of, function->begin)];
    modules->headers.count = 0;
    for (uint32_t header = lp_function_loops_at(loops, address); header != LP_NO_BLOCK;
         header = loops->loops[header].outer)
        LP_PUSH(modules->headers, loops->starts.items[header] + bias);
}

static lp_place find_generated(lp_modules *modules, uint64_t pc)
{
    uint64_t start;
    const char *name = modules->generated ? lp_perf_map_find(modules->generated, pc, &start) : NULL;
    if (!name) return (lp_place){0};
    modules->frames.count = 0;
    LP_PUSH(modules->frames, (lp_frame){.function = name});
    return (lp_place){.frames = modules->frames.items, .frame_count = 1, .function_pc = start};
}

static lp_place find_place(lp_modules *modules, const lp_instruction *instruction)
{
    if (instruction->flags & LP_INSTRUCTION_WARMS) return (lp_place){0};
    const mapping *mapped = mapping_of(modules, instruction);
    if (!mapped) return find_generated(modules, instruction->pc);
    module *file = &modules->files.items[mapped->module];
    uint64_t bias = 0;
    lp_elf *elf = open_mapping(modules, mapped, &bias);
    uint64_t address = instruction->pc - bias;
    if (!elf) {
        lp_place place = find_generated(modules, instruction->pc);
        place.module = file->path;
        return place;
    }
    const lp_elf_function *function = lp_elf_function_at(elf, address);
    if (!function) return (lp_place){.module = file->path, .file_address = address};

    size_t count;
    const lp_elf_frame *frames = lp_elf_frames(elf, address, &count);
    modules->frames.count = 0;
    for (size_t i = 0; i < count; i++)
        LP_PUSH(modules->frames, (lp_frame){frames[i].function, frames[i].file, frames[i].line});
    find_headers(modules, file, function, address, bias);
    return (lp_place){file->path,
                      modules->frames.items,
                      (uint32_t)count,
                      function->begin + bias,
                      modules->headers.items,
                      (uint32_t)modules->headers.count,
                      address};
}

static void locate(void *context, const lp_instruction *instruction, lp_place *place)
{
    lp_modules *modules = context;
    pthread_mutex_lock(&modules->lock);
    *place = find_place(modules, instruction);
    pthread_mutex_unlock(&modules->lock);
}

void lp_modules_add_warnings(lp_modules *modules, lp_names *warnings)
{
    pthread_mutex_lock(&modules->lock);
    for (size_t i = 0; i < modules->files.count; i++)
        if (modules->files.items[i].elf)
            lp_names_intern(warnings, lp_elf_debug_problem(modules->files.items[i].elf));
    pthread_mutex_unlock(&modules->lock);
}

static void add_warnings(void *context, lp_names *warnings)
{
    lp_modules_add_warnings(context, warnings);
}

static void release(void *context)
{
    lp_modules_free(context);
}

lp_locator lp_modules_locator(lp_modules *modules)
{
    pthread_mutex_lock(&modules->lock);
    modules->references++;
    pthread_mutex_unlock(&modules->lock);
    return (lp_locator){locate, release, modules, add_warnings};
}

typedef struct {
    lp_elf *elf; /* NULL where there is none. */
    const char *path;
    uint64_t bias;
} mapped_file;

static mapped_file file_at(lp_modules *modules, uint64_t pc)
{
    const mapping *mapped = mapping_of(modules, &(lp_instruction){.pc = pc});
    mapped_file file = {0};
    if (!mapped) return file;
    file.path = modules->files.items[mapped->module].path;
    file.elf = open_mapping(modules, mapped, &file.bias);
    return file;
}

lp_function_at lp_modules_function_at(lp_modules *modules, uint64_t pc)
{
    pthread_mutex_lock(&modules->lock);
    const mapped_file file = file_at(modules, pc);
    const lp_elf_function *function =
        file.elf ? lp_elf_function_at(file.elf, pc - file.bias) : NULL;
    lp_function_at found = {.module = file.path};
    if (function) {
        found.name = lp_elf_function_name(file.elf, function);
        found.entry = function->begin + file.bias;
    }
    pthread_mutex_unlock(&modules->lock);
    return found;
}

struct Dwarf_Frame_s *lp_modules_unwind_rules(lp_modules *modules, uint64_t pc)
{
    pthread_mutex_lock(&modules->lock);
    const mapped_file file = file_at(modules, pc);
    struct Dwarf_Frame_s *rules = file.elf ? lp_elf_unwind_rules(file.elf, pc - file.bias) : NULL;
    pthread_mutex_unlock(&modules->lock);
    return rules;
}

lp_tail_calls lp_modules_tail_calls(lp_modules *modules, uint64_t entry, const char *name)
{
    pthread_mutex_lock(&modules->lock);
    const mapped_file file = file_at(modules, entry);
    lp_tail_calls found =
        file.elf ? lp_find_tail_calls(file.elf, entry - file.bias, name) : (lp_tail_calls){0};
    for (unsigned i = 0; i < found.count; i++) found.jumps[i].pc += file.bias;
    pthread_mutex_unlock(&modules->lock);
    return found;
}

void lp_modules_describe(lp_modules *modules, uint64_t pc, char *text, size_t size)
{
    pthread_mutex_lock(&modules->lock);
    const mapped_file file = file_at(modules, pc);
    size_t count = 0;
    const lp_elf_frame *frame = file.elf ? lp_elf_frames(file.elf, pc - file.bias, &count) : NULL;
    const char *path = file.path ? file.path : "no file";
    if (count == 0)
        snprintf(text, size, "0x%" PRIx64 " in %s", pc, path);
    else if (frame->file)
        snprintf(text, size, "%s (%s:%" PRIu32 ") in %s", frame->function,
                 lp_path_name(frame->file), frame->line, path);
    else
        snprintf(text, size, "%s in %s", frame->function, path);
    pthread_mutex_unlock(&modules->lock);
}

void lp_modules_find_function(lp_modules *modules, const char *name, uint64_t address,
                              uint64_t length, lp_function_ranges *ranges)
{
    pthread_mutex_lock(&modules->lock);
    for (size_t i = 0; i < modules->mappings.count; i++) {
        const mapping *each = &modules->mappings.items[i];
        bool overlaps = each->address - address < length || address - each->address < each->length;
        uint64_t bias;
        lp_elf *elf = overlaps && !each->gone ? open_mapping(modules, each, &bias) : NULL;
        if (elf) lp_find_named_code(elf, name, bias, ranges);
    }
    pthread_mutex_unlock(&modules->lock);
}
