/* engine/stacks/call_tree.h: a scenario's critical path as a tree of callers and their callees.
 * An inlined function is a frame like any other. */
#ifndef LP_ENGINE_STACKS_CALL_TREE_H
#define LP_ENGINE_STACKS_CALL_TREE_H
#include "base/text.h"
#include "engine/answers.h"

/* Equal strings are one pointer. They last while both the tree and the answers do. */
typedef struct {
    const char *function; /* In brackets where it is not known. */
    const char *file;     /* With `line`, where in the function; NULL when unknown. */
    uint32_t line;
    bool inlined;
    bool is_library; /* It is the system's code or the language's, and not the program's own. */
    uint32_t parent, depth;
    uint32_t end; /* The first node after all that it calls. */
    uint64_t cycles, inclusive_cycles;
} lp_frame_node;

/* Node 0 is the root, and no frame. Each node is followed by those under it, heaviest first. The
 * nodes' own cycles sum to the answer's. */
typedef struct {
    LP_ARRAY(lp_frame_node) nodes;
    lp_names names;
} lp_call_tree;

typedef enum { LP_NODE_PER_FUNCTION, LP_NODE_PER_LINE } lp_tree_grain;

bool lp_has_stacks(const lp_answers *answers, const lp_answer *answer);
/* For an answer that has them. The caller frees the tree. */
lp_call_tree lp_call_tree_of(const lp_answers *answers, const lp_answer *answer,
                             lp_tree_grain grain);
void lp_call_tree_free(lp_call_tree *tree);

/* Appends "main;sort;compare". */
void lp_add_folded_stack(lp_text *text, const lp_call_tree *tree, uint32_t node);
/* A line for each stack that has cycles of its own, as flame graph tools read them. */
void lp_write_folded(const lp_call_tree *tree, FILE *file);
/* Adds a sentence for each kind of frame that is missing from much of the path. */
void lp_warn_of_missing_frames(const lp_call_tree *tree, lp_names *warnings);
#endif
