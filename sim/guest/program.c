#include "sim/guest/program.h"
#include "sim/guest/mirror.h"
#include <stdlib.h>

lp_status lp_program_open(const lp_program *program, const lp_machine *machine,
                          const lp_region *region, const lp_program_options *options,
                          lp_source **out, lp_error *err)
{
    (void)machine, (void)region, (void)options, (void)out;
    return lp_fail(err, LP_UNSUPPORTED, "cannot run %s: this build has no engine",
                   program->argv[0]);
}

lp_status lp_guest_open(const lp_program *program, const lp_region *region,
                        const lp_guest_options *options, lp_guest **out, lp_error *err)
{
    (void)options, (void)out;
    return lp_program_open(program, NULL, region, NULL, NULL, err);
}

/* No guest opens, so the parent's mirror stays empty and the rest is never called. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
lp_mirror *lp_mirror_new(lp_code *code, lp_source_facts *facts)
{
    return NULL;
}
void lp_mirror_free(lp_mirror *mirror)
{
}
bool lp_mirror_take(lp_mirror *mirror, const lp_message *message)
{
    return false;
}
lp_status lp_mirror_send_code(lp_guest *guest, lp_channel *parent, lp_error *err)
{
    abort();
}
lp_status lp_mirror_send_facts(const lp_guest *guest, lp_channel *parent, lp_error *err)
{
    abort();
}
void lp_guest_close(lp_guest *guest)
{
    abort();
}
lp_code *lp_guest_code(const lp_guest *guest)
{
    abort();
}
const lp_source_facts *lp_guest_facts(const lp_guest *guest)
{
    abort();
}
lp_status lp_guest_step(lp_guest *guest, lp_run *run, lp_error *err)
{
    abort();
}
void lp_guest_fork(lp_guest *guest, uint64_t pc)
{
    abort();
}
void lp_guest_redirect(lp_guest *guest, uint64_t pc)
{
    abort();
}
void lp_guest_undo(lp_guest *guest, uint32_t depth)
{
    abort();
}
