#include "sim/isa/named_code.h"
#include "base/function_name.h"
#include "base/text.h"
#include "sim/isa/control.h"
#include <string.h>

typedef struct {
    lp_elf *elf;
    const char *name;
    uint64_t bias;
    lp_function_ranges *ranges;
} search;

static void add_range(const search *self, uint64_t begin, uint64_t end, bool entry)
{
    LP_PUSH(*self->ranges, (lp_function_range){begin + self->bias, end + self->bias, entry, false});
}

/* The optimizer may enter an inlined copy at any of its parts. */
static void add_inlined(void *context, const char *function, uint64_t begin, uint64_t end)
{
    const search *self = context;
    if (!lp_function_matches(self->name, function)) return;
    add_range(self, begin, end, true);
    self->ranges->items[self->ranges->count - 1].inlined = true;
}

/* An IFUNC's choices are the functions whose addresses it names, or those named after it, as
 * `__strlen_asimd` is. */
static void add_choices(const search *self, const lp_elf_function *chooser)
{
    size_t size, count;
    const uint8_t *code = lp_elf_bytes(self->elf, chooser->begin, &size);
    lp_control_reader *read = lp_control_reader_for(lp_elf_machine(self->elf));
    size = LP_MIN(size, chooser->end - chooser->begin);
    for (size_t at = 0; read && at < size;) {
        lp_control control = read(chooser->begin + at, code + at, size - at);
        const lp_elf_function *choice = lp_elf_function_at(self->elf, control.constant);
        if (choice && choice->begin == control.constant)
            add_range(self, choice->begin, choice->end, true);
        at += control.length;
    }
    char *prefix = lp_format("__%s_", chooser->symbol);
    const lp_elf_function *functions = lp_elf_functions(self->elf, &count);
    for (size_t i = 0; i < count; i++)
        if (functions[i].symbol && !functions[i].chooser &&
            lp_starts_with(functions[i].symbol, prefix))
            add_range(self, functions[i].begin, functions[i].end, true);
    free(prefix);
}

static bool is_named(const search *self, const lp_elf_function *function)
{
    if (function->symbol && strcmp(function->symbol, self->name) == 0) return true;
    if (function->symbol && lp_ends_with(function->symbol, "@plt")) return false;
    return lp_function_matches(self->name, lp_elf_function_name(self->elf, function));
}

void lp_find_named_code(lp_elf *elf, const char *name, uint64_t bias, lp_function_ranges *ranges)
{
    search self = {elf, name, bias, ranges};
    size_t count;
    const lp_elf_function *functions = lp_elf_functions(elf, &count);
    for (size_t i = 0; i < count; i++) {
        const lp_elf_function *function = &functions[i];
        if (!is_named(&self, function)) continue;
        if (function->chooser)
            add_choices(&self, function);
        else
            add_range(&self, function->begin, function->end,
                      !function->symbol || !strstr(function->symbol, ".cold"));
    }
    lp_elf_visit_inlined(elf, add_inlined, &self);
}
