#include "engine/stacks/call_tree.h"
#include "base/file.h"
#include "base/hash.h"
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char unknown_callers[] = "[unknown callers]", lost_calls[] = "[lost calls]";

typedef struct {
    lp_call_tree tree;
    const lp_code *code;
    lp_tree_grain grain;
    bool has_symbols;
    lp_map children;    /* From a node and a frame to the node that they make. */
    lp_map libraries;   /* By a path's address: 1 if it is the program's own, and 2 if not. */
    uint32_t *by_stack; /* The node of each stack's last caller, plus one; 0 until it is made. */
    LP_ARRAY(uint32_t) unmade;
} builder;

static bool is_library_path(builder *self, const char *path)
{
    static const char *const patterns[] = {
        "/lib*/*",      "/usr/lib*/*",      "/usr/local/lib*/*",    "/usr/local/go/*",
        "/usr/*/lib/*", "/usr/include/*",   "/usr/local/include/*", "/usr/*-linux-*/*",
        "/rustc/*",     "*/include/c++/*",  "*/lib/gcc/*",          "*/.cargo/registry/*",
        "*/pkg/mod/*",  "/usr/share/go-*/*"};
    if (!path) return false;
    uint64_t *verdict = lp_map_at(&self->libraries, (uintptr_t)path);
    if (!*verdict) {
        *verdict = 1;
        for (size_t i = 0; i < LP_COUNT_OF(patterns) && !lp_starts_with(path, "/usr/src/"); i++)
            if (fnmatch(patterns[i], path, 0) == 0) *verdict = 2;
    }
    return *verdict == 2;
}

static uint32_t child_of(builder *self, lp_frame_node frame)
{
    const lp_frame_node *nodes = self->tree.nodes.items;
    /* Nothing calls a program's entry. */
    if (nodes[frame.parent].function == unknown_callers && strcmp(frame.function, "_start") == 0)
        frame.parent = 0;
    uint64_t key = lp_mix(lp_mix((uintptr_t)frame.function) + frame.parent);
    if (self->grain == LP_NODE_PER_LINE) key = lp_mix(key + (uintptr_t)frame.file) + frame.line;
    uint64_t *number = lp_map_at(&self->children, key);
    if (!*number) {
        frame.depth = nodes[frame.parent].depth + 1;
        *number = self->tree.nodes.count;
        LP_PUSH(self->tree.nodes, frame);
    }
    return (uint32_t)*number;
}

/* In an input with no symbols at all, a function is known by its address or else its caller's. */
static const char *nameless(builder *self, const lp_place *place, uint32_t stack)
{
    lp_names *names = &self->tree.names;
    const uint32_t call =
        stack < LP_FIRST_STACK ? LP_LOST_CALLS : lp_code_stack(self->code, stack)->call;
    if (!self->has_symbols && call != LP_LOST_CALLS) {
        const lp_instruction *caller = lp_code_at(self->code, call);
        return caller->direct_target
                   ? lp_names_printf(names, "0x%" PRIx64, caller->direct_target)
                   : lp_names_printf(names, "[called at 0x%" PRIx64 "]", caller->pc);
    }
    return place->module ? lp_names_printf(names, "[no symbol in %s]", lp_path_name(place->module))
                         : lp_names_intern(names, "[no symbol]");
}

/* Adds the frames of an instruction that runs in this stack, and returns the innermost. */
static uint32_t add_frames(builder *self, uint32_t stack, uint32_t id)
{
    uint32_t node = self->by_stack[stack] - 1;
    if (id == LP_LOST_CALLS)
        return child_of(self, (lp_frame_node){.function = lost_calls, .parent = node});
    const lp_instruction *instruction = lp_code_at(self->code, id);
    const lp_place *place = lp_code_place(self->code, id);
    /* A program may itself lie among the libraries, as a compiler's passes do. */
    const bool in_library =
        is_library_path(self, place->module) && strstr(lp_path_name(place->module), ".so");
    if (!place->frame_count ||
        (instruction->flags & LP_INSTRUCTION_STAND_IN && !instruction->length))
        return child_of(self, (lp_frame_node){.function = place->frame_count
                                                              ? lp_place_function(place)
                                                              : nameless(self, place, stack),
                                              .is_library = in_library,
                                              .parent = node});
    for (uint32_t i = place->frame_count; i--;) {
        const lp_frame *frame = &place->frames[i];
        node = child_of(
            self, (lp_frame_node){.function = frame->function ? frame->function
                                                              : nameless(self, place, stack),
                                  .file = frame->line ? frame->file : NULL,
                                  .line = frame->line,
                                  .inlined = i + 1 < place->frame_count,
                                  .is_library = in_library || is_library_path(self, frame->file),
                                  .parent = node});
    }
    return node;
}

static void make_stack(builder *self, uint32_t stack)
{
    for (; !self->by_stack[stack]; stack = lp_code_stack(self->code, stack)->outer)
        LP_PUSH(self->unmade, stack);
    while (self->unmade.count) {
        stack = self->unmade.items[--self->unmade.count];
        const lp_stack *last = lp_code_stack(self->code, stack);
        self->by_stack[stack] = add_frames(self, last->outer, last->call) + 1;
    }
}

/* Weighted charges add up to the cycles only nearly, so they are scaled, and rounded as a sum. */
static void add_charges(builder *self, const lp_stack_cycles *table, uint64_t cycles)
{
    lp_stack_charges charges = lp_stack_cycles_list(table);
    double total = 0, so_far = 0;
    uint64_t given = 0;
    for (size_t i = 0; i < charges.count; i++) total += charges.items[i].cycles;
    for (size_t i = 0; i < charges.count; i++) {
        const lp_stack_charge *charge = &charges.items[i];
        so_far += charge->cycles;
        const uint64_t due = (uint64_t)llround(so_far / total * (double)cycles);
        make_stack(self, charge->stack);
        const uint32_t node = add_frames(self, charge->stack, charge->id);
        self->tree.nodes.items[node].cycles += due - given;
        given = due;
    }
    free(charges.items);
}

static int by_depth_and_weight(const void *a, const void *b, void *context)
{
    const lp_frame_node *nodes = context, *first = &nodes[*(const uint32_t *)a],
                        *second = &nodes[*(const uint32_t *)b];
    if (first->depth != second->depth) return first->depth < second->depth ? -1 : 1;
    if (first->inclusive_cycles != second->inclusive_cycles)
        return first->inclusive_cycles > second->inclusive_cycles ? -1 : 1;
    const int by_name = strcmp(first->function, second->function);
    return by_name ? by_name : (first->line > second->line) - (first->line < second->line);
}

/* Takes nodes that follow their parents, and drops those without cycles. */
static void put_in_order(lp_call_tree *tree)
{
    lp_frame_node *nodes = tree->nodes.items;
    LP_ARRAY(uint32_t) kept = {0};
    for (uint32_t i = (uint32_t)tree->nodes.count; i--;) {
        nodes[i].inclusive_cycles += nodes[i].cycles;
        nodes[i].end++; /* For now, how many nodes it heads. */
        if (!i || !nodes[i].inclusive_cycles) continue;
        nodes[nodes[i].parent].inclusive_cycles += nodes[i].inclusive_cycles;
        nodes[nodes[i].parent].end += nodes[i].end;
        LP_PUSH(kept, i);
    }
    if (kept.count) qsort_r(kept.items, kept.count, sizeof *kept.items, by_depth_and_weight, nodes);
    lp_frame_node *ordered = LP_NEW_ARRAY(lp_frame_node, kept.count + 1);
    uint32_t *positions = LP_NEW_ARRAY(uint32_t, tree->nodes.count);
    ordered[0] = nodes[0];
    ordered[0].end = 1;
    for (size_t i = 0; i < kept.count; i++) {
        lp_frame_node node = nodes[kept.items[i]];
        node.parent = positions[node.parent];
        const uint32_t position = positions[kept.items[i]] = ordered[node.parent].end;
        ordered[node.parent].end += node.end;
        node.end = position + 1;
        ordered[position] = node;
    }
    tree->nodes.items = ordered;
    tree->nodes.count = tree->nodes.capacity = kept.count + 1;
    free(positions);
    free(kept.items);
    free(nodes);
}

bool lp_has_stacks(const lp_answers *answers, const lp_answer *answer)
{
    return !answer->unanswerable && answer->lane < answers->graph->stack_lanes;
}

lp_call_tree lp_call_tree_of(const lp_answers *answers, const lp_answer *answer,
                             lp_tree_grain grain)
{
    builder self = {.code = answers->source->code,
                    .grain = grain,
                    .has_symbols = answers->source->facts.holds & LP_HOLDS_SYMBOLS};
    self.by_stack = LP_NEW_ARRAY(uint32_t, lp_code_stack_count(self.code));
    LP_PUSH(self.tree.nodes, (lp_frame_node){.function = "all"});
    self.by_stack[LP_NO_CALLERS] = 1;
    self.by_stack[LP_UNKNOWN_CALLERS] =
        child_of(&self, (lp_frame_node){.function = unknown_callers}) + 1;
    add_charges(&self, answers->graph->stacks[answer->lane], answer->figures.cycles);
    lp_map_free(&self.children);
    lp_map_free(&self.libraries);
    free(self.by_stack);
    free(self.unmade.items);
    put_in_order(&self.tree);
    return self.tree;
}

void lp_call_tree_free(lp_call_tree *tree)
{
    free(tree->nodes.items);
    lp_names_free(&tree->names);
    *tree = (lp_call_tree){0};
}

void lp_add_folded_stack(lp_text *text, const lp_call_tree *tree, uint32_t node)
{
    const uint32_t depth = tree->nodes.items[node].depth;
    const char **names = LP_NEW_ARRAY(const char *, depth);
    for (uint32_t i = depth; i--; node = tree->nodes.items[node].parent)
        names[i] = tree->nodes.items[node].function;
    lp_text_add_folded(text, names, depth);
    free(names);
}

void lp_write_folded(const lp_call_tree *tree, FILE *file)
{
    lp_text line = {0};
    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        if (!tree->nodes.items[node].cycles) continue;
        lp_text_clear(&line);
        lp_add_folded_stack(&line, tree, node);
        fprintf(file, "%s %" PRIu64 "\n", lp_text_string(&line), tree->nodes.items[node].cycles);
    }
    lp_text_free(&line);
}

void lp_warn_of_missing_frames(const lp_call_tree *tree, lp_names *warnings)
{
    const double notable_share = 0.01;
    const lp_frame_node *nodes = tree->nodes.items;
    double unknown = 0, lost = 0;
    for (size_t i = 1; i < tree->nodes.count; i++) {
        const double share = lp_share_of(nodes[i].inclusive_cycles, nodes->inclusive_cycles);
        if (nodes[i].function == unknown_callers) unknown += share;
        if (nodes[i].function == lost_calls) lost += share;
    }
    if (unknown >= notable_share)
        lp_names_printf(
            warnings,
            "the outermost callers of %.0f%% of the path are unknown, so their inclusive "
            "shares are too low: a trace began within them, or code could not be unwound",
            100 * unknown);
    if (lost >= notable_share)
        lp_names_printf(
            warnings,
            "the run has more call stacks, or deeper ones, than are kept, so %.0f%% of the "
            "path lacks its innermost callers; a shorter region may have room for them",
            100 * lost);
}
