/* Source lines and inlined frames from DWARF. A compilation unit is indexed when first asked
 * about, since libdw's own search walks the whole unit for each address. */
#include "base/symbols/private.h"
#include "base/symbols/split_unit.h"
#include <dwarf.h>

enum { MAX_NESTING = 1000 }; /* Bounds the recursion on a damaged file. */
#define NONE UINT32_MAX

/* One inlined copy of a function. */
typedef struct {
    Dwarf_Die die;
    uint32_t caller; /* The copy that it was inlined into, or NONE. */
} inlined_copy;

typedef struct {
    uint64_t begin, end;
    uint32_t owner;     /* A copy, or a unit. */
    uint32_t enclosing; /* The nearest span around this one, or NONE. */
} span;
typedef LP_ARRAY(span) span_list;

typedef struct {
    Dwarf_Die die;
    lp_split_unit *split;  /* Where `die` is a skeleton; or NULL. */
    Dwarf_Addr split_base; /* What the split unit's ranges count from. */
    bool indexed;
    LP_ARRAY(inlined_copy) copies;
    span_list spans;
} unit;

struct lp_debug_info {
    lp_debug_sections sections;
    lp_dwarf_file file;
    lp_split_program program;
    LP_ARRAY(unit) units;
    span_list spans;
    LP_ARRAY(lp_elf_frame) frames;
};

/* libdw sees a split unit without its skeleton, and so starts its ranges from a base of 0. A list
 * that sets no base of its own counts from the skeleton's. */
static void add_spans(span_list *spans, Dwarf_Die *die, size_t owner, Dwarf_Addr split_base)
{
    Dwarf_Addr base = 0, begin, end;
    const bool is_list = dwarf_hasattr(die, DW_AT_ranges);
    /* The linker leaves code that it dropped at address 0. */
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &begin, &end)) > 0;) {
        const Dwarf_Addr shift = is_list && !base ? split_base : 0;
        if (begin + shift != 0 && begin < end)
            LP_PUSH(*spans, (span){begin + shift, end + shift, (uint32_t)owner, NONE});
    }
}

/* Outer spans come before those within them. */
static int compare_spans(const void *left, const void *right)
{
    const span *first = left, *second = right;
    if (first->begin != second->begin) return first->begin < second->begin ? -1 : 1;
    if (first->end != second->end) return first->end > second->end ? -1 : 1;
    return (first->owner > second->owner) - (first->owner < second->owner);
}

static uint32_t climb_to(const span_list *spans, uint32_t index, uint64_t address)
{
    while (index != NONE && address >= spans->items[index].end)
        index = spans->items[index].enclosing;
    return index;
}

static void nest_spans(span_list *spans)
{
    if (spans->count) qsort(spans->items, spans->count, sizeof(span), compare_spans);
    for (uint32_t i = 1; i < spans->count; i++)
        spans->items[i].enclosing = climb_to(spans, i - 1, spans->items[i].begin);
}

static uint32_t innermost_owner(const span_list *spans, uint64_t address)
{
    size_t before = lp_count_starting_by(spans->items, spans->count, sizeof(span), address);
    uint32_t index = before ? climb_to(spans, (uint32_t)before - 1, address) : NONE;
    return index == NONE ? NONE : spans->items[index].owner;
}

static void collect_copies(unit *within, Dwarf_Die *parent, uint32_t caller, unsigned depth)
{
    Dwarf_Die die;
    if (depth > MAX_NESTING || dwarf_child(parent, &die) != 0) return;
    do {
        switch (dwarf_tag(&die)) {
        case DW_TAG_inlined_subroutine:
            add_spans(&within->spans, &die, within->copies.count, within->split_base);
            LP_PUSH(within->copies, (inlined_copy){die, caller});
            collect_copies(within, &die, (uint32_t)within->copies.count - 1, depth + 1);
            break;
        case DW_TAG_subprogram: collect_copies(within, &die, NONE, depth + 1); break;
        default: collect_copies(within, &die, caller, depth + 1);
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void open_split_unit(lp_elf *elf, unit *skeleton)
{
    skeleton->split = lp_split_unit_open(&elf->debug_info->program, &skeleton->die);
    if (skeleton->split)
        dwarf_lowpc(&skeleton->die, &skeleton->split_base);
    else
        elf->debug_problem = lp_names_printf(&elf->names,
                                             "%s: %s is missing or is of another build, so inlined "
                                             "functions count under their callers",
                                             elf->path, lp_split_name(&skeleton->die));
}

static unit *indexed_unit(lp_elf *elf, size_t number)
{
    unit *found = &elf->debug_info->units.items[number];
    if (!found->indexed) {
        found->indexed = true;
        if (lp_split_name(&found->die)) open_split_unit(elf, found);
        collect_copies(found, found->split ? &found->split->die : &found->die, NONE, 0);
        nest_spans(&found->spans);
    }
    return found;
}

static lp_debug_info *debug_info(lp_elf *elf)
{
    if (elf->debug_info) return elf->debug_info;
    lp_debug_info *info = elf->debug_info = LP_NEW(lp_debug_info);
    info->sections = lp_debug_sections_of(elf->file, "");
    if (!info->sections.at[LP_DEBUG_INFO].size && !info->sections.is_damaged) {
        lp_debug_sections_free(&info->sections);
        info->sections = lp_debug_sections_of(lp_elf_debug_file(elf), "");
    }
    if (info->sections.is_damaged)
        elf->debug_problem = lp_names_printf(
            &elf->names,
            "%s: its debug information cannot be decompressed, so it lacks source lines",
            elf->path);
    info->program = (lp_split_program){.path = elf->path, .sections = &info->sections};
    info->file = lp_dwarf_file_open(info->sections.at);
    Dwarf *dwarf = info->file.dwarf;
    /* Clang writes no .debug_aranges, so ask each unit. */
    Dwarf_Die die;
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, NULL, &die, NULL) == 0;) {
        size_t before = info->spans.count;
        add_spans(&info->spans, &die, info->units.count, 0);
        if (info->spans.count > before) LP_PUSH(info->units, (unit){.die = die});
    }
    nest_spans(&info->spans);
    return info;
}

void lp_debug_info_free(lp_debug_info *info)
{
    if (!info) return;
    for (size_t i = 0; i < info->units.count; i++) {
        free(info->units.items[i].copies.items);
        free(info->units.items[i].spans.items);
        lp_split_unit_close(info->units.items[i].split);
    }
    lp_dwo_file_close(&info->program.package);
    lp_dwarf_file_close(&info->file);
    lp_debug_sections_free(&info->sections);
    free(info->units.items);
    free(info->spans.items);
    free(info->frames.items);
    free(info);
}

static const char *copy_name(lp_elf *elf, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    if (symbol) return lp_elf_demangled(elf, symbol);
    return dwarf_diename(die) ? dwarf_diename(die) : "(inlined)";
}

static lp_elf_frame line_at(unit *within, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&within->die, address);
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0) return (lp_elf_frame){0};
    return (lp_elf_frame){NULL, dwarf_linesrc(row, NULL, NULL), (uint32_t)line};
}

static lp_elf_frame call_site(unit *within, Dwarf_Die *copy)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(copy, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(copy, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(&within->die, &files, NULL) != 0)
        return (lp_elf_frame){0};
    return (lp_elf_frame){NULL, dwarf_filesrc(files, file, NULL, NULL), (uint32_t)line};
}

/* A file's name may be relative to the folder that the compiler ran in. */
static void add_frame(lp_elf *elf, unit *within, lp_elf_frame frame, const char *function)
{
    Dwarf_Attribute attribute;
    frame.function = function;
    if (frame.file && frame.file[0] != '/') {
        const char *folder = dwarf_formstring(dwarf_attr(&within->die, DW_AT_comp_dir, &attribute));
        if (folder && folder[0] == '/')
            frame.file = lp_names_printf(&elf->names, "%s/%s", folder, frame.file);
    }
    LP_PUSH(elf->debug_info->frames, frame);
}

const lp_elf_frame *lp_elf_frames(lp_elf *elf, uint64_t address, size_t *count)
{
    *count = 0;
    const lp_elf_function *function = lp_elf_function_at(elf, address);
    if (!function) return NULL;
    lp_debug_info *info = debug_info(elf);
    info->frames.count = 0;
    lp_elf_frame position = {0};
    unit *within = NULL;
    uint32_t number = innermost_owner(&info->spans, address);
    if (number != NONE) {
        within = indexed_unit(elf, number);
        position = line_at(within, address);
        for (uint32_t copy = innermost_owner(&within->spans, address); copy != NONE;
             copy = within->copies.items[copy].caller) {
            Dwarf_Die *die = &within->copies.items[copy].die;
            add_frame(elf, within, position, copy_name(elf, die));
            position = call_site(within, die);
        }
    }
    add_frame(elf, within, position, lp_elf_function_name(elf, function));
    *count = info->frames.count;
    return info->frames.items;
}

const char *lp_elf_debug_problem(const lp_elf *elf)
{
    return elf->debug_problem;
}

void lp_elf_visit_inlined(lp_elf *elf, lp_elf_inline_visitor *visit, void *context)
{
    lp_debug_info *info = debug_info(elf);
    for (size_t number = 0; number < info->units.count; number++) {
        unit *within = indexed_unit(elf, number);
        for (size_t i = 0; i < within->spans.count; i++) {
            const span *part = &within->spans.items[i];
            visit(context, copy_name(elf, &within->copies.items[part->owner].die), part->begin,
                  part->end);
        }
    }
}
