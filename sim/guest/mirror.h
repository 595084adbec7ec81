/* sim/guest/mirror.h: keeps a copy of a guest's code table and facts in the parent process. */
#ifndef LP_SIM_GUEST_MIRROR_H
#define LP_SIM_GUEST_MIRROR_H
#include "sim/guest/guest.h"
#include "sim/guest/process.h"

/* In the child. Sends the instructions, ELF files and huge pages that are new since the last call;
 * call it before sending anything that names them. */
lp_status lp_mirror_send_code(lp_guest *guest, lp_channel *parent, lp_error *err);
/* In the child: once after opening the guest, and again when it has ended. */
lp_status lp_mirror_send_facts(const lp_guest *guest, lp_channel *parent, lp_error *err);

typedef struct lp_mirror lp_mirror;

/* In the parent. Fills `code`, which must be empty and gets a locator, and `facts`. Both must
 * outlive the mirror. */
lp_mirror *lp_mirror_new(lp_code *code, lp_source_facts *facts);
void lp_mirror_free(lp_mirror *mirror); /* Accepts NULL. */
/* True if the message was one of those above. */
bool lp_mirror_take(lp_mirror *mirror, const lp_message *message);
#endif
