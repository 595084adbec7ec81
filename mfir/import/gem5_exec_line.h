/* mfir/import/gem5_exec_line.h: one line of gem5's Exec debug trace (its src/cpu/exetrace.cc):
 *
 *   [TICK: ]CPU[:] [A0 ][T0 : ](0xPC[ @SYMBOL[+N]] | @SYMBOL[+N])[.UPC] : TEXT[ : [CLASS : ]TAIL]
 */
#ifndef LP_MFIR_IMPORT_GEM5_EXEC_LINE_H
#define LP_MFIR_IMPORT_GEM5_EXEC_LINE_H
#include "mfir/schema/instruction.h"

typedef enum { LP_EXEC_OTHER, LP_EXEC_RECORD, LP_EXEC_DAMAGED } lp_exec_line_kind;

/* Its strings lie in the line. */
typedef struct {
    const char *cpu, *text;
    const char *symbol, *class_name; /* NULL when absent. */
    uint64_t thread, pc, offset, micro_pc, address, value;
    bool has_thread, has_pc, is_micro_op, has_address, has_value;
    bool is_vector;  /* By its class, its result or its flags. */
    bool is_heading; /* It names an instruction whose micro-ops may follow. */
    bool is_faulting, is_misspeculated;
} lp_exec_line;

/* Changes the line. Other debug output is LP_EXEC_OTHER. */
lp_exec_line_kind lp_exec_line_read(char *line, lp_exec_line *out);
/* False for a name that says nothing about the class. */
bool lp_gem5_class(const char *name, lp_op_class *out);
#endif
