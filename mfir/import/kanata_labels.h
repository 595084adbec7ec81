/* mfir/import/kanata_labels.h: what the labels of a Kanata log say by custom. */
#ifndef LP_MFIR_IMPORT_KANATA_LABELS_H
#define LP_MFIR_IMPORT_KANATA_LABELS_H
#include "base/names.h"
#include "mfir/import/text/listing.h"

/* Empty when zeroed. */
typedef struct {
    uint64_t address;
    const char *function;
    bool has_class, mispredicted;
    uint8_t op_class, branch;
} lp_kanata_details;

/* From a main label, "PC[.MICRO_OP][:] TEXT": sets the step's PC and micro-op, and gives the text.
 * Without a PC, the text is all of it. */
char *lp_kanata_read_heading(char *label, lp_step *step);
/* From a piece of a detail label: the lines class=, branch=, mispredicted, address= and function=
 * that `longpole export` writes, and RSD's [#ADDRESS]. `functions` keeps the name. */
void lp_kanata_read_details(char *label, lp_names *functions, lp_kanata_details *details);
#endif
