#include "sim/isa/tail_calls.h"
#include "base/alloc.h"
#include "base/map.h"
#include "sim/isa/control.h"
#include <string.h>

enum { MAX_SCANNED_FUNCTIONS = 64 };

typedef struct {
    lp_elf *elf;
    const char *name;
    lp_tail_calls chain, found;
    unsigned found_count, scanned;
} search;

static void scan(search *self, const lp_elf_function *function)
{
    size_t size;
    const uint8_t *code = lp_elf_bytes(self->elf, function->begin, &size);
    lp_control_reader *read = lp_control_reader_for(lp_elf_machine(self->elf));
    size = LP_MIN(size, function->end - function->begin);
    lp_map met = {0}; /* The functions that it jumps to, and how many of its jumps do. */
    const unsigned depth = self->chain.count++;
    self->scanned++;
    lp_control control;
    for (size_t at = 0; read && at < size; at += control.length) {
        control = read(function->begin + at, code + at, size - at);
        const bool jumps =
            control.branch == LP_BRANCH_JUMP || control.branch == LP_BRANCH_CONDITIONAL;
        const lp_elf_function *next = jumps ? lp_elf_function_at(self->elf, control.target) : NULL;
        if (!next || next == function || next->begin != control.target ||
            (*lp_map_at(&met, next->begin))++)
            continue;
        self->chain.jumps[depth].pc = function->begin + at;
        self->chain.jumps[depth].length = control.length;
        if (strcmp(lp_elf_function_name(self->elf, next), self->name) == 0) {
            self->found = self->chain;
            self->found_count++;
        } else if (self->chain.count < LP_MAX_INFERRED_JUMPS &&
                   self->scanned < MAX_SCANNED_FUNCTIONS) {
            scan(self, next);
        }
    }
    self->chain.count--;
    /* Which of several jumps it was cannot be told. */
    if (self->found_count == 1 && self->found.count > depth) {
        const uint64_t at = self->found.jumps[depth].pc - function->begin;
        if (at<size && *
               lp_map_at(&met, read(function->begin + at, code + at, size - at).target)> 1) {
            self->found.jumps[depth].pc = function->begin;
            self->found.jumps[depth].length = 0;
        }
    }
    lp_map_free(&met);
}

lp_tail_calls lp_find_tail_calls(lp_elf *elf, uint64_t entry, const char *name)
{
    search self = {.elf = elf, .name = name};
    const lp_elf_function *function = lp_elf_function_at(elf, entry);
    if (function) scan(&self, function);
    return self.found_count == 1 ? self.found : (lp_tail_calls){0};
}
