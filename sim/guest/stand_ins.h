/* sim/guest/stand_ins.h: the memory that stands in for mapped files in a replay. Most files are
 * mapped straight from the log. One that the recording mapped twice, resized or mapped past its end
 * is copied from there instead, and its shared mappings are views of one sparse file, so that a
 * store through one shows in the others. */
#ifndef LP_SIM_GUEST_STAND_INS_H
#define LP_SIM_GUEST_STAND_INS_H
#include "sim/guest/memory.h"

/* Empty when zeroed. */
typedef struct {
    lp_map copied; /* The numbers of those files, as in lp_area.file. */
    int views;     /* The sparse file, or 0 until it is needed. */
} lp_stand_ins;

void lp_stand_ins_free(lp_stand_ins *stand_ins);
bool lp_stand_ins_copy(const lp_stand_ins *stand_ins, const lp_area *area);

/* Maps zeros for any area. Returns 0 or a negated errno. */
int lp_stand_ins_map(lp_stand_ins *stand_ins, lp_memory *memory, const lp_area *area);
/* Zeroes a part of one area. */
void lp_stand_ins_clear(const lp_stand_ins *stand_ins, lp_memory *memory, lp_address_range part);
bool lp_stand_ins_is_view(const lp_stand_ins *stand_ins, const lp_area *area);
/* False where a part of a view is sure to be zeros. */
bool lp_stand_ins_have_data(const lp_stand_ins *stand_ins, const lp_area *view,
                            lp_address_range part);
#endif
