#include "sim/isa/function_loops.h"
#include "base/map.h"
#include "base/search.h"
#include "sim/isa/control.h"
#include "sim/isa/recipe.h"
#include <string.h>

enum { MAX_FUNCTION_BYTES = 4 << 20, MAX_TABLE_ENTRIES = 4096 };

/* What is known of each byte of the function. */
enum { STARTS_INSTRUCTION = 1, STARTS_BLOCK = 2, JUMPED_TO = 4, FALLEN_INTO = 8, PADDING = 16 };

typedef struct {
    uint64_t from, to; /* From an instruction to a block. */
} jump;

typedef struct {
    uint64_t address;
    uint64_t user; /* The first indirect jump after the address is named, or 0. */
} constant;

typedef struct {
    lp_elf *elf;
    uint64_t begin, size;
    uint8_t *marks;
    LP_ARRAY(jump) jumps;
    LP_ARRAY(uint64_t) indirect_jumps;
    LP_ARRAY(constant) constants;
    lp_map named; /* The addresses of `constants`: one table ends where the next starts. */
} scan;

static bool is_within(const scan *self, uint64_t address)
{
    return address - self->begin < self->size;
}

static void add_jump(scan *self, uint64_t from, uint64_t to)
{
    if (!is_within(self, to)) return;
    self->marks[to - self->begin] |= STARTS_BLOCK | JUMPED_TO;
    LP_PUSH(self->jumps, (jump){from, to});
}

/* What follows such a call is unrelated code, which would seem a second way into its loop. */
static bool never_returns(lp_elf *elf, uint64_t callee)
{
    const lp_elf_function *function = lp_elf_function_at(elf, callee);
    return function && function->symbol &&
           lp_mnemonic_in(function->symbol,
                          "abort abort@plt exit exit@plt _exit _exit@plt __stack_chk_fail* "
                          "__assert_fail* __chk_fail* __fortify_fail* __cxa_throw __cxa_throw@plt "
                          "__cxa_rethrow* _Unwind_Resume* _ZSt??__throw_* _ZN4core9panicking*");
}

static bool falls_through(const scan *self, const lp_control *control)
{
    if (control->branch == LP_BRANCH_CALL) return !never_returns(self->elf, control->target);
    return !control->traps && control->branch != LP_BRANCH_JUMP &&
           control->branch != LP_BRANCH_INDIRECT_JUMP && control->branch != LP_BRANCH_RETURN;
}

static void note_indirect_jump(scan *self, uint64_t pc)
{
    LP_PUSH(self->indirect_jumps, pc);
    for (size_t i = self->constants.count; i-- > 0 && !self->constants.items[i].user;)
        self->constants.items[i].user = pc;
}

/* One sweep in address order. Padding that nothing reaches belongs to no block. */
static void scan_instructions(scan *self, lp_control_reader *read, const uint8_t *code)
{
    bool reached = false;
    for (uint64_t at = 0; at < self->size;) {
        uint64_t pc = self->begin + at;
        lp_control control = read(pc, code + at, self->size - at);
        self->marks[at] |= STARTS_INSTRUCTION | (reached ? FALLEN_INTO : 0);
        bool unused = !reached && control.padding && !(self->marks[at] & STARTS_BLOCK);
        if (!reached && !unused) self->marks[at] |= STARTS_BLOCK;
        if (unused) self->marks[at] |= PADDING;
        at += control.length;
        if (unused) continue;
        if (control.constant) {
            LP_PUSH(self->constants, (constant){control.constant, 0});
            lp_map_at(&self->named, control.constant);
        }
        if (control.branch == LP_BRANCH_INDIRECT_JUMP) note_indirect_jump(self, pc);
        if (control.branch == LP_BRANCH_JUMP || control.branch == LP_BRANCH_CONDITIONAL)
            add_jump(self, pc, control.target);
        if (control.branch == LP_BRANCH_CONDITIONAL) add_jump(self, pc, self->begin + at);
        reached = falls_through(self, &control);
    }
}

static bool is_instruction(const scan *self, uint64_t address)
{
    return is_within(self, address) && (self->marks[address - self->begin] & STARTS_INSTRUCTION);
}

/* A table holds 4-byte offsets from its own start, or 8-byte addresses. */
static void follow_table(scan *self, constant table, size_t entry_bytes)
{
    size_t size;
    const uint8_t *bytes = lp_elf_bytes(self->elf, table.address, &size);
    size = LP_MIN(size, MAX_TABLE_ENTRIES * entry_bytes);
    for (size_t at = 0; at + entry_bytes <= size; at += entry_bytes) {
        uint64_t target = 0;
        memcpy(&target, bytes + at, entry_bytes);
        if (entry_bytes == sizeof(int32_t)) target = table.address + (uint64_t)(int32_t)target;
        if (at && lp_map_find(&self->named, table.address + at)) return;
        if (!is_instruction(self, target)) return;
        add_jump(self, table.user, target);
    }
}

static void follow_tables(scan *self)
{
    for (size_t i = 0; i < self->constants.count; i++) {
        if (!self->constants.items[i].user) continue;
        follow_table(self, self->constants.items[i], sizeof(int32_t));
        follow_table(self, self->constants.items[i], sizeof(uint64_t));
    }
}

/* A nop that a table or a later jump leads to was no padding after all. */
static void revive_padding(scan *self)
{
    bool falls = false;
    for (uint8_t *mark = self->marks; mark < self->marks + self->size; mark++) {
        if (!(*mark & STARTS_INSTRUCTION)) continue;
        if (falls) *mark |= FALLEN_INTO;
        falls = (*mark & PADDING) && (*mark & (STARTS_BLOCK | FALLEN_INTO));
    }
}

/* A block that nothing else leads to is taken for a case of the nearest switch before it. */
static void adopt_orphans(scan *self)
{
    if (!self->indirect_jumps.count) return;
    size_t nearest = 0;
    for (uint64_t at = 0; at < self->size; at++) {
        const uint64_t *jumps = self->indirect_jumps.items;
        while (nearest + 1 < self->indirect_jumps.count && jumps[nearest + 1] < self->begin + at)
            nearest++;
        if ((self->marks[at] & (STARTS_BLOCK | JUMPED_TO | FALLEN_INTO)) == STARTS_BLOCK)
            add_jump(self, jumps[nearest], self->begin + at);
    }
}

static uint32_t block_at(const lp_function_loops *loops, uint64_t address)
{
    return (uint32_t)lp_count_starting_by(loops->starts.items, loops->starts.count,
                                          sizeof(uint64_t), address) -
           1;
}

static lp_function_loops connect_blocks(const scan *self)
{
    lp_function_loops found = {0};
    LP_ARRAY(lp_block_edge) edges = {0};
    for (uint64_t at = 0; at < self->size; at++) {
        if (!(self->marks[at] & STARTS_BLOCK)) continue;
        uint32_t block = (uint32_t)found.starts.count;
        if (self->marks[at] & FALLEN_INTO) LP_PUSH(edges, (lp_block_edge){block - 1, block});
        LP_PUSH(found.starts, self->begin + at);
    }
    for (size_t i = 0; i < self->jumps.count; i++)
        LP_PUSH(edges, (lp_block_edge){block_at(&found, self->jumps.items[i].from),
                                       block_at(&found, self->jumps.items[i].to)});
    found.loops = lp_find_loops((uint32_t)found.starts.count, edges.items, edges.count);
    free(edges.items);
    return found;
}

lp_function_loops lp_function_loops_find(lp_elf *elf, const lp_elf_function *function)
{
    size_t available;
    const uint8_t *code = lp_elf_bytes(elf, function->begin, &available);
    lp_control_reader *read = lp_control_reader_for(lp_elf_machine(elf));
    scan self = {.elf = elf, .begin = function->begin};
    self.size = LP_MIN(available, function->end - function->begin);
    if (!read || self.size == 0 || self.size > MAX_FUNCTION_BYTES) return (lp_function_loops){0};
    self.marks = LP_NEW_ARRAY(uint8_t, self.size);
    self.marks[0] = STARTS_BLOCK | JUMPED_TO;
    scan_instructions(&self, read, code);
    follow_tables(&self);
    revive_padding(&self);
    adopt_orphans(&self);
    lp_function_loops found = connect_blocks(&self);
    free(self.marks);
    free(self.jumps.items);
    free(self.indirect_jumps.items);
    free(self.constants.items);
    lp_map_free(&self.named);
    return found;
}

void lp_function_loops_free(lp_function_loops *loops)
{
    free(loops->starts.items);
    free(loops->loops);
}

uint32_t lp_function_loops_at(const lp_function_loops *loops, uint64_t address)
{
    return loops->loops ? loops->loops[block_at(loops, address)].header : LP_NO_BLOCK;
}
