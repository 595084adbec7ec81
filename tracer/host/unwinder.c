#include "tracer/host/unwinder.h"
#include "base/symbols/unwind.h"
#include "tracer/host/image.h"
#include <string.h>

typedef struct {
    uint64_t start, end, bias;
    lp_host_image *image;
} code_range;

typedef struct {
    pid_t pid;
    size_t threads; /* Of those seen to start. It is forgotten when the last of them ends. */
    LP_ARRAY(code_range) ranges; /* A later one hides an earlier one. */
} address_space;

struct lp_unwinder {
    bool with_inlined;
    lp_names paths;
    LP_ARRAY(lp_host_image *) images; /* By the number of the path. */
    LP_ARRAY(address_space) spaces;
};

lp_unwinder *lp_unwinder_new(bool with_inlined)
{
    lp_unwinder *unwinder = LP_NEW(lp_unwinder);
    unwinder->with_inlined = with_inlined;
    return unwinder;
}

void lp_unwinder_free(lp_unwinder *unwinder)
{
    for (size_t i = 0; i < unwinder->images.count; i++)
        lp_host_image_close(unwinder->images.items[i]);
    for (size_t i = 0; i < unwinder->spaces.count; i++)
        free(unwinder->spaces.items[i].ranges.items);
    lp_names_free(&unwinder->paths);
    free(unwinder->images.items);
    free(unwinder->spaces.items);
    free(unwinder);
}

/* Adding a space moves the others. */
static address_space *space_of(lp_unwinder *unwinder, pid_t pid)
{
    for (size_t i = 0; i < unwinder->spaces.count; i++)
        if (unwinder->spaces.items[i].pid == pid) return &unwinder->spaces.items[i];
    LP_PUSH(unwinder->spaces, (address_space){.pid = pid, .threads = 1});
    return &unwinder->spaces.items[unwinder->spaces.count - 1];
}

static void add_mapping(lp_unwinder *unwinder, address_space *space, const lp_host_mapping *mapping)
{
    uint32_t number = lp_names_number(&unwinder->paths, mapping->path);
    if (number == unwinder->images.count)
        LP_PUSH(unwinder->images, lp_host_image_open(mapping->path, unwinder->with_inlined));
    size_t kept = 0;
    for (size_t i = 0; i < space->ranges.count; i++) {
        code_range range = space->ranges.items[i];
        if (range.start < mapping->start || range.end > mapping->end)
            space->ranges.items[kept++] = range;
    }
    space->ranges.count = kept;
    lp_host_image *image = unwinder->images.items[number];
    LP_PUSH(space->ranges,
            (code_range){mapping->start, mapping->end,
                         lp_host_image_bias(image, mapping->start, mapping->file_offset), image});
}

/* A line of /proc/PID/maps: start-end rwxp offset device inode path */
static bool parse_executable_mapping(char *line, lp_host_mapping *mapping)
{
    line[strcspn(line, "\n")] = '\0';
    char *fields[5];
    for (size_t i = 0; i < LP_COUNT_OF(fields); i++)
        if (!(fields[i] = strsep(&line, " "))) return false;
    char *dash;
    mapping->start = strtoull(fields[0], &dash, 16);
    mapping->end = strtoull(dash + 1, NULL, 16);
    mapping->file_offset = strtoull(fields[2], NULL, 16);
    mapping->path = line ? line + strspn(line, " ") : "";
    return strchr(fields[1], 'x');
}

void lp_unwinder_adopt(lp_unwinder *unwinder, pid_t pid)
{
    address_space *space = space_of(unwinder, pid);
    space->threads = SIZE_MAX / 2; /* Not known, so it is never forgotten. */
    char *path = lp_format("/proc/%d/maps", pid), *line = NULL;
    FILE *maps = fopen(path, "re");
    size_t capacity = 0;
    for (lp_host_mapping mapping; maps && getline(&line, &capacity, maps) > 0;)
        if (parse_executable_mapping(line, &mapping)) add_mapping(unwinder, space, &mapping);
    if (maps) fclose(maps);
    free(line);
    free(path);
}

static void inherit(lp_unwinder *unwinder, pid_t pid, pid_t parent_pid)
{
    address_space parent = *space_of(unwinder, parent_pid), *child = space_of(unwinder, pid);
    child->ranges.count = 0;
    for (size_t i = 0; i < parent.ranges.count; i++) LP_PUSH(child->ranges, parent.ranges.items[i]);
}

static void end_thread(lp_unwinder *unwinder, address_space *space)
{
    if (--space->threads) return;
    free(space->ranges.items);
    *space = unwinder->spaces.items[--unwinder->spaces.count];
}

void lp_unwinder_track(lp_unwinder *unwinder, const lp_host_event *event)
{
    switch (event->type) {
    case LP_HOST_MAP: add_mapping(unwinder, space_of(unwinder, event->pid), &event->mapping); break;
    case LP_HOST_EXEC: space_of(unwinder, event->pid)->ranges.count = 0; break;
    case LP_HOST_EXIT: end_thread(unwinder, space_of(unwinder, event->pid)); break;
    case LP_HOST_FORK:
        if (event->parent == event->pid)
            space_of(unwinder, event->pid)->threads++;
        else
            inherit(unwinder, event->pid, event->parent);
        break;
    default: break;
    }
}

/* Appends the functions at an address, innermost first. Returns NULL if it is in no code. */
static const lp_code_site *add_frames(const address_space *space, uint64_t address,
                                      lp_named_stack *stack)
{
    for (size_t i = space->ranges.count; i-- > 0;) {
        const code_range *range = &space->ranges.items[i];
        if (address < range->start || address >= range->end) continue;
        const lp_code_site *site = lp_host_image_site(range->image, address + range->bias);
        if (!stack->depth) stack->at_spin_hint = site->at_spin_hint;
        for (size_t k = 0; k < site->names.count && stack->depth < LP_MAX_STACK_DEPTH; k++)
            stack->names[stack->depth++] = site->names.items[k];
        return site;
    }
    return NULL;
}

static bool read_copied_stack(const void *memory, uint64_t address, uint64_t *word)
{
    const lp_host_sample *sample = memory;
    uint64_t offset = address - sample->registers[LP_HOST_SP];
    if (offset >= sample->stack_bytes || sample->stack_bytes - offset < sizeof *word) return false;
    memcpy(word, sample->stack + offset, sizeof *word);
    return true;
}

/* A return address may be the start of another function, so a caller is looked up one byte back. */
static void follow_rules(const address_space *space, const lp_host_sample *sample,
                         lp_named_stack *stack)
{
    lp_unwinding frame = {.pc = sample->registers[LP_HOST_PC],
                          .register_count = LP_HOST_REGISTERS,
                          .stack_pointer = LP_HOST_SP,
                          .read = read_copied_stack,
                          .memory = sample};
    memcpy(frame.registers, sample->registers, LP_HOST_REGISTERS * sizeof *frame.registers);
    lp_unwound step = LP_UNWOUND_SIGNAL;
    while ((step == LP_UNWOUND_CALL || step == LP_UNWOUND_SIGNAL) &&
           stack->depth < LP_MAX_STACK_DEPTH) {
        const lp_code_site *site = add_frames(space, frame.pc - (step == LP_UNWOUND_CALL), stack);
        step = site && site->rules ? lp_unwind_frame(site->rules, &frame) : LP_UNWOUND_LOST;
    }
    stack->complete = step == LP_UNWOUND_ALL;
}

/* Nothing marks the true end of a chain of frame pointers, so any that has a caller counts. */
static void follow_chain(const address_space *space, const lp_host_sample *sample,
                         lp_named_stack *stack)
{
    size_t followed = 0;
    while (followed < sample->chain_length &&
           add_frames(space, sample->chain[followed] - (followed > 0), stack))
        followed++;
    stack->complete = followed > 1;
}

void lp_unwinder_stack(lp_unwinder *unwinder, const lp_host_event *event, lp_named_stack *stack)
{
    const address_space *space = space_of(unwinder, event->pid);
    stack->depth = 0;
    stack->complete = stack->at_spin_hint = false;
    if (event->sample.chain)
        follow_chain(space, &event->sample, stack);
    else if (event->sample.has_registers)
        follow_rules(space, &event->sample, stack);
    if (!stack->depth) stack->names[stack->depth++] = "[unknown]";
    for (size_t inner = 0, outer = stack->depth - 1; inner < outer; inner++, outer--) {
        const char *name = stack->names[inner];
        stack->names[inner] = stack->names[outer];
        stack->names[outer] = name;
    }
}
